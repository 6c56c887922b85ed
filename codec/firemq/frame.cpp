// SPDX-License-Identifier: MIT
#include <mqlens/firemq/frame.hpp>

namespace mqlens::firemq {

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

} // namespace mqlens::firemq
