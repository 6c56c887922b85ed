// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/display/inflate.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>

namespace mqlens::plugin {
namespace {

// "deflate" means zlib's wrapper to most senders, and no wrapper at all to .NET.
int window_bits_for(Bytes compressed) {
    constexpr int gzip_or_zlib = MAX_WBITS + 32;
    const unsigned start =
        compressed.size() >= 2 ? detail::load_big_endian<std::uint16_t>(compressed.data()) : 1U;
    const bool is_wrapped = start == 0x1f8b || ((start & 0x0f00U) == 0x0800 && start % 31 == 0);
    return is_wrapped ? gzip_or_zlib : -MAX_WBITS;
}

} // namespace

bool can_inflate(std::string_view content_encoding) {
    constexpr auto names = std::to_array<std::string_view>({"gzip", "x-gzip", "deflate"});
    // Spring appends the character set, as in "gzip:UTF-8".
    const std::string_view coding = content_encoding.substr(0, content_encoding.find_first_of(":, "));
    return std::any_of(names.begin(), names.end(), [&](std::string_view name) {
        return name.size() == coding.size() &&
               g_ascii_strncasecmp(name.data(), coding.data(), name.size()) == 0;
    });
}

Inflated inflate_body(wmem_allocator_t* pool, Bytes compressed, std::uint32_t limit) {
    z_stream stream{};
    if (inflateInit2(&stream, window_bits_for(compressed)) != Z_OK) {
        return {};
    }
    stream.next_in = compressed.data();
    stream.avail_in = static_cast<uInt>(compressed.size());
    std::uint8_t* out = nullptr;
    int status = Z_OK;
    for (std::size_t room = 4 * compressed.size() + 256; status == Z_OK && stream.total_out <= limit;
         room *= 2) {
        room = std::min<std::size_t>(room, std::size_t{limit} + 1);
        out = static_cast<std::uint8_t*>(wmem_realloc(pool, out, room));
        stream.next_out = out + stream.total_out;
        stream.avail_out = static_cast<uInt>(room - stream.total_out);
        status = inflate(&stream, Z_NO_FLUSH);
        if (status == Z_OK && stream.avail_out > 0) {
            status = Z_DATA_ERROR; // The input ended first.
        }
    }
    const Bytes bytes(out, stream.total_out);
    inflateEnd(&stream);
    if (bytes.size() > limit) {
        return {Inflated::Result::over_limit, bytes};
    }
    return {status == Z_STREAM_END ? Inflated::Result::whole : Inflated::Result::damaged, bytes};
}

} // namespace mqlens::plugin
