// SPDX-License-Identifier: MIT
#include "report/verdict.hpp"

#include "analysis/diagnosis/log_evidence.hpp"
#include "report/printable.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace mqlens::report {
namespace {

using Reason = Unchecked::Reason;

bool is_among(const ReportedFinding& finding, const std::vector<FindingPattern>& patterns) {
    return matches_any(info(finding.kind).name, finding.condition, patterns);
}

bool reaches(const ReportedFinding& finding, Threshold threshold) {
    const Severity severity = info(finding.kind).severity;
    switch (threshold) {
    case Threshold::error: return severity == Severity::error;
    case Threshold::warning: return severity != Severity::note;
    default: return severity == Severity::error || finding.is_refusal;
    }
}

Criterion judge_findings(const Report& report, const Gates& gates) {
    Criterion criterion{"findings"};
    std::set<std::string_view> names;
    std::set<std::string_view> refusals;
    std::vector<bool> is_ignored;
    for_each_in_trees(report.findings, [&](const ReportedFinding& finding, std::optional<std::size_t> cause) {
        is_ignored.push_back((cause && is_ignored[*cause]) || is_among(finding, gates.ignored));
        if (!is_ignored.back() && (reaches(finding, gates.threshold) || is_among(finding, gates.failing))) {
            names.insert(info(finding.kind).name);
            if (gates.threshold == Threshold::refusal && finding.is_refusal &&
                !reaches(finding, Threshold::error)) {
                refusals.insert(info(finding.kind).name);
            }
            criterion.findings.insert(is_ignored.size() - 1);
        }
    });
    if (!names.empty()) {
        criterion.result = Result::failed;
        criterion.reasons = {fmt::format("failed on {}", fmt::join(names, ", "))};
        if (!refusals.empty()) {
            criterion.reasons.front() += fmt::format(
                ". Warnings count where the broker refused a publish, a request or a login, as with {}",
                fmt::join(refusals, " and "));
        }
        return criterion;
    }
    for (const auto& kind : analysis::diagnosis::all_kinds()) {
        if (report.log && !analysis::diagnosis::can_show(report.log->omissions, kind.kind) &&
            std::ranges::count(gates.failing, kind.name, &FindingPattern::name) > 0) {
            criterion.result = Result::unchecked;
            criterion.reasons.push_back(fmt::format(
                "--fail-on {} has nothing to measure: this log cannot show that finding", kind.name));
        }
    }
    return criterion;
}

/// With these, some traffic is missing, and what is there has been checked.
bool is_gap(Reason reason) {
    return reason != Reason::broke_off && reason != Reason::encrypted;
}

Criterion judge_capture(const Report& report, const Gates& gates, bool has_failing_findings) {
    Criterion criterion{"capture"};
    std::optional<std::string> other_tls;
    for (const Unchecked& unchecked : unchecked_in(report.coverage)) {
        // Most captures hold some HTTPS, so it matters only if no broker's traffic was found.
        if (unchecked.reason == Reason::other_tls) {
            other_tls = unchecked.text;
        } else if (unchecked.is_usual()) {
            continue;
        } else if (!is_gap(unchecked.reason)) {
            criterion.reasons.push_back(unchecked.text);
        } else if (!gates.allows_gaps) {
            criterion.reasons.push_back(unchecked.text + " To check only the rest, add --allow-gaps.");
        }
    }
    if (criterion.reasons.empty() && !report.overview.has_frames && !has_failing_findings) {
        const bool has_attempts =
            std::ranges::count(report.findings, Kind::connect_failed, &ReportedFinding::kind) > 0;
        criterion.reasons.emplace_back(
            has_attempts ? "no client could connect to a broker; the finding connect_failed says why"
            : report.coverage.has_no_packets
                ? "the capture is empty; check the interface and the capture filter"
                : "the capture holds no AMQP 1.0, FireMQ or AMQP 0-9-1 traffic that could be read; check the "
                  "interface and the capture filter");
        if (other_tls) {
            criterion.reasons.push_back(*other_tls);
        }
    }
    criterion.result = criterion.reasons.empty() ? Result::passed : Result::unchecked;
    return criterion;
}

std::string place_text(const std::optional<std::string>& address) {
    return address ? '"' + printable(*address) + '"' : "an unknown address";
}

template <typename Value>
struct Maximum {
    Highest<Value> known;
    /// If messages that look the same were rightly matched in order.
    Highest<Value> with_guesses;
};

/// What the gates measure. Token, management and coordinator links count for none.
struct Figures {
    explicit Figures(const Report& report) : messages(report.overview.work_messages) {
        for (const ReportedQueue& queue : report.queues) {
            if (queue.most_attempts > 0) {
                attempts.known.consider(queue.most_attempts, queue.title);
                attempts.with_guesses.consider(queue.most_attempts_with_guesses, queue.title);
            }
        }
        if (report.lacks(log::Omission::times)) {
            return;
        }
        settle_p99.known = report.overview.wait_p99;
        for (const ReportedQueue& queue : report.queues) {
            if (const std::optional<Percentiles> waits = queue.waits.percentiles()) {
                queue_time.known.consider(waits->max, queue.title);
            }
            if (queue.oldest_waiting) {
                queue_time.known.consider(*queue.oldest_waiting, queue.title);
            }
            queue_time.with_guesses.consider(queue.longest_wait_with_guesses, queue.title);
        }
    }

    std::uint64_t messages;
    Maximum<Time> settle_p99;
    Maximum<Time> queue_time;
    Maximum<std::uint64_t> attempts;
};

Criterion gate(std::string_view option, bool passes, std::string_view why) {
    if (passes) {
        return {std::string(option)};
    }
    return {std::string(option), Result::failed, {fmt::format("failed on --{}: {}", option, why)}};
}

Criterion unmeasured(std::string_view option, std::string_view why) {
    return {std::string(option),
            Result::unchecked,
            {fmt::format("--{} has nothing to measure: {}", option, why)}};
}

/// For a limit that only a guess exceeds: that is too little to fail, and too much to pass.
Criterion uncertain(std::string_view option, std::string_view guess) {
    return {std::string(option),
            Result::unchecked,
            {fmt::format(
                "--{} cannot be checked, because some messages cannot be told apart. Matched in order, they "
                "give this: {}. Unless they are duplicates, give each its own id",
                option, guess)}};
}

std::string excess_text(const Highest<Time>& highest, Time limit) {
    using Seconds = std::chrono::duration<double>;
    return fmt::format("{:.3f} s on {}, over the limit of {} s",
                       Seconds(highest.value.value_or(Time{})).count(), place_text(highest.address),
                       Seconds(limit).count());
}

std::string excess_text(const Highest<std::uint64_t>& attempts, std::uint64_t limit) {
    return fmt::format("a message from {} was delivered {} times, over the limit of {}",
                       place_text(attempts.address), attempts.value.value_or(0), limit);
}

template <typename Value>
Criterion maximum_gate(std::string_view option, const Maximum<Value>& maximum,
                       std::type_identity_t<Value> limit, std::string_view lack) {
    if (maximum.known.value <= limit && maximum.with_guesses.value > limit) {
        return uncertain(option, excess_text(maximum.with_guesses, limit));
    }
    if (!maximum.known.value) {
        return unmeasured(option, lack);
    }
    return gate(option, maximum.known.value <= limit, excess_text(maximum.known, limit));
}

Criterion undelivered_gate(std::string_view option, const Report& report, std::uint64_t limit) {
    const auto has_consumer = [](const ReportedQueue& queue) { return !queue.consumers.empty(); };
    if (report.routes.empty() || std::ranges::none_of(report.queues, has_consumer)) {
        return unmeasured(option, "it takes the publishers and the consumers in one capture");
    }
    std::uint64_t undelivered = 0;
    Highest<std::uint64_t> most;
    for (const ReportedRoute& route : report.routes) {
        undelivered += route.undelivered();
        most.consider(route.undelivered(), route.address);
    }
    if (undelivered > limit && report.forgotten > 0) {
        return unmeasured(option, "publishes may have been forgotten before their delivery; raise "
                                  "mqlens.remembered_messages");
    }
    return gate(option, undelivered <= limit,
                fmt::format("{} published and not delivered, over the limit of {}; {} of them to {}",
                            undelivered, limit, most.value.value_or(0), place_text(most.address)));
}

} // namespace

Result Verdict::result() const {
    for (const Result result : {Result::failed, Result::unchecked}) {
        if (std::ranges::count(criteria, result, &Criterion::result) > 0) {
            return result;
        }
    }
    return Result::passed;
}

Verdict not_checked(std::string reason) {
    return {{{"capture", Result::unchecked, {std::move(reason)}}}};
}

Verdict judge(const Report& report, const Gates& gates) {
    const Criterion findings = judge_findings(report, gates);
    const Criterion capture = judge_capture(report, gates, findings.result == Result::failed);
    const Figures figures(report);
    std::vector criteria{capture, findings};
    if (gates.max_settle_p99) {
        criteria.push_back(maximum_gate("max-settle-p99", figures.settle_p99, *gates.max_settle_p99,
                                        "no message has a known time to its outcome"));
    }
    if (gates.max_queue_time) {
        criteria.push_back(
            maximum_gate("max-queue-time", figures.queue_time, *gates.max_queue_time,
                         "no message has a known time in its queue, which takes the publisher and "
                         "the consumer in one capture"));
    }
    if (gates.max_attempts) {
        criteria.push_back(maximum_gate("max-attempts", figures.attempts, *gates.max_attempts,
                                        "the capture has no delivery from a known address"));
    }
    if (gates.max_undelivered) {
        criteria.push_back(undelivered_gate("max-undelivered", report, *gates.max_undelivered));
    }
    // The rest may be in what could not be read.
    if (gates.min_messages && capture.result == Result::passed) {
        criteria.push_back(
            gate("min-messages", figures.messages >= *gates.min_messages,
                 fmt::format("the capture has {}, not {}", figures.messages, *gates.min_messages)));
    }
    return {std::move(criteria)};
}

} // namespace mqlens::report
