// SPDX-License-Identifier: MIT
//
// What goes into a queue, and what comes out. The broker's routing is not on the wire, so each way into a
// queue says how it is known.
#pragma once

#include "analysis/model/durations.hpp"
#include "analysis/traffic/routes.hpp"

namespace mqlens::analysis::traffic {

/// From this wait on, a queue is not keeping up.
inline constexpr Time noticeable_wait = std::chrono::seconds(1);
/// What was sent earlier than this has reached its queue, or its consumer.
inline constexpr Time time_in_flight = std::chrono::milliseconds(100);

/// The publishes of one route that go into one queue.
struct Feed {
    /// The weakest first.
    enum class Evidence : std::uint8_t {
        same_address, ///< The queue delivers messages that were sent there, perhaps in another virtual host.
        deliveries,   ///< Some have come out of the queue. Others may be routed elsewhere.
        binding,      ///< The route names the queue, or a binding leads to it.
    };

    [[nodiscard]] std::uint32_t last() const { return until.value_or(route->numbered); }
    [[nodiscard]] std::uint64_t published() const { return route->count_between(0, last()) - left_out; }
    /// Those that went in, and have not been seen to leave.
    [[nodiscard]] std::uint32_t undelivered() const;
    /// Of those, the ones after the newest that has left. The others were passed over.
    [[nodiscard]] std::uint32_t behind() const;

    /// It has left the queue. Returns by how many messages the queue has moved on.
    std::uint32_t take(const SeenPublish& publish);
    /// From the next publish on.
    void open();
    void close();
    /// The queue has none of those so far.
    void empty();

    const Route* route = nullptr;
    Evidence evidence{};
    /// The queue has not had those from before it was bound.
    bool is_start_known = true;
    /// Only those in (after, until] can still be in the queue.
    std::uint32_t after = 0;
    std::optional<std::uint32_t> until = {};
    /// Those in (known_through, after] are taken to have come while it was not bound.
    std::uint32_t known_through = 0;
    /// How many came while it was not bound.
    std::uint32_t left_out = 0;
    std::uint32_t taken = 0;
    /// The route's latest publish when it was closed.
    MessageId closed_after = no_message;
    /// Of those that were taken, the one that was published last.
    std::uint32_t newest_ordinal = 0;
    MessageId newest = no_message;
};

/// A link that takes messages from a queue.
struct Consumer {
    HeldLink link = {};
    Queue* queue = nullptr;
    std::uint64_t delivered = 0;
    Time latest_delivery = Time::min();
    /// Since then it has had room, and nothing to do.
    std::optional<Time> idle_since = {};
    /// Its deliveries that await an outcome.
    std::uint32_t held = 0;
    /// Of the messages that it left unsettled, those that were delivered again, and where the first went.
    std::uint32_t taken_over = 0;
    ConnectionId taken_over_by = 0;
    bool was_taken_over_by_several = false;
    bool has_credit = false;
    bool has_had_credit = false;
    /// The broker refused it, or it is only the second leg of another one's path through a proxy.
    bool is_void = false;
    bool has_left = false;
    /// It can settle nothing more, so what it held is back in the queue.
    bool has_given_back = false;
};

/// What the broker said of a queue.
struct QueueCount {
    FrameRef frame = {};
    std::uint64_t messages = 0;
    std::optional<std::uint64_t> consumers = {};
    /// Nothing was on its way in or out, so it can be held against our own count.
    bool was_at_rest = false;
};

/// A queue of one virtual host; or that of one consumer, if the capture does not show its name.
struct Queue {
    [[nodiscard]] bool is_fed_by(const Route& route) const { return feeds.contains(route.index); }
    [[nodiscard]] bool has_taken_from(const Route& route) const {
        const auto feed = feeds.find(route.index);
        return feed != feeds.end() && feed->second.taken > 0;
    }
    /// Whether each publish of the feed is known to go into it.
    [[nodiscard]] bool gets_all_of(const Feed& feed) const;
    [[nodiscard]] VirtualHost& virtual_host() const { return first_virtual_host->current(); }
    /// The one that it has proved to be, or else itself.
    [[nodiscard]] const Queue& current() const {
        return merged_into != nullptr ? merged_into->current() : *this;
    }
    Queue& current() { return merged_into != nullptr ? merged_into->current() : *this; }
    /// Its own, or else the one that its latest message was sent to. It may be null.
    [[nodiscard]] const Text* nearest_address() const;
    /// That of a consumer on this connection, or null.
    [[nodiscard]] const Link* link_on(ConnectionId connection) const;
    /// Its consumers have left, and the capture does not show that it outlasts them.
    [[nodiscard]] bool may_be_gone() const { return deserted && !declared && !has_lasted; }
    /// What may be in it has changed in a way that cannot be followed.
    void doubt(Time now) {
        doubt_number(now);
        ages_doubted_at = std::max(ages_doubted_at, now);
    }
    /// The same, but those that have not come out yet are still there.
    void doubt_number(Time now) {
        doubted_at = std::max(doubted_at, now);
        older.reset();
    }

    /// A new one starts with the route's first publish.
    Feed& feed_from(const Route& route, Feed::Evidence evidence);

    std::uint32_t index = 0;
    /// As its first consumer wrote it, or else as it was declared. Null if it is unknown.
    HeldText address = {};
    std::string name = {};
    Held<VirtualHost> first_virtual_host = {};
    Queue* merged_into = nullptr;
    /// By the route's index.
    std::map<std::uint32_t, Feed> feeds = {};
    std::vector<Consumer*> consumers = {};
    /// Those that have not left.
    std::uint32_t consuming = 0;

    // What clients did to it.

    QueueSettings settings = {};
    std::optional<FrameRef> declared = {};
    std::optional<FrameRef> deleted = {};
    /// Where it last lost a binding, which may be older than the capture, and from which exchange.
    std::optional<FrameRef> unbound = {};
    std::string unbound_from = {};
    /// The frame with which its last consumer left.
    std::optional<FrameRef> deserted = {};
    std::optional<QueueCount> count = {};
    /// Since then, each count has said that it has no consumer.
    std::optional<Time> unconsumed_since = {};
    /// When it was last purged or deleted; and the same, or said to be empty.
    Time purged_at = Time::min();
    Time emptied_at = Time::min();
    /// Those that it has been seen bound to, each with the time of its latest binding.
    std::map<std::string, Time, std::less<>> exchanges = {};
    bool was_ever_deleted = false;
    /// When it was deleted, it was exclusive or auto-delete.
    bool was_temporary = false;
    /// A client bound it. Clients declare a queue's bindings together, so it is taken to have no others.
    bool has_known_bindings = false;
    /// Its consumers do not share the work: each gets a copy, or keeps its groups.
    bool is_unshared = false;
    /// It keeps messages only for the consumers that it has, or keeps them after their delivery.
    bool is_topic = false;
    bool has_unseen_consumers = false;
    /// It has been there without a consumer.
    bool has_lasted = false;
    bool has_let_any_expire = false;
    /// The broker moves messages into it from other queues, which no frame shows.
    bool gets_dead_letters = false;

    // What came out.

    std::uint64_t delivered = 0;
    std::uint64_t redelivered = 0;
    std::uint32_t most_attempts = 0;
    FrameRef latest_delivery = {};
    /// A bit for the hash of each exchange that those came through.
    std::uint64_t exchange_bits = 0;
    /// From publish to first delivery, where that is certain.
    Durations waits = {};
    /// The latest of those that was of a message in its turn, and the delivery that ended it.
    Time latest_wait = {};
    FrameRef latest_timed = {};
    /// First deliveries whose publish could only be guessed.
    std::uint64_t guessed = 0;
    /// The highest figures if the guesses are right.
    Time longest_wait_with_guesses = {};
    std::uint32_t most_attempts_with_guesses = 0;
    /// How far it has moved on, which includes what consumers outside the capture took.
    RecentCounts recent = {};

    // What it holds, beside the publishes of its feeds.

    /// Messages whose publish is not in the capture, if the broker has said how many it has.
    std::optional<std::uint64_t> older = {};
    /// Its latest first delivery was of such a message, and more may follow.
    bool is_delivering_older = false;
    Time next_search_for_routes = Time::min();
    /// Messages that consumers gave back, and when the latest was.
    std::uint64_t put_back = 0;
    Time put_back_at = Time::min();
    /// All that it had before this time has left it.
    Time empty_at = Time::min();
    Time doubted_at = Time::min();
    Time ages_doubted_at = Time::min();
    /// Of the routes that have been forgotten: their messages.
    std::uint64_t published_earlier = 0;
    bool is_published_known = true;
};

} // namespace mqlens::analysis::traffic
