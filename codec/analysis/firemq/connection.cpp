// SPDX-License-Identifier: MIT
//
// The life cycle of a connection, and requests with their replies.
#include "analysis/firemq/tracker.hpp"
#include "analysis/words.hpp"
#include "firemq/syntax.hpp"

namespace mqlens::analysis {
namespace {

using firemq::Op;
using firemq::schema::From;

constexpr std::uint64_t normal = 200;
constexpr std::uint64_t connection_forced = 320;
constexpr std::uint64_t access_refused = 403;
constexpr std::uint64_t not_found = 404;
constexpr std::uint64_t default_max_frame = 16U << 20U;

std::string product_text(std::string_view name, std::string_view version) {
    return name.empty() || version.empty() ? clipped(name) : words(clipped(name), " ", clipped(version));
}

std::string_view text_under(const firemq::Value& map, std::string_view key) {
    return map.find(key).value_or(firemq::Value()).as_text().value_or("");
}

} // namespace

std::string code_text(std::uint64_t code) {
    const std::string_view name = firemq::schema::code_name(code);
    return words(code, name.empty() ? "" : " ", name);
}

Problems FiremqTracker::check_head(Bytes head) const {
    if (head.size() < firemq::length_prefix_size + firemq::frame_head_size ||
        mqlens::detail::load_big_endian<std::uint32_t>(head.data()) < firemq::frame_head_size) {
        return {{Errc::frame_too_short, 0, firemq::length_prefix_size, "len", {}}};
    }
    return {{Errc::bad_header_size, firemq::length_prefix_size + 1, 4, "hlen", {}}};
}

void FiremqTracker::track_frame(const Piece& piece) {
    Facts& frame = journal_.frame();
    if (prefixed_ && firemq::is_magic(piece.bytes)) {
        frame.type = Facts::greeting;
        if (saw_everything() && (frame.side == Side::server || hello_ != nullptr)) {
            journal_.raise(
                Kind::unexpected_frame,
                words(subject(frame.side), " sent the magic, which only opens the client's direction"));
        }
        return;
    }
    const Command command(piece.bytes, prefixed_, journal_.settings.limits, journal_.ledger.header);
    if (piece.bytes.size() > command.op_offset()) {
        frame.type = static_cast<std::uint16_t>(command.op());
    }
    const std::uint64_t body_offset = std::uint64_t{command.header_offset()} + command.raw().header_size;
    const std::uint64_t body_size = piece.size - std::min(piece.size, body_offset);
    if (command.error() || command.has_bad_reference()) {
        if (!piece.is_cut()) {
            journal_.raise_problems(command.problems(), false);
        }
        lose_track();
        return;
    }
    if (command.definition() == nullptr) {
        journal_.raise(Kind::unknown_op,
                       words(subject(frame.side), " sent op ", frame.type,
                             ", which version 1 does not define; compare the peers' versions"));
        // A newer broker may answer it, and an older one will not, so nobody waits.
        if (const auto rid = command.header().find("rid"); rid && frame.side == Side::client) {
            requests_.emplace(rid->as_unsigned().value_or(0), Request{&frame, command.op()});
        }
        return;
    }
    if (is_allowed(command)) {
        dispatch(command, body_size);
    }
    journal_.raise_problems(command.problems(), false);
    check_size(command, piece.size - command.op_offset(), body_size);
}

// Only the broker announces a limit, and it does not hold its own frames to it.
void FiremqTracker::check_size(const Command& command, std::uint64_t length, std::uint64_t body_size) {
    if (command.op() == Op::hello && length > firemq::max_hello_frame) {
        journal_.raise(Kind::frame_too_large, words("Client sent a hello of ", length, " bytes, over the ",
                                                    firemq::max_hello_frame, " that hold until the welcome"));
    } else if (journal_.side() == Side::client && max_frame_ != 0 && length > max_frame_) {
        const std::string limit = words(" bytes, over the max_frame of ", max_frame_,
                                        " that the broker announced in frame ", max_frame_packet_);
        journal_.raise(Kind::frame_too_large, words("Client sent a frame of ", length, limit));
        if (body_size > max_frame_) {
            journal_.raise(Kind::message_too_large, words("Client published a body of ", body_size, limit,
                                                          "; a body cannot be split"));
        }
    }
}

bool FiremqTracker::is_allowed(const Command& command) {
    const Side side = journal_.side();
    const Op op = command.op();
    const From from = command.definition()->from;
    const bool is_wrong_side = from != From::either && (from == From::client) != (side == Side::client);
    const bool is_courtesy = op == Op::close || op == Op::ping || op == Op::pong;
    std::string fault;
    if (is_wrong_side) {
        fault = "although only the other side may";
    } else if (const Facts* closed = close_[side]; closed != nullptr && closed_in(side) && !is_courtesy) {
        fault = words("after its close in frame ", closed->packet);
    } else if (saw_everything() && side == Side::client && (op == Op::hello) == (hello_ != nullptr)) {
        fault = hello_ != nullptr ? words("again, after that of frame ", hello_->packet) : "before hello";
    } else if (saw_everything() && side == Side::server && (op == Op::welcome) == has_welcomed_ &&
               op != Op::error && op != Op::close) {
        fault = has_welcomed_ ? "again" : "before welcome";
    }
    if (!fault.empty()) {
        journal_.raise(Kind::unexpected_frame,
                       words(subject(side), " sent ", command.definition()->name, " ", fault));
    }
    return !is_wrong_side && (fault.empty() || op != Op::hello);
}

void FiremqTracker::dispatch(const Command& command, std::uint64_t body_size) {
    const Side side = journal_.side();
    switch (command.op()) {
    case Op::hello: return on_hello(command);
    case Op::welcome: return on_welcome(command);
    case Op::ping: ping_[side] = &journal_.frame(); return;
    case Op::pong:
        if (Facts* ping = std::exchange(ping_[other(side)], nullptr)) {
            journal_.answer(*ping);
        }
        return;
    case Op::close: return on_close(command);
    case Op::ok: return on_ok(command);
    case Op::error: return on_error(command);
    case Op::flow: return on_flow(command);
    case Op::publish: return on_publish(command, body_size);
    case Op::confirm: return on_confirm(command);
    case Op::return_message: return on_return(command);
    case Op::subscribe: return on_subscribe(command);
    case Op::unsubscribe: return on_unsubscribe(command);
    case Op::credit: return on_credit(command);
    case Op::deliver: return on_deliver(command, body_size);
    case Op::cancelled: return on_cancelled(command);
    case Op::ack:
    case Op::nack: return on_acknowledgement(command);
    case Op::get: journal_.frame().link = &link_named(Side::server, command.text("queue")); break;
    case Op::get_ok: return on_get_ok(command, body_size);
    default: break;
    }
    on_request(command);
}

void FiremqTracker::on_hello(const Command& hello) {
    hello_ = &journal_.frame();
    hello_wait_ = waits_.begin({Wait::For::answer, Side::server, nullptr, "hello"});
    const firemq::Value& client = hello["client"];
    const std::string_view product = text_under(client, "product");
    Connection& connection = journal_.connection;
    connection.product[Side::client] =
        product_text(product.empty() ? text_under(client, "name") : product, text_under(client, "version"));
    connection.user = clipped(hello.text("auth.user"));
    connection.virtual_host = hello.text("vhost").empty() ? "/" : clipped(hello.text("vhost"));
}

void FiremqTracker::on_welcome(const Command& welcome) {
    Facts& frame = journal_.frame();
    has_welcomed_ = true;
    if (hello_ != nullptr && hello_->partner == nullptr) {
        journal_.answer(*hello_);
    }
    waits_.end(hello_wait_);
    journal_.connection.product[Side::server] =
        product_text(welcome.text("server.name"), welcome.text("server.version"));
    max_frame_ = welcome.number("max_frame") != 0 ? welcome.number("max_frame") : default_max_frame;
    max_frame_packet_ = frame.packet;
    const Time heartbeat = std::chrono::seconds(welcome.number("heartbeat"));
    for (IdleWatch& watch : idle_.sides) {
        watch.announce(frame, heartbeat, 2 * heartbeat);
    }
}

void FiremqTracker::on_close(const Command& close_frame) {
    const Side side = journal_.side();
    const std::uint64_t code = close_frame.number("code");
    const bool is_normal = code == 0 || code == normal;
    if (!is_normal) {
        raise_ending(close_frame, " closed the connection: ");
    }
    close_[side] = &journal_.frame();
    if (Facts* request = close_[other(side)]; request != nullptr && request->partner == nullptr) {
        journal_.answer(*request);
    }
    close(is_normal ? "" : code_text(code));
}

// A fatal error is followed by a close with the same code, which the client may echo: that is one event.
void FiremqTracker::raise_ending(const Command& command, std::string_view verb) {
    const std::uint64_t code = command.number("code");
    if (std::exchange(ending_code_, code) != code || code == 0) {
        journal_.raise({code == connection_forced ? Kind::peer_closed : Kind::peer_error,
                        words(subject(journal_.side()), verb, reason(code_text(code), command.text("msg"))),
                        nullptr, words(code)});
    }
}

void FiremqTracker::on_flow(const Command& flow) {
    const Facts& frame = journal_.frame();
    constexpr std::string_view advice = "; look for a memory or disk alarm";
    if (flow.flag("pause") && pause_ == nullptr) {
        pause_ = &journal_.raise(Kind::publish_paused, words("Broker paused all publishing", advice));
        paused_in_ = &frame;
    } else if (Finding* pause = flow.flag("pause") ? nullptr : std::exchange(pause_, nullptr)) {
        pause->duration = frame.time - paused_in_->time;
        pause->text = words("Broker paused all publishing for ", pause->duration, ", until frame ",
                            frame.packet, advice);
    }
}

FiremqTracker::Request& FiremqTracker::on_request(const Command& command) {
    Request request{&journal_.frame(), command.op()};
    for (const std::string_view name :
         {command.text("queue"), command.text("name"), command.text("exchange")}) {
        if (request.address == nullptr && !name.empty()) {
            request.address = journal_.ledger.intern(name);
        }
    }
    request.sub = command.number("sub");
    request.is_passive = command.flag("passive");
    request.no_ack = command.flag("no_ack");
    request.wait = waits_.begin({Wait::For::answer, Side::server, journal_.frame().link,
                                 command.definition()->name, request.address});
    erase_forgotten(requests_, command.number("rid"),
                    [&](const Request& old) { return !waits_.is_open(old.wait); });
    return requests_.emplace(command.number("rid"), std::move(request))->second;
}

std::optional<FiremqTracker::Request> FiremqTracker::take_request(const Command& reply) {
    const std::uint64_t rid = reply.number("rid");
    const auto found = requests_.lower_bound(rid);
    if (found == requests_.end() || found->first != rid) {
        if (saw_everything() && hello_ != nullptr) {
            journal_.raise(Kind::unexpected_frame, words("Broker sent ", reply.definition()->name,
                                                         " for rid ", rid, ", which no open request has"));
        }
        return std::nullopt;
    }
    Request request = std::move(requests_.extract(found).mapped());
    waits_.end(request.wait);
    journal_.answer(*request.frame);
    journal_.frame().link = request.frame->link;
    if (const auto proposed = proposed_.find(request.sub);
        proposed != proposed_.end() && proposed->second == request.subscription) {
        proposed_.erase(proposed);
    }
    return request;
}

void FiremqTracker::on_ok(const Command& ok) {
    const std::optional<Request> request = take_request(ok);
    if (request && request->op == Op::subscribe) {
        Subscription& subscription = *(subscriptions_[request->sub] = request->subscription);
        subscription.is_running = true;
        watch_credit(subscription, Wait::For::first_credit);
    } else if (request && request->op == Op::unsubscribe) {
        forget_subscription(*request);
    }
}

void FiremqTracker::forget_subscription(const Request& request) {
    if (const auto found = subscriptions_.find(request.sub);
        found != subscriptions_.end() && found->second == request.subscription) {
        subscriptions_.erase(found);
    }
}

void FiremqTracker::raise_failure(const Command& error, const Request& request) {
    const std::uint64_t code = error.number("code");
    journal_.raise(
        {Kind::request_failed,
         words("Broker failed the ", firemq::op_name(request.op).value_or("request"),
               request.address != nullptr ? words(" for ", clipped(*request.address)) : "", " of frame ",
               request.frame->packet, ": ", reason(code_text(code), error.text("msg"))),
         nullptr, words(code), request.address});
}

void FiremqTracker::on_error(const Command& error) {
    const std::uint64_t code = error.number("code");
    std::optional<Request> request;
    if (error.has("rid")) {
        request = take_request(error);
    }
    const bool answers_hello = hello_ != nullptr && hello_->partner == nullptr && !has_welcomed_ && !request;
    if (answers_hello) {
        journal_.answer(*hello_);
        waits_.end(hello_wait_);
    }
    if (request && request->op == Op::subscribe) {
        forget_subscription(*request);
    }
    const std::string why = reason(code_text(code), error.text("msg"));
    if (answers_hello && code == access_refused) {
        ending_code_ = code;
        journal_.raise({Kind::auth_failed,
                        words("Broker refused the login of user \"", connection().user, "\": ", why,
                              "; check the credentials"),
                        nullptr, words(code)});
    } else if (error.flag("fatal")) {
        raise_ending(error, " ended the connection: ");
    } else if (request) {
        if (code != not_found || !request->is_passive) {
            raise_failure(error, *request);
        }
    } else if (code != not_found || !error.has("rid")) {
        // With the request missing, a 404 may be the ordinary answer to a passive declare.
        journal_.raise(
            {Kind::request_failed, words("Broker reported an error: ", why), nullptr, words(code)});
    }
    if (error.flag("fatal")) {
        if (answers_hello) {
            give_up(); // What was pipelined behind the hello needs no findings of its own.
        }
        close(code_text(code));
    }
}

} // namespace mqlens::analysis
