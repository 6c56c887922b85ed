// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "plugin/display/info.hpp"

namespace mqlens::plugin {

Headline amqp_headline(const Frame& frame);

/// For a Facts::type.
std::string_view amqp_type_name(std::uint16_t type);

} // namespace mqlens::plugin
