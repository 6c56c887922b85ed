// SPDX-License-Identifier: MIT
#pragma once

#include "analysis/ledger.hpp"

namespace mqlens::analysis {

/// Writes one connection's facts into the ledger. "The frame" is always the one being tracked.
class Journal {
public:
    /// Later findings on a link are still marked and counted, but get no sentence of their own.
    static constexpr std::uint32_t max_sentences_per_link = 1'000;

    Journal(Ledger& ledger, const Settings& settings, Protocol protocol)
        : ledger(ledger), settings(settings), connection{protocol} {}

    Facts& begin_frame(Side side, Moment moment);
    [[nodiscard]] Facts& frame() const { return *frame_; }
    [[nodiscard]] Side side() const { return frame_->side; }

    /// On the frame, and about its link unless the finding names another.
    Finding& raise(Finding finding);
    Finding& raise(Kind kind, std::string text) { return raise({kind, std::move(text)}); }
    Finding& raise_on(Facts& frame, Finding finding);
    void echo_on(Facts& frame, const Finding& finding) { mark(frame, finding, true); }
    /// A finding that is counted elsewhere, or later.
    void echo(Finding finding) { echo_on(*frame_, keep(std::move(finding))); }
    /// Returns whether the bytes decoded, bad fields aside.
    bool raise_problems(const Problems& problems, bool in_message);

    /// Makes the frame the answer to `request`.
    void answer(Facts& request);
    void pair_messages(Delivery& request, Delivery& response);

    Link& add_link();
    /// A message that starts in the frame, on the frame's link.
    Delivery& add_delivery(std::optional<std::uint64_t> id);
    void describe_body(Delivery& delivery, std::string_view content_type, std::string_view content_encoding);
    void await_outcome(Delivery& delivery) const;
    static void stop_awaiting(Delivery& delivery);
    /// Adds a message to those that the frame settles.
    void settle(Delivery& delivery, Outcome outcome);
    /// Raises a finding for each link among the messages that the frame settles, echoed on those messages.
    /// The sentence is: party, `verb`, the messages and their address, `rest`.
    void raise_for_settled(Kind kind, std::string_view verb, std::string_view condition,
                           std::string_view rest);
    /// With `for_good`, the frame says so if messages are left waiting.
    void end_link(Link& link, bool for_good);
    /// The messages of a link that are known to await an outcome.
    [[nodiscard]] std::uint32_t awaiting(const Link& link) const;
    static Finding unsettled(const Link& link);

    Ledger& ledger;
    const Settings& settings;
    Connection connection;
    Epoch epoch = 0;
    /// Without both directions, a missing answer means nothing.
    bool two_way = false;

private:
    Finding& keep(Finding finding);
    void mark(Facts& frame, const Finding& finding, bool is_echo);

    Facts* frame_ = nullptr;
    Delivery* last_settled_ = nullptr;
    SentenceCount sentences_off_links_;
};

} // namespace mqlens::analysis
