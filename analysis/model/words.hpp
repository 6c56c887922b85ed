// SPDX-License-Identifier: MIT
//
// Numbers, times and names as text, so that all reports write them alike.
#pragma once

#include "analysis/model/link.hpp"
#include "analysis/model/redaction.hpp"
#include "codec/core/scalar.hpp"

#include <concepts>

namespace mqlens::analysis::inline model {

/// "250 ms", "3.5 s", "1800 s", "47 h 5 min".
std::string duration_text(Time time);
/// "4.9/s", "16/s".
std::string rate_text(std::uint64_t count, Time time);
/// "351 B", "3.1 kB".
std::string size_text(std::uint64_t bytes);
/// "1 message", "2 messages".
std::string counted(std::uint64_t count, std::string_view noun);
/// A redacted excerpt that loses its middle: names that are alike mostly differ at the end.
std::string shortened(std::string_view text, std::size_t limit = 60);

namespace detail {

inline void append_word(std::string& out, std::string_view text) {
    out += text;
}
inline void append_word(std::string& out, Time time) {
    out += duration_text(time);
}
inline void append_word(std::string& out, Timestamp time) {
    append_text(out, time);
}
void append_word(std::string& out, std::integral auto number) {
    out += std::to_string(number);
}

} // namespace detail

/// Joins text, integers, durations and timestamps.
template <typename... Parts>
std::string words(const Parts&... parts) {
    std::string out;
    (detail::append_word(out, parts), ...);
    return out;
}

} // namespace mqlens::analysis::inline model
