// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/state/capture.hpp"

#include "plugin/epan/text.hpp"

namespace mqlens::plugin {
namespace {

std::unique_ptr<Capture> current_capture;
std::unique_ptr<Capture> (*make_current)() = nullptr;

} // namespace

Capture* Capture::current() {
    if (!current_capture && make_current != nullptr) {
        current_capture = make_current();
    }
    return current_capture.get();
}

void Capture::open(std::unique_ptr<Capture> (*make)()) {
    current_capture.reset();
    make_current = make;
}

void Capture::close() {
    open(nullptr);
}

void Capture::end_packet(const packet_info* pinfo) {
    diagnosis_.see_packet({pinfo->num, epan::from_nstime(pinfo->abs_ts)});
    visit = {};
}

void Capture::flush() {
    placements.begin_segment(0);
    analysis.table.flush();
    diagnosis_.discard();
}

const analysis::diagnosis::Diagnosis* Capture::diagnosis_for(const packet_info* pinfo) {
    if (!PINFO_FD_VISITED(pinfo)) {
        return nullptr;
    }
    if (!std::exchange(visit.has_refreshed_diagnosis, true)) {
        diagnosis_.refresh();
    }
    return diagnosis_.covering(pinfo->num);
}

const analysis::Conclusion* Capture::conclusion_for(const packet_info* pinfo,
                                                    const analysis::stream::Connection& connection) {
    return diagnosis_for(pinfo) != nullptr ? diagnosis_.conclusion_covering(pinfo->num, connection) : nullptr;
}

} // namespace mqlens::plugin
