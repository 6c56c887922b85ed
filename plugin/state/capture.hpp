// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "analysis/diagnosis/kept_diagnosis.hpp"
#include "plugin/state/tap_record.hpp"
#include "plugin/state/visit.hpp"
#include "report/totals.hpp"

namespace mqlens::plugin {

/// Owns all that the plugin knows of the open capture.
class Capture {
public:
    explicit Capture(analysis::stream::Options options) : analysis(std::move(options), history, placements) {}

    /// Null between captures.
    static Capture* current();
    /// `make` is called when the capture is first needed: tshark opens the file before it starts its reports.
    static void open(std::unique_ptr<Capture> (*make)());
    static void close();

    /// Call after every packet, ours or not.
    void end_packet(const packet_info* pinfo);
    /// No more packets will come.
    void flush();
    /// Null if the packet's future is unknown: on its first visit, or when a live capture has just added it.
    /// It lasts for the visit.
    const analysis::diagnosis::Diagnosis* diagnosis_for(const packet_info* pinfo);
    /// The same.
    const analysis::Conclusion* conclusion_for(const packet_info* pinfo,
                                               const analysis::stream::Connection& connection);
    [[nodiscard]] const analysis::stream::Connection& connection(analysis::ConnectionId id) const {
        return analysis.table.connection(id);
    }
    /// The time of the latest packet. Silences are judged against it, in packets and in reports.
    [[nodiscard]] analysis::Time end() const { return diagnosis_.end(); }

    analysis::traffic::History history;
    Placements placements;
    analysis::diagnosis::Analysis analysis;

    Visit visit;
    /// What a visit works with, kept here since it owns memory and epan may jump out.
    struct Scratch {
        std::vector<Placement> placements;
        analysis::stream::ByCarrier<std::vector<tvbuff_t*>> buffers;
        analysis::Conclusion news;
        InfoColumn info;
        TapRecord tap_record;
    } scratch;

    /// What `value_of` gives for the packet's first frame to have one: a pointer or an optional.
    [[nodiscard]] auto first_in(std::uint32_t packet, const auto& value_of) const {
        decltype(value_of(history.frame(0))) value{};
        placements.for_each_frame_of(
            packet, [&](analysis::FrameId frame) { value = value ? value : value_of(history.frame(frame)); });
        return value;
    }

private:
    analysis::diagnosis::KeptDiagnosis diagnosis_{history, analysis};
};

} // namespace mqlens::plugin
