// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "plugin/epan/text.hpp"

#include <vector>

namespace mqlens::epan {

/// Null stands for a field that does not exist, and that nobody wants.
using Field = const header_field_info*;

/// Registers one protocol's fields, named from its filter name on.
class Registry {
public:
    explicit Registry(int protocol) : protocol_(protocol) {}

    /// Runs `fill`, and appends the fields that it registers to `group`.
    template <typename Fill>
    void collect(std::vector<Field>& group, Fill fill) {
        const auto first = static_cast<std::ptrdiff_t>(added_.size());
        fill();
        group.insert(group.end(), added_.begin() + first, added_.end());
    }

    /// Numbers show in decimal and times in UTC. `meanings` is a value_string or the like, as epan has it.
    Field add(std::string_view name, std::string_view title, ftenum type, const char* description = nullptr,
              const void* meanings = nullptr);
    Field add_link(std::string_view name, std::string_view title, ft_framenum_type_t kind,
                   const char* description);
    expert_field* add_expert(std::string_view name, int group, int severity, std::string_view summary);

    static int add_subtree();

    /// A value_string from any range of rows, given how to read each.
    template <typename Rows, typename Read>
    static const value_string* names(const Rows& rows, Read read) {
        auto* list = wmem_alloc0_array(wmem_epan_scope(), value_string, std::size(rows) + 1);
        value_string* next = list;
        for (const auto& row : rows) {
            const auto [value, name] = read(row);
            *next++ = {static_cast<std::uint32_t>(value), permanent(name)};
        }
        return list;
    }

private:
    [[nodiscard]] const char* full_name(std::string_view name) const;

    int protocol_;
    std::vector<Field> added_;
    expert_module_t* experts_ = nullptr;
};

/// "container_id" and "container-id" give "Container id".
std::string title_of(std::string_view name);

/// The first of another protocol's fields to have this name, or null.
Field first_field_named(const std::string& name);

} // namespace mqlens::epan
