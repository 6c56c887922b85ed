// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "plugin/epan/api.hpp"

#include <vector>

namespace mqlens::epan {

/// Entries that we have taken in Wireshark's port tables, with what they held before.
///
/// Wireshark does not hand a disabled protocol's ports back to whoever had them, so we do it ourselves.
class PortClaims {
public:
    /// A user's own Decode As for a port stays in force.
    void claim(const char* table, range_t* ports, dissector_handle_t handle);
    void release_all();

private:
    struct Claim {
        const char* table;
        std::uint32_t port;
        dissector_handle_t previous;
    };

    std::vector<Claim> claims_;
};

} // namespace mqlens::epan
