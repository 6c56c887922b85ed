// SPDX-License-Identifier: MIT
#include "analysis/summary.hpp"

#include "analysis/words.hpp"

#include <algorithm>

namespace mqlens::analysis {
namespace {

constexpr std::size_t longest_name = 1'000;

std::optional<std::string> copy_of(const std::string* text) {
    return text != nullptr ? std::optional(clipped(*text, longest_name)) : std::nullopt;
}

} // namespace

std::optional<SettleTimes> LinkSummary::percentiles() const {
    if (settle_times.empty()) {
        return std::nullopt;
    }
    std::vector<Time> times = settle_times;
    const auto at_percent = [&](std::size_t percent) {
        const auto rank =
            times.begin() + static_cast<std::ptrdiff_t>((times.size() * percent + 99) / 100 - 1);
        std::nth_element(times.begin(), rank, times.end());
        return *rank;
    };
    return SettleTimes{at_percent(50), at_percent(99), at_percent(100)};
}

void LinkSummary::absorb(const LinkSummary& another) {
    messages += another.messages;
    bytes += another.bytes;
    unsettled += another.unsettled;
    stalled += another.stalled;
    if (another.credit_left) {
        credit_left = std::min(credit_left.value_or(*another.credit_left), *another.credit_left);
    }
    for (const auto& [outcome, count] : another.outcomes) {
        outcomes[outcome] += count;
    }
    settle_times.insert(settle_times.end(), another.settle_times.begin(), another.settle_times.end());
}

LinkSummary& ConnectionSummary::summary_of(const Link& link) {
    const auto [at, is_new] = links.try_emplace(link.index);
    if (is_new) {
        at->second = {link.index, copy_of(link.name ? &*link.name : nullptr), copy_of(link.address),
                      link.sender};
    }
    return at->second;
}

void ConnectionSummary::add(const Facts& frame, const Conclusion& conclusion) {
    ++frames;
    for_each_finding(frame, &conclusion, [&](const Finding& finding, bool is_echo) {
        if (!is_echo) {
            add(finding, frame.packet);
        }
    });
    if (frame.link == nullptr) {
        return;
    }
    LinkSummary& link = summary_of(*frame.link);
    link.credit_left =
        frame.credit_left || frame.role == Facts::Role::message ? frame.credit_left : link.credit_left;
    if (frame.role != Facts::Role::message) {
        return;
    }
    const Delivery& delivery = *frame.delivery;
    ++link.messages;
    link.bytes += delivery.size;
    link.unsettled += conclusion.is_waiting(delivery) ? 1U : 0U;
    if (delivery.outcome != Outcome::none) {
        ++link.outcomes[delivery.outcome];
    }
    if (delivery.settled_by != nullptr) {
        link.settle_times.push_back(settle_time(delivery));
    }
}

void ConnectionSummary::add(const Finding& finding, std::uint32_t packet) {
    const Link* link = finding.link;
    const auto [at, is_new] =
        folded_.try_emplace({finding.kind, link != nullptr ? std::optional(link->index) : std::nullopt,
                             finding.condition, link != nullptr ? nullptr : finding.address},
                            findings.size());
    if (is_new) {
        const std::string* address =
            finding.address != nullptr || link == nullptr ? finding.address : link->address;
        findings.push_back(
            {finding.kind, packet, 0, copy_of(address), finding.condition, std::string(finding.sentence())});
    }
    findings[at->second].count += finding.count;
    if (finding.kind == Kind::credit_stall && link != nullptr) {
        summary_of(*link).stalled += finding.duration;
    }
}

} // namespace mqlens::analysis
