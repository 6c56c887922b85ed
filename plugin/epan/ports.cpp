// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/epan/ports.hpp"

namespace mqlens::epan {

void PortClaims::replace_with(std::span<const Wish> wishes) {
    std::vector<Entry> wanted;
    for (const Wish& wish : wishes) {
        for (const range_admin_t& range :
             std::span(static_cast<const range_admin_t*>(wish.ports->ranges), wish.ports->nranges)) {
            for (std::uint32_t port = range.low; port <= range.high; ++port) {
                wanted.push_back({wish.table, port, wish.handle});
            }
        }
    }
    // Setting an entry's default undoes the user's choice, so those are noted first and put back last.
    std::vector<Entry> chosen_by_user;
    for (const std::vector<Entry>* entries : {&claims_, &wanted}) {
        for (const Entry& entry : *entries) {
            if (dissector_table_t table = find_dissector_table(entry.table);
                dissector_is_uint_changed(table, entry.port)) {
                chosen_by_user.push_back(
                    {entry.table, entry.port, dissector_get_uint_handle(table, entry.port)});
            }
        }
    }
    for (; !claims_.empty(); claims_.pop_back()) {
        if (auto& [table, port, previous] = claims_.back(); previous != nullptr) {
            dissector_add_uint(table, port, previous);
        } else {
            dissector_delete_uint(table, port, dissector_get_default_uint_handle(table, port));
        }
    }
    for (auto& [table, port, handle] : wanted) {
        claims_.push_back({table, port, dissector_get_default_uint_handle(table, port)});
        dissector_add_uint(table, port, handle);
    }
    for (auto& [table, port, handle] : chosen_by_user) {
        dissector_change_uint(table, port, handle);
    }
}

} // namespace mqlens::epan
