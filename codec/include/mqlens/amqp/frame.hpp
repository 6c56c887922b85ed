// SPDX-License-Identifier: MIT
//
// Protocol headers and single frames, read in place.
#pragma once

#include <mqlens/amqp/descriptor.hpp>

namespace mqlens::amqp {

inline constexpr std::size_t protocol_header_size = 8;
inline constexpr std::size_t frame_header_size = 8;

enum class ProtocolId : std::uint8_t { amqp = 0, tls = 2, sasl = 3 };

/// "AMQP", a protocol id and a version. Other versions of AMQP open with the same four letters.
struct ProtocolHeader {
    ProtocolId id = ProtocolId::amqp;
    std::array<std::uint8_t, 3> version{1, 0, 0};

    [[nodiscard]] bool is_version_1() const noexcept { return version == ProtocolHeader{}.version; }
    bool operator==(const ProtocolHeader&) const = default;
};

/// Empty unless `bytes` starts with a whole protocol header.
std::optional<ProtocolHeader> read_protocol_header(Bytes bytes) noexcept;

enum class FrameType : std::uint8_t { amqp = 0, sasl = 1 };

struct Frame {
    std::uint32_t size = 0;
    std::uint8_t data_offset = 0; ///< In words of four bytes.
    FrameType type = FrameType::amqp;
    std::uint16_t channel = 0;
    Bytes extended_header;
    std::optional<Descriptor> descriptor; ///< Empty in an empty frame.
    Value performative;
    Bytes payload;
    /// The members above hold all that decoded before the error.
    Error error;
};

/// Reads the frame at the start of `bytes`. It checks the header and that the body starts with a
/// performative of the frame's type, but not the performative's fields. A frame that `bytes` holds only in
/// part is `Errc::truncated`. Offsets count from the start of the frame.
Frame read_frame(Bytes bytes) noexcept;

} // namespace mqlens::amqp
