// SPDX-License-Identifier: MIT
#include "report/html/frame_label.hpp"

#include "analysis/model/words.hpp"

namespace mqlens::report {
namespace {

std::string settlement_text(const analysis::traffic::MessageRecord& first) {
    std::uint64_t count = 0;
    for (const analysis::traffic::MessageRecord* message = &first; message != nullptr;
         message = message->next_settled) {
        ++count;
    }
    return words(first.outcome != Outcome::none ? outcome_name(first.outcome) : "settled",
                 count > 1      ? words(" ×", count)
                 : first.number ? words(" #", *first.number)
                                : "");
}

} // namespace

std::string label_of(const analysis::traffic::FrameRecord& frame,
                     const analysis::stream::Connection& connection) {
    std::string label(connection.known().protocol()->type_name(frame.type));
    // In AMQP 0-9-1 its type is only "content body".
    if (frame.completed() != nullptr && connection.terms().uses_acks) {
        label = frame.side == Side::client ? "publish" : "deliver";
    }
    if (const analysis::traffic::MessageRecord* message = frame.carried();
        message != nullptr && message->number) {
        label += words(" #", *message->number);
    } else if (const analysis::traffic::MessageRecord* settled = frame.settled()) {
        label += ": " + settlement_text(*settled);
    } else if (frame.link != nullptr && frame.link->address != nullptr &&
               frame.role != analysis::traffic::FrameRecord::Role::other) {
        label += " " + shortened(*frame.link->address, 32);
    }
    if (frame.knows_credit && frame.role != analysis::traffic::FrameRecord::Role::request &&
        frame.role != analysis::traffic::FrameRecord::Role::response) {
        const std::string_view room = connection.terms().uses_prefetch ? ", prefetch left " : ", credit ";
        label += words(label == "credit" ? " " : room, frame.credit);
    }
    return frame.window_left() == 0U ? label + ", window 0" : label;
}

} // namespace mqlens::report
