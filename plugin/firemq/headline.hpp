// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "firemq/command.hpp"
#include "plugin/display/info.hpp"

namespace mqlens::plugin {

/// For a frame that carries a message, whose facts say all.
Headline firemq_message_headline(const analysis::Facts& facts);
Headline firemq_headline(const analysis::Facts& facts, const firemq::Command& command);

/// For a Facts::type.
std::string_view firemq_type_name(std::uint16_t type);

} // namespace mqlens::plugin
