// SPDX-License-Identifier: MIT
#include "analysis/model/words.hpp"

#include <algorithm>
#include <cmath>

namespace mqlens::analysis::inline model {
namespace {

// One decimal below ten, where it matters.
std::string rounded(double number, std::string_view unit, std::string_view space = " ") {
    const long long tenths = std::llround(number * 10);
    if (std::abs(tenths) >= 100 || tenths % 10 == 0) {
        return words(std::llround(number), space, unit);
    }
    return words(tenths / 10, ".", std::abs(tenths % 10), space, unit);
}

} // namespace

std::string duration_text(Time time) {
    if (time >= std::chrono::hours(1)) {
        const std::chrono::hh_mm_ss parts(std::chrono::round<std::chrono::minutes>(time));
        const auto minutes = parts.minutes().count();
        return words(parts.hours().count(), " h", minutes > 0 ? words(" ", minutes, " min") : "");
    }
    const double seconds = std::chrono::duration<double>(time).count();
    if (seconds >= 1) {
        return rounded(seconds, "s");
    }
    return seconds >= 1e-3 ? rounded(seconds * 1e3, "ms") : rounded(seconds * 1e6, "µs");
}

std::string rate_text(std::uint64_t count, Time time) {
    return rounded(static_cast<double>(count) / std::chrono::duration<double>(time).count(), "/s", "");
}

std::string size_text(std::uint64_t bytes) {
    if (bytes < 1000) {
        return std::to_string(bytes) + " B";
    }
    double amount = static_cast<double>(bytes) / 1000;
    for (const std::string_view unit : {"kB", "MB"}) {
        if (amount < 999.5) {
            return rounded(amount, unit);
        }
        amount /= 1000;
    }
    return rounded(amount, "GB");
}

std::string counted(std::uint64_t count, std::string_view noun) {
    return words(count, " ", noun, count == 1 ? "" : "s");
}

std::string shortened(std::string_view text, std::size_t limit) {
    constexpr std::size_t longest_looked_at = 1'000;
    std::string whole = redacted_excerpt(text, longest_looked_at);
    if (whole.size() <= limit) {
        return whole;
    }
    std::size_t tail = whole.size() - limit * 2 / 3;
    while (tail < whole.size() && (static_cast<unsigned char>(whole[tail]) & 0xc0U) == 0x80) {
        ++tail;
    }
    return redacted_excerpt(whole, limit / 3) + whole.substr(tail);
}

} // namespace mqlens::analysis::inline model
