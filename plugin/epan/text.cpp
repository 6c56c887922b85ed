// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/epan/text.hpp"

#include <algorithm>
#include <memory>

namespace mqlens::epan {
namespace {

using Owned = std::unique_ptr<char, decltype(&g_free)>;

Owned make_valid(std::string_view text) {
    return {g_utf8_make_valid(text.empty() ? "" : text.data(), static_cast<gssize>(text.size())), g_free};
}

} // namespace

const char* valid_text(wmem_allocator_t* scope, std::string_view text) {
    return wmem_strdup(scope, make_valid(text).get());
}

std::string valid_text(std::string_view text) {
    return make_valid(text).get();
}

std::string printable(std::string_view text) {
    return is_printable_ascii(text) ? std::string(text)
                                    : Owned(format_wire_text(nullptr, text), g_free).get();
}

const char* permanent(std::string_view text) {
    return wmem_strndup(wmem_epan_scope(), text.empty() ? "" : text.data(), text.size());
}

std::chrono::nanoseconds from_nstime(const nstime_t& time) {
    // A damaged file may hold any time. This range keeps every difference within 64 bits.
    constexpr time_t latest = 9'000'000'000;
    return std::chrono::seconds(std::clamp<time_t>(time.secs, 0, latest)) +
           std::chrono::nanoseconds(time.nsecs);
}

nstime_t to_nstime(std::chrono::nanoseconds time) {
    const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(time);
    return {static_cast<time_t>(seconds.count()), static_cast<int>((time - seconds).count())};
}

} // namespace mqlens::epan
