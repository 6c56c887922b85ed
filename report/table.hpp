// SPDX-License-Identifier: MIT
#pragma once

#include "report/text_layout.hpp"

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

} // namespace mqlens::report
