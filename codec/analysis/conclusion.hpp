// SPDX-License-Identifier: MIT
#pragma once

#include "analysis/facts.hpp"

#include <map>
#include <unordered_map>

namespace mqlens::analysis {

/// What the transport knows of a connection's end, which no frame tells.
struct Ending {
    enum class How : std::uint8_t { still_open, finished, reset };

    How how = How::still_open;
    /// When the connection ended, or else the capture.
    Time time{};
    /// The capture holds packets of both directions.
    bool two_way = false;
    /// Bytes were sent after the last frame that could be decoded.
    bool tail_lost = false;

    bool operator==(const Ending&) const = default;
};

/// The findings that hold if nothing more comes. A live capture may yet overturn them, so they are kept
/// apart from the facts.
struct Conclusion {
    std::multimap<const Facts*, Finding> findings;
    /// The links whose waiting messages are known to be waiting still, and whether they now wait in vain.
    std::unordered_map<const Link*, bool> waiting_links;

    [[nodiscard]] bool is_waiting(const Delivery& delivery) const {
        const Link* link = delivery.sent->link;
        return delivery.awaits_outcome && delivery.epoch == link->epoch && waiting_links.contains(link);
    }
};

/// Calls `visit(finding, is_echo)` for each finding on a frame.
template <typename Visit>
void for_each_finding(const Facts& frame, const Conclusion* conclusion, Visit visit) {
    for (const Mark* mark = frame.marks; mark != nullptr; mark = mark->next) {
        visit(*mark->finding, mark->is_echo);
    }
    if (conclusion == nullptr) {
        return;
    }
    for (auto [at, end] = conclusion->findings.equal_range(&frame); at != end; ++at) {
        visit(at->second, false);
    }
    // The oldest message of a link has the finding that counts them all.
    const Delivery* delivery = frame.carried();
    if (delivery != nullptr && delivery->sent == &frame && delivery != frame.link->oldest &&
        conclusion->is_waiting(*delivery) && conclusion->waiting_links.at(frame.link)) {
        static const Finding also{Kind::unsettled,
                                  "This message got no outcome before its link or connection ended"};
        visit(also, true);
    }
}

} // namespace mqlens::analysis
