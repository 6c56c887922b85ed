// SPDX-License-Identifier: MIT
#include "analysis/silences.hpp"

#include "analysis/words.hpp"

#include <utility>

namespace mqlens::analysis {
namespace {

std::string request_text(const Wait& wait) {
    std::string text = words("the ", wait.request);
    if (wait.address != nullptr || wait.link != nullptr) {
        text += words(" for ", wait.address != nullptr ? clipped(*wait.address) : place(wait.link));
    }
    return text + words(" of frame ", wait.began->packet);
}

std::string credit_text(const Wait& wait, Time length) {
    const bool by_consumer = wait.debtor == Side::client;
    const std::string_view how = wait.what == Wait::For::first_credit  ? "the link opened"
                                 : wait.what == Wait::For::more_credit ? "the last was used"
                                                                       : "it was last set to 0";
    return words(by_consumer ? "Consumer on " : "Broker granted the publisher to ", place(wait.link),
                 by_consumer ? " granted no credit for " : " no credit for ", length, "; ", how, " in frame ",
                 wait.began->packet,
                 by_consumer ? ", so look at its prefetch and its handler"
                             : ", so look for a full queue or an alarm");
}

Finding describe(const Wait& wait, Time now, bool connection_ended) {
    Finding finding{.kind = Kind::unanswered,
                    .link = wait.link,
                    .address = wait.address,
                    .duration = now - wait.began->time};
    if (wait.what < Wait::For::window) {
        finding.kind = Kind::credit_stall;
        finding.text = credit_text(wait, finding.duration);
    } else if (wait.what == Wait::For::window) {
        finding.kind = Kind::window_stall;
        finding.text =
            words(subject(wait.debtor), " kept its session window shut for ", finding.duration,
                  " from frame ", wait.began->packet, "; the incoming-window, not link credit, holds ",
                  object(other(wait.debtor)), " back");
    } else if (connection_ended) {
        finding.text =
            words(subject(wait.debtor), " never answered ", request_text(wait), ": the conversation ended ",
                  finding.duration, " later; look in its log for why");
    } else {
        finding.text = words(subject(wait.debtor), " left ", request_text(wait), " unanswered for ",
                             finding.duration, "; look at its load and its log");
    }
    return finding;
}

} // namespace

Waits::Ticket Waits::begin(Wait wait) {
    if (is_retired_) {
        return 0;
    }
    wait.began = &journal_.frame();
    open_.emplace_hint(open_.end(), next_ticket_, wait);
    return next_ticket_++;
}

Waits::Open::iterator Waits::finish(Open::iterator wait, Time now, bool abandoned) {
    const Wait& what = wait->second;
    abandoned = abandoned && what.what == Wait::For::answer;
    if (journal_.two_way && what.what != Wait::For::handshake &&
        (abandoned || now - what.began->time >= journal_.settings.stall)) {
        const Finding& finding = journal_.raise_on(*what.began, describe(what, now, abandoned));
        if (abandoned && wait->first >= first_unnoticed_) {
            journal_.echo_on(journal_.frame(), finding);
        }
    }
    return open_.erase(wait);
}

void Waits::end(Ticket& ticket) {
    if (const auto wait = open_.find(std::exchange(ticket, 0)); wait != open_.end()) {
        finish(wait, journal_.frame().time, false);
    }
}

void Waits::abandon(Ticket& ticket) {
    if (const auto wait = open_.find(std::exchange(ticket, 0)); wait != open_.end()) {
        finish(wait, journal_.frame().time, true);
    }
}

void Waits::end_stalls() {
    for (auto wait = open_.begin(); wait != open_.end();) {
        wait = wait->second.what <= Wait::For::window ? finish(wait, journal_.frame().time, false)
                                                      : std::next(wait);
    }
}

void Waits::abandon_all() {
    while (!open_.empty()) {
        finish(open_.begin(), journal_.frame().time, true);
    }
}

void Waits::forget(Time last_certain) {
    while (!open_.empty()) {
        finish(open_.begin(), last_certain, false);
    }
}

void Waits::retire() {
    forget(journal_.frame().time);
    is_retired_ = true;
}

void Waits::notice_overdue() {
    const Time now = journal_.frame().time;
    for (auto wait = open_.lower_bound(first_unnoticed_);
         journal_.two_way && wait != open_.end() && now - wait->second.began->time >= journal_.settings.stall;
         ++wait) {
        if (wait->second.what != Wait::For::handshake) {
            journal_.echo(describe(wait->second, now, false));
        }
        first_unnoticed_ = wait->first + 1;
    }
}

void Waits::conclude(const Ending& ending, bool has_ended, Conclusion& conclusion) const {
    const Time now = ending.time;
    for (const auto& [ticket, wait] : open_) {
        const bool needs_answer = wait.what == Wait::For::answer && !ending.tail_lost;
        if (now - wait.began->time >= journal_.settings.stall || (needs_answer && has_ended)) {
            conclusion.findings.emplace(wait.began, describe(wait, now, needs_answer && has_ended));
        } else if (needs_answer) {
            conclusion.findings.emplace(wait.began,
                                        Finding{.kind = Kind::pending,
                                                .text = words("The capture ends before ", object(wait.debtor),
                                                              " answers ", request_text(wait)),
                                                .link = wait.link,
                                                .address = wait.address});
        } else if (wait.what == Wait::For::handshake && has_ended && !ending.tail_lost) {
            // Only a note, since a health probe does the same.
            conclusion.findings.emplace(
                wait.began, Finding{Kind::peer_closed,
                                    words("The connection ended before ", object(wait.debtor), " answered ",
                                          request_text(wait), "; compare the peers' SASL and TLS settings")});
        }
    }
}

void IdleWatch::announce(Facts& frame, Time interval, Time tolerance) {
    *this = {};
    since_ = &frame;
    interval_ = interval;
    tolerance_ = tolerance;
    announced_in_ = frame.packet;
}

bool IdleWatch::is_overdue(Time now) const {
    return since_ != nullptr && tolerance_ > Time{} && now - since_->time > tolerance_;
}

Finding IdleWatch::describe(Side watched, Time now) const {
    return {.kind = Kind::idle_timeout,
            .text = words(subject(watched), " was silent for ", now - since_->time, " after frame ",
                          since_->packet, ", but frame ", announced_in_, " binds it to send every ",
                          interval_, "; look for a blocked event loop or a dropped route"),
            .duration = now - since_->time};
}

void IdleWatch::notice_overdue(Journal& journal, Side watched) {
    if (!noticed_ && journal.two_way && is_overdue(journal.frame().time)) {
        journal.echo(describe(watched, journal.frame().time));
        noticed_ = true;
    }
}

void IdleWatch::end(Journal& journal, Side watched, Time now, Facts* restart) {
    if (std::exchange(noticed_, false) && is_overdue(now)) {
        journal.raise_on(*since_, describe(watched, now));
    }
    since_ = restart;
}

void IdleWatch::conclude(Side watched, Time now, Conclusion& conclusion) const {
    if (is_overdue(now)) {
        conclusion.findings.emplace(since_, describe(watched, now));
    }
}

} // namespace mqlens::analysis
