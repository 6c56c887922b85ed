// SPDX-License-Identifier: MIT
#include "report/html/html.hpp"

#include "report/html/page_data.hpp"
#include "report/text.hpp"
#include "web_files.hpp"

#include <fmt/format.h>

namespace mqlens::report {
namespace {

std::string replaced(std::string_view text, char from, std::string_view to) {
    std::string out;
    for (const char& one : text) {
        out += one == from ? to : std::string_view(&one, 1);
    }
    return out;
}

} // namespace

// Without a `<`, text from the wire can neither end its element nor begin another. The script only ever makes
// text nodes of it.
std::string html_of(const PageSource& source, const Verdict& verdict) {
    return fmt::format(
        fmt::runtime(web::page), fmt::arg("style", web::style), fmt::arg("script", web::script),
        fmt::arg("text", replaced(replaced(text_of(source.report, {}), '&', "&amp;"), '<', "&lt;")),
        fmt::arg("data", replaced(page_data_of(source, verdict), '<', "\\u003c")));
}

} // namespace mqlens::report
