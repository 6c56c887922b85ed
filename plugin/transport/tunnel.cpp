// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/transport/tunnel.hpp"

#include "plugin/epan/calls.hpp"
#include "plugin/transport/stream.hpp"

namespace mqlens::plugin {
namespace {

constexpr std::uint8_t websocket_level = 0xff;

struct Neighbours {
    dissector_handle_t tls = nullptr;
    dissector_handle_t http_over_tcp = nullptr;
    dissector_handle_t http_over_tls = nullptr;
    dissector_handle_t websocket = nullptr;
    dissector_handle_t older_amqp = nullptr;
    int tcp_id = -1;
    int tls_id = -1;
    int http_id = -1;
    int websocket_id = -1;
};

Neighbours neighbours;

dissector_handle_t handle_for(Foreign protocol, Carrier carrier) {
    if (protocol == Foreign::http) {
        return carrier == Carrier::tcp ? neighbours.http_over_tcp : neighbours.http_over_tls;
    }
    return protocol == Foreign::tls ? neighbours.tls : neighbours.older_amqp;
}

void notice_loss_beneath_tls(Connection& connection, Side side, const Call& call, std::uint32_t start) {
    const std::optional<Underlay>& underlay = connection.tunnel().directions[side].underlay;
    if (!connection.tracker) {
        return;
    }
    connection.forget_conclusion();
    if (const auto lost = underlay ? static_cast<std::int32_t>(start - underlay->next) : 0; lost > 0) {
        connection.lose_below(side, {Gap::Cause::loss, static_cast<std::uint32_t>(lost)});
    } else if (call.missing > 0) {
        connection.lose_below(side, {Gap::Cause::snap_length, call.missing});
    }
    connection.check_other_direction(side, call.acknowledged);
}

// After TLS has had the buffer, its request for more says where the next one must start.
void follow_tls(Connection& connection, Side side, const Call& call, std::uint32_t position) {
    constexpr std::uint32_t record_head_size = 5;
    const packet_info* pinfo = call.pinfo;
    const std::uint32_t end = position + static_cast<std::uint32_t>(call.bytes.size()) + call.missing;
    Underlay now{end, end};
    if (pinfo->desegment_len != 0) {
        const bool knows_length = pinfo->desegment_len != DESEGMENT_ONE_MORE_SEGMENT;
        now = {position + static_cast<std::uint32_t>(pinfo->desegment_offset),
               end + (knows_length ? pinfo->desegment_len : record_head_size)};
    }
    std::optional<Underlay>& underlay = connection.tunnel().directions[side].underlay;
    if (!underlay || static_cast<std::int32_t>(now.next - underlay->next) >= 0) {
        underlay = now;
    }
}

Range cut_websocket(Capture& capture, Connection& connection, const Call& call, const Buffer& buffer,
                    Harvest& harvest) {
    const Side side = connection.sender_of(call.pinfo);
    std::optional<Framer>& framer = connection.tunnel().directions[side].websocket;
    const bool is_in_step = !connection.joined_late && !connection.tcp.follows_loss();
    if (!framer) {
        // The protocol inside applies the user's limit, and tells of it.
        constexpr std::uint32_t largest = 1U << 30U;
        framer.emplace(connection.dissector->websocket_syntax(true), largest);
    }
    connection.forget_conclusion();
    connection.check_other_direction(side, call.acknowledged);
    framer->feed({call.bytes, call.missing, call.position, call.can_defer, is_in_step}, harvest);
    const std::size_t first = capture.records.size();
    for (const Piece& piece : harvest.pieces) {
        capture.records.add(piece, nullptr, buffer);
    }
    if (framer->is_mid_frame()) {
        connection.tracker->hear_part(side);
    }
    if (harvest.deferral && capture.records.size() > first) {
        capture.records.defer_after_last();
    }
    return {first, capture.records.size()};
}

// A loss must reach the inner stream between the frames that it lies between.
void tell_of_loss(Connection& connection, Side side, const Piece& piece) {
    if (piece.gap.cause != Gap::Cause::none) {
        connection.lose_below(side, piece.gap);
    }
    if (piece.kind != Piece::Kind::frame || piece.is_cut()) {
        connection.lose_below(side, {piece.is_cut() ? Gap::Cause::snap_length : Gap::Cause::bad_bytes,
                                     piece.is_cut() ? piece.size : 0});
    }
}

} // namespace

int pass_on(Capture& capture, Connection& connection, const Call& call, Foreign protocol,
            std::uint32_t offset) {
    const Side side = connection.sender_of(call.pinfo);
    const bool watches = protocol == Foreign::tls && call.is_first_visit() && call.position;
    if (watches) {
        notice_loss_beneath_tls(connection, side, call, call.position.value_or(0) + offset);
    }
    if (protocol == Foreign::tls && call.is_first_visit()) {
        connection.tunnel().directions[side].tls_data += tls_data_size(call.bytes.subspan(offset));
    }
    const int taken = epan::hand_over(handle_for(protocol, call.carrier), call.tvb, static_cast<int>(offset),
                                      call.pinfo, call.tree, call.data);
    if (watches) {
        follow_tls(connection, side, call, call.position.value_or(0));
    }
    if (connection.is_undecrypted()) {
        tell_taps(capture, connection, call.pinfo);
    }
    return taken;
}

int dissect_websocket(Capture& capture, Connection& connection, const Call& call) {
    const Buffer buffer(call.bytes, call.position, websocket_level);
    Harvest& harvest = capture.websocket_harvest;
    const Range range = call.is_first_visit() ? cut_websocket(capture, connection, call, buffer, harvest)
                                              : capture.records.take(capture.visit.unseen, buffer);
    std::optional<Harvest::Deferral> deferral = call.is_first_visit() ? harvest.deferral : std::nullopt;
    for (std::size_t index = range.first; index < range.end; ++index) {
        const Record& record = capture.records[index];
        if (call.is_first_visit()) {
            tell_of_loss(connection, connection.sender_of(call.pinfo), harvest.pieces[index - range.first]);
        } else {
            deferral = repeated_deferral(call, record, buffer);
        }
        if (record.kind == Piece::Kind::frame && !record.is_cut) {
            const Located frame =
                locate(call, record, capture.records.bytes_of(record, buffer), "Reassembled WebSocket frame");
            epan::call_contained(neighbours.websocket,
                                 tvb_new_subset_length(frame.tvb, static_cast<int>(frame.span.offset),
                                                       static_cast<int>(frame.span.size)),
                                 call.pinfo, call.tree, nullptr);
        }
    }
    if (deferral) {
        call.defer(*deferral);
    }
    return call.all();
}

void stand_beneath(Capture& capture, Connection& connection, const packet_info* pinfo) {
    const int above_tcp = epan::layer_after(pinfo, neighbours.tcp_id);
    const bool is_tls = above_tcp == neighbours.tls_id;
    const bool is_websocket = above_tcp == neighbours.http_id &&
                              epan::layer_after(pinfo, neighbours.http_id) == neighbours.websocket_id;
    // Anything else, such as a proxy, has its own hold on the connection.
    if (!connection.tcp.exists() || !(is_tls || is_websocket)) {
        return;
    }
    Tunnel& tunnel = connection.tunnel();
    if (is_websocket) {
        tunnel.frames_websocket_from = pinfo->num + 1;
    } else if (tunnel.handovers[0].protocol != Foreign::tls) {
        tunnel.handovers[0] = {Foreign::tls, pinfo->num + 1, Side::client, true, true};
    }
    conversation_set_dissector_from_frame_number(capture.visit.conversation, pinfo->num + 1,
                                                 connection.dissector->handles[0]);
}

bool is_inside_tls(const packet_info* pinfo) {
    return epan::layer_after(pinfo, neighbours.tls_id) != -1;
}

void find_tunnel_dissectors() {
    neighbours = {find_dissector("tls"),
                  find_dissector("http-over-tcp"),
                  find_dissector("http-over-tls"),
                  find_dissector("websocket"),
                  find_dissector("amqp"),
                  proto_get_id_by_filter_name("tcp"),
                  proto_get_id_by_filter_name("tls"),
                  proto_get_id_by_filter_name("http"),
                  proto_get_id_by_filter_name("websocket")};
}

} // namespace mqlens::plugin
