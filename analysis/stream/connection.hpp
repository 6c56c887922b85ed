// SPDX-License-Identifier: MIT
//
// One TCP connection that is, or may prove to be, of one of our protocols. It is fed the segments as they
// were captured:
//
//     connection.feed(segment);
//     connection.feed_plaintext(...);  // For each TLS record that the observer was given and could decrypt.
//     connection.finish_segment();
//
// While bytes can still come, a ConnectionReader does the work. Then only its results are kept.
#pragma once

#include "analysis/stream/reassembler.hpp"
#include "analysis/stream/recognition.hpp"
#include "analysis/stream/shared_state.hpp"
#include "analysis/stream/tcp_health.hpp"
#include "analysis/stream/visibility.hpp"

namespace mqlens::analysis::stream {

class ConnectionReader;

class Connection {
public:
    /// What a segment turned out to be.
    enum class Arrival : std::uint8_t {
        empty,
        next,
        early,  ///< It waits behind a hole, perhaps in another connection.
        behind, ///< A repeat, or too late.
    };

    /// The segments come straight from `carrier`, which is TCP unless the host has unwrapped them.
    Connection(SharedState& shared, const Segment& first, Carrier carrier);
    /// Stands for one that has been forgotten. Nothing is known of it.
    explicit Connection(SharedState& shared);
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection();

    Arrival feed(const Segment& segment);
    /// A segment of its twin, under the addresses of this one.
    void feed_copy(const Segment& segment);
    /// For bytes that the host has put in order itself, and that have no sequence number.
    Arrival feed_in_order(Segment segment);
    /// That of one TLS record of the segment in hand. Returns whether it is of use.
    bool feed_plaintext(Bytes plaintext);
    /// For a WebSocket in TLS that the host has been reading itself. Returns whether the message is ours.
    bool feed_websocket_message(Bytes payload);
    /// The host has decrypted the segment in hand, and given it to another protocol.
    void see_foreign_plaintext();
    void finish_segment();
    /// No more segments will come, so nothing need wait.
    void flush();
    /// Stops reading it if it has been silent since it ended, failed to begin, or lost its ports to another.
    void close_if_silent(Time now, bool is_replaced);
    void forget(const Forgotten& forgotten);
    /// The capture holds it again under other addresses.
    void add_twin(const Segment& first);
    /// Whether the capture is known to hold nothing more from before the next segment, so that it need not
    /// wait.
    void set_in_order(bool is_in_order);
    /// The host says whose it is.
    void expect(const Protocol& protocol) { known_.expect(protocol); }

    /// Whether the latest segment has given something to conclude that sits on no frame.
    [[nodiscard]] bool has_news() const { return has_news_; }
    /// Whether the segment opens another connection between the same ports.
    [[nodiscard]] bool is_replaced_by(const Segment& segment) const;
    /// Whether bytes have not come that were sent before the segment, or that it acknowledges.
    [[nodiscard]] bool lacks_bytes_before(const Segment& segment) const;
    [[nodiscard]] bool has_finished_handshake() const { return has_finished_handshake_; }
    [[nodiscard]] bool is_holding() const;
    /// Whether flush() may change what is known of it.
    [[nodiscard]] bool needs_flush() const;
    /// It is not read any more.
    [[nodiscard]] bool is_closed() const { return reader_ == nullptr; }
    /// It is none of ours, and nothing more will come that could change that.
    [[nodiscard]] bool is_spent() const;

    /// Empty unless it is among those listed.
    [[nodiscard]] std::optional<ConnectionId> id() const { return id_; }
    [[nodiscard]] const Recognition& known() const { return known_; }
    [[nodiscard]] bool has_frames() const;
    /// Blank without frames.
    [[nodiscard]] const Peers& peers() const;
    [[nodiscard]] const Endpoint& endpoint(Side side) const { return endpoints_[side]; }
    [[nodiscard]] PeerNames peer_names() const;
    [[nodiscard]] Terms terms() const {
        return known_.protocol() != nullptr ? known_.protocol()->terms : Terms{};
    }
    /// The same connection in the broker's state, or null. The tag of one of its consumers may help to find
    /// it.
    [[nodiscard]] const state::Connection* at_broker(std::string_view consumer_tag = {}) const;
    /// As peers(). Without frames, what the broker's state says of them.
    [[nodiscard]] Peers known_peers() const;
    /// Null unless it was made from a frame log. Its addresses and packets are then made up.
    [[nodiscard]] const LogOrigin* log() const {
        return is_from_log_ && shared_.log ? &*shared_.log : nullptr;
    }
    /// The times of its first and its latest packet.
    [[nodiscard]] std::pair<Time, Time> span() const { return {started_.time, latest_.time}; }
    [[nodiscard]] Moment first_packet() const { return started_; }
    [[nodiscard]] Moment latest_moment() const { return latest_; }
    /// It must have frames.
    [[nodiscard]] const FrameRef& last_frame() const;
    [[nodiscard]] std::uint32_t latest_packet() const { return latest_.packet; }
    /// Its frames come without a length prefix.
    [[nodiscard]] bool is_bare() const;
    /// "tcp", "tls", "ws" or "wss".
    [[nodiscard]] std::string_view transport() const;
    /// Blank once it is closed.
    [[nodiscard]] TcpTimes tcp_times() const;
    [[nodiscard]] Visibility visibility() const;
    [[nodiscard]] Ending ending(Time capture_end) const;
    /// Changes nothing, so it may be asked again after more segments.
    [[nodiscard]] Conclusion conclude(Time capture_end) const;

    /// The host's own number for it.
    std::optional<std::uint32_t> stream;

private:
    friend class ConnectionReader;

    struct Twin {
        Endpoint source;
        Endpoint destination;
        std::uint32_t packet = 0;
    };
    /// What the reader knew when it stopped.
    struct Results {
        /// Null without frames.
        std::shared_ptr<const Peers> peers = {};
        FrameRef last_frame = {};
        /// Null if it is empty, as most are.
        std::unique_ptr<Conclusion> conclusion = {};
        Ending ending = {};
        BothSides<StreamEnd> ends = {};
        Visibility visibility = {};
    };

    ConnectionId enlist();
    void close();

    SharedState& shared_;
    Recognition known_;
    BothSides<Endpoint> endpoints_;
    /// It has one of these two.
    std::unique_ptr<ConnectionReader> reader_;
    std::unique_ptr<Results> results_;
    std::unique_ptr<Twin> twin_;
    Moment started_;
    Moment latest_;
    std::optional<ConnectionId> id_;
    bool has_news_ = false;
    bool is_from_log_ = false;
    bool has_finished_handshake_ = false;
    bool is_in_order_ = false;
};

} // namespace mqlens::analysis::stream
