// SPDX-License-Identifier: MIT
#include "report/messages_text.hpp"

#include "report/text_parts.hpp"

#include <fmt/format.h>

namespace mqlens::report {
namespace {

// Of a longer story, the first and the last so many steps are told.
constexpr std::size_t steps_at_each_end = 6;

std::string address_of(const ListedMessage& message) {
    return message.address ? shortened(*message.address, 48) : "-";
}

std::string outcome_of(const ListedMessage& message) {
    const bool uses_acks = message.connection->terms().uses_acks;
    const std::string_view none = message.is_presettled ? (uses_acks ? "no ack needed" : "presettled")
                                  : message.settled     ? "settled"
                                  : message.is_known_unsettled() ? (uses_acks ? "unacked" : "unsettled")
                                                                 : "?";
    return words(message.outcome != Outcome::none ? outcome_name(message.outcome) : none,
                 message.is_undone ? ", rolled back" : "", message.is_correction ? " (correction)" : "");
}

std::string or_dash(std::optional<Time> time) {
    return time ? words(*time) : "-";
}

std::string position_of(std::uint32_t packet, const ListedMessage& message) {
    return position_text(packet, message.connection->log());
}

std::string client_of(const ListedMessage& message) {
    const std::string name = message.connection->peer_names().of[Side::client];
    return name.empty() ? stream_text(message.connection->stream) : name;
}

// "region=eu, attempt=2".
std::string properties_of(const ListedMessage& message) {
    std::string text;
    for (const auto& [name, value] : message.properties) {
        text += words(text.empty() ? "" : ", ", name, "=", property_text(value));
    }
    return text;
}

std::string fate_of(const ListedMessage& message) {
    if (message.is_presettled && message.outcome == Outcome::none) {
        return message.connection->terms().uses_acks ? "it needs no ack"
                                                     : "it was sent settled, so it has no outcome";
    }
    if (!message.settled) {
        return message.outcome != Outcome::none ? outcome_of(message) : "no outcome in the capture";
    }
    return words(outcome_of(message), message.settle_time() ? " after " + or_dash(message.settle_time()) : "",
                 " in ", position_of(message.settled->packet, message));
}

std::string step_of(const ListedMessage& message) {
    const std::string client = client_of(message);
    const std::string when =
        words("  ", message.lacks(log::Omission::times) ? "" : clock_text(message.sent.time) + ", ",
              position_of(message.sent.packet, message), ": ");
    if (message.sent.side == Side::client) {
        return words(when, "published to ", address_of(message), " by ", client, "; ", fate_of(message));
    }
    const JourneyStep& step = message.step;
    const std::string waited =
        step.publish == no_message
            ? ""
            : words(", ", message.queue_time() ? or_dash(message.queue_time()) + " " : "",
                    "after its publish in ", position_of(step.published.packet, message),
                    step.is_guess ? " (a guess, as others look the same)" : "");
    return words(when, step.attempt > 1 ? words("delivered again (attempt ", step.attempt, ")") : "delivered",
                 " from ", address_of(message), " to ", client, waited, "; ", fate_of(message));
}

std::string where_of(const MessageQuery& query) {
    return query.address.empty() ? " in the capture" : " at that address";
}

void tell_journey(TextLayout& page, const std::vector<const ListedMessage*>& steps,
                  const MessageQuery& query) {
    const std::string where = where_of(query);
    const ListedMessage& first = *steps.front();
    const auto publishes =
        std::ranges::count(steps, Side::client, [](const auto* one) { return one->sent.side; });
    const auto deliveries = std::ssize(steps) - publishes;
    const auto times = [](std::ptrdiff_t count) { return count == 1 ? "once" : words(count, " times"); };
    const std::string published = publishes > 0 ? "published " + times(publishes)
                                  : first.step.publish != no_message && query.address.empty()
                                      ? "its publish does not match the search"
                                      : "no publish" + where;
    page.heading(words(first.message_id.empty() ? "Message without an id"
                                                : words("Message \"", shortened(first.message_id), "\""),
                       first.step.journey != 0 ? words(", journey ", first.step.journey) : "", ": ",
                       published, ", ",
                       deliveries > 0 ? "delivered " + times(deliveries) : "no delivery" + where));
    for (std::size_t at = 0; at < steps.size(); ++at) {
        if (at == steps_at_each_end && steps.size() > 2 * steps_at_each_end + 1) {
            page.line(words("  … ", steps.size() - 2 * steps_at_each_end, " more; --json lists all"));
            at = steps.size() - steps_at_each_end;
        }
        page.line(step_of(*steps[at]));
    }
    if (!first.properties.empty()) {
        page.line("  Properties: " + properties_of(first));
    }
    if (first.body) {
        page.line("  Body: " + *first.body);
    }
}

} // namespace

MessageTable::MessageTable(const ListedMessage& first, bool has_properties, bool has_bodies, TextStyle style)
    : origin_(first.connection->log()), has_properties_(has_properties), has_bodies_(has_bodies),
      table_(columns(), style, 0) {}

std::vector<TextTable::Column> MessageTable::columns() const {
    std::vector<TextTable::Column> columns{{origin_ != nullptr ? "Line" : "Frame", true},
                                           {"Time", false, 4},
                                           {"Direction"},
                                           {"Client", false, 2},
                                           {"Address"},
                                           {"Message id"},
                                           {"Size", true, 1},
                                           {"Outcome"},
                                           {"Outcome after", true, 3},
                                           {"Queued for", true, 6},
                                           {"Attempt", true, 5}};
    if (has_properties_) {
        columns.push_back({"Properties"});
    }
    if (has_bodies_) {
        columns.push_back({"Body"});
    }
    return columns;
}

std::string MessageTable::lines_of(std::span<const ListedMessage> messages) {
    std::vector<std::vector<std::string>> rows;
    for (const ListedMessage& message : messages) {
        const std::string_view name = message.connection->peers().telling_name(Side::client);
        rows.push_back(
            {words(origin_ != nullptr ? origin_->line_of(message.sent.packet) : message.sent.packet),
             message.lacks(log::Omission::times) ? "-" : clock_text(message.sent.time),
             std::string(direction_name(message.sent.side)),
             name.empty() ? client_of(message) : std::string(name), address_of(message),
             message.message_id.empty() ? "-" : shortened(message.message_id, 40),
             message.lacks(log::Omission::sizes) ? "-" : size_text(message.size), outcome_of(message),
             or_dash(message.settle_time()), or_dash(message.queue_time()),
             message.step.attempt > 0 ? words(message.step.attempt) : "-"});
        if (has_properties_) {
            rows.back().push_back(
                message.properties.empty() ? "-" : redacted_excerpt(properties_of(message), preview_size));
        }
        if (has_bodies_) {
            rows.back().push_back(message.body ? redacted_excerpt(*message.body) : "-");
        }
    }
    return table_.lines_of(std::move(rows));
}

std::string story_of(const std::vector<ListedMessage>& messages, const MessageQuery& query, TextStyle style) {
    TextLayout page(style);
    if (messages.empty()) {
        page.line(words("No message", where_of(query), " ", query.search.text()));
        return page.text();
    }
    std::vector<const ListedMessage*> all = pointers_to(messages);
    // Rows that were set aside have come late.
    std::ranges::stable_sort(all, {}, [](const ListedMessage* one) { return one->sent.packet; });
    for (const auto& journey : grouped(all, 0, [](const ListedMessage* one) { return one->step.journey; })) {
        if (journey.front() != all.front()) {
            page.line();
        }
        tell_journey(page, journey, query);
    }
    return page.text();
}

std::string lines_of(const std::vector<std::string>& sentences) {
    TextLayout page({});
    for (const std::string& sentence : sentences) {
        page.line(sentence);
    }
    return page.text();
}

} // namespace mqlens::report
