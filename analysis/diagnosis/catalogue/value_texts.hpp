// SPDX-License-Identifier: MIT
//
// The words for the values of findings, so that all sentences and reports name things alike.
#pragma once

#include "analysis/model/finding.hpp"
#include "analysis/model/link.hpp"
#include "analysis/model/peers.hpp"

namespace mqlens::analysis::diagnosis {

/// "the client" or "the broker".
std::string_view side_text(Side side);
/// The link's address, or else its name or number.
std::string link_text(const Link* link, const Terms& terms);
/// `amqp:not-found "no queue"`, with whichever parts there are.
std::string reason_text(std::string_view condition, std::string_view description, std::size_t longest = 120);

/// One of the finding's values. It may hold any bytes from the wire.
std::string value_text(const Detail& value, const Finding& finding, const PeerNames& names);
/// One of the `common_value_names` of wording.hpp. What `has_cause` does not name the peers again.
Detail common_value(std::string_view name, const Finding& finding, const PeerNames& names, bool has_cause);
/// Whether the value's text holds less when the peers are not quoted.
bool is_quotation(const Detail& value, const Finding& finding);

} // namespace mqlens::analysis::diagnosis
