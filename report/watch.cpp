// SPDX-License-Identifier: MIT
#include "report/watch.hpp"

#include "analysis/diagnosis/repeats.hpp"
#include "analysis/model/words.hpp"
#include "report/trees.hpp"

namespace mqlens::report {
namespace {

constexpr std::size_t most_recent = 256;
// After so long without a repeat, the same trouble is a new incident.
constexpr Time time_between_incidents = std::chrono::minutes(1);
constexpr Time time_between_looks = std::chrono::milliseconds(200);
// A capture that cannot keep up loses packets all the time.
constexpr Time time_between_loss_notices = std::chrono::seconds(5);

bool is_stall(const Finding& finding) {
    return info(finding.kind).rank == Rank::stall;
}

// These are about where a capture begins and ends. The final report has them.
bool is_worth_telling(Kind kind) {
    return kind != Kind::pending && kind != Kind::gap;
}

} // namespace

Watch::Identity Watch::identity_of(const Finding& finding) {
    return {finding.frame.connection, finding.kind, finding.link,
            is_stall(finding) ? finding.frame.packet : 0};
}

bool Watch::is_news(const Finding& finding) {
    const Identity identity = identity_of(finding);
    if (!told_.contains(identity)) {
        return is_worth_telling(finding.kind);
    }
    if (const auto stall = stalls_.find(identity); stall != stalls_.end()) {
        stall->second.episode = finding.episode();
    }
    if (const auto told =
            is_stall(finding) ? std::ranges::find(recent_, identity, identity_of) : recent_.end();
        told != recent_.end()) {
        *told = finding;
    }
    return false;
}

void Watch::on_finding(const Finding& finding) {
    // Only a stall is first concluded and then raised. Any other finding that is raised again has happened
    // again.
    if (finding.standing == Finding::Standing::counted &&
        (is_stall(finding) ? is_news(finding) : is_worth_telling(finding.kind))) {
        raised_.add(finding);
    }
}

void Watch::on_forget(const Forgotten& forgotten) {
    const auto is_gone = [&](ConnectionId id) { return forgotten.connections.contains(id); };
    std::erase_if(told_, [&](const auto& told) {
        return is_gone(std::get<0>(told.first)) || forgotten.has(std::get<HeldLink>(told.first));
    });
    std::erase_if(recent_, [&](const Finding& finding) { return forgotten.has(finding); });
    std::erase_if(encrypted_, is_gone);
    std::erase_if(told_losses_, [&](const auto& entry) { return is_gone(entry.first); });
}

void Watch::remember(const Finding& finding, Origin origin, bool is_told) {
    if (!told_.emplace(identity_of(finding), origin).second) {
        return;
    }
    recent_.push_back(finding);
    // A stall that shows only by its end has no known length.
    if (is_stall(finding) && is_told && finding.id != FindingId::publish_paused_start_unseen) {
        stalls_[identity_of(finding)] = {finding.kind,
                                         analysis_.table.connection(finding.frame.connection).stream,
                                         reported_text(finding.named_address()), finding.episode()};
    }
}

bool Watch::is_too_early(const Finding& finding) const {
    return finding.kind == Kind::connect_failed &&
           finding.duration < analysis_.traffic().connections().stall(finding.frame.connection);
}

bool Watch::is_repeat(const Finding& finding, Time now) {
    const auto incident = analysis::diagnosis::incident_of(finding, analysis_.traffic().connections());
    if (!incident) {
        return false;
    }
    const std::pair place(finding.frame.connection,
                          finding.link != nullptr ? std::optional(finding.link->index) : std::nullopt);
    Incident& known = incidents_.try_emplace(*incident, Incident{place}).first->second;
    known.latest = now;
    return known.place != place;
}

void Watch::drop_ignored(std::vector<ReportedFinding>& trees) const {
    std::erase_if(trees, [&](const ReportedFinding& tree) {
        return matches_any(info(tree.kind).name, tree.condition, ignored_);
    });
    for (ReportedFinding& tree : trees) {
        drop_ignored(tree.effects);
    }
}

Watch::Origin Watch::origin_of(const Finding& finding, const analysis::diagnosis::Diagnosis& diagnosis,
                               const analysis::diagnosis::Causes& earlier) const {
    bool is_ignored = false;
    const Finding* first = &finding;
    const Finding* next = first;
    for (unsigned depth = 0; next != nullptr && depth < longest_chain_of_causes; ++depth) {
        first = next;
        is_ignored = is_ignored || matches_any(info(first->kind).name, first->condition, ignored_);
        next = diagnosis.cause_of(*first);
    }
    const Finding* cause = earlier.of(*first);
    const auto told = cause != nullptr ? told_.find(identity_of(*cause)) : told_.end();
    return told != told_.end() ? Origin{told->second.party, is_ignored || told->second.is_ignored}
                               : Origin{first->party(), is_ignored};
}

void Watch::explain(ReportedFinding& tree, const Finding& cause, Party party) const {
    const LogOrigin* log = analysis_.table.connection(cause.frame.connection).log();
    tree.story += words(" That follows from the ", info(cause.kind).name, " in ",
                        position_text(cause.frame.packet, log), ".");
    tree.party = party;
    tree.advice = {};
    tree.earlier_cause = cause.kind;
}

// With very many connections a look is slow, and must leave most of the time to the reading of packets.
bool Watch::has_time_to_look() const {
    return time_spent_looking_ < std::chrono::milliseconds(200) + (Clock::now() - started_) / 4;
}

void Watch::note_blind_spots(const analysis::stream::Connection& connection, Time now, News& news) {
    const ConnectionId id = connection.id().value_or(0);
    const analysis::stream::Visibility visibility = connection.visibility();
    if (visibility.is_undecrypted && encrypted_.insert(id).second) {
        news.encrypted.push_back(connection.stream);
    }
    if (const std::uint32_t losses = visibility.losses;
        losses > 0 && now >= next_loss_notice_ && std::exchange(told_losses_[id], losses) < losses) {
        news.with_losses.push_back(connection.stream);
    }
}

News Watch::news_at(Time now) {
    const Clock::time_point start = Clock::now();
    News news;
    const analysis::diagnosis::Diagnosis diagnosis(
        std::exchange(raised_, {}), analysis_, now,
        [&](const analysis::stream::Connection& connection, Conclusion& conclusion) {
            std::erase_if(conclusion.findings, [&](const auto& entry) { return !is_news(entry.second); });
            note_blind_spots(connection, now, news);
            return true;
        });
    std::erase_if(incidents_,
                  [&](const auto& entry) { return now - entry.second.latest > time_between_incidents; });
    std::vector<ReportedFinding> trees = trees_of(diagnosis, analysis_.table, options_);
    const analysis::diagnosis::Causes earlier(recent_, analysis_.traffic().connections());
    std::vector<std::tuple<const Finding*, Origin, bool>> new_findings;
    // The trees are in the order of their causes among the findings.
    auto tree = trees.begin();
    for (const Finding& finding : diagnosis.findings()) {
        const bool is_root = tree != trees.end() && tree->kind == finding.kind &&
                             tree->connection == finding.frame.connection &&
                             tree->moment.packet == finding.frame.packet;
        if (is_too_early(finding)) {
            tree += is_root ? 1 : 0;
            continue;
        }
        const Origin origin = origin_of(finding, diagnosis, earlier);
        const Finding* cause = is_root ? earlier.of(finding) : nullptr;
        const bool is_told = !diagnosis.is_repeat(finding) && !is_repeat(finding, now) &&
                             !origin.is_ignored && !analysis::diagnosis::is_needless_fallback(finding, cause);
        if (is_root) {
            if (cause != nullptr) {
                explain(*tree, *cause, origin.party);
            }
            if (is_told) {
                news.report.findings.push_back(std::move(*tree));
            }
            ++tree;
        }
        new_findings.emplace_back(&finding, origin, is_told);
    }
    for (const auto& [finding, origin, is_told] : new_findings) {
        remember(*finding, origin, is_told);
    }
    drop_ignored(news.report.findings);
    recent_.erase(recent_.begin(),
                  recent_.end() - static_cast<std::ptrdiff_t>(std::min(recent_.size(), most_recent)));
    std::erase_if(news.report.findings,
                  [](const ReportedFinding& tree) { return !is_worth_telling(tree.kind); });
    sort_trees(news.report.findings);
    for (auto stall = stalls_.begin(); stall != stalls_.end();) {
        if (stall->second.episode.end < now) {
            news.ended.push_back(std::move(stalls_.extract(stall++).mapped()));
        } else {
            ++stall;
        }
    }
    next_look_ = now + time_between_looks;
    if (!news.with_losses.empty()) {
        next_loss_notice_ = now + time_between_loss_notices;
    }
    time_spent_looking_ += Clock::now() - start;
    return news;
}

} // namespace mqlens::report
