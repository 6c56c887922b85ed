// SPDX-License-Identifier: MIT
#pragma once

#include <mqlens/bytes.hpp>

#include <algorithm>
#include <array>

namespace mqlens {

/// The other protocols that people send to a broker's port, by design or by mistake.
enum class Foreign : std::uint8_t { unknown, http, tls, older_amqp };

/// Goes by the first bytes of a direction.
inline Foreign classify_opening(Bytes bytes) {
    static constexpr auto http_starts = std::to_array<std::string_view>(
        {"GET ", "POST ", "PUT ", "HEAD ", "DELETE ", "OPTIONS ", "PATCH ", "CONNECT ", "PRI * ", "HTTP/1."});
    if (std::any_of(http_starts.begin(), http_starts.end(),
                    [&](std::string_view start) { return as_text(bytes).starts_with(start); })) {
        return Foreign::http;
    }
    // A TLS record is: a content type from 20 to 23, then version 3.x.
    const bool is_tls =
        bytes.size() >= 5 && bytes[0] >= 20 && bytes[0] <= 23 && bytes[1] == 3 && bytes[2] <= 4;
    return is_tls ? Foreign::tls : Foreign::unknown;
}

/// The bytes of the application data records that start in a buffer of TLS records, as they declare them.
inline std::uint64_t tls_data_size(Bytes bytes) {
    constexpr std::size_t head_size = 5;
    constexpr std::uint8_t application_data = 23;
    std::uint64_t total = 0;
    while (bytes.size() >= head_size) {
        const std::size_t size = head_size + detail::load_big_endian<std::uint16_t>(&bytes[3]);
        total += bytes[0] == application_data ? size : 0;
        bytes = bytes.subspan(std::min(size, bytes.size()));
    }
    return total;
}

/// The size of the PROXY header that a load balancer puts before the client's bytes; 0 if none is whole.
inline std::size_t proxy_header_size(Bytes bytes) {
    using namespace std::string_view_literals;
    constexpr std::size_t longest_text_header = 107;
    constexpr std::size_t binary_head_size = 16;
    const std::string_view text = as_text(bytes);
    if (const std::size_t end = text.starts_with("PROXY ") ? text.find("\r\n") : text.npos;
        end < longest_text_header) {
        return end + 2;
    }
    if (text.starts_with("\r\n\r\n\0\r\nQUIT\n"sv) && text.size() >= binary_head_size) {
        const std::size_t size =
            binary_head_size + detail::load_big_endian<std::uint16_t>(&bytes[binary_head_size - 2]);
        return size <= text.size() ? size : 0;
    }
    return 0;
}

} // namespace mqlens
