// SPDX-License-Identifier: MIT
//
// Totals for the report. They own their data, so they outlive the ledger that they came from.
#pragma once

#include "analysis/conclusion.hpp"

#include <tuple>

namespace mqlens::analysis {

struct SettleTimes {
    Time p50{};
    Time p99{};
    Time max{};
};

struct LinkSummary {
    std::uint32_t index = 0;
    std::optional<std::string> name = {};
    std::optional<std::string> address = {};
    std::optional<Side> sender = {};
    std::uint64_t messages = 0;
    std::uint64_t bytes = 0;
    std::uint64_t unsettled = 0;
    std::map<Outcome, std::uint64_t> outcomes = {};
    std::vector<Time> settle_times = {};
    Time stalled{};
    /// As of its last frame that knew.
    std::optional<std::uint32_t> credit_left = {};

    /// By nearest rank. Empty if nothing was settled.
    [[nodiscard]] std::optional<SettleTimes> percentiles() const;
    void absorb(const LinkSummary& another);
};

/// All the findings of one name and condition on one link, or else one address: the first of them, and their
/// number.
struct FindingSummary {
    Kind kind{};
    std::uint32_t packet = 0;
    std::uint64_t count = 0;
    std::optional<std::string> address;
    std::string condition;
    std::string text;
};

/// Sums up any choice of one connection's frames.
class ConnectionSummary {
public:
    /// Frames come in the order of the capture.
    void add(const Facts& frame, const Conclusion& conclusion);

    /// By link index.
    std::map<std::uint32_t, LinkSummary> links;
    std::vector<FindingSummary> findings;
    std::uint64_t frames = 0;

private:
    LinkSummary& summary_of(const Link& link);
    void add(const Finding& finding, std::uint32_t packet);

    std::map<std::tuple<Kind, std::optional<std::uint32_t>, std::string, const std::string*>, std::size_t>
        folded_;
};

} // namespace mqlens::analysis
