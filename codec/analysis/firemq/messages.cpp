// SPDX-License-Identifier: MIT
//
// Publishing with confirms, and consuming with credit and acknowledgements.
#include "analysis/firemq/tracker.hpp"
#include "analysis/words.hpp"

#include <limits>

namespace mqlens::analysis {

using firemq::Op;

std::string publish_address(const firemq::Command& command) {
    const std::string_view exchange = command.text("exchange");
    const std::string_view key = command.text("key");
    return words(exchange, exchange.empty() || key.empty() ? "" : "/", key);
}

Link& FiremqTracker::link_named(Side sender, std::optional<std::string_view> name) {
    const std::string* interned = name ? journal_.ledger.intern(*name) : nullptr;
    Link*& link = links_[sender][interned];
    if (link == nullptr) {
        link = &journal_.add_link();
        link->sender = sender;
        if (name) {
            link->name = sender == Side::server ? "get" : name->empty() ? "(default exchange)" : *name;
            link->address = name->empty() ? nullptr : interned;
        }
    }
    return *link;
}

Delivery& FiremqTracker::add_message(const Command& command, std::uint64_t number, std::uint64_t body_size) {
    Delivery& delivery = journal_.add_delivery(number != 0 ? std::optional(number) : std::nullopt);
    journal_.frame().role = Facts::Role::message;
    delivery.state = Delivery::State::whole;
    delivery.is_readable = true;
    delivery.size = body_size;
    journal_.describe_body(delivery, command.text("props.content_type"),
                           command.text("props.content_encoding"));

    // A reply goes through the default exchange, so its key is the queue that the request named.
    RpcIndex& index = journal_.ledger.rpc;
    const std::string_view key = command.text("key");
    const std::string_view reply_to = command.text("props.reply_to");
    const std::string_view correlation_id = command.text("props.correlation_id");
    if (!correlation_id.empty() && key != reply_to) {
        const bool has_queue =
            command.op() != Op::publish && delivery.address != nullptr && *delivery.address != reply_to;
        if (Delivery* request = index.take_request(
                journal_.side(), {key, has_queue ? std::string_view(*delivery.address) : ""},
                correlation_id)) {
            journal_.pair_messages(*request, delivery);
        }
    }
    for (const std::string_view id : {command.text("props.message_id"), correlation_id}) {
        if (!reply_to.empty() && !id.empty()) {
            index.add_request(delivery, reply_to, id);
        }
    }
    return delivery;
}

// `awaits` is empty when we cannot know whether the message needs an outcome.
void FiremqTracker::enter(Series& series, Delivery& delivery, std::optional<bool> awaits) {
    if (!delivery.id) {
        return;
    }
    const std::uint64_t number = *delivery.id;
    if (std::exchange(series.epoch, journal_.epoch) != journal_.epoch) {
        series.first = number;
    } else if (number != series.last + 1) {
        const bool is_publish = &series == &publishes_;
        journal_.raise(Kind::bad_sequence,
                       words(subject(journal_.side()), " sent ", is_publish ? "seq " : "tag ", number,
                             ", where the connection's next is ", series.last + 1,
                             is_publish ? "; confirms may now match the wrong messages" : ""));
    }
    series.last = number;
    if (awaits == false) {
        return;
    }
    if (Delivery* replaced = std::exchange(series.open[number], &delivery)) {
        Journal::stop_awaiting(*replaced);
    }
    if (awaits == true) {
        journal_.await_outcome(delivery);
    }
}

void FiremqTracker::settle(Series& series, std::uint64_t number, bool cumulative, Outcome outcome) {
    for (auto at = cumulative ? series.open.begin() : series.open.lower_bound(number);
         at != series.open.end() && at->first <= number; at = series.open.erase(at)) {
        journal_.settle(*at->second, outcome);
    }
}

void FiremqTracker::on_publish(const Command& publish, std::uint64_t body_size) {
    journal_.frame().link = &link_named(Side::client, publish.text("exchange"));
    Delivery& delivery = add_message(publish, publish.number("seq"), body_size);
    const std::string address = publish_address(publish);
    delivery.address = address.empty() ? nullptr : journal_.ledger.intern(address);
    enter(publishes_, delivery, true);
}

void FiremqTracker::on_confirm(const Command& confirm) {
    if (!confirm.flag("nack")) {
        settle(publishes_, confirm.number("upto"), true, Outcome::confirmed);
        return;
    }
    settle(publishes_, confirm.number("seq"), false, Outcome::nacked);
    const std::uint64_t code = confirm.number("code");
    journal_.raise_for_settled(Kind::rejected, "nacked", words(code),
                               words(": ", reason(code_text(code), confirm.text("msg"))));
}

void FiremqTracker::on_return(const Command& returned) {
    Facts& frame = journal_.frame();
    frame.link = &link_named(Side::client, returned.text("exchange"));
    const auto found = publishes_.open.find(returned.number("seq"));
    Delivery* delivery = found != publishes_.open.end() ? found->second : nullptr;
    const std::string* address = journal_.ledger.intern(publish_address(returned));
    const std::uint64_t code = returned.number("code");
    const Finding& finding = journal_.raise(
        {Kind::unroutable,
         words("Broker returned ",
               delivery != nullptr ? words("the message of frame ", delivery->sent->packet) : "a message",
               " for ", clipped(*address), ": ", code_text(code),
               "; check the key and the exchange's bindings"),
         nullptr, words(code), address});
    if (delivery != nullptr && delivery->outcome == Outcome::none) {
        // The broker confirms it as well, and only that settles it.
        delivery->outcome = Outcome::returned;
        journal_.ledger.details_of(*delivery).returned_in = &frame;
        journal_.echo_on(*delivery->sent, finding);
        frame.role = Facts::Role::bounce;
        frame.delivery = delivery;
    }
}

void FiremqTracker::on_subscribe(const Command& subscribe) {
    Link& link = journal_.add_link();
    link.sender = Side::server;
    link.address = journal_.ledger.intern(subscribe.text("queue"));
    link.name = subscribe.text("consumer_tag").empty() ? words("fire-", subscribe.number("sub"))
                                                       : std::string(subscribe.text("consumer_tag"));
    const auto credit = static_cast<std::uint32_t>(subscribe.number("credit"));
    journal_.frame().link = &link;
    journal_.frame().credit_left = credit;
    auto subscription =
        std::make_shared<Subscription>(Subscription{&link, credit, subscribe.flag("no_ack"), journal_.epoch});
    // Credit may follow before the ok. A `sub` that is still live stays until the broker accepts the new one.
    subscriptions_.try_emplace(subscribe.number("sub"), subscription);
    proposed_[subscribe.number("sub")] = subscription;
    on_request(subscribe).subscription = std::move(subscription);
}

std::shared_ptr<FiremqTracker::Subscription> FiremqTracker::subscription_of(const Command& command) {
    const std::uint64_t sub = command.number("sub");
    auto& known = journal_.side() == Side::client && proposed_.contains(sub) ? proposed_ : subscriptions_;
    auto found = known.find(sub);
    if (found == known.end()) {
        if (command.op() != Op::deliver) {
            return nullptr;
        }
        if (saw_everything() && hello_ != nullptr) {
            journal_.raise(Kind::unexpected_frame,
                           words("Broker delivered to sub ", sub, ", which is not subscribed"));
        }
        Link& link = journal_.add_link();
        link.sender = Side::server;
        found = subscriptions_.emplace(sub, std::make_shared<Subscription>(Subscription{&link})).first;
    }
    Subscription& subscription = *found->second;
    if (subscription.epoch != journal_.epoch) {
        subscription.credit.reset();
    }
    journal_.frame().link = subscription.link;
    return found->second;
}

void FiremqTracker::on_unsubscribe(const Command& unsubscribe) {
    std::shared_ptr<Subscription> subscription = subscription_of(unsubscribe);
    if (subscription) {
        subscription->is_stopping = true;
        waits_.end(subscription->credit_wait);
    }
    on_request(unsubscribe).subscription = std::move(subscription);
}

void FiremqTracker::on_credit(const Command& credit) {
    const auto subscription = subscription_of(credit);
    if (!subscription) {
        return;
    }
    add_credit(*subscription, credit.number("credit"));
    // Without the other direction, the deliveries that use it up go unseen.
    journal_.frame().credit_left =
        has_welcomed_ || subscription->is_running ? subscription->credit : std::nullopt;
    // If the broker refuses to reuse a live `sub`, the credit goes to the old subscription.
    if (const auto live = subscriptions_.find(credit.number("sub"));
        live != subscriptions_.end() && live->second != subscription) {
        add_credit(*live->second, credit.number("credit"));
    }
}

void FiremqTracker::add_credit(Subscription& subscription, std::uint64_t amount) {
    if (subscription.credit) {
        constexpr std::uint64_t most = std::numeric_limits<std::uint32_t>::max();
        subscription.credit = static_cast<std::uint32_t>(std::min(*subscription.credit + amount, most));
        watch_credit(subscription, Wait::For::more_credit);
    }
}

void FiremqTracker::on_cancelled(const Command& cancelled) {
    if (const auto subscription = subscription_of(cancelled)) {
        waits_.end(subscription->credit_wait);
        subscriptions_.erase(cancelled.number("sub"));
    }
    const std::uint64_t code = cancelled.number("code");
    journal_.raise({Kind::peer_error,
                    words("Broker cancelled the subscription to ", place(journal_.frame().link), ": ",
                          reason(code_text(code), cancelled.text("msg"))),
                    nullptr, words(code)});
}

void FiremqTracker::watch_credit(Subscription& subscription, Wait::For what) {
    const bool starves = subscription.credit == 0U && subscription.epoch == journal_.epoch &&
                         subscription.is_running && !subscription.is_stopping &&
                         connection().closed_by == nullptr;
    if (starves && subscription.credit_wait == 0) {
        subscription.credit_wait = waits_.begin({what, Side::client, subscription.link});
    } else if (!starves && subscription.credit_wait != 0) {
        waits_.end(subscription.credit_wait);
    }
}

void FiremqTracker::on_deliver(const Command& deliver, std::uint64_t body_size) {
    const auto subscription = subscription_of(deliver);
    if (subscription->credit == 0U) {
        journal_.raise(Kind::credit_exceeded, words("Broker delivered tag ", deliver.number("tag"), " from ",
                                                    place(subscription->link),
                                                    ", beyond all the credit that the client has granted"));
    } else if (subscription->credit) {
        --*subscription->credit;
    }
    journal_.frame().credit_left = subscription->credit;
    watch_credit(*subscription, Wait::For::more_credit);
    const auto& no_ack = subscription->no_ack;
    enter(deliveries_, add_message(deliver, deliver.number("tag"), body_size),
          no_ack ? std::optional(!*no_ack) : std::nullopt);
}

void FiremqTracker::on_get_ok(const Command& get_ok, std::uint64_t body_size) {
    const std::optional<Request> request = take_request(get_ok);
    const bool knows_queue = request && request->op == Op::get;
    if (!knows_queue) {
        journal_.frame().link = &link_named(Side::server, std::nullopt);
    }
    enter(deliveries_, add_message(get_ok, get_ok.number("tag"), body_size),
          knows_queue ? std::optional(!request->no_ack) : std::nullopt);
}

void FiremqTracker::on_acknowledgement(const Command& command) {
    const std::uint64_t tag = command.number("tag");
    const bool multiple = command.flag("multiple");
    const Outcome outcome = command.op() == Op::ack   ? Outcome::acked
                            : command.flag("requeue") ? Outcome::requeued
                                                      : Outcome::rejected;
    settle(deliveries_, tag, multiple, outcome);
    const bool settles_any = journal_.frame().settled() != nullptr;
    const bool knows_tag = saw_everything() ? has_welcomed_
                                            : deliveries_.epoch == journal_.epoch &&
                                                  tag >= deliveries_.first && tag <= deliveries_.last;
    if (!settles_any && !multiple && knows_tag) {
        journal_.raise(Kind::unknown_delivery,
                       words("Client sent ", command.definition()->name, " for tag ", tag,
                             tag == 0 || tag > deliveries_.last
                                 ? ", which was never delivered; look for a tag kept across a reconnect"
                                 : ", which is not open; look for a double ack, or a no_ack delivery"));
    } else if (outcome == Outcome::rejected && (settles_any || !multiple)) {
        journal_.raise_for_settled(Kind::dead_lettered, "nacked", "",
                                   " without requeue, so the broker dead-letters or drops it");
    }
}

} // namespace mqlens::analysis
