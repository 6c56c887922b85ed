// SPDX-License-Identifier: GPL-2.0-or-later
//
// Decides whose a connection is. Content decides over port, and the decision holds from its packet on, so
// that every pass treats the earlier packets as the first did.
#pragma once

#include "plugin/transport/call.hpp"

namespace mqlens::plugin {

/// A buffer for one of the protocol's ports or subprotocols, or for a connection that it has claimed.
int dissect_expected(Dissector& dissector, const Call& call);

/// A buffer that nobody else has taken.
bool dissect_unexpected(Dissector& dissector, const Call& call);

} // namespace mqlens::plugin
