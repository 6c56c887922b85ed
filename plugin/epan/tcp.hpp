// SPDX-License-Identifier: GPL-2.0-or-later
//
// What Wireshark's TCP dissector knows and does not pass on. A bare FIN or RST, for one, never reaches us.
#pragma once

#include "analysis/conclusion.hpp"
#include "plugin/epan/api.hpp"

struct tcp_analysis;

namespace mqlens::epan {

/// What TCP passes to the protocol above it.
struct TcpSegment {
    std::optional<std::uint32_t> position;
    /// How far the sender has received the other direction.
    std::optional<std::uint32_t> acknowledged;
};

TcpSegment tcp_segment(const void* data);

/// A view of TCP's record of a conversation. Without one, as in exported PDUs, nothing is known.
class TcpState {
public:
    TcpState() = default;
    /// While a packet of the conversation is being dissected.
    explicit TcpState(const conversation_t* conversation);

    /// Says which side sent that packet.
    void orient(analysis::Side sender);

    [[nodiscard]] bool exists() const { return tcp_ != nullptr; }
    [[nodiscard]] std::optional<std::uint32_t> stream() const;
    /// Known from a SYN.
    [[nodiscard]] std::optional<std::uint16_t> server_port() const;
    [[nodiscard]] bool saw_syn(analysis::Side side) const;
    /// Whether `position` is that of the first byte after a captured SYN.
    [[nodiscard]] bool is_first_byte(analysis::Side side, std::uint32_t position) const;
    /// The position after the last byte or FIN that a side is known to have sent.
    [[nodiscard]] std::optional<std::uint32_t> sent_up_to(analysis::Side side) const;
    /// Whether a segment is missing just before the packet being dissected.
    [[nodiscard]] bool follows_loss() const;
    [[nodiscard]] bool is_two_way() const;
    [[nodiscard]] analysis::Ending::How how_ended() const;
    [[nodiscard]] analysis::Time last_packet_time() const;

private:
    const tcp_analysis* tcp_ = nullptr;
    bool client_is_first_flow_ = true;
};

} // namespace mqlens::epan
