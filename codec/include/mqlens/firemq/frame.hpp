// SPDX-License-Identifier: MIT
//
// FireMQ's ops and framing:  len (u32) | op (u8) | hlen (u32) | header (MessagePack map) | payload
#pragma once

#include <mqlens/firemq/header.hpp>

#include <array>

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

} // namespace mqlens::firemq
