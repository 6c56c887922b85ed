// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/epan/ports.hpp"

namespace mqlens::epan {
namespace {

void set_default(const char* table_name, std::uint32_t port, dissector_handle_t handle) {
    dissector_table_t table = find_dissector_table(table_name);
    const bool is_overridden = dissector_is_uint_changed(table, port);
    dissector_handle_t current = dissector_get_uint_handle(table, port);
    if (handle != nullptr) {
        dissector_add_uint(table_name, port, handle);
    } else {
        dissector_delete_uint(table_name, port, current);
    }
    if (is_overridden) {
        dissector_change_uint(table_name, port, current);
    }
}

} // namespace

void PortClaims::claim(const char* table, range_t* ports, dissector_handle_t handle) {
    for (unsigned index = 0; index < ports->nranges; ++index) {
        const range_admin_t& range = *(static_cast<const range_admin_t*>(ports->ranges) + index);
        for (std::uint32_t port = range.low; port <= range.high; ++port) {
            claims_.push_back({table, port, dissector_get_default_uint_handle(table, port)});
            set_default(table, port, handle);
        }
    }
}

void PortClaims::release_all() {
    for (; !claims_.empty(); claims_.pop_back()) {
        set_default(claims_.back().table, claims_.back().port, claims_.back().previous);
    }
}

} // namespace mqlens::epan
