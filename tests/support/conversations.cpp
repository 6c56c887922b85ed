// SPDX-License-Identifier: MIT
#include "conversations.hpp"

#include <mqlens/amqp/builder.hpp>
#include <mqlens/firemq/builder.hpp>

namespace mqlens::test {
namespace {

constexpr bool client = true;
constexpr bool server = false;

amqp::Item terminus(std::string_view type, std::string_view address) {
    return amqp::composite(type, {{"address", address}});
}

amqp::Item attach(std::uint32_t handle, std::string_view role,
                  const amqp::Item& source = terminus("source", "replies"),
                  const amqp::Item& target = terminus("target", "jobs")) {
    return amqp::composite("attach", {{"name", "link-" + std::to_string(handle)},
                                      {"handle", handle},
                                      {"role", role},
                                      {"source", source},
                                      {"target", target},
                                      {"initial-delivery-count", 0}});
}

amqp::Item begin(const amqp::Item& remote_channel) {
    return amqp::composite("begin", {{"remote-channel", remote_channel},
                                     {"next-outgoing-id", 0},
                                     {"incoming-window", 9},
                                     {"outgoing-window", 9}});
}

amqp::Item transfer(std::uint32_t handle, std::uint32_t id, std::vector<amqp::NamedField> fields = {}) {
    fields.insert(fields.begin(),
                  {{"handle", handle}, {"delivery-id", id}, {"delivery-tag", "t"}, {"message-format", 0}});
    return amqp::composite("transfer", fields);
}

amqp::Item settle(std::uint32_t first, std::uint32_t last, const amqp::Item& state) {
    return amqp::composite(
        "disposition",
        {{"role", "receiver"}, {"first", first}, {"last", last}, {"settled", true}, {"state", state}});
}

amqp::Item flow(std::uint32_t handle, bool drain = false) {
    return amqp::composite("flow", {{"next-incoming-id", 0},
                                    {"incoming-window", 9},
                                    {"next-outgoing-id", 0},
                                    {"outgoing-window", 9},
                                    {"handle", handle},
                                    {"delivery-count", 0},
                                    {"link-credit", 3},
                                    {"drain", drain}});
}

} // namespace

Buffer full_message() {
    using namespace amqp;
    return message({composite("header", {{"durable", true}, {"ttl", 60'000}}),
                    section("delivery-annotations", {{"x-opt-lock-token", uuid({1, 2, 3})}}),
                    section("message-annotations", {{"x-opt-locked-until", timestamp(1'700'000'000'000)}}),
                    composite("properties", {{"message-id", "m1"}, {"to", "jobs"}, {"reply-to", "replies"}}),
                    section("application-properties", {{"region", "eu"}, {"attempt", 1}}),
                    section("data", "hello"), section("footer", {{"x-sum", 7}})});
}

Conversation amqp_conversation() {
    using namespace amqp;
    const Buffer payload = full_message();
    const Item open =
        composite("open", {{"container-id", "c"}, {"max-frame-size", 512}, {"idle-time-out", 9'000}});
    const Item error = composite("error", {{"condition", "amqp:not-found"}, {"info", {{"node", "jobs"}}}});
    return {
        {client, protocol_header(ProtocolId::sasl)},
        {server, protocol_header(ProtocolId::sasl)},
        {server, sasl_frame(composite("sasl-mechanisms",
                                      {{"sasl-server-mechanisms", list({"PLAIN", "ANONYMOUS"})}}))},
        {client, sasl_frame(composite(
                     "sasl-init", {{"mechanism", "PLAIN"}, {"initial-response", binary({"\0u\0p", 4})}}))},
        {server, sasl_frame(composite("sasl-outcome", {{"code", "ok"}}))},
        {client, protocol_header()},
        {server, protocol_header()},
        {client, frame(0, open)},
        {server, frame(0, open)},
        {client, frame(1, begin(nullptr))},
        {server, frame(2, begin(1))},
        {client, frame(1, attach(0, "sender"))},
        {server, frame(2, attach(0, "receiver"))},
        {client, frame(1, attach(1, "receiver"))},
        {server, frame(2, attach(1, "sender"))},
        {server, frame(2, flow(0))},
        {client, frame(1, flow(1))},
        {client, frame(1, transfer(0, 0, {{"more", true}}), Bytes(payload).first(20))},
        {client, empty_frame()},
        {client, frame(1, transfer(0, 0), Bytes(payload).subspan(20))},
        {server, frame(2, settle(0, 0, composite("accepted")))},
        {server, frame(2, transfer(1, 0),
                       message({composite("properties", {{"correlation-id", "m1"}}),
                                section("amqp-value", list({1, "a"}))}))},
        {client, frame(1, settle(0, 0, composite("rejected", {{"error", error}})))},
        {server, frame(2, composite("detach", {{"handle", 0}, {"closed", true}, {"error", error}}))},
        {client, frame(1, composite("detach", {{"handle", 0}, {"closed", true}}))},
        {client, frame(1, composite("end"))},
        {server, frame(2, composite("end"))},
        {client, frame(0, composite("close"))},
        {server, frame(0, composite("close"))},
    };
}

Conversation amqp_cloud_conversation() {
    using namespace amqp;
    const Item cbs_source = terminus("source", "$cbs");
    const Item cbs_target = terminus("target", "$cbs");
    const Item coordinator = composite("coordinator");
    const Item open =
        composite("open", {{"container-id", "c"}, {"channel-max", 1}, {"properties", {{"product", "p"}}}});
    const Buffer put_token =
        message({composite("properties", {{"message-id", 1}, {"reply-to", "cbs"}}),
                 section("application-properties",
                         {{"operation", "put-token"}, {"name", "jobs"}, {"expiration", timestamp(1)}}),
                 section("amqp-value", "token")});
    const Buffer refusal = message(
        {composite("properties", {{"correlation-id", 1}}),
         section("application-properties", {{"status-code", 401}, {"status-description", "expired"}})});
    const Item in_transaction =
        composite("transactional-state", {{"txn-id", "x"}, {"outcome", composite("accepted")}});
    const Item forced = composite("error", {{"condition", "amqp:connection:forced"}});
    return {
        {client, protocol_header()},
        {server, protocol_header()},
        {client, frame(0, open)},
        {server, frame(0, open)},
        {client, frame(0, begin(nullptr))},
        {server, frame(0, begin(0))},
        {client, frame(0, attach(0, "sender", cbs_source, cbs_target))},
        {server, frame(0, attach(0, "receiver", cbs_source, cbs_target))},
        {client, frame(0, attach(1, "receiver", cbs_source, cbs_target))},
        {server, frame(0, attach(1, "sender", cbs_source, cbs_target))},
        {client, frame(0, attach(2, "sender", nullptr, coordinator))},
        {server, frame(0, attach(2, "receiver", nullptr, coordinator))},
        {client, frame(0, attach(3, "sender"))},
        {server, frame(0, attach(3, "receiver"))},
        {server, frame(0, flow(0))},
        {client, frame(0, flow(1, true))},
        {server, frame(0, flow(2))},
        {server, frame(0, flow(3))},
        {client, frame(0, transfer(0, 0), put_token)},
        {server, frame(0, transfer(1, 0, {{"settled", true}}), refusal)},
        {client, frame(0, transfer(2, 1), section("amqp-value", composite("declare")).encode())},
        {server, frame(0, settle(1, 1, composite("declared", {{"txn-id", "x"}})))},
        {client, frame(0, transfer(3, 2, {{"message-format", "batch"}, {"state", in_transaction}}),
                       section("data", binary(refusal)).encode())},
        {client, frame(0, transfer(3, 3, {{"more", true}}), Bytes(refusal).first(9))},
        {client, frame(0, transfer(3, 3, {{"aborted", true}}))},
        {server, frame(0, settle(2, 3, in_transaction))},
        {client,
         frame(0, transfer(2, 4),
               section("amqp-value", composite("discharge", {{"txn-id", "x"}, {"fail", true}})).encode())},
        {server, frame(0, settle(0, 4, composite("released")))},
        {client, frame(0, composite("detach", {{"handle", 3}}))},
        {server, frame(0, composite("detach", {{"handle", 3}}))},
        {client, frame(0, attach(3, "sender"))},
        {server, frame(0, attach(3, "receiver", nullptr, nullptr))},
        {server, frame(0, composite("end", {{"error", forced}}))},
        {server, frame(0, composite("close", {{"error", forced}}))},
    };
}

Conversation firemq_conversation() {
    using namespace firemq;
    const Item props = {{"message_id", "m1"}, {"reply_to", "replies"}, {"timestamp", 1'700'000'000}};
    const Item headers = {
        {"ratio", 0.5}, {"path", array({-1, nullptr, binary("x")})}, {"at", extension(-1, Buffer(4))}};
    const Bytes body = as_bytes("hello");
    return {
        {client, {magic.begin(), magic.end()}},
        {client,
         encode(Op::hello,
                {{"ver", 1}, {"auth", {{"mech", "plain"}, {"user", "u"}, {"pass", "p"}}}, {"heartbeat", 5}})},
        {server, encode(Op::welcome,
                        {{"ver", 1}, {"heartbeat", 5}, {"max_frame", 65'536}, {"caps", array({"credit"})}})},
        {client, encode(Op::subscribe, {{"rid", 1}, {"sub", 1}, {"queue", "jobs"}, {"credit", 1}})},
        {server, encode(Op::ok, {{"rid", 1}})},
        {client,
         encode(Op::publish, {{"seq", 1}, {"key", "jobs"}, {"props", props}, {"headers", headers}}, body)},
        {client, encode(Op::publish, {{"seq", 2}, {"key", "gone"}, {"mandatory", true}}, body)},
        {server, encode(Op::return_message, {{"seq", 2}, {"code", 312}, {"key", "gone"}}, body)},
        {server, encode(Op::confirm, {{"upto", 2}})},
        {server, encode(Op::deliver, {{"sub", 1}, {"tag", 1}, {"key", "jobs"}, {"props", props}}, body)},
        {client, encode(Op::ack, {{"tag", 1}, {"multiple", true}})},
        {client, encode(Op::credit, {{"sub", 1}, {"credit", 5}})},
        {client, encode(Op::get, {{"rid", 2}, {"queue", "replies"}})},
        {server, encode(Op::get_ok, {{"rid", 2}, {"tag", 2}, {"props", {{"correlation_id", "m1"}}}}, body)},
        {client, encode(Op::nack, {{"tag", 2}, {"requeue", true}})},
        {server, encode(Op::flow, {{"pause", true}})},
        {client, encode(Op::ping)},
        {server, encode(Op::pong)},
        {client, encode(Op::purge_queue, {{"rid", 3}, {"name", "gone"}})},
        {server, encode(Op::error, {{"rid", 3}, {"code", 404}, {"msg", "no queue"}})},
        {server, encode(Op::cancelled, {{"sub", 1}, {"code", 404}})},
        {client, encode(Op::close, {{"code", 200}})},
        {server, encode(Op::close, {{"code", 200}})},
    };
}

Buffer stream_of(const Conversation& conversation, bool from_client) {
    Buffer stream;
    for (const Utterance& utterance : conversation) {
        if (utterance.from_client == from_client) {
            stream.insert(stream.end(), utterance.bytes.begin(), utterance.bytes.end());
        }
    }
    return stream;
}

} // namespace mqlens::test
