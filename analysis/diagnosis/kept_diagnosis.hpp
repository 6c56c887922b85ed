// SPDX-License-Identifier: MIT
//
// Wireshark shows old packets again while a live capture adds new ones, and each new one may change the
// diagnosis. To make it anew for each would take time in proportion to all that has been captured.
#pragma once

#include "analysis/diagnosis/diagnosis.hpp"
#include "analysis/traffic/history.hpp"

namespace mqlens::analysis::diagnosis {

/// The diagnosis of a capture that may still grow. Making it takes at most a tenth of the time.
class KeptDiagnosis {
public:
    using Clock = std::chrono::steady_clock;
    using Now = std::function<Clock::time_point()>;

    KeptDiagnosis(const traffic::History& history, const Analysis& analysis, Now now = Clock::now)
        : history_(history), analysis_(analysis), now_(std::move(now)) {}

    /// Call it after the analysis has read a new packet.
    void see_packet(Moment moment);
    /// The next diagnosis will be a new one, as it must be once the capture is whole.
    void discard();
    /// Makes a new one if there is none, or if it is out of date and there is time. That ends the life of the
    /// old one and of its conclusions.
    void refresh();

    /// Null if it was made before that packet came.
    [[nodiscard]] const Diagnosis* covering(std::uint32_t packet) const {
        return diagnosis_ && packet <= covered_packet_ ? &*diagnosis_ : nullptr;
    }
    /// Null in the same case.
    const Conclusion* conclusion_covering(std::uint32_t packet, const stream::Connection& connection);
    /// The time of the latest packet. Silences are judged against it.
    [[nodiscard]] Time end() const { return latest_.time; }

private:
    const traffic::History& history_;
    const Analysis& analysis_;
    Now now_;
    Moment latest_;
    std::optional<Diagnosis> diagnosis_;
    std::unordered_map<const stream::Connection*, Conclusion> conclusions_;
    std::uint32_t covered_packet_ = 0;
    Clock::time_point kept_until_;
};

} // namespace mqlens::analysis::diagnosis
