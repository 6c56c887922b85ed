// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/transport/capture.hpp"

namespace mqlens::plugin {
namespace {

std::unique_ptr<Capture> open_capture;

// Both protocols share their connections, which are filed under the first.
int data_key() {
    return dissectors().front()->id;
}

bool is_broker_port(std::uint32_t port) {
    return std::any_of(dissectors().begin(), dissectors().end(), [&](const Dissector* dissector) {
        return value_is_in_range(dissector->preferences.tcp_ports, port) ||
               value_is_in_range(dissector->preferences.tls_ports, port);
    });
}

// The evidence, best first: a SYN, a frame that only one side sends, a broker's port, the lower port.
Side guess_sender(const packet_info* pinfo, const epan::TcpState& tcp, std::optional<Side> by_content) {
    if (const auto port = tcp.server_port(); port && pinfo->srcport != pinfo->destport) {
        return *port == pinfo->srcport ? Side::server : Side::client;
    }
    if (by_content) {
        return *by_content;
    }
    const bool from_broker_port = is_broker_port(pinfo->srcport);
    const bool is_server = from_broker_port != is_broker_port(pinfo->destport)
                               ? from_broker_port
                               : pinfo->srcport < pinfo->destport;
    return is_server ? Side::server : Side::client;
}

} // namespace

Capture* Capture::current() {
    return open_capture.get();
}

void Capture::open() {
    open_capture = std::make_unique<Capture>();
}

void Capture::close() {
    open_capture.reset();
}

conversation_t* Capture::enter(packet_info* pinfo) {
    if (p_get_proto_data(pinfo->pool, pinfo, data_key(), 0) == nullptr) {
        p_add_proto_data(pinfo->pool, pinfo, data_key(), 0, this);
        visit = {};
        info.clear();
        tap_record.frames.clear();
        latest = std::max(latest, epan::from_nstime(pinfo->abs_ts));
        if (PINFO_FD_VISITED(pinfo)) {
            visit.unseen = records.of_packet(pinfo->num);
        } else {
            records.begin_packet(pinfo->num);
        }
    }
    // Finding it is dear, and it changes within a packet only in a tunnel.
    if (visit.conversation == nullptr || visit.source_port != pinfo->srcport ||
        visit.destination_port != pinfo->destport) {
        visit.conversation = find_or_create_conversation(pinfo);
        visit.source_port = pinfo->srcport;
        visit.destination_port = pinfo->destport;
    }
    return visit.conversation;
}

Connection* Capture::connection_of(const conversation_t* conversation) {
    return static_cast<Connection*>(conversation_get_proto_data(conversation, data_key()));
}

Connection& Capture::add_connection(packet_info* pinfo, Dissector& expected, std::optional<Side> sender) {
    const epan::TcpState tcp(visit.conversation);
    Connection& connection =
        connections_.emplace_back(pinfo, guess_sender(pinfo, tcp, sender), tcp, expected);
    conversation_add_proto_data(visit.conversation, data_key(), &connection);
    return connection;
}

} // namespace mqlens::plugin
