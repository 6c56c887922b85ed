// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/transport/claim.hpp"

#include "amqp/syntax.hpp"
#include "plugin/epan/calls.hpp"
#include "plugin/transport/sniff.hpp"
#include "plugin/transport/stream.hpp"
#include "plugin/transport/tunnel.hpp"

#include <utility>

namespace mqlens::plugin {
namespace {

using Of = Scent::Of;

// Another protocol's connection costs a search of no more buffers than this.
constexpr unsigned max_searches = 256;

dissector_handle_t handle_of(const Dissector& dissector, Carrier carrier) {
    return dissector.handles[static_cast<std::size_t>(carrier)];
}

const Handover* handover_of(const Connection* connection, const Call& call) {
    const Tunnel* tunnel = connection != nullptr ? connection->tunnel_if_any() : nullptr;
    if (tunnel == nullptr || call.carrier == Carrier::websocket) {
        return nullptr;
    }
    const Handover& handover = tunnel->handovers[static_cast<std::size_t>(call.carrier)];
    return handover.protocol != Foreign::unknown && call.pinfo->num >= handover.from_packet ? &handover
                                                                                            : nullptr;
}

bool frames_websocket(const Connection& connection, const Call& call) {
    const Tunnel* tunnel = connection.tunnel_if_any();
    return call.carrier == Carrier::tcp && tunnel != nullptr && tunnel->frames_websocket_from != 0 &&
           call.pinfo->num >= tunnel->frames_websocket_from;
}

// Whether the buffer holds the claimed protocol itself, and not a layer around it.
bool is_own_stream(const Connection& connection, const Call& call) {
    return connection.is_claimed_by(call.pinfo->num) &&
           (call.carrier == connection.carrier ||
            (call.carrier == Carrier::tls && connection.has_upgraded()));
}

void notice_decryption(Connection* connection, const Call& call) {
    if (connection == nullptr || call.carrier == Carrier::tcp || !call.is_first_visit() ||
        !is_inside_tls(call.pinfo)) {
        return;
    }
    Tunnel& tunnel = connection->tunnel();
    if (!tunnel.is_decrypted()) {
        // What came before was the handshake.
        for (Tunnel::Direction& direction : tunnel.directions.sides) {
            direction.tls_data = 0;
        }
    }
    tunnel.directions[connection->sender_of(call.pinfo)].is_decrypted = true;
}

Connection& claim(Capture& capture, Connection* known, Dissector& dissector, const Call& call, Scent scent) {
    Connection& connection =
        known != nullptr ? *known : capture.add_connection(call.pinfo, dissector, scent.sender);
    connection.dissector = &dissector;
    connection.claimed_in = call.pinfo->num;
    connection.carrier = scent.of == Of::websocket_frames ? Carrier::websocket : call.carrier;
    connection.tracker = dissector.new_tracker(capture.ledger, connection.carrier);
    if (connection.carrier != Carrier::websocket || !dissector.frames_are_messages()) {
        for (std::optional<Framer>& framer : connection.framers.sides) {
            framer.emplace(dissector.syntax(), dissector.settings.max_frame_size);
        }
    }
    connection.joined_late = scent.of == Of::websocket_frames || scent.follows_other_bytes;
    if (scent.of == Of::websocket_frames) {
        connection.tunnel().frames_websocket_from = call.pinfo->num;
    } else if (call.carrier != Carrier::tcp) {
        notice_decryption(&connection, call);
        stand_beneath(capture, connection, call.pinfo);
    }
    return connection;
}

// A server that is greeted in another protocol answers in its own, and that is the finding. But after a late
// start, what looked like such a greeting may have been part of a message body.
void watch_handover(Capture& capture, Connection& connection, const Call& call) {
    Handover& handover = connection.tunnel().handovers[static_cast<std::size_t>(call.carrier)];
    const Side side = connection.sender_of(call.pinfo);
    const bool is_answer = side != handover.opened_by && !std::exchange(handover.is_answered, true);
    const bool is_in_doubt = !handover.is_certain && handover.protocol != Foreign::older_amqp;
    if (connection.tracker || !(is_answer || is_in_doubt) || call.bytes.size() <= 4) {
        return;
    }
    for (Dissector* dissector : dissectors()) {
        const Syntax& syntax = dissector->syntax();
        if (!dissector->is_enabled() || syntax.recognise(call.bytes) != Match::yes) {
            continue;
        }
        if (is_answer && side == Side::server &&
            (handover.is_certain || syntax.opens(call.bytes) == Match::yes)) {
            claim(capture, &connection, *dissector, call, {Of::greeting});
            connection.tracker->recall_foreign_client(handover.protocol, handover.from_packet);
            connection.lose_below(Side::client, {Gap::Cause::bad_bytes});
        } else if (is_in_doubt) {
            claim(capture, &connection, *dissector, call, {Of::frames, std::nullopt, true});
        }
        return;
    }
}

Foreign foreign_protocol_of(const Dissector& dissector, const Call& call) {
    const Foreign opening = classify_opening(call.bytes);
    if (opening == Foreign::http || (opening == Foreign::tls && call.carrier == Carrier::tcp)) {
        return opening;
    }
    const bool shares_port = dissector.identity.protocol == analysis::Protocol::amqp;
    return shares_port && amqp::is_older_amqp(call.bytes) ? Foreign::older_amqp : Foreign::unknown;
}

bool is_on_tls_port(const Dissector& dissector, const Call& call) {
    return call.carrier == Carrier::tcp &&
           (value_is_in_range(dissector.preferences.tls_ports, call.pinfo->srcport) ||
            value_is_in_range(dissector.preferences.tls_ports, call.pinfo->destport));
}

// TLS tries every heuristic before it looks at the port, and some take nearly anything.
bool is_on_own_tls_port(const Dissector& dissector, const Call& call) {
    const auto is_own = [&](std::uint32_t port) {
        return dissector_get_uint_handle(find_dissector_table("tls.port"), port) ==
               handle_of(dissector, Carrier::tls);
    };
    return call.carrier == Carrier::tls && (is_own(call.pinfo->srcport) || is_own(call.pinfo->destport));
}

struct Decision {
    Connection* connection = nullptr;
    bool needs_more = false;
};

// The first visit of a buffer on one of our ports, when nobody has the connection yet.
Decision decide(Capture& capture, Connection* known, Dissector& expected, const Call& call) {
    Foreign foreign = foreign_protocol_of(expected, call);
    for (Dissector* dissector :
         {&expected, dissectors()[0] == &expected ? dissectors()[1] : dissectors()[0]}) {
        if (foreign != Foreign::unknown || !dissector->is_enabled()) {
            continue;
        }
        const Scent scent = sniff(*dissector, call, dissector == &expected);
        if (scent.of == Of::part_of_greeting && call.can_defer) {
            return {known, true};
        }
        if (scent.of != Of::nothing) {
            return {&claim(capture, known, *dissector, call, scent)};
        }
    }
    foreign = foreign == Foreign::unknown && is_on_tls_port(expected, call) ? Foreign::tls : foreign;
    if (foreign == Foreign::unknown || call.carrier == Carrier::websocket) {
        return {known};
    }
    Connection& connection =
        known != nullptr ? *known : capture.add_connection(call.pinfo, expected, std::nullopt);
    const Side side = connection.sender_of(call.pinfo);
    const bool is_certain =
        call.carrier != Carrier::tcp || (call.position && connection.tcp.is_first_byte(side, *call.position));
    connection.tunnel().handovers[static_cast<std::size_t>(call.carrier)] = {foreign, call.pinfo->num, side,
                                                                             is_certain};
    return {&connection};
}

int dissect_own(Capture& capture, Connection& connection, const Call& call) {
    const Side side = connection.sender_of(call.pinfo);
    const auto tls_offset = [&] {
        return call.carrier == Carrier::tcp ? connection.tls_offset(side, call.position) : std::nullopt;
    };
    if (tls_offset() == 0U) {
        epan::Layers::withdraw(call.pinfo, connection.dissector->id);
    } else {
        dissect_stream(capture, connection, call);
    }
    if (const auto offset = tls_offset(); offset && *offset < call.bytes.size()) {
        pass_on(capture, connection, call, Foreign::tls, *offset);
    }
    return call.all();
}

// `called` is the protocol whose layer epan has added.
int dispatch(Capture& capture, Connection* connection, const Dissector& called, const Call& call) {
    if (connection == nullptr) {
        return 0;
    }
    const bool is_own = is_own_stream(*connection, call);
    if (is_own && connection->dissector == &called) {
        return dissect_own(capture, *connection, call);
    }
    const Handover* handover = handover_of(connection, call);
    if (!is_own && !frames_websocket(*connection, call) && handover == nullptr) {
        return 0;
    }
    epan::Layers::withdraw(call.pinfo, called.id);
    if (is_own) {
        return epan::hand_over(handle_of(*connection->dissector, call.carrier), call.tvb, 0, call.pinfo,
                               call.tree, call.data);
    }
    return frames_websocket(*connection, call) ? dissect_websocket(capture, *connection, call)
                                               : pass_on(capture, *connection, call, handover->protocol);
}

// Counts in the conversation's own data, so that foreign connections cost no state of ours.
bool may_search(conversation_t* conversation) {
    const int key = dissectors().back()->id;
    const unsigned searches = GPOINTER_TO_UINT(conversation_get_proto_data(conversation, key));
    if (searches < max_searches * dissectors().size()) {
        conversation_add_proto_data(conversation, key,
                                    GUINT_TO_POINTER(searches + 1)); // NOLINT(performance-no-int-to-ptr)
    }
    return searches < max_searches * dissectors().size();
}

// An ICMP error quotes a packet that has been seen already.
Capture* capture_for(const Call& call) {
    return call.bytes.empty() || call.pinfo->flags.in_error_pkt ? nullptr : Capture::current();
}

// The connection's own bytes start after it, so it takes no part in any decision.
int skip_proxy_header(Dissector& dissector, const Call& call, std::uint32_t size) {
    if (size == call.bytes.size()) {
        epan::Layers::withdraw(call.pinfo, dissector.id);
        return call.all();
    }
    Call rest(tvb_new_subset_remaining(call.tvb, static_cast<int>(size)), call.pinfo, call.tree, call.data,
              call.carrier);
    rest.position = call.position ? std::optional(*call.position + size) : std::nullopt;
    rest.follows_proxy_header = true;
    const int taken = dissect_expected(dissector, rest);
    if (call.pinfo->desegment_len != 0) {
        call.pinfo->desegment_offset += static_cast<int>(size);
    }
    return taken != 0 ? call.all() : 0;
}

} // namespace

int dissect_expected(Dissector& dissector, const Call& call) {
    Capture* capture = capture_for(call);
    Connection* connection =
        capture != nullptr ? Capture::connection_of(capture->enter(call.pinfo)) : nullptr;
    if (capture == nullptr || capture->visit.is_showing) {
        return 0;
    }
    const bool is_opening = call.carrier == Carrier::tcp && !call.follows_proxy_header &&
                            (connection == nullptr || connection->first_packet >= call.pinfo->num);
    if (const auto size = static_cast<std::uint32_t>(is_opening ? proxy_header_size(call.bytes) : 0);
        size > 0) {
        return skip_proxy_header(dissector, call, size);
    }
    notice_decryption(connection, call);
    if (call.is_first_visit() && handover_of(connection, call) != nullptr) {
        watch_handover(*capture, *connection, call);
    } else if (call.is_first_visit() && (connection == nullptr || !connection->tracker)) {
        const Decision decision = decide(*capture, connection, dissector, call);
        if (decision.needs_more) {
            epan::Layers::withdraw(call.pinfo, dissector.id);
            call.defer({});
            return call.all();
        }
        connection = decision.connection;
    }
    return dispatch(*capture, connection, dissector, call);
}

bool dissect_unexpected(Dissector& dissector, const Call& call) {
    Capture* capture = capture_for(call);
    conversation_t* conversation = capture != nullptr ? capture->enter(call.pinfo) : nullptr;
    if (capture == nullptr || capture->visit.is_showing) {
        return false;
    }
    Connection* connection = Capture::connection_of(conversation);
    notice_decryption(connection, call);
    if (call.is_first_visit() && (connection == nullptr || !connection->tracker) &&
        handover_of(connection, call) == nullptr && may_search(conversation)) {
        const Scent scent = sniff(dissector, call, is_on_own_tls_port(dissector, call));
        if (scent.of == Of::part_of_greeting && call.can_defer) {
            call.defer({});
            return true;
        }
        if (scent.of != Of::nothing && (scent.of != Of::frames || !amqp::is_older_amqp(call.bytes))) {
            connection = &claim(*capture, connection, dissector, call, scent);
            if (call.carrier == Carrier::tcp) {
                conversation_set_dissector_from_frame_number(conversation, call.pinfo->num,
                                                             handle_of(dissector, Carrier::tcp));
            }
        }
    }
    if (connection == nullptr || connection->dissector != &dissector ||
        !(is_own_stream(*connection, call) || frames_websocket(*connection, call))) {
        return false;
    }
    if (dissector_handle_t* application =
            call.carrier == Carrier::tls ? epan::tls_info(call.data).application : nullptr) {
        *application = handle_of(dissector, Carrier::tls);
    }
    return dispatch(*capture, connection, dissector, call) != 0;
}

} // namespace mqlens::plugin
