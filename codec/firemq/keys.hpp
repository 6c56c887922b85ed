// SPDX-License-Identifier: MIT
//
// Matches a header's keys and values to the schema. It runs for every key of every frame, so it is inline.
#pragma once

#include "codec/firemq/schema.hpp"

#include <bit>
#include <limits>

namespace mqlens::firemq::schema {
namespace detail {

constexpr std::size_t initial_of(std::string_view name) {
    return static_cast<unsigned char>(name.front()) % 32U;
}

struct KeyIndex {
    std::array<std::string_view, keys.size()> names;
    /// Together these leave a key hardly any other row to be compared with.
    std::array<KeySet, 24> by_length{};
    std::array<KeySet, 32> by_initial{};
    std::array<KeySet, keys.size()> inside{};
    KeySet top_level = 0;
};

inline constexpr KeyIndex key_index = [] {
    KeyIndex index;
    for (std::size_t row = 0; row < keys.size(); ++row) {
        index.names[row] = keys[row].name();
        index.by_length.at(keys[row].name().size()) |= bit_of(row);
        index.by_initial[initial_of(keys[row].name())] |= bit_of(row);
        const std::size_t dot = keys[row].field.find('.');
        (dot == std::string_view::npos ? index.top_level
                                       : index.inside[KeyName::index_of(keys[row].field.substr(0, dot))]) |=
            bit_of(row);
    }
    return index;
}();

template <typename Unsigned>
bool fits(const Value& value) noexcept {
    const auto number = value.as_unsigned();
    return number && *number <= std::numeric_limits<Unsigned>::max();
}

// The PHP SDK sends text that is not UTF-8 as bin, in any field.
inline bool is_text(const Value& value) noexcept {
    return value.type() == Type::string || value.type() == Type::binary;
}

inline bool is_array_of_text(const Value& value) noexcept {
    Reader reader = value.elements();
    for (Value element; reader.next(element);) {
        if (!is_text(element)) {
            return false;
        }
    }
    return value.type() == Type::array;
}

} // namespace detail

/// The row among `candidates` that a map's key names, or null.
inline const Key* find_key(const Value& key, KeySet candidates) noexcept {
    using detail::key_index;
    const std::string_view name = as_text(key.content());
    if (key.type() != Type::string || name.empty() || name.size() >= key_index.by_length.size()) {
        return nullptr;
    }
    candidates &= key_index.by_length[name.size()] & key_index.by_initial[detail::initial_of(name)];
    for (; candidates != 0; candidates &= candidates - 1) {
        if (const auto row = static_cast<std::size_t>(std::countr_zero(candidates));
            key_index.names[row] == name) {
            return &keys[row];
        }
    }
    return nullptr;
}

constexpr std::size_t row_of(const Key& key) noexcept {
    return static_cast<std::size_t>(&key - keys.data());
}

/// The rows nested in this one.
constexpr KeySet keys_inside(std::size_t row) noexcept {
    return detail::key_index.inside[row];
}

/// The rows that are nested in none.
constexpr KeySet top_level_keys() noexcept {
    return detail::key_index.top_level;
}

/// Whether the broker would take this value for such a key.
inline bool conforms(const Value& value, Holds holds) noexcept {
    switch (holds) {
    case Holds::boolean: return value.type() == Type::boolean;
    case Holds::uint8: return detail::fits<std::uint8_t>(value);
    case Holds::code: return detail::fits<std::uint16_t>(value);
    case Holds::uint32: return detail::fits<std::uint32_t>(value);
    case Holds::uint64:
    case Holds::seconds_since_epoch: return detail::fits<std::uint64_t>(value);
    case Holds::string: return detail::is_text(value);
    case Holds::strings: return detail::is_array_of_text(value);
    default:
        // PHP cannot tell an empty map from an empty array.
        return value.type() == Type::map || (value.type() == Type::array && value.count() == 0);
    }
}

} // namespace mqlens::firemq::schema
