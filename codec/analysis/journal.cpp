// SPDX-License-Identifier: MIT
#include "analysis/journal.hpp"

#include "analysis/words.hpp"

#include <unordered_map>
#include <utility>

namespace mqlens::analysis {
namespace {

// No media type is longer.
constexpr std::size_t max_content_type_size = 255;

Finding describe(const Problem& problem, Side sender, const Journal& journal, bool in_message) {
    const std::string where =
        words(problem.path, " at offset ", problem.offset, in_message ? " of the message" : " of the frame");
    const Limits& limits = journal.settings.limits;
    switch (problem.code) {
    case Errc::none:
        return {Kind::bad_field,
                words(subject(sender), " sent a bad field: ", where, " ", problem.complaint)};
    case Errc::too_deep:
        return {Kind::over_limit,
                words("Decoding stopped in ", where, ": it nests deeper than ", limits.max_depth,
                      " levels (preference ",
                      journal.connection.protocol == Protocol::amqp ? "amqp1" : "firemq", ".max_depth)")};
    case Errc::too_many_values:
        return {Kind::over_limit, words("Decoding stopped in ", where, ": it holds more than ",
                                        limits.max_values, " values (a fixed limit)")};
    default:
        return {Kind::malformed, words(subject(sender), " sent bytes that do not decode in ", where, ": ",
                                       mqlens::describe(problem.code))};
    }
}

std::string settlement_advice(const Link& link, Side receiver) {
    if (link.presettled_in != 0) {
        return words("; frame ", link.presettled_in,
                     " made the link pre-settled, so look at the sender's settle mode");
    }
    return receiver == Side::client ? "; look for a handler that neither acknowledges nor rejects"
                                    : "; the publisher cannot know what was stored";
}

} // namespace

Facts& Journal::begin_frame(Side side, Moment moment) {
    last_settled_ = nullptr;
    frame_ = &ledger.frames.emplace_back(Facts{moment.time, moment.packet, side});
    return *frame_;
}

Finding& Journal::keep(Finding finding) {
    // Only a kind that has had a sentence goes without, so that the report's first of each is always whole.
    SentenceCount& kept =
        finding.link != nullptr ? ledger.links[finding.link->index].sentences : sentences_off_links_;
    const std::uint64_t kind = std::uint64_t{1} << static_cast<unsigned>(finding.kind);
    if (++kept.total > max_sentences_per_link && (kept.kinds & kind) != 0) {
        finding.text = std::string();
        finding.text.shrink_to_fit();
    }
    kept.kinds |= kind;
    return ledger.findings.emplace_back(std::move(finding));
}

void Journal::mark(Facts& frame, const Finding& finding, bool is_echo) {
    frame.marks = &ledger.marks.emplace_back(Mark{&finding, frame.marks, is_echo});
}

Finding& Journal::raise(Finding finding) {
    finding.link = finding.link != nullptr ? finding.link : frame_->link;
    return raise_on(*frame_, std::move(finding));
}

Finding& Journal::raise_on(Facts& frame, Finding finding) {
    Finding& kept = keep(std::move(finding));
    mark(frame, kept, false);
    return kept;
}

bool Journal::raise_problems(const Problems& problems, bool in_message) {
    for (const Problem& problem : problems) {
        raise(describe(problem, side(), *this, in_message)).place = {problem.offset, problem.size,
                                                                     in_message};
    }
    return problems.empty() || problems.back().code == Errc::none;
}

void Journal::answer(Facts& request) {
    request.role = Facts::Role::request;
    request.partner = frame_;
    frame_->role = Facts::Role::response;
    frame_->partner = &request;
}

void Journal::pair_messages(Delivery& request, Delivery& response) {
    ledger.details_of(request).rpc_response = response.sent;
    ledger.details_of(response).rpc_request = request.sent;
}

Link& Journal::add_link() {
    Link& link = ledger.links.emplace_back();
    link.index = static_cast<std::uint32_t>(ledger.links.size() - 1);
    connection.links.push_back(&link);
    return link;
}

Delivery& Journal::add_delivery(std::optional<std::uint64_t> id) {
    frame_->role = Facts::Role::part;
    frame_->delivery = &ledger.deliveries.emplace_back(
        Delivery{.sent = frame_, .address = frame_->link->address, .id = id, .epoch = epoch});
    return *frame_->delivery;
}

void Journal::describe_body(Delivery& delivery, std::string_view content_type,
                            std::string_view content_encoding) {
    if (!content_type.empty()) {
        delivery.content_type = ledger.intern(content_type.substr(0, max_content_type_size));
    }
    delivery.is_compressed = !content_encoding.empty();
}

void Journal::await_outcome(Delivery& delivery) const {
    Link& link = *delivery.sent->link;
    if (link.epoch != epoch) {
        // The outcomes of the earlier ones may be among what was missed.
        link.epoch = epoch;
        link.awaiting = 0;
    }
    (link.awaiting++ == 0 ? link.oldest : link.newest->next_on_link) = &delivery;
    link.newest = &delivery;
    delivery.epoch = epoch;
    delivery.awaits_outcome = true;
}

void Journal::stop_awaiting(Delivery& delivery) {
    Link& link = *delivery.sent->link;
    const bool was_counted = delivery.awaits_outcome && delivery.epoch == link.epoch && link.awaiting > 0;
    delivery.awaits_outcome = false;
    if (was_counted && --link.awaiting > 0) {
        while (!link.oldest->awaits_outcome) {
            link.oldest = link.oldest->next_on_link;
        }
    }
}

void Journal::settle(Delivery& delivery, Outcome outcome) {
    stop_awaiting(delivery);
    delivery.outcome = delivery.outcome != Outcome::none ? delivery.outcome : outcome;
    delivery.settled_by = frame_;
    if (Delivery* previous = std::exchange(last_settled_, &delivery)) {
        previous->next_settled = &delivery;
    } else {
        frame_->role = Facts::Role::settlement;
        frame_->delivery = &delivery;
        frame_->link = delivery.sent->link;
    }
}

void Journal::raise_for_settled(Kind kind, std::string_view verb, std::string_view condition,
                                std::string_view rest) {
    if (frame_->settled() == nullptr) {
        raise({kind, words(subject(side()), " ", verb, " a message that is not in the capture", rest),
               nullptr, clipped(condition, 120)});
        return;
    }
    std::unordered_map<const Link*, std::uint64_t> counts;
    for (const Delivery* delivery = frame_->settled(); delivery != nullptr;
         delivery = delivery->next_settled) {
        ++counts[delivery->sent->link];
    }
    std::unordered_map<const Link*, const Finding*> raised;
    for (const Delivery* delivery = frame_->settled(); delivery != nullptr;
         delivery = delivery->next_settled) {
        const Link* link = delivery->sent->link;
        const Finding*& finding = raised[link];
        if (finding == nullptr) {
            const std::uint64_t count = counts[link];
            const std::string messages =
                count == 1 ? "the message of frame " : words(count, " messages from frame ");
            finding =
                &raise({kind,
                        words(subject(side()), " ", verb, " ", messages, delivery->sent->packet, " on ",
                              delivery->address != nullptr ? clipped(*delivery->address) : place(link), rest),
                        link, clipped(condition, 120), delivery->address, count});
        }
        echo_on(*delivery->sent, *finding);
    }
}

std::uint32_t Journal::awaiting(const Link& link) const {
    return link.has_ended || link.epoch == epoch ? link.awaiting : 0;
}

void Journal::end_link(Link& link, bool for_good) {
    if (link.has_ended) {
        return;
    }
    link.awaiting = awaiting(link);
    link.has_ended = true;
    if (for_good && link.awaiting > 0 && two_way) {
        echo(unsettled(link));
    }
}

Finding Journal::unsettled(const Link& link) {
    const Side receiver = other(link.oldest->sent->side);
    // On an anonymous link, or FireMQ's default exchange, only the messages have an address.
    const std::string* address = link.address != nullptr ? link.address : link.oldest->address;
    return {.kind = Kind::unsettled,
            .text = words(subject(receiver), " never settled ", counted(link.awaiting, "message"), " on ",
                          address != nullptr ? clipped(*address) : place(&link),
                          link.awaiting == 1 ? ", sent in frame " : ", the oldest sent in frame ",
                          link.oldest->sent->packet, settlement_advice(link, receiver)),
            .link = &link,
            .address = address,
            .count = link.awaiting};
}

} // namespace mqlens::analysis
