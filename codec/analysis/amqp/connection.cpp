// SPDX-License-Identifier: MIT
//
// Protocol headers, SASL, open and close.
#include "amqp/check.hpp"
#include "amqp/text.hpp"
#include "analysis/amqp/tracker.hpp"
#include "analysis/words.hpp"

namespace mqlens::analysis {
namespace {

using amqp::Descriptor;
using amqp::ProtocolId;

std::string header_text(const amqp::ProtocolHeader& header) {
    if (!header.is_version_1()) {
        return words("AMQP ", header.version[0], "-", header.version[1], "-", header.version[2]);
    }
    switch (header.id) {
    case ProtocolId::amqp: return "plain AMQP";
    case ProtocolId::tls: return "TLS";
    case ProtocolId::sasl: return "SASL";
    }
    return words("protocol id ", static_cast<unsigned>(header.id));
}

std::string_view mismatch_advice(const amqp::ProtocolHeader& server) {
    if (!server.is_version_1()) {
        return "enable AMQP 1.0 on the broker";
    }
    return server.id == ProtocolId::sasl ? "give the client credentials, or enable SASL ANONYMOUS"
                                         : "make the client's security settings match the port's";
}

bool is_routine(std::string_view condition) {
    return condition == "amqp:connection:forced" || condition == "amqp:link:detach-forced" ||
           condition == "amqp:connection:redirect" || condition == "amqp:link:redirect";
}

bool is_sent_by_server(Descriptor sasl_body) {
    return sasl_body != Descriptor::sasl_init && sasl_body != Descriptor::sasl_response;
}

} // namespace

Problems AmqpTracker::check_head(Bytes head) const {
    return amqp::check_frame(amqp::read_frame(head), journal_.settings.limits);
}

void AmqpTracker::track_frame(const Piece& piece) {
    if (!live_) {
        live_ = std::make_unique<Live>();
    }
    if (const auto header = amqp::read_protocol_header(piece.bytes)) {
        on_protocol_header(*header);
        return;
    }
    const amqp::Frame frame = amqp::read_frame(piece.bytes);
    Facts& facts = journal_.frame();
    if (frame.descriptor) {
        facts.type = static_cast<std::uint16_t>(*frame.descriptor);
    } else if (!frame.error) {
        facts.type = Facts::heartbeat;
    }
    if (const auto& limit = live_->peers[facts.side].max_frame_size; limit && frame.size > limit->value) {
        journal_.raise(Kind::frame_too_large,
                       words(subject(facts.side), " sent a frame of ", frame.size,
                             " bytes, over the max-frame-size of ", limit->value, " that ",
                             object(other(facts.side)), " announced in frame ", limit->packet));
    }
    Composite fields;
    bool decodes = false;
    if (piece.is_cut()) {
        // A cut frame is tracked if its performative is whole.
        decodes = frame.descriptor && frame.error.offset == piece.bytes.size();
        fields.read(frame.performative);
    } else {
        decodes = journal_.raise_problems(amqp::check_frame(frame, journal_.settings.limits, &fields), false);
    }
    if (!decodes) {
        lose_track();
    } else if (frame.descriptor && is_allowed(*frame.descriptor)) {
        const auto missing = static_cast<std::uint32_t>(piece.size - piece.bytes.size());
        on_performative(frame, fields,
                        {frame.payload, static_cast<std::uint32_t>(frame.payload.size()) + missing});
    }
}

void AmqpTracker::on_protocol_header(const amqp::ProtocolHeader& header) {
    const Side side = journal_.side();
    journal_.frame().type = Facts::greeting;
    Peer& peer = live_->peers[side];
    if (peer.open != nullptr || peer.header_count == peer.headers.size()) {
        if (saw_everything()) {
            journal_.raise(
                Kind::unexpected_frame,
                words(subject(side), " sent another protocol header on a connection that is already open"));
        }
        peer = {}; // After a gap, this is a new connection on the same ports.
        lose_track();
    }
    const Peer& other_peer = live_->peers[other(side)];
    if (peer.header_count == 0 && sasl_is_over_ && header.id == ProtocolId::amqp) {
        lose_track(); // The capture began during SASL.
    }
    const std::size_t layer = peer.header_count++;
    peer.headers[layer] = header;
    if (layer >= other_peer.header_count) {
        if (side == Side::client && handshake_wait_ == 0 && saw_everything()) {
            handshake_wait_ = waits_.begin({Wait::For::handshake, Side::server, nullptr, "protocol header"});
        }
        return;
    }
    if (side == Side::server && sasl_request_ == nullptr) {
        waits_.end(handshake_wait_);
    }
    if (header != other_peer.headers[layer] && saw_everything()) {
        const amqp::ProtocolHeader& server = live_->peers[Side::server].headers[layer];
        journal_.raise(Kind::header_mismatch,
                       words("Client asked for ", header_text(live_->peers[Side::client].headers[layer]),
                             ", but the broker answered with ", header_text(server), "; ",
                             mismatch_advice(server)));
        give_up();
    }
}

bool AmqpTracker::is_allowed(Descriptor descriptor) {
    const Side side = journal_.side();
    const Peer& peer = live_->peers[side];
    const bool is_sasl = amqp::is_sasl_body(descriptor);
    std::string fault;
    const bool was_closed = closed_in(side) && (!login_failed_ || peer.close != nullptr);
    if (was_closed) {
        fault = words("after its close in frame ", closed_in(side).value_or(0));
    } else if (is_sasl && is_sent_by_server(descriptor) != (side == Side::server) && saw_everything()) {
        fault = "although only the other side may";
    } else if (saw_everything()) {
        const ProtocolId needed = is_sasl ? ProtocolId::sasl : ProtocolId::amqp;
        if (peer.header_count == 0 || peer.headers[peer.header_count - 1U].id != needed) {
            fault = words("without the ", is_sasl ? "SASL" : "AMQP", " protocol header before it");
        } else if (is_sasl && sasl_is_over_) {
            fault = "after the SASL outcome";
        } else if (descriptor == Descriptor::open && peer.open != nullptr) {
            fault = words("again, after that of frame ", peer.open->packet);
        } else if (!is_sasl && descriptor != Descriptor::open && peer.open == nullptr) {
            fault = "before its open";
        }
    }
    if (!fault.empty()) {
        journal_.raise(Kind::unexpected_frame,
                       words(subject(side), " sent ", amqp::descriptor_name(descriptor), " ", fault));
        // The peer's state can no longer be inferred, and one finding is enough.
        lose_track();
        return !was_closed || descriptor == Descriptor::transfer;
    }
    return true;
}

void AmqpTracker::on_performative(const amqp::Frame& frame, const Composite& fields, Payload payload) {
    switch (fields.definition()->code) {
    case Descriptor::open: return on_open(fields);
    case Descriptor::close: return on_close(fields);
    case Descriptor::begin: return on_begin(frame.channel, fields);
    case Descriptor::end: return on_end(session_on(frame.channel, fields), frame.channel, fields);
    case Descriptor::attach: return on_attach(session_on(frame.channel, fields), fields);
    case Descriptor::flow: return on_flow(session_on(frame.channel, fields), fields);
    case Descriptor::disposition: return on_disposition(session_on(frame.channel, fields), fields);
    case Descriptor::transfer:
    case Descriptor::detach: break;
    default: return on_sasl(fields);
    }
    const bool is_transfer = fields.is(Descriptor::transfer);
    const auto handle = is_transfer ? fields.number("transfer.handle") : fields.number("detach.handle");
    if (!handle) {
        return lose_track();
    }
    Session& session = session_on(frame.channel, fields);
    if (is_transfer) {
        on_transfer(session, link_on(session, *handle, fields), fields, payload);
    } else {
        on_detach(session, *handle, fields);
    }
}

void AmqpTracker::on_sasl(const Composite& body) {
    if (body.is(Descriptor::sasl_mechanisms)) {
        if (sasl_request_ == nullptr && handshake_wait_ == 0 && saw_everything()) {
            const std::string offer =
                words("SASL offer ",
                      clipped(amqp::text_of(body["sasl-mechanisms.sasl-server-mechanisms"], preview_size)));
            handshake_wait_ =
                waits_.begin({Wait::For::handshake, Side::client, nullptr, *journal_.ledger.intern(offer)});
        }
        return;
    }
    waits_.end(handshake_wait_);
    if (body.is(Descriptor::sasl_init)) {
        live_->sasl_mechanism = clipped(body.text("sasl-init.mechanism"));
        journal_.connection.user = clipped(as_text(amqp::plain_user(body).value_or(Bytes{})));
    }
    if (!is_sent_by_server(body.definition()->code)) {
        sasl_request_ = &journal_.frame();
        handshake_wait_ =
            waits_.begin({Wait::For::handshake, Side::server, nullptr, body.definition()->name});
        return;
    }
    if (Facts* request = std::exchange(sasl_request_, nullptr)) {
        journal_.answer(*request);
    }
    sasl_is_over_ = body.is(Descriptor::sasl_outcome);
    if (const std::uint32_t code = sasl_is_over_ ? body.number("sasl-outcome.code").value_or(0) : 0;
        code != 0) {
        const auto& codes = amqp::schema::sasl_codes;
        const std::string condition = code < codes.size() ? std::string(codes[code].name) : words(code);
        const std::string& user = connection().user;
        journal_.raise(
            {Kind::auth_failed,
             words("Broker refused the ", live_->sasl_mechanism,
                   live_->sasl_mechanism.empty() ? "login" : " login",
                   user.empty() ? "" : words(" of user \"", user, "\""), " with SASL code ", condition,
                   code == 1 ? "; check the credentials" : "; look in the broker's log"),
             nullptr, condition});
        give_up();
        login_failed_ = true;
        close("auth_failed");
    }
}

void AmqpTracker::on_open(const Composite& open) {
    Facts& frame = journal_.frame();
    Peer& bound = live_->peers[other(frame.side)];
    live_->peers[frame.side].open = &frame;
    if (bound.open != nullptr && bound.open->partner == nullptr) {
        journal_.answer(*bound.open);
        waits_.end(open_wait_);
    } else if (saw_everything()) {
        open_wait_ = waits_.begin({Wait::For::answer, other(frame.side), nullptr, "open"});
    }
    // Some peers write 0 for no limit.
    if (const auto size = open.number("open.max-frame-size"); size.value_or(0) > 0) {
        bound.max_frame_size = {size.value_or(0), frame.packet};
    }
    if (const auto channel = open.number("open.channel-max")) {
        bound.channels.maximum = {*channel, frame.packet};
    }
    const Time timeout = std::chrono::milliseconds(open.number("open.idle-time-out").value_or(0));
    idle_[other(frame.side)].announce(frame, timeout, timeout * 3 / 2);

    const amqp::Value& properties = open["open.properties"];
    const std::string product = clipped(look_up(properties, "product").as_text().value_or(""));
    const std::string version = clipped(look_up(properties, "version").as_text().value_or(""));
    journal_.connection.product[frame.side] =
        product.empty() || version.empty() ? product : product + " " + version;
    if (frame.side == Side::client) {
        journal_.connection.virtual_host = clipped(open.text("open.hostname"));
    }
}

void AmqpTracker::on_close(const Composite& close_frame) {
    const Side side = journal_.side();
    live_->peers[side].close = &journal_.frame();
    raise_peer_error(close_frame["close.error"], "closed the connection");
    close(Composite(close_frame["close.error"]).text("error.condition"));
    if (Facts* request = live_->peers[other(side)].close; request != nullptr && request->partner == nullptr) {
        journal_.answer(*request);
        live_.reset();
        unfinished_bytes_ = 0;
    }
}

void AmqpTracker::raise_peer_error(const amqp::Value& error_value, std::string_view ended) {
    const Composite error(error_value);
    // Some peers follow a failed login with an open and a close that says so again.
    if (error.is(Descriptor::error) && !login_failed_) {
        const std::string_view condition = error.text("error.condition");
        journal_.raise({is_routine(condition) ? Kind::peer_closed : Kind::peer_error,
                        words(subject(journal_.side()), " ", ended, ": ",
                              reason(condition, error.text("error.description"))),
                        nullptr, clipped(condition, 120)});
    }
}

} // namespace mqlens::analysis
