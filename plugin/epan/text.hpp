// SPDX-License-Identifier: GPL-2.0-or-later
//
// Text from the wire, made safe to show. The results that live in a scope need no destructor, so they may be
// held across calls that throw.
#pragma once

#include "codec/core/utf8.hpp"
#include "plugin/epan/api.hpp"

#include <chrono>
#include <string>

namespace mqlens::epan {

/// For a field's value: as sent, with U+FFFD for whatever is not UTF-8.
const char* valid_text(wmem_allocator_t* scope, std::string_view text);
std::string valid_text(std::string_view text);

/// For labels, columns and terminals: whatever does not print is escaped.
inline const char* printable(wmem_allocator_t* scope, std::string_view text) {
    return format_wire_text(scope, text);
}
std::string printable(std::string_view text);
/// The same, but not terminated, and no copy where nothing needs escaping.
inline std::string_view printable_view(wmem_allocator_t* scope, std::string_view text) {
    return is_printable_ascii(text) ? text : printable(scope, text);
}

/// A copy that lasts as long as Wireshark runs, for the names that it registers without copying.
const char* permanent(std::string_view text);

std::chrono::nanoseconds from_nstime(const nstime_t& time);
nstime_t to_nstime(std::chrono::nanoseconds time);

} // namespace mqlens::epan
