// SPDX-License-Identifier: GPL-2.0-or-later
//
// For `tshark -e FIELD`, Wireshark 4.4 marks the fields as referenced, and builds no others. Earlier versions
// ask for the whole tree, print those few and drop the rest, which doubles the cost of a run. They tell a
// dissector nothing of it, so there we read tshark's options and do as 4.4 does.
#pragma once

namespace mqlens::epan {

/// Call for each tree, since epan clears the marks. Returns false, and marks nothing, if the options or a
/// filter suggest that other items are looked at.
bool mark_printed_fields();

} // namespace mqlens::epan
