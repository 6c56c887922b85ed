// SPDX-License-Identifier: MIT
#include "analysis/stream/connection.hpp"

#include "analysis/model/words.hpp"
#include "analysis/state/broker_state.hpp"
#include "analysis/stream/connection_reader.hpp"

namespace mqlens::analysis::stream {
namespace {

// Until a SYN or the content tells: a broker's port, else the lower port.
Side guess_sender(const Segment& segment, const Options& options) {
    const bool from_broker = options.use_of(segment.source.port).protocol != nullptr;
    const bool to_broker = options.use_of(segment.destination.port).protocol != nullptr;
    const bool is_server =
        from_broker != to_broker ? from_broker : segment.source.port < segment.destination.port;
    return is_server ? Side::server : Side::client;
}

} // namespace

Connection::Connection(SharedState& shared, const Segment& first, Carrier carrier)
    : shared_(shared), known_(shared.options), started_(first.moment) {
    const Side sender = first.syn ? (first.acknowledgement ? Side::server : Side::client)
                                  : guess_sender(first, shared.options);
    endpoints_[sender] = first.source;
    endpoints_[other(sender)] = first.destination;
    reader_ = std::make_unique<ConnectionReader>(*this, sender, carrier);
    known_.see_port(endpoint(Side::server).port);
    // A client's port is drawn by chance, and may be one that convention gives to another protocol.
    if (const std::uint16_t port = endpoint(Side::client).port;
        shared.options.use_of(port).kind != PortUse::Kind::another_protocol) {
        known_.see_port(port);
    }
}

Connection::Connection(SharedState& shared)
    : shared_(shared), known_(shared.options), results_(std::make_unique<Results>()) {}

Connection::~Connection() = default;

Connection::Arrival Connection::feed(const Segment& segment) {
    finish_segment();
    latest_ = segment.moment;
    has_news_ = false;
    has_finished_handshake_ = has_finished_handshake_ || !segment.syn;
    if (segment.source.address.front() == log_network) [[unlikely]] {
        if (const std::optional<LogMark> mark = LogMark::read(segment.options)) {
            is_from_log_ = true;
            (shared_.log ? *shared_.log : shared_.log.emplace()).add(*mark, segment.moment.packet);
        }
    }
    if (reader_) {
        return reader_->feed(segment);
    }
    return segment.size() > 0 && !segment.rst ? Arrival::behind : Arrival::empty;
}

void Connection::feed_copy(const Segment& segment) {
    finish_segment();
    latest_ = segment.moment;
    has_news_ = false;
    has_finished_handshake_ = has_finished_handshake_ || !segment.syn;
    if (reader_) {
        reader_->feed_copy(segment);
    }
}

Connection::Arrival Connection::feed_in_order(Segment segment) {
    segment.sequence = reader_ ? reader_->sequence_for(segment) : 0;
    return feed(segment);
}

bool Connection::feed_plaintext(Bytes plaintext) {
    return reader_ && reader_->feed_plaintext(plaintext);
}

bool Connection::feed_websocket_message(Bytes payload) {
    return reader_ && reader_->feed_websocket_message(payload);
}

void Connection::see_foreign_plaintext() {
    if (reader_) {
        reader_->see_foreign_plaintext();
    }
}

void Connection::finish_segment() {
    if (reader_ && reader_->finish_segment()) {
        close();
    }
}

void Connection::flush() {
    finish_segment();
    if (reader_) {
        reader_->flush();
    }
}

void Connection::close_if_silent(Time now, bool is_replaced) {
    if (reader_ && now - latest_.time >= reader_->silence_that_ends_it(is_replaced)) {
        if (needs_flush()) {
            reader_->flush();
        }
        close();
    }
}

void Connection::close() {
    const Ending ending = reader_->ending({});
    Conclusion conclusion = reader_->conclude(ending);
    const bool is_empty = conclusion.findings.empty() && conclusion.waiting.empty();
    results_ = std::make_unique<Results>(
        Results{has_frames() ? shared_.peers.share(peers()) : nullptr,
                has_frames() ? last_frame() : FrameRef{},
                is_empty ? nullptr : std::make_unique<Conclusion>(std::move(conclusion)),
                ending,
                {{reader_->end_of(Side::client), reader_->end_of(Side::server)}},
                reader_->visibility()});
    reader_.reset();
}

void Connection::forget(const Forgotten& forgotten) {
    if (reader_ && has_frames()) {
        reader_->tracker().forget(forgotten);
    }
}

void Connection::add_twin(const Segment& first) {
    is_in_order_ = false;
    twin_ = std::make_unique<Twin>(Twin{first.source, first.destination, first.moment.packet});
    // Only one of the two may show the broker's own port.
    if (known_.expected == nullptr) {
        known_.see_port(first.syn && first.acknowledgement ? first.source.port : first.destination.port);
    }
}

// What has begun to wait is owed other bytes, and a twin may bring any.
void Connection::set_in_order(bool is_in_order) {
    is_in_order_ = is_in_order && (is_in_order_ || !is_holding()) && !twin_;
}

ConnectionId Connection::enlist() {
    if (!id_) {
        id_ = shared_.next_id++;
        shared_.listed.push_back(this);
        shared_.by_id[*id_] = this;
    }
    return *id_;
}

bool Connection::is_replaced_by(const Segment& segment) const {
    if (!segment.syn && (reader_ || segment.size() == 0)) {
        return false;
    }
    const Side sender = segment.source == endpoint(Side::client) ? Side::client : Side::server;
    const StreamEnd end = reader_ ? reader_->end_of(sender) : results_->ends[sender];
    return segment.syn ? end.is_another_syn(segment.sequence) : !end.may_be_repeat(segment);
}

bool Connection::lacks_bytes_before(const Segment& segment) const {
    return reader_ && reader_->lacks_bytes_before(segment);
}

bool Connection::is_holding() const {
    return reader_ && reader_->is_holding();
}

bool Connection::needs_flush() const {
    return reader_ && (reader_->is_holding() || reader_->has_lost_bytes());
}

bool Connection::is_spent() const {
    return !id_ && (!reader_ || known_.is_dismissed || reader_->has_nothing_to_come());
}

bool Connection::has_frames() const {
    return reader_ ? reader_->has_frames() : results_->peers != nullptr;
}

const Peers& Connection::peers() const {
    static const Peers unknown;
    if (!has_frames()) {
        return unknown;
    }
    return reader_ ? reader_->tracker().peers() : *results_->peers;
}

const FrameRef& Connection::last_frame() const {
    return reader_ ? reader_->tracker().last_frame() : results_->last_frame;
}

const state::Connection* Connection::at_broker(std::string_view consumer_tag) const {
    const state::BrokerState* state = shared_.options.broker_state();
    if (state == nullptr || is_from_log_) {
        return nullptr;
    }
    const std::string client = endpoint(Side::client).text();
    const state::Connection* found = state->by_address({client, started_.time, visibility().has_syn});
    return found != nullptr ? found : state->by_consumer_tag(consumer_tag);
}

Peers Connection::known_peers() const {
    Peers known = peers();
    if (const state::Connection* at = has_frames() ? nullptr : at_broker()) {
        at->fill_in(known);
    }
    return known;
}

PeerNames Connection::peer_names() const {
    const Peers own = known_peers();
    PeerNames names{.products = own.known_as, .terms = terms(), .log = log()};
    for (const Side side : both_sides) {
        const std::string_view name = own.telling_name(side);
        const std::string address = side == Side::client && known_.real_client != nullptr
                                        ? words(*known_.real_client, " through ", endpoint(side).text())
                                        : endpoint(side).text();
        names.of[side] = log() != nullptr ? std::string(name)
                         : !name.empty()  ? words(name, " (", address, ")")
                                          : address;
    }
    return names;
}

bool Connection::is_bare() const {
    return known_.claimed != nullptr && known_.has_websocket && known_.claimed->protocol->frames_are_messages;
}

std::string_view Connection::transport() const {
    const bool has_tls = visibility().has_tls;
    if (known_.has_websocket) {
        return has_tls ? "wss" : "ws";
    }
    return has_tls ? "tls" : "tcp";
}

TcpTimes Connection::tcp_times() const {
    return reader_ ? reader_->tcp_times() : TcpTimes{};
}

Visibility Connection::visibility() const {
    return reader_ ? reader_->visibility() : results_->visibility;
}

Ending Connection::ending(Time capture_end) const {
    return reader_ ? reader_->ending(capture_end) : results_->ending;
}

Conclusion Connection::conclude(Time capture_end) const {
    Conclusion conclusion = reader_                ? reader_->conclude(ending(capture_end))
                            : results_->conclusion ? *results_->conclusion
                                                   : Conclusion{};
    if (twin_ && has_frames()) {
        conclusion.add(finding(FindingId::seen_twice_other_addresses, twin_->source.text(),
                               twin_->destination.text(), PacketNumber{twin_->packet})
                           .in(last_frame()));
    }
    return conclusion;
}

} // namespace mqlens::analysis::stream
