// SPDX-License-Identifier: GPL-2.0-or-later
//
// `-z mqlens,html`.
#include "plugin/epan/calls.hpp"
#include "plugin/taps/stat_option.hpp"
#include "plugin/taps/taps.hpp"
#include "plugin/taps/whole_report.hpp"

namespace mqlens::plugin {
namespace {

bool is_page_wanted = false;

void print_page(void* /*listener*/) {
    epan::shielded([] {
        if (Capture* capture = Capture::current()) {
            capture->flush();
            write_out(page_of(*capture));
        }
    });
}

void start_page(std::string_view option, std::string_view rest) {
    exit_on_error(rest.empty() ? nullptr : g_string_new("nothing may follow"), option);
    is_page_wanted = true;
    exit_on_error(register_tap_listener("mqlens", &is_page_wanted, nullptr, TL_REQUIRES_NOTHING, nullptr,
                                        nullptr, print_page, nullptr),
                  option);
}

} // namespace

void register_page() {
    register_stat_option<start_page>("mqlens,html");
}

bool has_page() {
    return is_page_wanted;
}

} // namespace mqlens::plugin
