// SPDX-License-Identifier: MIT
//
// One captured connection: packets go through the real framer into a tracker, as a TCP transport sends them.
#pragma once

#include "analysis/summary.hpp"
#include "analysis/tracker.hpp"

#include <memory>

namespace mqlens::analysis::test {

using namespace std::chrono_literals;

/// When every capture starts: 2026-01-01T00:00:00Z.
inline constexpr std::int64_t start_ms = 1'767'225'600'000;

struct Capture {
    Settings settings = {};
    /// Several connections may share one.
    std::shared_ptr<Ledger> ledger = std::make_shared<Ledger>();
    /// The one direction that was captured, if not both.
    std::optional<Side> only = {};
};

class Conversation {
public:
    Conversation(Protocol protocol, Capture capture);
    Conversation(const Conversation&) = delete;
    Conversation& operator=(const Conversation&) = delete;

    /// One packet. Returns the last frame that it completes, or a blank one.
    const Facts& send(Side side, const Buffer& bytes);
    void wait(Time time) { now_ += time; }

    /// The next packets are sent, but not captured.
    void miss(unsigned packets = 1) { to_miss_ = packets; }
    /// Nothing is captured until resume().
    void pause() { miss(~0U); }
    void resume() { miss(0); }
    /// The snap length keeps this many bytes of the next packet.
    void snap(std::size_t kept) { snap_ = kept; }
    void hang_up(Ending::How how = Ending::How::finished) { how_ = how; }

    /// What follows holds if the capture ends now.
    [[nodiscard]] Conclusion conclusion() const;
    [[nodiscard]] ConnectionSummary summary() const;
    /// The names of the counted findings, in the order of their frames, with spaces between.
    [[nodiscard]] std::string findings(Severity mildest = Severity::note) const;
    [[nodiscard]] std::string alarms() const { return findings(Severity::warning); }
    /// Their sentences, for a failure's message.
    [[nodiscard]] std::string story() const;
    /// The names of what a frame repeats from other frames.
    [[nodiscard]] std::string echoes(const Facts& frame) const;
    /// Checks that the frame has this finding once, and that its sentence has each phrase.
    void expect(Kind kind, const Facts& frame, const std::vector<std::string>& phrases) const;
    /// The same, and that there is no other error or warning.
    void expect_only(Kind kind, const Facts& frame, const std::vector<std::string>& phrases) const;

    [[nodiscard]] Tracker& tracker() { return *tracker_; }

private:
    void learn_of_loss(Side side);

    Capture capture_;
    std::unique_ptr<Tracker> tracker_;
    BothSides<Framer> framers_;
    BothSides<std::uint32_t> sent_;
    std::vector<const Facts*> frames_;
    Time now_ = std::chrono::milliseconds(start_ms);
    std::uint32_t packet_ = 0;
    unsigned to_miss_ = 0;
    std::optional<std::size_t> snap_;
    Ending::How how_ = Ending::How::still_open;
};

/// "frame 7".
std::string frame_of(const Facts& frame);

} // namespace mqlens::analysis::test
