// SPDX-License-Identifier: GPL-2.0-or-later
//
// TCP that carries TLS or WebSocket, which in turn carry our protocols. We stand beneath those two because
// neither tells of a loss, and WebSocket does not recover from one.
#pragma once

#include "plugin/transport/call.hpp"

namespace mqlens::plugin {

/// Passes the buffer from `offset` on to the dissector for another protocol.
int pass_on(Capture& capture, Connection& connection, const Call& call, Foreign protocol,
            std::uint32_t offset = 0);

/// Cuts a TCP buffer into WebSocket frames for Wireshark's dissector, which calls us back with their content.
int dissect_websocket(Capture& capture, Connection& connection, const Call& call);

/// Puts us beneath the TLS or WebSocket that has just called us, from the next packet on.
void stand_beneath(Capture& capture, Connection& connection, const packet_info* pinfo);

/// Whether TLS lies between TCP and the current layer.
bool is_inside_tls(const packet_info* pinfo);

void find_tunnel_dissectors();

} // namespace mqlens::plugin
