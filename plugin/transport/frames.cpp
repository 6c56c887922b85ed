// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/transport/frames.hpp"

#include "analysis/diagnosis/catalogue/catalogue.hpp"
#include "plugin/dissector/preferences.hpp"
#include "plugin/epan/calls.hpp"
#include "plugin/taps/queue.hpp"
#include "plugin/transport/envelopes.hpp"
#include "plugin/transport/stock.hpp"

namespace mqlens::plugin {
namespace {

using Arrival = analysis::stream::Connection::Arrival;

int shared_subtree = -1;

struct Showing {
    Capture& capture;
    const Dissector& dissector;
    const analysis::stream::Connection& connection;
};

// Most of a message's frames only lead up to the one that completes it.
bool has_news(const Frame& frame) {
    const analysis::traffic::FrameRecord& record = *frame.record;
    return record.role != analysis::traffic::FrameRecord::Role::other || record.link != nullptr ||
           record.has_findings ||
           (frame.conclusion != nullptr && frame.conclusion->findings.contains(record.id));
}

void add_headline(InfoColumn& info, const Dissector& dissector, const Frame& frame) {
    if (!info.is_full()) {
        info.add(dissector.headline(frame));
    }
    info.flag_findings(frame);
}

// The line is written whole each time, so that a run folds across the buffers of one packet. Then the columns
// are locked, or whoever relayed those buffers would write over it.
void write_columns(const Showing& showing, packet_info* pinfo, bool is_first) {
    lock_columns(pinfo, false);
    if (is_first) {
        col_clear_fence(pinfo->cinfo, COL_PROTOCOL);
        col_set_str(pinfo->cinfo, COL_PROTOCOL, showing.dissector.identity.column);
    }
    col_add_str(pinfo->cinfo, COL_INFO, showing.capture.scratch.info.line().c_str());
    lock_columns(pinfo, true);
}

void keep_parts_with(const analysis::traffic::FrameRecord& frame, packet_info* pinfo) {
    if (const analysis::traffic::MessageRecord* message = frame.completed();
        message != nullptr && message->details != nullptr) {
        for (const auto& part : message->details->parts) {
            if (part.frame->packet != pinfo->num) {
                epan::depend_on(pinfo, part.frame->packet);
            }
        }
    }
}

int show_each_frame(tvbuff_t* /*segment*/, packet_info* pinfo, proto_tree* tree, void* data) {
    const auto& showing = *static_cast<const Showing*>(data);
    auto& [capture, dissector, connection] = showing;
    InfoColumn& info = capture.scratch.info;
    const bool is_first = !std::exchange(capture.visit.has_shown, true);
    const bool adds_to_stock = dissector.identity.is_beside_stock;
    const bool has_columns = !adds_to_stock && col_get_writable(pinfo->cinfo, -1);
    const bool is_tapped = has_listeners(dissector);
    if (is_first) {
        info.clear();
    }
    if (is_tapped) {
        queue_taps(capture, *connection.id(), &dissector, pinfo);
    }
    Frame frame{.is_bare = connection.is_bare(),
                .limits = connection.known().claimed->settings.limits,
                .connection = &connection,
                .history = &capture.history,
                .diagnosis = capture.diagnosis_for(pinfo),
                .conclusion = capture.conclusion_for(pinfo, connection)};
    const epan::Node root(pinfo, {capture.visit.segment.tvb}, tree);
    capture.visit.budget.wanted = {};
    capture.visit.is_showing = true;
    for (const Placement& placement : capture.scratch.placements) {
        if (placement.is_envelope) {
            continue;
        }
        frame.record = &capture.history.frame(placement.frame);
        const bool is_shown =
            !adds_to_stock || (has_news(frame) && (tree != nullptr || frame.record->has_findings ||
                                                   frame.conclusion != nullptr));
        const char* source = adds_to_stock          ? nullptr
                             : placement.is_belated ? "Frame of an earlier packet"
                                                    : "Reassembled frame";
        const Located located = is_shown || is_tapped ? locate(capture, placement, pinfo, source) : Located{};
        if (located.bytes.empty() && located.region.tvb == nullptr) {
            continue;
        }
        frame.bytes = located.bytes;
        frame.earlier_packets = located.earlier_packets;
        frame.kind = placement.kind;
        frame.is_cut = placement.is_cut;
        if (has_columns) {
            add_headline(info, dissector, frame);
        }
        if (is_tapped) {
            capture.scratch.tap_record.frames.push_back(frame);
        }
        keep_parts_with(*frame.record, pinfo);
        if (!adds_to_stock) {
            dissector.show(frame, root.over(located.region), info, capture.visit.budget);
        } else if (is_shown) {
            // It claims no bytes: those are the stock dissector's to show, passwords and all.
            dissector.show(frame, root, info, capture.visit.budget);
        }
    }
    capture.visit.is_showing = false;
    if (has_columns) {
        write_columns(showing, pinfo, is_first);
    }
    return 1;
}

// TCP would have said that it is reassembling.
void explain_segment(const SegmentRecord& record, const analysis::stream::Connection& connection,
                     packet_info* pinfo) {
    if ((is_beside_stock(connection) && !record.is_twin) || connection.known().may_be_https) {
        return;
    }
    if (record.is_twin && connection.stream) {
        col_append_fstr(pinfo->cinfo, COL_INFO, " [copy of stream %u]", *connection.stream);
    } else if (record.is_owned && !record.is_relayed &&
               (record.arrival == Arrival::next || record.arrival == Arrival::early)) {
        col_append_str(pinfo->cinfo, COL_INFO, " [continued in a later packet]");
    }
}

// A protocol's own item stands for a frame, so these go under the shared one.
void show_frameless(Capture& capture, const analysis::Finding& finding,
                    const analysis::diagnosis::Diagnosis* diagnosis, packet_info* pinfo, proto_tree* tree) {
    const analysis::stream::Connection& connection = capture.connection(finding.frame.connection);
    const epan::Node item = epan::Node(pinfo, {capture.visit.segment.tvb}, tree)
                                .add_protocol(proto_registrar_get_nth(static_cast<unsigned>(shared_protocol)))
                                .branch(shared_subtree);
    const Dissector& dissector = dissector_of(*connection.known().protocol());
    // An expert item is listed under the current protocol, which is IP again once TCP has returned.
    const char* const protocol = std::exchange(pinfo->current_proto, dissector.identity.column);
    dissector.findings.show_one(finding, connection, diagnosis, item);
    pinfo->current_proto = protocol;
    if (analysis::diagnosis::info(finding.kind).severity != analysis::diagnosis::Severity::note &&
        !is_beside_stock(connection)) {
        const bool was_locked = !col_get_writable(pinfo->cinfo, COL_INFO);
        lock_columns(pinfo, false);
        col_append_fstr(pinfo->cinfo, COL_INFO, " [%s]", analysis::diagnosis::info(finding.kind).name.data());
        lock_columns(pinfo, was_locked);
    }
    queue_taps(capture, finding.frame.connection, nullptr, pinfo);
}

} // namespace

void register_packet_display() {
    shared_subtree = epan::Registry::add_subtree();
    for (Dissector* dissector : dissectors()) {
        dissector->show_handle = create_dissector_handle(show_each_frame, dissector->id);
    }
}

void show_frames(Capture& capture, packet_info* pinfo, proto_tree* tree) {
    const std::vector<Placement>& placements = capture.scratch.placements;
    const SegmentVisit& visit = capture.visit.segment;
    if (const auto first = std::ranges::find_if(
            placements, [](const Placement& placement) { return !placement.is_envelope; });
        first != placements.end()) {
        const analysis::stream::Connection& connection =
            capture.connection(capture.history.frame(first->frame).connection);
        if (is_beside_stock(connection) && !stock_reads_tcp(capture)) {
            give_frames_to_stock(capture, pinfo, tree);
        }
        Showing showing{capture, dissector_of(*connection.known().protocol()), connection};
        call_dissector_only(showing.dissector.show_handle, visit.tvb, pinfo, tree, &showing);
    } else if (visit.record != nullptr && visit.record->connection != SegmentRecord::no_connection) {
        const analysis::stream::Connection& connection = capture.connection(visit.record->connection);
        if (placements.empty()) {
            explain_segment(*visit.record, connection, pinfo);
        }
        if (!connection.has_frames() || connection.visibility().is_undecrypted) {
            queue_taps(capture, visit.record->connection, nullptr, pinfo);
        }
    }
}

void show_tcp_findings(Capture& capture, const analysis::stream::Connection* with_news, packet_info* pinfo,
                       proto_tree* tree) {
    if (const analysis::diagnosis::Diagnosis* diagnosis = capture.diagnosis_for(pinfo)) {
        for (const analysis::Finding* finding : diagnosis->on_packet(pinfo->num)) {
            show_frameless(capture, *finding, diagnosis, pinfo, tree);
        }
    } else if (with_news != nullptr) {
        capture.scratch.news = capture.analysis.conclude(*with_news, epan::from_nstime(pinfo->abs_ts));
        for (auto [at, end] = capture.scratch.news.findings.equal_range(analysis::no_frame); at != end;
             ++at) {
            // A failed attempt counts only if no later one succeeds, and what is over is no news.
            if (at->second.kind != analysis::Kind::connect_failed &&
                (at->second.end() == epan::from_nstime(pinfo->abs_ts) ||
                 at->second.kind == analysis::Kind::header_mismatch)) {
                show_frameless(capture, at->second, nullptr, pinfo, tree);
            }
        }
    }
}

void lock_columns(packet_info* pinfo, bool is_locked) {
    for (const int column : {COL_PROTOCOL, COL_INFO}) {
        col_set_writable(pinfo->cinfo, column, !is_locked);
    }
}

} // namespace mqlens::plugin
