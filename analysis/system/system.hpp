// SPDX-License-Identifier: MIT
//
// All the connections of one capture, and what only shows across them. It stands between the trackers and the
// sink: it passes their events on, and adds the journeys of messages and the patterns.
#pragma once

#include "analysis/connection/table.hpp"
#include "analysis/patterns/patterns.hpp"
#include "analysis/system/thefts.hpp"

namespace mqlens::analysis {

class System final : private Sink {
public:
    System(Options options, Sink& sink, Observer& observer);

    /// A second sink, which is told only of findings, journeys, and what becomes of messages.
    void add_listener(Sink& listener) { listeners_.push_back(&listener); }

    /// The findings across connections, if the capture ends now.
    [[nodiscard]] std::vector<Finding> conclude(Time capture_end) const;
    /// Adds what other connections say to the findings of one.
    void amend(Conclusion& conclusion) const;

    [[nodiscard]] const Roster& roster() const { return roster_; }
    [[nodiscard]] const Queues& queues() const { return queues_; }
    /// The messages that have dropped out of the journeys.
    [[nodiscard]] std::uint32_t forgotten() const { return sightings_.forgotten(); }

    ConnectionTable table;

private:
    void on_frame(const TrackedFrame& frame) override;
    void on_message(const Message& message) override { sink_.on_message(message); }
    void on_settlement(const Message& message, Outcome outcome, const FrameRef& by) override;
    void on_return(const Message& message, const FrameRef& by) override;
    void on_finding(const Finding& finding) override;
    void on_echo(FrameId frame) override;
    void on_answer(const FrameRef& request, const FrameRef& answer) override {
        sink_.on_answer(request, answer);
    }
    void on_reply(MessageId request, MessageId reply) override { sink_.on_reply(request, reply); }
    void on_transaction(const TransactionStep& step, const FrameRef& frame) override;
    void on_part(const Message& message, std::uint32_t size) override { sink_.on_part(message, size); }
    void on_reassembly(MessageId message, Buffer&& bytes) override {
        sink_.on_reassembly(message, std::move(bytes));
    }
    void on_content(const Message& message, const Content& content) override;
    void on_transaction_end(TransactionId transaction, bool is_committed) override;
    void on_channel_open(const FrameRef& frame) override;
    void on_channel_end(ConnectionId connection, FrameId opened_in) override;
    void on_link_end(const Link& link) override;
    void on_connection_end(ConnectionId connection, std::span<Link* const> links) override;
    void on_exchange(std::string_view name, std::string_view type) override { bindings_.declare(name, type); }
    void on_binding(const std::string& queue, std::string_view exchange, std::string_view key,
                    bool is_bound) override;
    void on_queue_change(const std::string& queue) override { queues_.lose_track_of(queue); }
    void on_loss(ConnectionId connection) override;

    void pass_on(const Finding& finding);
    void see_connection(const FrameRef& frame);
    void see_link(const TrackedFrame& frame);

    JourneyStep see_publish(const Message& message, const Content& content, const Journeys::Key& key);
    JourneyStep see_delivery(const Message& message, const Content& content, const Journeys::Key& key);
    /// Applies `change` to the message and the members of its batch, and passes on what follows from that.
    void change_fate(MessageId message, const auto& change);

    Sink& sink_;
    std::vector<Sink*> listeners_;
    Roster roster_{table};
    Sightings sightings_;
    Journeys journeys_{sightings_, roster_};
    Bindings bindings_;
    Queues queues_{sightings_, roster_, bindings_};
    Patterns patterns_{roster_, sightings_, queues_};
    Thefts thefts_{roster_};
    /// The messages of each open transaction.
    std::unordered_map<TransactionId, std::vector<MessageId>> transactions_;
    /// Links are numbered as they are first seen.
    std::uint32_t next_link_ = 0;

    /// What the frame in hand has done.
    struct {
        bool has_message = false;
        /// Of the publishes that it settles.
        bool settles_delivered = false;
        bool settles_undelivered = false;
        /// Its latest finding has been dropped.
        bool is_excused = false;

    } frame_;
};

} // namespace mqlens::analysis
