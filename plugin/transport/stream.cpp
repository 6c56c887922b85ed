// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/transport/stream.hpp"

#include "plugin/epan/calls.hpp"

#include <mqlens/firemq/frame.hpp>

#include <utility>

namespace mqlens::plugin {
namespace {

int report_tap = -1;

bool is_bare(const Connection& connection, const Call& call) {
    return call.carrier == Carrier::websocket && connection.dissector->frames_are_messages();
}

void cut_message(Connection& connection, Side side, const Call& call, Harvest& harvest) {
    const std::uint64_t size = call.bytes.size() + call.missing;
    const bool fits = size <= connection.dissector->settings.max_frame_size;
    const Piece piece{
        fits ? Piece::Kind::frame : Piece::Kind::too_large,
        fits ? call.bytes
             : call.bytes.first(std::min<std::size_t>(call.bytes.size(), firemq::frame_head_size)),
        size, 0, std::exchange(connection.tunnel().directions[side].gap, {})};
    harvest.pieces.assign(1, piece);
    harvest.deferral.reset();
}

void cut_stream(Connection& connection, Side side, const Call& call, Harvest& harvest) {
    Framer& framer = *connection.framers[side];
    const bool at_start =
        !connection.joined_late && (call.carrier != Carrier::tcp ||
                                    (call.position && connection.tcp.is_first_byte(side, *call.position)));
    // Export PDUs saves each buffer that we were given, so a tail that we deferred is in its file twice.
    const bool is_exported = !connection.tcp.exists() && call.carrier != Carrier::websocket;
    framer.feed({call.bytes, call.missing, call.position, call.can_defer, at_start, is_exported}, harvest);
}

// After AMQP's header for TLS, the rest of the direction is TLS, and inside it the stream starts afresh.
bool begins_tls(Connection& connection, Side side, const Call& call, const Piece& piece) {
    if (call.carrier != Carrier::tcp || !call.position || !piece.offset ||
        !connection.dissector->starts_tls(piece.bytes)) {
        return false;
    }
    const auto end = *piece.offset + static_cast<std::uint32_t>(piece.size);
    connection.tunnel().directions[side].tls_from = *call.position + end;
    return true;
}

/// The first visit. Returns the new records.
Range track(Capture& capture, Connection& connection, const Call& call, const Buffer& buffer) {
    const Side side = connection.sender_of(call.pinfo);
    Harvest& harvest = capture.harvest;
    connection.forget_conclusion();
    connection.check_other_direction(side, call.acknowledged);
    (is_bare(connection, call) ? cut_message : cut_stream)(connection, side, call, harvest);

    const std::size_t first = capture.records.size();
    const analysis::Moment moment{call.pinfo->num, epan::from_nstime(call.pinfo->abs_ts)};
    for (const Piece& piece : harvest.pieces) {
        const analysis::Facts& facts = connection.tracker->track(side, moment, piece);
        capture.records.add(piece, &facts, buffer);
        if (facts.type == analysis::Facts::greeting && begins_tls(connection, side, call, piece)) {
            connection.framers[side].emplace(connection.dissector->syntax(),
                                             connection.dissector->settings.max_frame_size);
            harvest.deferral.reset();
            break;
        }
    }
    if (connection.framers[side] && connection.framers[side]->is_mid_frame()) {
        connection.tracker->hear_part(side);
    }
    if (harvest.deferral && capture.records.size() > first) {
        capture.records.defer_after_last();
    }
    return {first, capture.records.size()};
}

void add_headline(Capture& capture, const Dissector& dissector, const Frame& frame) {
    if (!capture.info.is_full()) {
        capture.info.add(dissector.headline(frame));
    }
    capture.info.flag_findings(frame);
}

// The line is written whole each time, so that a run folds across calls. Then the columns are locked, or
// TCP, TLS and WebSocket would write over it for the rest of the packet.
void write_columns(Capture& capture, const Dissector& dissector, column_info* columns) {
    const bool is_first = !std::exchange(capture.visit.has_written_columns, true);
    for (const int column : {COL_PROTOCOL, COL_INFO}) {
        col_set_writable(columns, column, true);
    }
    if (is_first) {
        col_clear_fence(columns, COL_PROTOCOL);
        col_set_str(columns, COL_PROTOCOL, dissector.identity.column);
    }
    col_add_str(columns, COL_INFO, capture.info.line().c_str());
    for (const int column : {COL_PROTOCOL, COL_INFO}) {
        col_set_writable(columns, column, false);
    }
}

void keep_parts_with(const analysis::Facts& facts, packet_info* pinfo) {
    if (facts.role == analysis::Facts::Role::message && facts.delivery->details != nullptr) {
        for (const auto& part : facts.delivery->details->parts) {
            if (part.frame->packet != pinfo->num) {
                epan::depend_on(pinfo, part.frame->packet);
            }
        }
    }
}

bool has_listeners(const Dissector& dissector) {
    return have_tap_listener(report_tap) || have_tap_listener(dissector.frame_tap) ||
           have_tap_listener(dissector.export_tap);
}

void show(Capture& capture, Connection& connection, const Call& call, const Buffer& buffer, Range range) {
    const Dissector& dissector = *connection.dissector;
    column_info* columns = call.pinfo->cinfo;
    const bool has_columns = col_get_writable(columns, -1);
    const bool is_tapped = has_listeners(dissector);
    Frame frame{.is_bare = is_bare(connection, call),
                .limits = dissector.settings.limits,
                .conclusion = call.is_first_visit() ? nullptr : &connection.conclusion(capture.latest)};
    capture.visit.is_showing = true;
    for (std::size_t index = range.first; index < range.end; ++index) {
        const Record& record = capture.records[index];
        frame.facts = record.facts;
        frame.bytes = capture.records.bytes_of(record, buffer);
        frame.kind = record.kind;
        frame.is_cut = record.is_cut;
        if (has_columns) {
            add_headline(capture, dissector, frame);
        }
        if (is_tapped) {
            capture.tap_record.frames.push_back(frame);
        }
        keep_parts_with(*record.facts, call.pinfo);
        const Located located = locate(call, record, frame.bytes, "Reassembled frame");
        dissector.show(frame, {call.pinfo, located.tvb, call.tree}, located.span, capture.info,
                       capture.visit.budget);
    }
    capture.visit.is_showing = false;
    if (has_columns) {
        write_columns(capture, dissector, columns);
    }
    if (is_tapped) {
        tell_taps(capture, connection, call.pinfo);
    }
}

} // namespace

void dissect_stream(Capture& capture, Connection& connection, const Call& call) {
    const Buffer buffer(call.bytes, call.position, static_cast<std::uint8_t>(call.carrier));
    const Range range = call.is_first_visit() ? track(capture, connection, call, buffer)
                                              : capture.records.take(capture.visit.unseen, buffer);
    std::optional<Harvest::Deferral> deferral =
        call.is_first_visit() ? capture.harvest.deferral : std::nullopt;
    if (range.empty()) {
        // Later passes are spared such calls, and must count the same layers.
        epan::Layers::withdraw(call.pinfo, connection.dissector->id);
    } else {
        show(capture, connection, call, buffer, range);
        if (!call.is_first_visit()) {
            deferral = repeated_deferral(call, capture.records[range.end - 1], buffer);
        }
    }
    if (deferral) {
        call.defer(*deferral);
    }
}

void tell_taps(Capture& capture, Connection& connection, packet_info* pinfo) {
    if (!std::exchange(capture.visit.has_queued_taps, true)) {
        capture.tap_record.connection = &connection;
        for (const int tap :
             {report_tap, connection.dissector->frame_tap, connection.dissector->export_tap}) {
            tap_queue_packet(tap, pinfo, &capture.tap_record);
        }
    }
}

void register_report_tap() {
    report_tap = register_tap("mqlens");
}

} // namespace mqlens::plugin
