// SPDX-License-Identifier: MIT
#include <mqlens/firemq/frame.hpp>

namespace mqlens::firemq {
namespace {

/// The frame whose op is at `start` and which ends at `end`. Offsets count from the start of `bytes`.
Decoded decode_between(Bytes bytes, std::uint32_t start, std::size_t end, const HeaderLimits& limits) {
    const RawFrame raw = split_body(bytes.first(end).subspan(start));
    if (raw.error) {
        return {std::nullopt, bytes, {raw.error.code, start + raw.error.offset}};
    }
    Header header;
    if (const Error error =
            header.parse(bytes.first(end - raw.payload.size()), start + frame_head_size, limits)) {
        return {std::nullopt, bytes, error};
    }
    return {Frame{raw.op, std::move(header), raw.payload}, bytes.subspan(end), {}};
}

} // namespace

RawFrame split_body(Bytes body) noexcept {
    RawFrame frame;
    frame.op = body.empty() ? Op{} : Op{body[0]};
    if (body.size() < frame_head_size) {
        frame.error = {Errc::frame_too_short, 0};
        return frame;
    }
    frame.header_size = mqlens::detail::load_big_endian<std::uint32_t>(&body[1]);
    frame.header = body.subspan(frame_head_size);
    if (frame.header_size > frame.header.size()) {
        frame.error = {Errc::bad_header_size, 1};
        return frame;
    }
    frame.payload = frame.header.subspan(frame.header_size);
    frame.header = frame.header.first(frame.header_size);
    return frame;
}

Decoded decode(Bytes stream, std::uint32_t max_frame, const HeaderLimits& limits) {
    if (stream.size() < length_prefix_size) {
        return {std::nullopt, stream, {}};
    }
    const auto length = mqlens::detail::load_big_endian<std::uint32_t>(stream.data());
    if (length > max_frame || length < frame_head_size) {
        return {
            std::nullopt, stream, {length > max_frame ? Errc::frame_too_large : Errc::frame_too_short, 0}};
    }
    if (stream.size() - length_prefix_size < length) {
        return {std::nullopt, stream, {}};
    }
    return decode_between(stream, length_prefix_size, std::size_t{length_prefix_size} + length, limits);
}

Decoded decode_body(Bytes body, const HeaderLimits& limits) {
    return decode_between(body, 0, body.size(), limits);
}

} // namespace mqlens::firemq
