// SPDX-License-Identifier: MIT
#pragma once

#include "analysis/model/message.hpp"
#include "analysis/model/node.hpp"

#include <mqlens/bytes.hpp>

#include <variant>

namespace mqlens::analysis::inline model {

/// Spells out what a message holds. That is slow, and seldom wanted.
class MessageText {
public:
    using Value = std::variant<std::nullptr_t, bool, std::uint64_t, std::int64_t, double, std::string>;
    using Properties = std::vector<std::pair<std::string, Value>>;

    /// Empty text is absent.
    [[nodiscard]] virtual std::string message_id() const = 0;
    [[nodiscard]] virtual std::string correlation_id() const = 0;
    /// The application's own.
    [[nodiscard]] virtual Properties properties() const = 0;
    [[nodiscard]] virtual std::string body() const = 0;

protected:
    ~MessageText() = default;
};

/// A broker has moved the message out of another queue.
struct DeadLetter {
    /// The first that it left, or empty if it does not say.
    std::string_view queue;
    bool has_expired = false;
};

/// What a whole message says that matters beyond its connection, in any protocol. It borrows the frame's
/// bytes.
struct Content {
    const MessageText& text;
    /// The message that went over the link: itself, or the batch that it is in.
    MessageId carrier = 0;
    /// In a form that is equal wherever the id is. Empty if it has none.
    std::string_view id = {};
    /// The same.
    std::string_view correlation_id = {};
    /// Where its receiver is to send a reply. Empty if it wants none.
    std::string_view reply_to = {};
    /// When its first frame was sent, if it has several.
    std::optional<Time> began = {};
    /// Its offset or sequence number in a stream.
    std::optional<std::uint64_t> position = {};
    /// Empty unless all of it was captured and could be read.
    std::optional<Bytes> body = {};
    std::optional<std::chrono::milliseconds> time_to_live = {};
    /// Since the Unix epoch.
    std::optional<std::chrono::milliseconds> expires_at = {};
    /// When a scheduled message may be delivered, since the Unix epoch.
    std::optional<std::chrono::milliseconds> due_at = {};
    /// Empty where only its address says.
    std::optional<Routing> routing = {};
    /// Rises when the broker says that it delivers the message again.
    std::uint32_t redelivery_mark = 0;
    /// How often it has failed before, by its own headers.
    std::uint32_t earlier_failures = 0;
    /// Whether its queue has delivered it before, where the broker says.
    std::optional<bool> is_redelivered = {};
    bool is_presettled = false;
    /// The broker keeps its group on one consumer.
    bool is_grouped = false;
    /// It is meant to wait.
    bool is_scheduled = false;
    /// It comes from a log that keeps it for other readers.
    bool is_from_stream = false;
    std::optional<DeadLetter> dead_letter = {};
};

/// Where a message on the wire stands in its journey.
struct JourneyStep {
    std::uint32_t journey = 0;

    // Of a delivery.
    std::uint32_t attempt = 0;
    MessageId publish = no_message;
    Moment published = {};
    /// The attempt before this one.
    MessageId retries = no_message;
    /// Other messages look just like it, so only their order has chosen the publish.
    bool is_guess = false;
    /// The time since the publish counts as a wait in the queue. That of a guessed or a scheduled one does
    /// not.
    bool is_timed = false;
};

} // namespace mqlens::analysis::inline model
