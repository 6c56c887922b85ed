// SPDX-License-Identifier: MIT
#pragma once

#include "analysis/model/finding.hpp"
#include "analysis/model/peers.hpp"

namespace mqlens::analysis::diagnosis {

/// What happened. It may hold any bytes from the wire: escape it where it is shown. What `has_cause` does not
/// name the peers again.
std::string story(const Finding& finding, const PeerNames& names, bool has_cause);
/// What kind of trouble it is, in a few words.
std::string summary_of(const Finding& finding, const PeerNames& names);
/// Whether its story holds less when the peers are not quoted.
bool quotes_peer(const Finding& finding);
/// What to do. Only a note may have none.
std::string advice_of(const Finding& finding, const PeerNames& names);

/// The other packets that its story names.
std::vector<std::uint32_t> related_packets(const Finding& finding);

} // namespace mqlens::analysis::diagnosis
