// SPDX-License-Identifier: MIT
//
// The two kinds of eight bytes that open whatever is sent.
#pragma once

#include <mqlens/amqp/frame.hpp>

namespace mqlens::amqp {

constexpr std::array<std::uint8_t, protocol_header_size>
encoded_header(const ProtocolHeader& header) noexcept {
    const auto [major, minor, revision] = header.version;
    return {'A', 'M', 'Q', 'P', static_cast<std::uint8_t>(header.id), major, minor, revision};
}

/// The header of a frame that has no extended header. `size` counts the header too.
constexpr std::array<std::uint8_t, frame_header_size> encoded_header(std::uint32_t size, FrameType type,
                                                                     std::uint16_t channel) noexcept {
    std::array<std::uint8_t, frame_header_size> header{};
    mqlens::detail::store_big_endian(header.data(), size);
    header[4] = frame_header_size / 4;
    header[5] = static_cast<std::uint8_t>(type);
    mqlens::detail::store_big_endian(&header[6], channel);
    return header;
}

} // namespace mqlens::amqp
