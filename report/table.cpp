// SPDX-License-Identifier: MIT
#include "report/table.hpp"

#include "analysis/model/words.hpp"

#include <map>
#include <set>

namespace mqlens::report {

void shorten_names(std::vector<TableRow>& rows, std::size_t column, std::size_t limit) {
    std::map<std::string, std::set<std::string>> by_short_form;
    for (const TableRow& row : rows) {
        by_short_form[shortened(row[column], limit)].insert(row[column]);
    }
    for (TableRow& row : rows) {
        const bool is_distinct = by_short_form[shortened(row[column], limit)].size() == 1;
        row[column] = shortened(row[column], is_distinct ? limit : longest_name);
    }
}

} // namespace mqlens::report
