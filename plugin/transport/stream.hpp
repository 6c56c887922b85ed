// SPDX-License-Identifier: GPL-2.0-or-later
//
// A buffer of one of our protocols in, whole frames out. State changes on the first visit, before anything
// is shown; every visit then shows what was recorded.
#pragma once

#include "plugin/transport/call.hpp"

namespace mqlens::plugin {

void dissect_stream(Capture& capture, Connection& connection, const Call& call);

/// Lets the taps know of a packet's connection, whether or not it completes any frames.
void tell_taps(Capture& capture, Connection& connection, packet_info* pinfo);

/// The tap that has both protocols' packets.
void register_report_tap();

} // namespace mqlens::plugin
