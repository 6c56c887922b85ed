// SPDX-License-Identifier: MIT
//
// Lets Catch2 show errors in a failed comparison.
#pragma once

#include <mqlens/error.hpp>

#include <ostream>

namespace mqlens {

inline std::ostream& operator<<(std::ostream& out, const Error& error) {
    return out << describe(error.code) << " at " << error.offset;
}

} // namespace mqlens
