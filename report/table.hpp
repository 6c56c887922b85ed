// SPDX-License-Identifier: MIT
#pragma once

#include "report/text_layout.hpp"

#include <algorithm>

namespace mqlens::report {

using TableRow = std::vector<std::string>;

/// A table of the report, as the text and the page both show it.
struct Table {
    std::vector<TextTable::Column> columns;
    std::vector<TableRow> rows = {};
    /// Sentences that follow it.
    std::vector<std::string> notes = {};
};

struct TableSize {
    std::size_t rows = 0;
    std::size_t longest_address = 0;
};

/// The most that is shown of a name when it is shown whole. AMQP 0-9-1 allows no more.
inline constexpr std::size_t longest_name = 255;

/// Shortens the names in a column. Those that would then look the same stay whole.
void shorten_names(std::vector<TableRow>& rows, std::size_t column, std::size_t limit);

/// Where there is no room for all, keeps those with the highest `weight`. Returns how many it left out.
template <typename Item>
std::size_t keep_heaviest(std::vector<const Item*>& items, std::size_t room, const auto& weight) {
    const std::size_t excess = items.size() - std::min(items.size(), room);
    if (excess > 0) {
        std::ranges::stable_sort(items, std::greater(), weight);
        items.resize(room);
    }
    return excess;
}

} // namespace mqlens::report
