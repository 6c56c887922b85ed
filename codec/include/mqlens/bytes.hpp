// SPDX-License-Identifier: MIT
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace mqlens {

/// Borrowed bytes. Whatever is decoded from them is valid for as long as they are.
using Bytes = std::span<const std::uint8_t>;
/// Owned bytes.
using Buffer = std::vector<std::uint8_t>;

inline std::string_view as_text(Bytes bytes) noexcept {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline Bytes as_bytes(std::string_view text) noexcept {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

namespace detail {

/// Written as a fold, which compilers turn into one load and a byte swap.
template <std::unsigned_integral T>
constexpr T load_big_endian(const std::uint8_t* at) noexcept {
    return [at]<std::size_t... Index>(std::index_sequence<Index...>) {
        return static_cast<T>(((static_cast<T>(at[Index]) << (8 * (sizeof(T) - 1 - Index))) | ...));
    }
    (std::make_index_sequence<sizeof(T)>{});
}

template <std::unsigned_integral T>
constexpr void store_big_endian(std::uint8_t* at, T number) noexcept {
    [=]<std::size_t... Index>(std::index_sequence<Index...>) {
        ((at[Index] = static_cast<std::uint8_t>(number >> (8 * (sizeof(T) - 1 - Index)))), ...);
    }
    (std::make_index_sequence<sizeof(T)>{});
}

/// An integer that stands for a number, rather than for a truth value or a character.
template <typename T>
concept Number =
    std::integral<T> && !std::same_as<T, bool> && !std::same_as<T, char> && !std::same_as<T, char32_t>;

} // namespace detail
} // namespace mqlens
