// SPDX-License-Identifier: MIT
//
// FireMQ's ops and framing:  len (u32) | op (u8) | hlen (u32) | header (MessagePack map) | payload
#pragma once

#include <mqlens/firemq/header.hpp>

#include <array>
#include <limits>

namespace mqlens::firemq {

/// What a TCP or TLS client sends before its first frame.
inline constexpr std::array<std::uint8_t, 4> magic{'F', 'M', 'Q', '1'};
/// The largest frame accepted before `welcome`, counted from the op.
inline constexpr std::uint32_t max_hello_frame = 65'536;

inline constexpr std::uint32_t length_prefix_size = 4;
/// The op and `hlen`.
inline constexpr std::uint32_t frame_head_size = 5;

/// The ops of version 1. Any other code is a valid value too: an unknown op.
enum class Op : std::uint8_t {
    hello = 0x01,
    welcome,
    ping,
    pong,
    close,
    ok,
    error,
    flow,
    declare_exchange = 0x10,
    delete_exchange,
    declare_queue,
    delete_queue,
    purge_queue,
    bind,
    unbind,
    publish = 0x20,
    confirm,
    return_message, ///< "return" on the wire.
    subscribe = 0x30,
    unsubscribe,
    credit,
    deliver,
    cancelled,
    ack,
    nack,
    get,
    get_ok,
};

/// Every op of version 1, in the order of their codes.
std::span<const Op> ops() noexcept;
/// Empty for an unknown op.
std::optional<std::string_view> op_name(Op op) noexcept;
std::optional<Op> op_code(std::string_view name) noexcept;

/// A frame's parts, in place. Give `header` to Header::parse() to read it.
struct RawFrame {
    Op op{};
    std::uint32_t header_size = 0; ///< As `hlen` declares it.
    Bytes header;
    Bytes payload;
    /// The members above hold all that decoded before the error.
    Error error;
};

/// Splits a frame that has no length prefix, as on WebSocket.
RawFrame split_body(Bytes body) noexcept;

/// A whole frame. It borrows the bytes that it was decoded from.
struct Frame {
    Op op{};
    Header header;
    Bytes payload;
};

/// A frame, an error, or neither, when more bytes are needed.
struct Decoded {
    std::optional<Frame> frame;
    /// What follows the frame; without one, all the bytes.
    Bytes rest;
    Error error;

    [[nodiscard]] bool needs_more() const noexcept { return !frame && !error; }
};

/// Takes one frame off the front of a stream that carries length prefixes. A prefix over `max_frame` is an
/// error as soon as its four bytes are there. An unknown op is not an error.
Decoded decode(Bytes stream, std::uint32_t max_frame = std::numeric_limits<std::uint32_t>::max(),
               const HeaderLimits& limits = {});
/// Decodes a frame that has no length prefix, as on WebSocket. It never needs more.
Decoded decode_body(Bytes body, const HeaderLimits& limits = {});

} // namespace mqlens::firemq
