// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/transport/connection.hpp"

namespace mqlens::plugin {
namespace {

// A FIN takes one position.
constexpr std::uint32_t fin_size = 1;

Endpoint endpoint_of(const address& host, std::uint32_t port) {
    Endpoint endpoint{{}, static_cast<std::uint16_t>(port)};
    copy_address_wmem(wmem_file_scope(), &endpoint.host, &host);
    return endpoint;
}

} // namespace

Connection::Connection(const packet_info* pinfo, Side sender, epan::TcpState tcp, Dissector& expected)
    : dissector(&expected), tcp(tcp), first_packet(pinfo->num) {
    endpoints[sender] = endpoint_of(pinfo->src, pinfo->srcport);
    endpoints[other(sender)] = endpoint_of(pinfo->dst, pinfo->destport);
    this->tcp.orient(sender);
}

Side Connection::sender_of(const packet_info* pinfo) const {
    const Endpoint& client = endpoints[Side::client];
    return pinfo->srcport == client.port && addresses_equal(&pinfo->src, &client.host) ? Side::client
                                                                                       : Side::server;
}

bool Connection::has_upgraded() const {
    return tunnel_ && tunnel_->directions[Side::client].tls_from &&
           tunnel_->directions[Side::server].tls_from;
}

bool Connection::is_undecrypted() const {
    if (!tunnel_ || tunnel_->is_decrypted() || tracker) {
        return tunnel_ && !tunnel_->is_decrypted() && has_upgraded();
    }
    // A health probe sends no more than this: in TLS 1.3, its Finished and its goodbye pass for data.
    constexpr std::uint64_t most_of_a_probe = 110;
    const Handover& handover = tunnel_->handovers[0];
    return handover.protocol == Foreign::tls &&
           (!handover.is_certain || tunnel_->directions[Side::client].tls_data > most_of_a_probe);
}

bool Connection::is_partly_decrypted() const {
    const auto has_stopped = [&](Side side) { return tunnel_->directions[side].underlay && is_blind(side); };
    return tracker && tunnel_ && (has_stopped(Side::client) || has_stopped(Side::server));
}

std::string_view Connection::transport() const {
    const bool has_tls = is_undecrypted() || (tunnel_ && tunnel_->is_decrypted());
    if (carrier == Carrier::websocket) {
        return has_tls ? "wss" : "ws";
    }
    return has_tls || carrier == Carrier::tls ? "tls" : "tcp";
}

std::optional<std::uint32_t> Connection::tls_offset(Side side, std::optional<std::uint32_t> position) const {
    const std::optional<std::uint32_t> start = tunnel_ ? tunnel_->directions[side].tls_from : std::nullopt;
    if (!start || !position) {
        return std::nullopt;
    }
    // Only the header of the upgrade comes before it.
    constexpr std::uint32_t header_size = 8;
    return *start - *position <= header_size ? *start - *position : 0;
}

Tunnel& Connection::tunnel() {
    if (!tunnel_) {
        tunnel_ = std::make_unique<Tunnel>();
    }
    return *tunnel_;
}

void Connection::lose_below(Side side, Gap gap) {
    if (std::optional<Framer>& framer = framers[side]) {
        framer->lose(gap);
    } else {
        Gap& pending = tunnel().directions[side].gap;
        pending = {pending.cause == Gap::Cause::none ? gap.cause : pending.cause, pending.bytes + gap.bytes};
    }
}

std::uint32_t Connection::shortfall(Side side, std::uint32_t position) const {
    const Tunnel::Direction* direction = tunnel_ ? &tunnel_->directions[side] : nullptr;
    if (direction != nullptr && direction->underlay) {
        return static_cast<std::uint32_t>(
            std::max(static_cast<std::int32_t>(position - direction->underlay->held_up_to), 0));
    }
    if (direction != nullptr && direction->websocket) {
        return direction->websocket->shortfall(position);
    }
    const std::optional<Framer>& framer = framers[side];
    if (carrier != Carrier::tcp || !framer || (direction != nullptr && direction->tls_from)) {
        return 0;
    }
    if (framer->has_started()) {
        return framer->shortfall(position);
    }
    const bool has_sent_nothing =
        tcp.is_first_byte(side, position) || tcp.is_first_byte(side, position - fin_size);
    return tcp.saw_syn(side) && !has_sent_nothing ? fin_size + 1 : 0;
}

// Something was lost in this direction and no frame has been found since, or its TLS has never decrypted.
bool Connection::is_blind(Side side) const {
    const auto has_open_gap = [](const std::optional<Framer>& framer) {
        return framer && framer->open_gap().cause != Gap::Cause::none;
    };
    const Tunnel::Direction* direction = tunnel_ ? &tunnel_->directions[side] : nullptr;
    return has_open_gap(framers[side]) ||
           (direction != nullptr &&
            (has_open_gap(direction->websocket) || direction->gap.cause != Gap::Cause::none ||
             (direction->tls_data > 0 && !direction->is_decrypted && tunnel_->is_decrypted())));
}

void Connection::check_other_direction(Side sender, std::optional<std::uint32_t> acknowledged) {
    const Side peer = other(sender);
    if (tcp.is_two_way()) {
        tracker->see_both_directions();
        // The sender may be acting on frames that the capture lacks.
        if (is_blind(peer) || (acknowledged && shortfall(peer, *acknowledged) > fin_size)) {
            tracker->lose(peer);
        }
    }
}

analysis::Ending Connection::ending(analysis::Time capture_end) const {
    // A keep-alive never comes to us, but TCP knows its time.
    analysis::Ending ending{tcp.how_ended(), std::max(capture_end, tcp.last_packet_time()), tcp.is_two_way()};
    if (ending.how != analysis::Ending::How::still_open) {
        ending.time = tcp.last_packet_time();
    }
    for (const Side side : analysis::both_sides) {
        const auto sent = tcp.sent_up_to(side);
        ending.tail_lost = ending.tail_lost || is_blind(side) || (sent && shortfall(side, *sent) > fin_size);
    }
    return ending;
}

const analysis::Conclusion& Connection::conclusion(analysis::Time capture_end) {
    if (const analysis::Ending now = ending(capture_end); !concluded_ || concluded_->first != now) {
        concluded_ =
            std::make_unique<std::pair<analysis::Ending, analysis::Conclusion>>(now, tracker->conclude(now));
    }
    return concluded_->second;
}

} // namespace mqlens::plugin
