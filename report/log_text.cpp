// SPDX-License-Identifier: MIT
#include "analysis/diagnosis/log_evidence.hpp"
#include "report/text_parts.hpp"

namespace mqlens::report {

std::array<std::string, 2> log_text(const LogMark& log) {
    std::string unseen;
    for (const analysis::diagnosis::BlindSpot* spot : analysis::diagnosis::blind_spots_of(log.omissions)) {
        unseen += words(spot->text, "; ");
    }
    return {words("Read as the ", log.is_brokers ? "broker" : "client", "'s frame log, in the format of ",
                  format_title(log), ". ", counted(log.unread, "line"), " could not be read."),
            words("It does not show: ", unseen, "what TCP and TLS did.")};
}

void print_log(TextLayout& page, const LogMark& log) {
    page.line();
    page.heading("Log");
    page.line();
    for (const std::string& line : log_text(log)) {
        page.line("  " + line);
    }
}

} // namespace mqlens::report
