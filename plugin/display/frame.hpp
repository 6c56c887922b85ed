// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "analysis/diagnosis/diagnosis.hpp"
#include "analysis/traffic/history.hpp"

#include <mqlens/limits.hpp>

namespace mqlens::plugin {

/// One greeting or frame, with all that is known of it: what the display and the taps work from.
struct Frame {
    const analysis::traffic::FrameRecord* record = nullptr;
    Bytes bytes = {};
    /// The other packets that hold some of it.
    std::span<const std::uint32_t> earlier_packets = {};
    Piece::Kind kind = Piece::Kind::frame;
    bool is_cut = false;
    /// It came as one WebSocket message, without a length prefix.
    bool is_bare = false;
    Limits limits = {};
    const analysis::stream::Connection* connection = nullptr;
    const analysis::traffic::History* history = nullptr;
    /// These two are null while the packet's future is unknown, as on its first visit.
    const analysis::diagnosis::Diagnosis* diagnosis = nullptr;
    const analysis::Conclusion* conclusion = nullptr;
};

class KeptAnswer {
public:
    bool ask(const auto& question) {
        if (!answer_) {
            answer_ = question();
        }
        return answer_ == true;
    }

private:
    std::optional<bool> answer_;
};

/// Whether any field of a group of one protocol is wanted. There are up to hundreds, so it is asked once.
struct Wanted {
    KeptAnswer nested_values;
    KeptAnswer messages;
    KeptAnswer conversation;
};

/// What is left of the work that one packet may cause, however much its bytes declare.
struct Budget {
    /// Each takes up to five items, and epan gives up on a tree of a million.
    static constexpr std::uint32_t max_values = 100'000;
    /// More than fit in a segment of 64 KB.
    static constexpr std::uint32_t max_frames = 10'000;
    /// epan queues 5,000 tap records for a packet, and each finding or body may take one.
    static constexpr std::uint32_t max_findings = 1'000;
    /// Each takes up to five items too.
    static constexpr std::uint32_t max_settlements = 20'000;
    /// The members of batches, and the deliveries of publishes.
    static constexpr std::uint32_t max_journey_steps = 20'000;
    static constexpr std::uint32_t max_bodies = 1'000;
    static constexpr std::uint32_t max_body_items = 1'000'000;
    static constexpr std::uint32_t max_inflated_bytes = 16U << 20U;

    std::uint32_t frames = max_frames;
    std::uint32_t values = max_values;
    /// A frame may take half of the values that are left, so that a huge one leaves some for the next.
    std::uint32_t values_for_later_frames = 0;
    std::uint32_t findings = max_findings;
    std::uint32_t bodies = max_bodies;
    std::uint32_t body_items = max_body_items;
    std::uint32_t inflated_bytes = max_inflated_bytes;
    std::uint32_t settlements = max_settlements;
    std::uint32_t journey_steps = max_journey_steps;
    /// The first finding of each kind is shown whatever the budget.
    analysis::KindSet kinds_shown;
    bool told_of_frames = false;
    bool told_of_values = false;
    bool told_of_bodies = false;
    Wanted wanted;
};

} // namespace mqlens::plugin
