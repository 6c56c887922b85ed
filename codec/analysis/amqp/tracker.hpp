// SPDX-License-Identifier: MIT
//
// Tracks one AMQP 1.0 connection. Its members are in one file for each level of the protocol:
// connection.cpp, session.cpp, link.cpp, transfer.cpp and disposition.cpp.
#pragma once

#include "amqp/message.hpp"
#include "analysis/amqp/management.hpp"
#include "analysis/amqp/state.hpp"
#include "analysis/tracker.hpp"

namespace mqlens::analysis {

class AmqpTracker final : public Tracker {
public:
    AmqpTracker(Ledger& ledger, const Settings& settings) : Tracker(ledger, settings, Protocol::amqp) {}

private:
    using Composite = amqp::Composite;

    /// A transfer's payload: the bytes captured, and the size that was sent.
    struct Payload {
        Bytes bytes;
        std::uint32_t size = 0;
    };

    struct Peer {
        /// The protocol headers sent so far: TLS, SASL and AMQP make at most three.
        std::array<amqp::ProtocolHeader, 3> headers;
        std::uint8_t header_count = 0;
        Facts* open = nullptr;
        Facts* close = nullptr;
        std::optional<Announced> max_frame_size; ///< That this side may send.
        Numbering<Session> channels;
        /// By channel. A begin is owed its answer even if the session has ended since.
        std::multimap<std::uint16_t, std::shared_ptr<Session>> unanswered;
    };

    /// What is freed once both sides have closed.
    struct Live {
        BothSides<Peer> peers;
        std::string sasl_mechanism;
        /// Sessions of which only one half has been seen, on a connection whose start was missed.
        std::vector<std::shared_ptr<Session>> unpaired;
        /// Links that were detached but not closed, by their sender and name: they may resume.
        std::map<LinkKey, Link*> suspended;
        std::map<std::string, Transaction*, std::less<>> transactions;
    };

    // connection.cpp
    void track_frame(const Piece& piece) override;
    [[nodiscard]] Problems check_head(Bytes head) const override;
    void on_protocol_header(const amqp::ProtocolHeader& header);
    bool is_allowed(amqp::Descriptor descriptor);
    void on_sasl(const Composite& body);
    void on_performative(const amqp::Frame& frame, const Composite& fields, Payload payload);
    void on_open(const Composite& open);
    void on_close(const Composite& close);
    void raise_peer_error(const amqp::Value& error, std::string_view ended);

    // session.cpp
    void on_begin(std::uint16_t channel, const Composite& begin);
    std::shared_ptr<Session> session_begun_by_peer(std::uint16_t remote_channel);
    Session& session_on(std::uint16_t channel, const Composite& performative);
    std::shared_ptr<Session> guess_session(std::uint16_t channel, const Composite& performative);
    Session& refresh(Session& session) const;
    void on_flow(Session& session, const Composite& flow);
    void watch_window(Session& session, Side sender);
    void on_end(Session& session, std::uint16_t channel, const Composite& end);

    // link.cpp
    void on_attach(Session& session, const Composite& attach);
    std::shared_ptr<LinkState> pair_attach(Session& session, std::string_view name, Side sender);
    std::shared_ptr<LinkState> take_half_attached(Session& session, const LinkKey& key);
    std::shared_ptr<LinkState> take_from_another_session(Session& session, const LinkKey& key);
    void learn_termini(LinkState& state, const Composite& attach);
    LinkState& link_on(Session& session, std::uint32_t handle, const Composite& performative);
    std::shared_ptr<LinkState> guess_link(Session& session, std::uint32_t handle, bool sends);
    std::shared_ptr<LinkState> new_link(bool exact);
    LinkState& refresh(LinkState& state) const;
    void on_link_flow(LinkState& state, const Composite& flow);
    void watch_credit(LinkState& state, Wait::For what);
    void on_detach(Session& session, std::uint32_t handle, const Composite& detach);
    void stop_link(LinkState& state);
    void finish_link(LinkState& state, bool for_good);

    // transfer.cpp
    void on_transfer(Session& session, LinkState& state, const Composite& transfer, Payload payload);
    bool continues(LinkState& state, const Composite& transfer);
    Unfinished begin_delivery(Session& session, LinkState& state, const Composite& transfer, Payload payload);
    void number_delivery(Session::Half& half, Delivery& delivery, bool is_certain);
    void check_message_size(const LinkState& state, Unfinished& unfinished);
    void add_part(Unfinished& unfinished, Payload payload);
    void drop_bytes(Unfinished& unfinished);
    void abandon_delivery(LinkState& state);
    void finish_delivery(const Session& session, LinkState& state, Unfinished& unfinished,
                         const Composite& transfer, Payload payload);
    void on_message(LinkState& state, const Unfinished& unfinished, const amqp::Message& message,
                    const Composite& transfer);
    void match_rpc(const LinkState& state, Delivery& delivery, const Composite& properties);

    // disposition.cpp
    void on_disposition(Session& session, const Composite& disposition);
    Session::Half& half_settled_by(Session& session, const Composite& disposition);
    void judge_outcome(const Composite& outcome);
    void judge_refused_settlement(const Composite& disposition, const Composite& error);
    Transaction& transaction_named(const amqp::Value& id);
    void join_transaction(Delivery& delivery, const Composite& state);

    std::unique_ptr<Live> live_;
    Facts* sasl_request_ = nullptr;
    bool sasl_is_over_ = false;
    bool login_failed_ = false;
    Waits::Ticket handshake_wait_ = 0;
    Waits::Ticket open_wait_ = 0;
    std::uint64_t unfinished_bytes_ = 0;
    Management management_{journal_, waits_};
};

/// Whether a disposition's range holds a delivery of this half.
bool covers_delivery(const Session::Half& half, const amqp::Composite& disposition);

} // namespace mqlens::analysis
