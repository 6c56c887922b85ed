// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "plugin/epan/api.hpp"

#include <span>
#include <vector>

namespace mqlens::epan {

/// Entries that we have taken in Wireshark's port tables, with what they held before.
///
/// Wireshark does not hand a disabled protocol's ports back to whoever had them, so we do it ourselves.
class PortClaims {
public:
    struct Wish {
        const char* table;
        const range_t* ports;
        dissector_handle_t handle;
    };

    /// Gives back all that we hold, and takes these. A user's own Decode As for a port stays in force.
    void replace_with(std::span<const Wish> wishes);

private:
    struct Entry {
        const char* table;
        std::uint32_t port;
        dissector_handle_t handle;
    };

    /// With the handle that each had before.
    std::vector<Entry> claims_;
};

} // namespace mqlens::epan
