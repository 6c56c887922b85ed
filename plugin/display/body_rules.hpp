// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "plugin/epan/api.hpp"

#include <string>

namespace mqlens::plugin {

/// The user's table of what the bodies for an address hold when they do not say.
void register_body_rules();
/// Offers the one table in a protocol's preferences.
void offer_body_rules(module_t* preferences);
/// The content type or dissector name of the first rule that matches, or null.
const char* body_rule_for(const std::string& address);

} // namespace mqlens::plugin
