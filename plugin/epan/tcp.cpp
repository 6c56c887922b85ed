// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/epan/tcp.hpp"

#include "plugin/epan/text.hpp"

extern "C" {
#include <epan/dissectors/packet-tcp.h>
#include <epan/prefs-int.h>
}

namespace mqlens::epan {
namespace {

using analysis::Side;

// TCP keeps these to itself, but they are the bits of its tcp.completeness field, and of its flows' flags.
constexpr unsigned completeness_fin = 0x10;
constexpr unsigned completeness_rst = 0x20;
constexpr unsigned flow_saw_syn_or_syn_ack = 0x06;
constexpr std::uint32_t window_never_seen = UINT32_MAX;

const tcp_flow_t& flow_of(const tcp_analysis& tcp, Side side, bool client_is_first) {
    return (side == Side::client) == client_is_first ? tcp.flow1 : tcp.flow2;
}

// TCP's analysis keeps raw numbers, while the positions that it passes on follow this preference.
std::uint32_t origin_of(const tcp_flow_t& flow) {
    static pref_t* const is_relative =
        prefs_find_preference(prefs_find_module("tcp"), "relative_sequence_numbers");
    return prefs_get_bool_value(is_relative, pref_current) ? flow.base_seq : 0;
}

} // namespace

TcpSegment tcp_segment(const void* data) {
    const auto* info = static_cast<const tcpinfo*>(data);
    if (info == nullptr) {
        return {};
    }
    return {info->seq, (info->flags & TH_ACK) != 0 ? std::optional(info->lastackseq) : std::nullopt};
}

TcpState::TcpState(const conversation_t* conversation) {
    static const int tcp_protocol = proto_get_id_by_filter_name("tcp");
    tcp_ = static_cast<const tcp_analysis*>(conversation_get_proto_data(conversation, tcp_protocol));
}

void TcpState::orient(Side sender) {
    client_is_first_flow_ = tcp_ == nullptr || (tcp_->fwd == &tcp_->flow1) == (sender == Side::client);
}

std::optional<std::uint32_t> TcpState::stream() const {
    return tcp_ != nullptr ? std::optional(tcp_->stream) : std::nullopt;
}

std::optional<std::uint16_t> TcpState::server_port() const {
    return tcp_ != nullptr && tcp_->server_port != 0 ? std::optional(tcp_->server_port) : std::nullopt;
}

bool TcpState::saw_syn(Side side) const {
    return tcp_ != nullptr &&
           (flow_of(*tcp_, side, client_is_first_flow_).static_flags & flow_saw_syn_or_syn_ack) != 0;
}

bool TcpState::is_first_byte(Side side, std::uint32_t position) const {
    if (!saw_syn(side)) {
        return false;
    }
    const tcp_flow_t& flow = flow_of(*tcp_, side, client_is_first_flow_);
    return position == flow.base_seq + 1 - origin_of(flow);
}

std::optional<std::uint32_t> TcpState::sent_up_to(Side side) const {
    const tcp_flow_t* flow = tcp_ != nullptr ? &flow_of(*tcp_, side, client_is_first_flow_) : nullptr;
    if (flow == nullptr || flow->tcp_analyze_seq_info == nullptr ||
        flow->tcp_analyze_seq_info->nextseq == 0) {
        return std::nullopt;
    }
    return flow->tcp_analyze_seq_info->nextseq - origin_of(*flow);
}

bool TcpState::follows_loss() const {
    constexpr unsigned previous_segment_not_captured = 0x02;
    return tcp_ != nullptr && tcp_->ta != nullptr && (tcp_->ta->flags & previous_segment_not_captured) != 0;
}

bool TcpState::is_two_way() const {
    return tcp_ != nullptr && tcp_->flow1.window != window_never_seen &&
           tcp_->flow2.window != window_never_seen;
}

analysis::Ending::How TcpState::how_ended() const {
    using enum analysis::Ending::How;
    const unsigned seen = tcp_ != nullptr ? tcp_->conversation_completeness : 0;
    if ((seen & completeness_rst) != 0) {
        return reset;
    }
    return (seen & completeness_fin) != 0 ? finished : still_open;
}

analysis::Time TcpState::last_packet_time() const {
    return tcp_ != nullptr ? from_nstime(tcp_->ts_prev) : analysis::Time{};
}

} // namespace mqlens::epan
