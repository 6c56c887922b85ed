// SPDX-License-Identifier: MIT
//
// What the writers of the page's data share. web/data.js describes the result.
#pragma once

#include "analysis/model/words.hpp"
#include "report/printable.hpp"
#include "report/table.hpp"

#include <nlohmann/json.hpp>

namespace mqlens::report {

using PageJson = nlohmann::json;

PageJson json_array(const auto& items, const auto& write) {
    PageJson array = PageJson::array();
    for (const auto& item : items) {
        array.push_back(write(item));
    }
    return array;
}

/// The page wraps a long name, so it need not cut out what tells one from another.
inline std::string whole_name(std::string_view name) {
    return printable(shortened(name, longest_name));
}

} // namespace mqlens::report
