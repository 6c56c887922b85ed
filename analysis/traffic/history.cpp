// SPDX-License-Identifier: MIT
#include "analysis/traffic/history.hpp"

#include <utility>

namespace mqlens::analysis::traffic {
namespace {

using Role = FrameRecord::Role;

} // namespace

MessageDetails& History::details_of(MessageId id) {
    MessageRecord& message = messages_[id];
    if (message.details == nullptr) {
        message.details = &details_.emplace_back();
    }
    return *message.details;
}

void History::on_frame(const TrackedFrame& frame) {
    FrameRecord& record = frames_[frame.id];
    static_cast<FrameRef&>(record) = frame;
    record.link = frame.link;
    record.knows_credit = frame.credit_left.has_value();
    record.credit = frame.credit_left.value_or(0);
    record.knows_window = frame.window_left.has_value();
    record.window = frame.window_left.value_or(0);
    frame_count_ = frame.id + 1;
    last_settled_ = nullptr;
}

void History::on_message(const Message& message) {
    MessageRecord& record = messages_[message.id];
    const Outcome outcome = record.outcome;
    static_cast<MessageTraits&>(record) = message;
    record.outcome = outcome;
    record.sent = &frames_[message.sent.id];
    record.sent->role = message.state == Message::State::whole ? Role::message : Role::part;
    record.sent->message = &record;
}

void History::on_settlement(const Message& message, Outcome outcome, const FrameRef& by) {
    MessageRecord& record = messages_[message.id];
    FrameRecord& frame = frames_[by.id];
    record.outcome = record.outcome != Outcome::none ? record.outcome : outcome;
    record.settled_by = &frame;
    if (MessageRecord* previous = std::exchange(last_settled_, &record);
        previous != nullptr && previous->settled_by == &frame) {
        previous->next_settled = &record;
    } else if (frame.message == nullptr) {
        frame.role = Role::settlement;
        frame.message = &record;
    }
}

void History::on_return(const Message& message, const FrameRef& by) {
    FrameRecord& frame = frames_[by.id];
    MessageRecord& record = messages_[message.id];
    record.outcome = Outcome::returned;
    details_of(message.id).returned_in = &frame;
    frame.role = Role::bounce;
    frame.message = &record;
}

void History::on_finding(const Finding& finding) {
    constexpr std::uint64_t first_connection = std::uint64_t{1} << 32U;
    Sentences& kept = sentences_[finding.link != nullptr ? finding.link->index
                                                         : first_connection + finding.frame.connection];
    Finding& copy = findings_.emplace_back(finding);
    // The first of each kind is always whole, since the report shows that one.
    if (const bool is_first = kept.kinds.insert(finding.kind);
        ++kept.count > max_sentences_per_link && !is_first) {
        copy.drop_details();
    }
    mark(finding.frame.id, finding.standing);
    if (finding.standing == Finding::Standing::counted) {
        raised_.add(finding);
    }
}

void History::on_echo(FrameId frame) {
    mark(frame, Finding::Standing::echo);
}

void History::mark(FrameId frame, Finding::Standing standing) {
    frames_[frame].has_findings = true;
    const Mark*& latest = latest_marks_[frame];
    latest = &marks_.emplace_back(Mark{&findings_.back(), latest, standing});
}

void History::on_answer(const FrameRef& request, const FrameRef& answer) {
    FrameRecord& asked = frames_[request.id];
    FrameRecord& answered = frames_[answer.id];
    asked.role = Role::request;
    asked.partner = &answered;
    answered.role = answered.role == Role::other ? Role::response : answered.role;
    answered.partner = &asked;
}

void History::on_reply(MessageId request, MessageId reply) {
    details_of(request).rpc_response = &messages_[reply];
    details_of(reply).rpc_request = &messages_[request];
}

void History::on_transaction(const TransactionStep& step, const FrameRef& frame) {
    using enum TransactionStep::Kind;
    TransactionRecord& transaction = transactions_[step.transaction];
    details_of(step.message).transaction = &transaction;
    if (step.kind == declared) {
        transaction.declared_in = &frames_[frame.id];
    } else if (step.kind != joined) {
        transaction.discharge = &messages_[step.message];
        transaction.rolls_back = step.kind == rollback;
    }
}

void History::on_part(const Message& message, std::uint32_t size) {
    details_of(message.id).parts.push_back({&frames_[message.sent.id], size});
}

void History::on_reassembly(MessageId message, Buffer&& bytes) {
    bytes.shrink_to_fit();
    details_of(message).bytes = std::move(bytes);
}

void History::on_journey(const Message& message, const Content& content, const JourneyStep& step) {
    MessageRecord& record = messages_[message.id];
    if (content.carrier != message.id) {
        record.sent = &frames_[message.sent.id];
        details_of(content.carrier).members.push_back(&record);
    }
    record.journey.number = step.journey;
    record.journey.attempt = step.attempt;
    if (step.publish != no_message) {
        on_publish_found(message.id, step);
    }
    if (step.retries != no_message) {
        messages_[step.retries].journey.next_attempt = &record;
    }
}

void History::on_publish_found(MessageId delivery, const JourneyStep& step) {
    MessageRecord& record = messages_[delivery];
    MessageRecord& publish = messages_[step.publish];
    MessageRecord* before = std::exchange(publish.journey.last_delivery, &record);
    (before != nullptr ? *before : publish).journey.next_delivery = &record;
    record.journey.publish = &publish;
    record.is_timed = step.is_timed;
}

void History::replay(FrameId id, Sink& sink) const {
    const FrameRecord& frame = frames_[id];
    // The marks are linked from the latest one, and a report quotes the finding that was raised first.
    std::vector<const Finding*> counted;
    for (const Mark* mark = marks_of(frame); mark != nullptr; mark = mark->next) {
        if (mark->standing == Finding::Standing::counted) {
            counted.push_back(mark->finding);
        }
    }
    std::for_each(counted.rbegin(), counted.rend(), [&](const Finding* one) { sink.on_finding(*one); });
    if (const MessageRecord* record = frame.completed()) {
        Message message{*record, 0, frame, frame.link};
        message.outcome = Outcome::none;
        sink.on_message(message);
        if (record->details != nullptr && record->details->returned_in != nullptr) {
            message.outcome = Outcome::returned;
            sink.on_return(message, *record->details->returned_in);
        }
        if (record->settled_by != nullptr) {
            sink.on_settlement(message, record->outcome, *record->settled_by);
        }
    }
    sink.on_frame({frame, frame.link, frame.credit_left(), frame.window_left()});
}

} // namespace mqlens::analysis::traffic
