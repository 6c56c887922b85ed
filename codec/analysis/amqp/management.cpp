// SPDX-License-Identifier: MIT
#include "analysis/amqp/management.hpp"

#include "amqp/text.hpp"
#include "analysis/words.hpp"

#include <charconv>

namespace mqlens::analysis {
namespace {

using amqp::Value;

constexpr std::int64_t first_failure_status = 400;
constexpr std::size_t uuid_size = 16;

bool is_before(Timestamp one, Timestamp another) {
    return std::pair(one.seconds, one.nanoseconds) < std::pair(another.seconds, another.nanoseconds);
}

// Service Bus spells these keys in camel case, and the other services with hyphens.
Value either_spelling(const amqp::Message& message, std::string_view hyphens, std::string_view camel_case) {
    const Value value = look_up(message.application_properties, hyphens);
    return value.is_null() ? look_up(message.application_properties, camel_case) : value;
}

// A delivery tag is the lock token in .NET's byte order, which reverses the first three groups.
std::string token_of_tag(Bytes tag) {
    std::string token(as_text(tag));
    if (token.size() == uuid_size) {
        std::reverse(token.begin(), token.begin() + 4);
        std::reverse(token.begin() + 4, token.begin() + 6);
        std::reverse(token.begin() + 6, token.begin() + 8);
    }
    return token;
}

std::optional<Timestamp> expiry_of_token(const amqp::Message& message) {
    // A shared access signature carries its own expiry, which is the one that the service checks.
    const std::string_view token = as_text(message.first_body.content());
    for (const std::string_view key : {"&se=", " se="}) {
        std::int64_t seconds = 0;
        if (const std::size_t at = token.find(key);
            at != std::string_view::npos && token.starts_with("SharedAccessSignature") &&
            std::from_chars(token.data() + at + key.size(), token.data() + token.size(), seconds).ec ==
                std::errc{}) {
            return Timestamp{seconds};
        }
    }
    // Some SDKs put seconds in this timestamp, where milliseconds belong. No token expired before 1973.
    constexpr std::int64_t least_milliseconds = 100'000'000'000;
    const Value expiration = look_up(message.application_properties, "expiration");
    const auto count = expiration.as_timestamp() ? expiration.as_timestamp() : integer_of(expiration);
    if (!count || *count <= 0) {
        return std::nullopt;
    }
    return *count < least_milliseconds ? Timestamp{*count} : Timestamp::from_milliseconds(*count);
}

} // namespace

Operation::Operation(const amqp::Message& message)
    : name(look_up(message.application_properties, "operation").as_text().value_or("")),
      status(integer_of(either_spelling(message, "status-code", "statusCode"))),
      description(
          either_spelling(message, "status-description", "statusDescription").as_text().value_or("")) {}

bool is_token_request(const amqp::Message& message) {
    return look_up(message.application_properties, "operation").as_text() == "put-token";
}

Management::State& Management::state() {
    if (!state_) {
        state_ = std::make_unique<State>();
    }
    return *state_;
}

void Management::on_message(Delivery& delivery, const amqp::Message& message) {
    const Operation operation(message);
    if (journal_.side() == Side::client) {
        on_request(delivery, message, operation);
    } else {
        on_reply(delivery, message, operation);
    }
}

void Management::on_request(Delivery& delivery, const amqp::Message& message, const Operation& operation) {
    Request request{&delivery,
                    *journal_.ledger.intern(operation.name.empty() ? "request" : clipped(operation.name))};
    if (operation.name == "put-token") {
        delivery.is_secret = true;
        check_token(message);
    } else if (operation.name.ends_with("renew-session-lock")) {
        ++state().blind_renewals;
    } else if (operation.name.ends_with("renew-lock")) {
        amqp::Reader tokens = look_up(message.first_body, "lock-tokens").elements();
        for (Value token; tokens.next(token) && token.content().size() == uuid_size;) {
            state().renewals[request.renewed_tokens.emplace_back(as_text(token.content()))].reset();
        }
    }
    // Services differ in which of the request's ids the reply carries.
    const Value& message_id = message.properties["properties.message-id"];
    const Value& correlation_id = message.properties["properties.correlation-id"];
    if (message_id.is_null() && correlation_id.is_null()) {
        return;
    }
    request.reply_to = journal_.ledger.intern(message.properties.text("properties.reply-to"));
    request.wait = waits_.begin({Wait::For::answer, Side::server, delivery.sent->link, request.operation});
    for (const Value* id : {&message_id, &correlation_id}) {
        if (!id->is_null()) {
            const Requests::key_type key(text_of(*id), delivery.address);
            erase_forgotten(state().requests, key,
                            [&](const Request& old) { return !waits_.is_open(old.wait); });
            state().requests.emplace(key, request);
        }
    }
}

Management::Requests::iterator Management::find_request(const Delivery& reply, const amqp::Message& message) {
    Requests& requests = state().requests;
    Requests::key_type key(text_of(message.properties["properties.correlation-id"]), reply.address);
    if (const auto found = requests.lower_bound(key); found != requests.end() && found->first == key) {
        return found;
    }
    key.second = nullptr;
    const auto found = requests.lower_bound(key);
    const bool fits = found != requests.end() && found->first.first == key.first &&
                      (!reply.sent->link->name || found->second.reply_to == reply.address);
    return fits ? found : requests.end();
}

void Management::on_unreadable() {
    if (journal_.side() == Side::client) {
        ++state().blind_renewals;
        return;
    }
    for (auto& [key, request] : std::exchange(state().requests, {})) {
        waits_.end(request.wait);
    }
}

void Management::on_reply(Delivery& delivery, const amqp::Message& message, const Operation& operation) {
    std::string what = "a request";
    if (const auto found = find_request(delivery, message); found != state().requests.end()) {
        Request request = std::move(state().requests.extract(found).mapped());
        waits_.end(request.wait);
        journal_.pair_messages(*request.delivery, delivery);
        what = words("the ", request.operation, " of frame ", request.delivery->sent->packet);
        amqp::Reader expiries = look_up(message.first_body, "expirations").elements();
        Value expiry;
        for (const std::string& token : request.renewed_tokens) {
            if (expiries.next(expiry) && expiry.as_timestamp()) {
                state().renewals[token] = Timestamp::from_milliseconds(expiry.as_timestamp().value_or(0));
            }
        }
    }
    if (const std::int64_t status = operation.status.value_or(0); status >= first_failure_status) {
        const std::string_view condition =
            either_spelling(message, "error-condition", "errorCondition").as_text().value_or("");
        journal_.raise({Kind::request_failed,
                        words("Broker answered ", what, " on ", place(delivery.sent->link), " with status ",
                              status, ": ", reason(condition, operation.description)),
                        nullptr, words(status)});
    }
}

void Management::check_token(const amqp::Message& message) {
    const Timestamp now = Timestamp::from_nanoseconds(journal_.frame().time.count());
    if (const auto expiry = expiry_of_token(message); expiry && is_before(*expiry, now)) {
        journal_.raise(Kind::token_expired,
                       words("Client put a token that expired at ", *expiry, ", but the capture's time is ",
                             now, "; check the client's clock and how it renews tokens"));
    }
}

void Management::on_delivery(const Delivery& delivery, const amqp::Message& message, Bytes delivery_tag) {
    const auto until = look_up(message.annotations, "x-opt-locked-until").as_timestamp();
    if (!until || !delivery.awaits_outcome) {
        return;
    }
    const Value token = look_up(message.annotations, "x-opt-lock-token");
    state().locks[&delivery] = {token.is_null() ? token_of_tag(delivery_tag)
                                                : std::string(as_text(token.content())),
                                Timestamp::from_milliseconds(*until), journal_.epoch, state().blind_renewals};
}

void Management::release_lock(const Delivery& delivery) {
    const auto held = state_->locks.extract(&delivery);
    if (!held) {
        return;
    }
    const Lock& lock = held.mapped();
    const auto renewal = state_->renewals.extract(lock.token);
    const std::optional<Timestamp> until = renewal ? renewal.mapped() : lock.until;
    const Timestamp now = Timestamp::from_nanoseconds(journal_.frame().time.count());
    // A renewal may have been missed, or have covered a whole message session.
    const bool is_known = lock.epoch == journal_.epoch && lock.blind_renewals == state_->blind_renewals;
    if (is_known && until && is_before(*until, now)) {
        const Link* link = delivery.sent->link;
        journal_.echo_on(
            *delivery.sent,
            journal_.raise({Kind::lock_expired,
                            words("Consumer on ", place(link), " settled the message of frame ",
                                  delivery.sent->packet, " at ", now, ", but its lock ran out at ", *until,
                                  "; renew the lock or prefetch less"),
                            link}));
    }
}

} // namespace mqlens::analysis
