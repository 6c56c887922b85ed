// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/preferences.hpp"

#include "plugin/epan/text.hpp"

namespace mqlens::plugin {

void register_shared_protocol() {
    constexpr unsigned decimal = 10;
    shared_protocol = proto_register_protocol("Message broker analysis", "mqlens", "mqlens");
    // It passes segments on to TCP, which must not stop when it is disabled.
    proto_set_cant_toggle(shared_protocol);
    module_t* module = prefs_register_protocol(shared_protocol, nullptr);
    prefs_register_bool_preference(
        module, "wait_for_late_segments", "Wait for late segments",
        "Hold back what follows a missing segment until it comes, or is known to be lost. "
        "A single pass then shows some frames with a later packet",
        &preferences.wait_for_late_segments);
    prefs_register_bool_preference(
        module, "report_only", "Keep only what the report needs",
        "With tshark's -z mqlens,report or -z mqlens,json and no filter, show no frames and "
        "keep none, which saves time and memory. Turn tcp.analyze_sequence_numbers off to save more",
        &preferences.report_only);
    prefs_register_bool_preference(module, "report_color", "Colour the report",
                                   "For -z mqlens,report on a terminal", &preferences.report_color);
    prefs_register_bool_preference(module, "report_peer_text", "Quote the peers in reports",
                                   "Their descriptions of errors, which may hold parts of a message",
                                   &preferences.report_peer_text);
    prefs_register_uint_preference(module, "report_width", "Width of the report",
                                   "The characters in a line of -z mqlens,report; 0 for no limit", decimal,
                                   &preferences.report_width);
    prefs_register_uint_preference(
        module, "remembered_messages", "Messages to remember",
        "How many of the latest publishes and deliveries are tied into journeys. Each takes about 110 bytes",
        decimal, &preferences.remembered_messages);
}

analysis::PageStyle page_style() {
    return {epan::printable, preferences.report_width, static_cast<bool>(preferences.report_color)};
}

analysis::ReportOptions report_options() {
    return {static_cast<bool>(preferences.report_peer_text)};
}

} // namespace mqlens::plugin
