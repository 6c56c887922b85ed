// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/transport/envelopes.hpp"

#include "codec/transport/websocket.hpp"
#include "plugin/epan/calls.hpp"
#include "plugin/epan/tcp.hpp"
#include "plugin/transport/frames.hpp"
#include "plugin/transport/neighbours.hpp"
#include "plugin/transport/segments.hpp"

#include <cstring>

namespace mqlens::plugin {
namespace {

using analysis::stream::Envelope;
using Stage = SegmentVisit::Stage;

bool is_record(const Placement& placement) {
    return placement.is_envelope && placement.envelope == Envelope::tls_record;
}

void gather_placements(Capture& capture, const packet_info* pinfo) {
    capture.scratch.placements.clear();
    capture.placements.collect(capture.visit.segment.record, pinfo->num, !PINFO_FD_VISITED(pinfo),
                               capture.scratch.placements);
}

// TLS tells the records of a packet apart by their offsets, so they must all come in one buffer.
tvbuff_t* joined_records(const Capture& capture, std::span<const Placement> records, packet_info* pinfo) {
    const SegmentVisit& visit = capture.visit.segment;
    std::size_t size = 0;
    bool is_in_place = true;
    for (const Placement& record : records) {
        is_in_place = is_in_place && !record.is_copy && record.offset == records.front().offset + size;
        size += record.size;
    }
    if (is_in_place) {
        const std::size_t start = visit.header_size + records.front().offset;
        const bool may_be_cut = start + size == tvb_captured_length(visit.tvb);
        return may_be_cut ? tvb_new_subset_remaining(visit.tvb, static_cast<int>(start))
                          : tvb_new_subset_length(visit.tvb, static_cast<int>(start), static_cast<int>(size));
    }
    auto* const joined = static_cast<std::uint8_t*>(wmem_alloc(pinfo->pool, size));
    std::uint8_t* end = joined;
    for (const Placement& record : records) {
        end = std::ranges::copy(locate(capture, record, pinfo, nullptr).bytes, end).out;
    }
    return epan::add_source(pinfo, visit.tvb, {joined, end}, "Reassembled TLS records");
}

// For when the WebSocket dissector has not passed the payload on, as with a fragment.
tvbuff_t* payload_of(const Located& frame, packet_info* pinfo) {
    const WebSocketFrame parts(frame.bytes);
    const auto size = static_cast<std::uint32_t>(parts.payload.size());
    if (parts.mask.empty() || parts.is_control || parts.is_compressed || size == 0) {
        return frame.region.part({frame.region.span.size - size, size}).subset();
    }
    const void* unmasked = [&] {
        Buffer bytes;
        parts.unmask_into(bytes);
        return wmem_memdup(pinfo->pool, bytes.data(), size);
    }();
    return epan::add_source(pinfo, frame.region.tvb, {static_cast<const std::uint8_t*>(unmasked), size},
                            "Unmasked payload");
}

/// The addresses and ports by which Wireshark finds a packet's conversation.
struct PacketEnds {
    explicit PacketEnds(const packet_info* pinfo)
        : source(pinfo->src), destination(pinfo->dst), source_port(pinfo->srcport),
          destination_port(pinfo->destport) {}

    void restore(packet_info* pinfo) const {
        pinfo->src = source;
        pinfo->dst = destination;
        pinfo->srcport = source_port;
        pinfo->destport = destination_port;
    }

    address source;
    address destination;
    std::uint32_t source_port;
    std::uint32_t destination_port;
};

// Wireshark's HTTP and SOCKS dissectors pass on a tunnel's bytes under the port behind the proxy. In 4.6,
// HTTP also puts the host's name in place of one of the addresses. TLS finds its keys by these, and they may
// have given it the handshake, so we must use the same.
void enter_tunnel(const analysis::stream::Connection& connection, packet_info* pinfo) {
    const analysis::stream::Recognition& known = connection.known();
    const bool is_from_client = pinfo->srcport == connection.endpoint(analysis::Side::client).port;
    std::uint32_t& server_port = is_from_client ? pinfo->destport : pinfo->srcport;
    const char* target = known.connect_target != nullptr ? known.connect_target->c_str() : "";
    // Wireshark splits the target at its first colon, even if that is inside an IPv6 address.
    const char* colon = std::strchr(target, ':');
    if (known.socks_port != 0) {
        server_port = known.socks_port;
    } else if (colon != nullptr) {
        server_port = static_cast<std::uint32_t>(g_ascii_strtoull(colon + 1, nullptr, 10));
    }
    if (colon == nullptr) {
        return;
    }
    const auto host_size = static_cast<std::size_t>(colon - target);
    const char* host = wmem_strndup(pinfo->pool, target, host_size);
    for (address* end : {&pinfo->src, &pinfo->dst}) {
        const address own = *end;
        set_address(end, AT_STRINGZ, static_cast<int>(host_size + 1), host);
        if (find_conversation(pinfo->num, &pinfo->src, &pinfo->dst, CONVERSATION_TCP, pinfo->srcport,
                              pinfo->destport, 0) != nullptr) {
            return;
        }
        *end = own;
    }
}

void show_websocket_frame(Capture& capture, const Located& frame, packet_info* pinfo, proto_tree* tree) {
    SegmentVisit& visit = capture.visit.segment;
    visit.unmasked = nullptr;
    epan::call_contained(neighbours.websocket, frame.region.subset(), pinfo, tree, nullptr);
    const WebSocketFrame parts(frame.bytes);
    const bool is_whole = visit.unmasked != nullptr && parts.starts_message &&
                          tvb_captured_length(visit.unmasked) == parts.payload.size();
    tvbuff_t* payload = is_whole ? visit.unmasked : payload_of(frame, pinfo);
    capture.scratch.buffers[Carrier::websocket].push_back(payload);
}

} // namespace

Located locate(const Capture& capture, const Placement& placement, packet_info* pinfo, const char* name) {
    const SegmentVisit& visit = capture.visit.segment;
    if (placement.is_copy) {
        const Placements::Copy& copy = capture.placements.copy_of(placement);
        const Bytes payload = bytes_of(visit.tvb).subspan(visit.header_size);
        if (copy.offset && *copy.offset <= payload.size() &&
            as_text(payload).substr(*copy.offset).starts_with(as_text(copy.bytes))) {
            return {{visit.tvb, {visit.header_size + *copy.offset, placement.size}},
                    payload.subspan(*copy.offset, placement.size)};
        }
        for (const std::uint32_t packet : copy.earlier_packets) {
            epan::depend_on(pinfo, packet);
        }
        return {{name != nullptr ? epan::add_source(pinfo, visit.tvb, copy.bytes, name) : nullptr,
                 {0, placement.size}},
                copy.bytes,
                copy.earlier_packets};
    }
    const std::vector<tvbuff_t*>& buffers = capture.scratch.buffers[placement.carrier];
    const bool is_in_segment = placement.carrier == Carrier::tcp;
    tvbuff_t* tvb = is_in_segment                        ? visit.tvb
                    : placement.ordinal < buffers.size() ? buffers[placement.ordinal]
                                                         : nullptr;
    const std::uint32_t offset = placement.offset + (is_in_segment ? visit.header_size : 0);
    const Bytes bytes = tvb != nullptr ? bytes_of(tvb) : Bytes();
    if (std::size_t{offset} + placement.size > bytes.size()) {
        return {};
    }
    return {{tvb, {offset, placement.size}}, bytes.subspan(offset, placement.size)};
}

void decrypt_records(Capture& capture, packet_info* pinfo, proto_tree* tree) {
    SegmentVisit& visit = capture.visit.segment;
    capture.scratch.buffers[Carrier::tls].clear();
    if (!visit.is_owned() || !visit.record->has_records) {
        return;
    }
    gather_placements(capture, pinfo);
    std::vector<Placement>& records = capture.scratch.placements;
    std::erase_if(records, std::not_fn(is_record));
    const analysis::stream::Connection& connection = capture.connection(visit.record->connection);
    const analysis::stream::Recognition& known = connection.known();
    const PacketEnds ends(pinfo);
    enter_tunnel(connection, pinfo);
    if (known.leads_tls) {
        const analysis::stream::Protocol* protocol =
            known.protocol() != nullptr ? known.protocol()
                                        : capture.analysis.table.options().candidates.front().protocol;
        epan::set_tls_application(neighbours.tls, pinfo, dissector_of(*protocol).handles[Carrier::tls]);
    }
    visit.stage = Stage::tls;
    epan::call_contained(neighbours.tls, joined_records(capture, records, pinfo), pinfo, tree, nullptr);
    ends.restore(pinfo);
    lock_columns(pinfo, false);
}

void show_envelopes(Capture& capture, packet_info* pinfo, proto_tree* tree) {
    gather_placements(capture, pinfo);
    capture.scratch.buffers[Carrier::websocket].clear();
    capture.visit.segment.stage = Stage::websocket;
    const PacketEnds ends(pinfo);
    // What TLS has decrypted belongs to the same conversation as TLS itself.
    if (!capture.scratch.buffers[Carrier::tls].empty()) {
        enter_tunnel(capture.connection(capture.visit.segment.record->connection), pinfo);
    }
    for (const Placement& placement : capture.scratch.placements) {
        if (!placement.is_envelope || is_record(placement)) {
            continue;
        }
        const bool is_http = placement.envelope == Envelope::http_head;
        const Located located = locate(capture, placement, pinfo,
                                       is_http ? "Reassembled HTTP head" : "Reassembled WebSocket frame");
        if (located.region.tvb != nullptr && is_http) {
            const Carrier carrier =
                capture.scratch.buffers[Carrier::tls].empty() ? Carrier::tcp : Carrier::tls;
            epan::call_contained(neighbours.handle_for(Foreign::http, carrier), located.region.subset(),
                                 pinfo, tree, nullptr);
        } else if (located.region.tvb != nullptr) {
            show_websocket_frame(capture, located, pinfo, tree);
        }
    }
    ends.restore(pinfo);
}

} // namespace mqlens::plugin
