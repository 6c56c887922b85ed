// SPDX-License-Identifier: MIT
//
// What AMQP and MessagePack values have in common, so that their text form and display are written once.
#pragma once

#include <mqlens/bytes.hpp>

#include <string>
#include <variant>

namespace mqlens {

struct Timestamp {
    std::int64_t seconds = 0;
    std::int32_t nanoseconds = 0;

    static constexpr Timestamp from_milliseconds(std::int64_t count) { return from_ticks(count, 1'000); }
    static constexpr Timestamp from_nanoseconds(std::int64_t count) {
        return from_ticks(count, 1'000'000'000);
    }
    static constexpr Timestamp from_ticks(std::int64_t count, std::int64_t per_second) {
        const std::int64_t borrow = count % per_second < 0 ? 1 : 0;
        const std::int64_t fraction = count % per_second + borrow * per_second;
        return {count / per_second - borrow,
                static_cast<std::int32_t>(fraction * (1'000'000'000 / per_second))};
    }
};

struct Uuid {
    Bytes bytes;
};

using Scalar = std::variant<std::nullptr_t, bool, std::uint64_t, std::int64_t, float, double, char32_t,
                            Timestamp, Uuid, Bytes, std::string_view>;

inline constexpr std::size_t whole_text = std::string::npos;
/// The text form of a list, map or array is a preview of about this many bytes.
inline constexpr std::size_t preview_size = 120;

/// Appends the text form. Text and binary are cut, with an ellipsis, where `out` would pass `limit`.
void append_text(std::string& out, const Scalar& scalar, std::size_t limit = whole_text);

} // namespace mqlens
