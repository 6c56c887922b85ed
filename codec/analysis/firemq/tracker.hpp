// SPDX-License-Identifier: MIT
//
// Tracks one FireMQ connection. Its members are in two files: connection.cpp for the life cycle and
// requests, and messages.cpp for publishing and consuming.
#pragma once

#include "analysis/tracker.hpp"
#include "firemq/command.hpp"

#include <memory>

namespace mqlens::analysis {

class FiremqTracker final : public Tracker {
public:
    /// Frames have a length prefix, except over WebSocket.
    FiremqTracker(Ledger& ledger, const Settings& settings, bool prefixed)
        : Tracker(ledger, settings, Protocol::firemq), prefixed_(prefixed) {}

private:
    using Command = firemq::Command;

    struct Subscription {
        Link* link = nullptr;
        /// Credit comes in increments, so once one may have been missed it is never known again.
        std::optional<std::uint32_t> credit = {};
        std::optional<bool> no_ack = {};
        Epoch epoch = 0;
        Waits::Ticket credit_wait = 0;
        bool is_running = false;
        bool is_stopping = false;
    };

    struct Request {
        Facts* frame = nullptr;
        firemq::Op op{};
        Waits::Ticket wait = 0;
        const std::string* address = nullptr;
        std::uint64_t sub = 0;
        std::shared_ptr<Subscription> subscription = {};
        bool is_passive = false;
        bool no_ack = false;
    };

    /// Numbers that rise by one: `seq`, or delivery tags.
    struct Series {
        std::map<std::uint64_t, Delivery*> open;
        std::uint64_t first = 1; ///< Every number from this one to `last` has been seen.
        std::uint64_t last = 0;
        Epoch epoch = 0;
    };

    // connection.cpp
    void track_frame(const Piece& piece) override;
    [[nodiscard]] Problems check_head(Bytes head) const override;
    void check_size(const Command& command, std::uint64_t length, std::uint64_t body_size);
    bool is_allowed(const Command& command);
    void dispatch(const Command& command, std::uint64_t body_size);
    void on_hello(const Command& hello);
    void on_welcome(const Command& welcome);
    void on_close(const Command& close_frame);
    void on_flow(const Command& flow);
    Request& on_request(const Command& command);
    std::optional<Request> take_request(const Command& reply);
    void on_ok(const Command& ok);
    void forget_subscription(const Request& request);
    void raise_failure(const Command& error, const Request& request);
    void on_error(const Command& error);
    void raise_ending(const Command& command, std::string_view verb);

    // messages.cpp
    void on_publish(const Command& publish, std::uint64_t body_size);
    void on_confirm(const Command& confirm);
    void on_return(const Command& returned);
    void on_subscribe(const Command& subscribe);
    std::shared_ptr<Subscription> subscription_of(const Command& command);
    void on_unsubscribe(const Command& unsubscribe);
    void on_credit(const Command& credit);
    void add_credit(Subscription& subscription, std::uint64_t amount);
    void on_cancelled(const Command& cancelled);
    void watch_credit(Subscription& subscription, Wait::For what);
    void on_deliver(const Command& deliver, std::uint64_t body_size);
    void on_get_ok(const Command& get_ok, std::uint64_t body_size);
    void on_acknowledgement(const Command& command);
    Link& link_named(Side sender, std::optional<std::string_view> name);
    Delivery& add_message(const Command& command, std::uint64_t number, std::uint64_t body_size);
    void enter(Series& series, Delivery& delivery, std::optional<bool> awaits);
    void settle(Series& series, std::uint64_t number, bool cumulative, Outcome outcome);

    bool prefixed_;
    bool has_welcomed_ = false;
    Facts* hello_ = nullptr;
    BothSides<Facts*> ping_;
    BothSides<Facts*> close_;
    Finding* pause_ = nullptr;
    const Facts* paused_in_ = nullptr;
    Waits::Ticket hello_wait_ = 0;
    std::uint64_t max_frame_ = 0;
    std::uint32_t max_frame_packet_ = 0;
    std::uint64_t ending_code_ = 0;
    std::multimap<std::uint64_t, Request> requests_;
    std::map<std::uint64_t, std::shared_ptr<Subscription>> subscriptions_;
    /// The latest `subscribe` for each `sub` that awaits its answer. The client already means this one.
    std::map<std::uint64_t, std::shared_ptr<Subscription>> proposed_;
    /// The exchanges that the client sends to, and the queues that the server sends from for `get`.
    BothSides<std::map<const std::string*, Link*>> links_;
    Series publishes_;
    Series deliveries_;
};

/// "404 not-found".
std::string code_text(std::uint64_t code);
/// `exchange/key`, or whichever of the two is not empty.
std::string publish_address(const firemq::Command& command);

} // namespace mqlens::analysis
