// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <stdexcept>
#include <utility>

namespace mqlens {

/// Both protocols give sizes and counts in 32 bits.
inline std::uint32_t wire_length(std::size_t length) {
    if (!std::in_range<std::uint32_t>(length)) {
        throw std::length_error("mqlens: a size or count does not fit in 32 bits");
    }
    return static_cast<std::uint32_t>(length);
}

} // namespace mqlens
