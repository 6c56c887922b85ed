// SPDX-License-Identifier: MIT
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace mqlens {

/// Borrowed bytes. Whatever is decoded from them is valid for as long as they are.
using Bytes = std::span<const std::uint8_t>;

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

} // namespace detail
} // namespace mqlens
