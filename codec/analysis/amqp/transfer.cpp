// SPDX-License-Identifier: MIT
//
// Transfers, and the deliveries and messages that they make up.
#include "amqp/check.hpp"
#include "analysis/amqp/tracker.hpp"
#include "analysis/words.hpp"

namespace mqlens::analysis {
namespace {

using amqp::Descriptor;

// All the unfinished messages of a connection together may hold this many times the largest message.
constexpr std::uint64_t unfinished_messages_worth = 4;

// A pre-settled message stays in the index for a while: its receiver may still tell what became of it.
void remember_presettled(Session::Half& half, const Delivery& newest) {
    constexpr std::size_t remembered = 1'000;
    if (!newest.id) {
        return;
    }
    const std::int64_t id = unwrap(static_cast<std::uint32_t>(*newest.id), half.latest_delivery_id);
    if (half.presettled.size() < remembered) {
        half.presettled.push_back(id);
    } else if (const auto old = half.deliveries.find(
                   std::exchange(half.presettled[half.oldest_presettled++ % remembered], id));
               old != half.deliveries.end() && !old->second->awaits_outcome) {
        half.deliveries.erase(old);
    }
}

// Ids of every type compare by their bytes; numbers by value, since they have several encodings.
std::string_view id_key(const amqp::Value& id, std::string& storage) {
    if (const auto number = id.as_unsigned()) {
        return storage = std::to_string(*number);
    }
    return as_text(id.content());
}

} // namespace

void AmqpTracker::on_transfer(Session& session, LinkState& state, const Composite& transfer,
                              Payload payload) {
    Facts& frame = journal_.frame();
    const Side side = frame.side;
    Allowance& window = session.halves[side].window;
    if (!window.spend() && window.has_grant()) {
        journal_.raise(Kind::window_exceeded,
                       words(subject(side), " sent transfer ", window.count() - 1, " on ", place(state.link),
                             ", beyond every session window that ", object(other(side)), " has opened"));
    }
    frame.window_left = window.left();
    watch_window(session, side);
    if (state.link->sender != side) {
        if (session.is_exact) {
            journal_.raise(Kind::unexpected_frame, words(subject(side), " sent a transfer on ",
                                                         place(state.link), ", where it is the receiver"));
        }
        return;
    }
    state.may_refuse.reset();

    Unfinished unfinished = continues(state, transfer) ? std::move(*state.unfinished)
                                                       : begin_delivery(session, state, transfer, payload);
    state.unfinished.reset();
    Delivery& delivery = *unfinished.delivery;
    frame.role = Facts::Role::part;
    frame.delivery = &delivery;
    frame.credit_left = state.credit.left();
    delivery.sent = &frame;
    delivery.size += payload.size;
    unfinished.is_settled = unfinished.is_settled || transfer.flag("transfer.settled");
    if (const amqp::Value& delivery_state = transfer["transfer.state"]; !delivery_state.is_null()) {
        join_transaction(delivery, Composite(delivery_state));
    }
    check_message_size(state, unfinished);

    const bool is_aborted = transfer.flag("transfer.aborted");
    const bool has_more = transfer.flag("transfer.more") && !is_aborted;
    if (has_more || (delivery.details != nullptr && !delivery.details->parts.empty())) {
        add_part(unfinished, payload);
    }
    if (has_more) {
        state.unfinished = std::make_unique<Unfinished>(std::move(unfinished));
        return;
    }
    state.between_deliveries_at = losses_[side];
    if (unfinished.is_settled) {
        remember_presettled(session.halves[side], delivery);
    }
    if (is_aborted && delivery.id) {
        Session::Half& half = session.halves[side];
        half.deliveries.erase(unwrap(static_cast<std::uint32_t>(*delivery.id), half.latest_delivery_id));
    }
    if (is_aborted) {
        delivery.state = Delivery::State::aborted;
        drop_bytes(unfinished);
    } else {
        finish_delivery(session, state, unfinished, transfer, payload);
    }
}

// Whether the transfer goes on with the link's unfinished delivery. If not, that one is given up.
bool AmqpTracker::continues(LinkState& state, const Composite& transfer) {
    if (!state.unfinished) {
        return false;
    }
    const Unfinished& unfinished = *state.unfinished;
    const auto id = transfer.number("transfer.delivery-id");
    const auto tag = transfer["transfer.delivery-tag"].as_binary();
    const auto format = transfer.number("transfer.message-format");
    const auto& first_id = unfinished.delivery->id;
    const bool has_other_id = id && first_id && *id != *first_id;
    std::string_view contradiction;
    if (has_other_id) {
        contradiction = "delivery-id";
    } else if (tag && unfinished.tag && as_text(*tag) != *unfinished.tag) {
        contradiction = "delivery-tag";
    } else if (format && unfinished.format && *format != *unfinished.format) {
        contradiction = "message-format";
    }
    if (!contradiction.empty() && unfinished.losses == losses_[journal_.side()]) {
        journal_.raise(Kind::bad_sequence,
                       words(subject(journal_.side()), " changed the ", contradiction,
                             " in the middle of a delivery on ", place(state.link), " that began in frame ",
                             unfinished.delivery->details->parts.front().frame->packet));
    }
    if (has_other_id) {
        abandon_delivery(state);
        state.between_deliveries_at.reset();
    }
    return !has_other_id;
}

Unfinished AmqpTracker::begin_delivery(Session& session, LinkState& state, const Composite& transfer,
                                       Payload payload) {
    const Side side = journal_.side();
    const auto id = transfer.number("transfer.delivery-id");
    Unfinished unfinished{.delivery = &journal_.add_delivery(id),
                          .format = transfer.number("transfer.message-format"),
                          .losses = losses_[side]};
    Delivery& delivery = *unfinished.delivery;
    delivery.is_batch = unfinished.format == amqp::schema::batch_format;
    delivery.is_opaque = unfinished.format.value_or(0) != 0 && !delivery.is_batch;
    delivery.is_secret = state.link->carries_secrets;
    if (const auto tag = transfer["transfer.delivery-tag"].as_binary();
        tag && transfer.flag("transfer.more")) {
        unfinished.tag = as_text(*tag);
    }
    // After a gap this may be the middle of a message, and some senders repeat the id in every transfer.
    unfinished.is_certain = state.between_deliveries_at == losses_[side];
    unfinished.has_start =
        unfinished.is_certain ||
        (id && (delivery.is_opaque || payload.bytes.size() < std::min<std::size_t>(payload.size, 8) ||
                amqp::Message::starts_here(payload.bytes)));
    unfinished.keeps_bytes = unfinished.has_start;
    if (id) {
        number_delivery(session.halves[side], delivery,
                        unfinished.is_certain && !transfer.flag("transfer.resume"));
    } else if (unfinished.is_certain && transfer["transfer.delivery-id"].is_null() &&
               !transfer.flag("transfer.aborted")) {
        journal_.raise(Kind::bad_field, words(subject(side),
                                              " sent a bad field: transfer.delivery-id is missing from "
                                              "the first transfer of a delivery on ",
                                              place(state.link)));
    }
    if (unfinished.has_start) {
        if (!state.credit.spend() && (state.credit.has_grant() || journal_.two_way)) {
            journal_.raise(Kind::credit_exceeded,
                           words(subject(side), " sent a message on ", place(state.link),
                                 " at delivery-count ", state.credit.count() - 1,
                                 ", beyond all the credit that ", object(other(side)), " has granted"));
        }
        watch_credit(state, Wait::For::more_credit);
    }
    return unfinished;
}

void AmqpTracker::number_delivery(Session::Half& half, Delivery& delivery, bool is_certain) {
    const std::int64_t id =
        unwrap(static_cast<std::uint32_t>(delivery.id.value_or(0)), half.latest_delivery_id);
    if (is_certain && half.knows_next_delivery_id && id != half.latest_delivery_id + 1) {
        journal_.raise(Kind::bad_sequence,
                       words(subject(journal_.side()), " sent delivery-id ", delivery.id.value_or(0), " on ",
                             place(delivery.sent->link), ", where its session's next is ",
                             static_cast<std::uint32_t>(half.latest_delivery_id + 1)));
    }
    // The id of a delivery joined midway may be an old one, so it says nothing of the next.
    if (is_certain || !half.knows_next_delivery_id || id > half.latest_delivery_id) {
        half.latest_delivery_id = id;
    }
    half.knows_next_delivery_id = half.knows_next_delivery_id || is_certain;
    const auto slot = half.deliveries.emplace_hint(half.deliveries.end(), id, &delivery);
    if (slot->second != &delivery) {
        // Nothing can settle the one that had this id before.
        Journal::stop_awaiting(*std::exchange(slot->second, &delivery));
    }
}

void AmqpTracker::check_message_size(const LinkState& state, Unfinished& unfinished) {
    const Side side = journal_.side();
    const std::uint64_t size = unfinished.delivery->size;
    if (const auto& limit = state.max_message_size;
        limit && size > limit->value && !std::exchange(unfinished.is_over_announced_size, true)) {
        journal_.raise(Kind::message_too_large,
                       words(subject(side), " sent a message of at least ", size, " bytes on ",
                             place(state.link), ", over the max-message-size of ", limit->value,
                             " announced in frame ", limit->packet));
    }
    const std::uint64_t own_limit = journal_.settings.max_message_size;
    const bool are_too_many =
        unfinished.delivery->details != nullptr && unfinished_bytes_ > own_limit * unfinished_messages_worth;
    if (unfinished.keeps_bytes && (size > own_limit || are_too_many)) {
        journal_.raise(Kind::over_limit, words("A message on ", place(state.link), " is not decoded: ",
                                               size > own_limit ? "it is over "
                                                                : words("the unfinished ones hold over ",
                                                                        unfinished_messages_worth, " times "),
                                               own_limit, " bytes (preference amqp1.max_message_size)"));
        drop_bytes(unfinished);
    }
}

void AmqpTracker::add_part(Unfinished& unfinished, Payload payload) {
    DeliveryDetails& details = journal_.ledger.details_of(*unfinished.delivery);
    details.parts.push_back({&journal_.frame(), payload.size});
    if (payload.bytes.size() < payload.size || unfinished.losses != losses_[journal_.side()]) {
        drop_bytes(unfinished);
    }
    if (unfinished.keeps_bytes) {
        details.bytes.insert(details.bytes.end(), payload.bytes.begin(), payload.bytes.end());
        unfinished_bytes_ += payload.bytes.size();
    }
}

void AmqpTracker::drop_bytes(Unfinished& unfinished) {
    unfinished.keeps_bytes = false;
    if (DeliveryDetails* details = unfinished.delivery->details) {
        unfinished_bytes_ -= std::exchange(details->bytes, {}).size();
    }
}

void AmqpTracker::abandon_delivery(LinkState& state) {
    if (const auto unfinished = std::move(state.unfinished)) {
        unfinished->delivery->state = Delivery::State::incomplete;
        drop_bytes(*unfinished);
    }
}

void AmqpTracker::finish_delivery(const Session& session, LinkState& state, Unfinished& unfinished,
                                  const Composite& transfer, Payload payload) {
    Delivery& delivery = *unfinished.delivery;
    if (!unfinished.has_start || unfinished.losses != losses_[journal_.side()]) {
        delivery.state = Delivery::State::incomplete;
        return;
    }
    Bytes bytes = payload.bytes;
    if (delivery.details != nullptr && !delivery.details->parts.empty()) {
        unfinished_bytes_ -= delivery.details->bytes.size();
        delivery.details->bytes.shrink_to_fit();
        bytes = delivery.details->bytes;
    }
    const bool is_readable = unfinished.keeps_bytes && !delivery.is_opaque;
    amqp::Message message;
    // A resumed delivery may send only the end of its message.
    if (is_readable && bytes.size() == delivery.size && !transfer.flag("transfer.resume")) {
        const Problems problems =
            amqp::check_message(bytes, delivery.is_batch, journal_.settings.limits, &message);
        const bool looks_wrong = !problems.empty() && problems.back().code != Errc::none;
        if (looks_wrong && !unfinished.is_certain) {
            delivery.state = Delivery::State::incomplete;
            return;
        }
        journal_.raise_problems(problems, true);
    } else if (is_readable) {
        message = amqp::Message(bytes);
    }
    delivery.state = Delivery::State::whole;
    delivery.is_readable = is_readable;
    journal_.frame().role = Facts::Role::message;
    // On a handle that was never attached, no disposition can be expected.
    const bool is_unattached = session.is_exact && state.is_guessed;
    // Among sessions that were paired by guesswork, its disposition may be taken for another's.
    const bool is_ambiguous = session.is_guessed && live_->peers[journal_.side()].channels.slots.size() > 1;
    if (!unfinished.is_settled && delivery.settled_by == nullptr && delivery.id && !is_ambiguous &&
        !is_unattached) {
        journal_.await_outcome(delivery);
    }
    if (is_readable) {
        on_message(state, unfinished, message, transfer);
    }
    if (state.link->is_management && (!is_readable || bytes.size() != delivery.size)) {
        management_.on_unreadable();
    }
}

void AmqpTracker::on_message(LinkState& state, const Unfinished& unfinished, const amqp::Message& message,
                             const Composite& transfer) {
    Delivery& delivery = *unfinished.delivery;
    const Composite& properties = message.properties;
    if (const std::string_view to = properties.text("properties.to");
        delivery.address == nullptr && !to.empty()) {
        delivery.address = journal_.ledger.intern(to);
    }
    journal_.describe_body(delivery, properties.text("properties.content-type"),
                           properties.text("properties.content-encoding"));
    if (state.link->is_management || management_.is_reply(delivery, message)) {
        management_.on_message(delivery, message);
    } else {
        match_rpc(state, delivery, properties);
    }
    // RabbitMQ takes new tokens at this path. With its attach missing, only its content gives away $cbs.
    if (properties.text("properties.to") == "/auth/tokens" ||
        (!state.link->name && is_token_request(message))) {
        delivery.is_secret = true;
    }
    if (!message.annotations.is_null() && journal_.side() == Side::server) {
        management_.on_delivery(delivery, message,
                                unfinished.tag ? as_bytes(*unfinished.tag)
                                               : transfer["transfer.delivery-tag"].content());
    }
    if (state.is_coordinator || !state.link->name) {
        if (const Composite body(message.first_body.underlying()); body.is(Descriptor::discharge)) {
            Transaction& transaction = transaction_named(body["discharge.txn-id"]);
            transaction.discharge = &delivery;
            transaction.rolls_back = body.flag("discharge.fail");
            journal_.ledger.details_of(delivery).transaction = &transaction;
        }
    }
}

void AmqpTracker::match_rpc(const LinkState& state, Delivery& delivery, const Composite& properties) {
    RpcIndex& index = journal_.ledger.rpc;
    std::string storage;
    const std::string_view reply_to = properties.text("properties.reply-to");
    const std::string_view address = delivery.address != nullptr ? std::string_view(*delivery.address) : "";
    if (const amqp::Value& id = properties["properties.correlation-id"];
        !id.is_null() && (reply_to.empty() || reply_to != address)) {
        const std::string_view to = properties.text("properties.to");
        const bool is_delivered = journal_.side() == Side::server;
        const std::string_view name =
            is_delivered && state.link->name ? std::string_view(*state.link->name) : "";
        const std::string_view own =
            is_delivered && state.client_address != nullptr ? std::string_view(*state.client_address) : "";
        if (Delivery* request = index.take_request(
                journal_.side(), {address, to != address ? to : "", name, own}, id_key(id, storage))) {
            journal_.pair_messages(*request, delivery);
        }
    }
    for (const amqp::Value* id :
         {&properties["properties.message-id"], &properties["properties.correlation-id"]}) {
        if (!reply_to.empty() && !id->is_null()) {
            index.add_request(delivery, reply_to, id_key(*id, storage));
        }
    }
}

} // namespace mqlens::analysis
