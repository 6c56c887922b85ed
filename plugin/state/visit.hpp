// SPDX-License-Identifier: GPL-2.0-or-later
//
// The state of the dissection in progress, across the several calls that one packet causes.
#pragma once

#include "analysis/stream/table.hpp"
#include "plugin/display/frame.hpp"
#include "plugin/epan/api.hpp"
#include "plugin/state/placements.hpp"

namespace mqlens::plugin {

/// The segment, or the relayed buffer, that is being dissected.
struct SegmentVisit {
    /// Which of Wireshark's dissectors we are waiting on.
    enum class Stage : std::uint8_t { none, tcp, tls, websocket };

    Stage stage = Stage::none;
    tvbuff_t* tvb = nullptr;
    /// Where its payload starts in `tvb`.
    std::uint32_t header_size = 0;
    std::uint16_t key = 0;
    /// On the first visit only.
    analysis::stream::ConnectionTable::FeedResult fed = {};
    /// Null while there is nothing to remember.
    SegmentRecord* new_record = nullptr;
    const SegmentRecord* record = nullptr;
    /// What the WebSocket dissector has just unmasked.
    tvbuff_t* unmasked = nullptr;
    /// Of a connection whose TLS we only watch.
    bool was_offered_plaintext = false;

    [[nodiscard]] bool is_owned() const { return record != nullptr && record->is_owned; }
};

struct Visit {
    SegmentVisit segment;
    /// Each protocol's heuristic is offered the same buffer.
    const tvbuff_t* last_offered = nullptr;
    const SegmentRecord* last_relayed = nullptr;
    Budget budget;
    /// A body's dissector may lead back to us, which must then decline.
    bool is_showing = false;
    bool has_shown = false;
    bool has_queued_taps = false;
    bool has_refreshed_diagnosis = false;
};

static_assert(std::is_trivially_destructible_v<Visit>);

} // namespace mqlens::plugin
