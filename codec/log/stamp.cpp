// SPDX-License-Identifier: MIT
#include "codec/log/stamp.hpp"

#include "codec/log/cursor.hpp"

#include <array>

namespace mqlens::log {
namespace {

using namespace std::chrono_literals;

constexpr int first_year = 1970;
constexpr int last_year = 2200;

std::optional<int> take_number(Cursor& at, std::size_t least_digits, std::size_t most_digits) {
    const std::string_view digits = at.take_while(is_digit, most_digits);
    return digits.size() >= least_digits ? number_in<int>(digits) : std::nullopt;
}

// Of `unit`.
std::optional<Time> take_fraction(Cursor& at, Time unit = 1s) {
    if ((at.peek() != '.' && at.peek() != ',') || !is_digit(at.peek(1))) {
        return std::nullopt;
    }
    at.take(1);
    Time fraction{};
    for (const char digit : at.take_while(is_digit)) {
        fraction += (digit - '0') * (unit /= 10);
    }
    return fraction;
}

std::optional<Time> take_date(Cursor& at) {
    const auto take_part = [&] {
        return at.skip("-") || at.skip("/") ? take_number(at, 2, 2) : std::nullopt;
    };
    const int year = take_number(at, 4, 4).value_or(0);
    const auto month = static_cast<unsigned>(take_part().value_or(0));
    const auto day = static_cast<unsigned>(take_part().value_or(0));
    const std::chrono::year_month_day date{std::chrono::year(year), std::chrono::month(month),
                                           std::chrono::day(day)};
    return date.ok() && year >= first_year && year <= last_year && (at.skip("T") || at.skip(" "))
               ? std::optional<Time>(std::chrono::sys_days(date).time_since_epoch())
               : std::nullopt;
}

// How far the clock is ahead of UTC.
std::optional<Time> take_zone(Cursor& at) {
    if (at.skip("Z") || at.skip(" UTC") || at.skip(" GMT")) {
        return Time{};
    }
    Cursor ahead = at;
    ahead.skip(" ");
    const int sign = ahead.skip("+") ? 1 : ahead.skip("-") ? -1 : 0;
    const auto hours = take_number(ahead, 2, 2);
    ahead.skip(":");
    const auto minutes = take_number(ahead, 2, 2);
    if (sign == 0 || !hours || !minutes) {
        return std::nullopt;
    }
    at = ahead;
    return sign * (*hours * 1h + *minutes * 1min);
}

std::optional<Stamp> take_stamp(Cursor& at) {
    Cursor after_date = at;
    const std::optional<Time> date = take_date(after_date);
    at = date ? after_date : at;
    constexpr int absent = 99;
    const int hour = take_number(at, 1, 2).value_or(absent);
    const int minute = at.skip(":") ? take_number(at, 2, 2).value_or(absent) : absent;
    const int second = at.skip(":") ? take_number(at, 2, 2).value_or(absent) : absent;
    if (hour > 23 || minute > 59 || second > 60) {
        return std::nullopt;
    }
    const std::optional<Time> fraction = take_fraction(at);
    const std::optional<Time> zone = date ? take_zone(at) : std::nullopt;
    return Stamp{date.value_or(Time{}) + hour * 1h + minute * 1min + second * 1s + fraction.value_or(Time{}) -
                     zone.value_or(Time{}),
                 {date.has_value(), zone.has_value(), fraction.has_value()}};
}

// Seconds, milliseconds or microseconds since the epoch.
std::optional<Stamp> epoch_stamp_at_start(Cursor at) {
    constexpr std::size_t digits_of_seconds = 10;
    const std::string_view digits = at.take_while(is_digit);
    const std::optional<Time> fraction = take_fraction(at);
    const std::size_t more = digits.size() - digits_of_seconds;
    if (!digits.starts_with('1') || at.peek() != ' ' || (more != 0 && more != 3 && more != 6)) {
        return std::nullopt;
    }
    const Time unit = more == 0 ? Time(1s) : more == 3 ? Time(1ms) : Time(1us);
    return Stamp{number_in<std::int64_t>(digits).value_or(0) * unit + fraction.value_or(Time{}),
                 {true, true, fraction || more > 0}};
}

} // namespace

std::optional<Stamp> last_stamp_in(std::string_view prefix) {
    // Further on, a time is part of the message.
    constexpr std::size_t longest_prefix = 200;
    std::optional<Stamp> last = epoch_stamp_at_start({prefix});
    for (Cursor at{prefix.substr(0, longest_prefix)}; !at.at_end();) {
        at.take_while([](char c) { return !is_digit(c); });
        Cursor ahead = at;
        if (const std::optional<Stamp> stamp = take_stamp(ahead)) {
            last = stamp;
            at = ahead;
        } else {
            at.take_while(is_digit);
        }
    }
    return last;
}

std::optional<Time> delay_at_end_of(std::string_view line) {
    const std::size_t plus = line.rfind(" +");
    return plus != npos ? duration_in(line.substr(plus + 2)) : std::nullopt;
}

std::optional<Time> duration_in(std::string_view text) {
    constexpr std::size_t longest = 16;
    constexpr std::size_t most_digits = 4;
    constexpr auto units =
        std::to_array<std::pair<std::string_view, Time>>({{"ms", 1ms}, {"s", 1s}, {"m", 1min}, {"h", 1h}});
    if (text.empty() || text.size() > longest) {
        return std::nullopt;
    }
    Time sum{};
    for (Cursor at{text}; !at.at_end();) {
        const std::optional<int> whole = take_number(at, 1, most_digits);
        Cursor fraction = at;
        take_fraction(at);
        const auto* unit =
            std::ranges::find(units, at.take_while(is_letter), [](const auto& one) { return one.first; });
        if (!whole || unit == units.end()) {
            return std::nullopt;
        }
        sum += *whole * unit->second + take_fraction(fraction, unit->second).value_or(Time{});
    }
    return sum;
}

Time step_between(const Stamp& from, const Stamp& to) {
    Time step = to.time - from.time;
    while (!to.style.has_date && step < -6h) {
        step += 12h;
    }
    return step;
}

} // namespace mqlens::log
