// SPDX-License-Identifier: GPL-2.0-or-later
//
// Where Wireshark calls in: ports, Decode As, WebSocket subprotocols and heuristics.
#pragma once

namespace mqlens::plugin {

void register_handles();
void register_hooks();
/// Takes the ports that the preferences name, and gives back those of a disabled protocol.
void update_ports();

} // namespace mqlens::plugin
