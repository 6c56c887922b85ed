// SPDX-License-Identifier: MIT
#include "amqp_script.hpp"
#include "analysis/model/rpc_index.hpp"
#include "catch.hpp"

namespace mqlens::analysis::test {
namespace {

Buffer message(const Fields& properties, const amqp::Item& application = amqp::map({}),
               const amqp::Item& body = {}) {
    return amqp::message({composite("properties", properties), section("application-properties", application),
                          section("amqp-value", body)});
}

const traffic::FrameRecord* request_of(const traffic::FrameRecord& reply) {
    const traffic::MessageDetails* details = reply.message->details;
    return details != nullptr && details->rpc_request != nullptr ? details->rpc_request->sent : nullptr;
}

/// Requests go on handle 0, and replies come on handle 1.
struct NodeScript : AmqpScript {
    void attach_to(std::string_view node) {
        start();
        publish_to(node, 10);
        consume(node, 10, {{"handle", 1}, {"name", "replies"}});
    }
    const traffic::FrameRecord& ask(const amqp::Item& application, const amqp::Item& body = {}) {
        return client.presettled(message({{"message-id", 1}, {"reply-to", "replies"}}, application, body));
    }
    const traffic::FrameRecord& reply(const amqp::Item& application, const amqp::Item& body = {}) {
        return broker.presettled(message({{"correlation-id", 1}}, application, body), {{"handle", 1}});
    }
};

TEST_CASE_METHOD(NodeScript, "a request to $cbs") {
    attach_to("$cbs");
    const traffic::FrameRecord& request = client.transfer(
        {}, message({{"message-id", 1}, {"reply-to", "replies"}}, {{"operation", "put-token"}}, "s3cret"));
    CHECK(request.message->is_secret);
    SECTION("may be answered before its disposition") {
        const traffic::FrameRecord& answer = reply({{"status-code", 202}});
        broker.settle(0);
        wait(60s);
        CHECK(request_of(answer) == &request);
        CHECK(request.message->details->rpc_response == answer.message);
        CHECK(findings().empty());
    }
    SECTION("fails, in either spelling") {
        const bool has_hyphens = GENERATE(false, true);
        const traffic::FrameRecord& answer =
            reply({{has_hyphens ? "status-code" : "statusCode", 400},
                   {has_hyphens ? "status-description" : "statusDescription", "no"}});
        expect_only(Kind::request_failed, answer,
                    {"Broker", "put-token", "$cbs", "400", "\"no\"", frame_of(request)});
    }
    SECTION("needs an answer") {
        wait(10s);
        expect_only(Kind::unanswered, request, {"Broker", "put-token", "$cbs", "10 s"});
    }
    SECTION("is not unanswered if the snap length cut the answer") {
        snap(30);
        reply({{"status-code", 202}});
        wait(60s);
        CHECK(alarms().empty());
    }
    SECTION("does not take the answer to a later one, after its own was lost") {
        miss();
        reply({{"status-code", 202}});
        const traffic::FrameRecord& again = ask({{"operation", "put-token"}});
        CHECK(request_of(reply({{"status-code", 202}})) == &again);
    }
}

TEST_CASE_METHOD(AmqpScript, "a router answers $management on a temporary address") {
    start();
    publish_to("$management", 10);
    consume("temp.1", 10, {{"handle", 1}});
    const traffic::FrameRecord& request = client.presettled(
        message({{"correlation-id", "a"}, {"reply-to", "temp.1"}}, {{"operation", "READ"}}));
    CHECK(request_of(broker.presettled(message({{"correlation-id", "a"}}, {{"statusCode", 200}}),
                                       {{"handle", 1}})) == &request);
    wait(60s);
    CHECK(findings().empty());
}

TEST_CASE_METHOD(NodeScript, "RabbitMQ's management node") {
    attach_to("/management");
    const auto [method, status, expected] =
        GENERATE(table<const char*, const char*, const char*>({{"PUT", "409", "request_failed"},
                                                               {"PUT", "201", ""},
                                                               {"GET", "404", ""},
                                                               {"GET", nullptr, "unanswered"}}));
    client.presettled(
        message({{"message-id", 1}, {"reply-to", "$me"}, {"subject", method}, {"to", "/queues/q"}}));
    if (status != nullptr) {
        broker.presettled(message({{"correlation-id", 1}, {"subject", status}}), {{"handle", 1}});
    }
    wait(11s);
    CHECK(trees() == expected);
}

TEST_CASE_METHOD(AmqpScript, "Artemis's management node") {
    start();
    publish_to("activemq.management", 10);
    consume("temp.1", 10, {{"handle", 1}});
    const bool succeeds = GENERATE(true, false);
    client.presettled(
        message({{"message-id", 1}, {"reply-to", "temp.1"}}, {{"_AMQ_OperationName", "countMessages"}}));
    broker.presettled(message({}, {{"_AMQ_OperationSucceeded", succeeds}}, "[]"), {{"handle", 1}});
    wait(11s);
    CHECK(trees() == (succeeds ? "" : "request_failed"));
}

TEST_CASE_METHOD(NodeScript, "token_expired") {
    attach_to("$cbs");
    const auto expiring = [&](std::int64_t count) -> const traffic::FrameRecord& {
        return ask({{"operation", "put-token"}, {"expiration", amqp::timestamp(count)}});
    };
    SECTION("puts the expiry beside the capture's time") {
        expect_only(Kind::token_expired, expiring(start_ms - 1000),
                    {"Client", "2025-12-31T23:59:59", "2026-01-01T00:00:00"});
    }
    SECTION("goes by a signature's own expiry, and does not show the signature") {
        expect_only(Kind::token_expired,
                    ask({{"operation", "put-token"}}, "SharedAccessSignature sr=a&sig=s3cret&se=1767225599"),
                    {"2025-12-31T23:59:59"});
        CHECK(story().find("s3cret") == std::string::npos);
    }
    SECTION("runs out while a link is in use") {
        const std::string audience =
            GENERATE("amqps://ns.example/hub", "sb://ns.example/", "amqps://ns.example/other");
        const bool is_renewed = GENERATE(false, true);
        const auto put = [&](std::int64_t seconds) {
            ask({{"operation", "put-token"},
                 {"name", audience},
                 {"expiration", std::to_string(start_ms / 1000 + seconds)}});
            reply({{"status-code", 202}});
        };
        put(60);
        publish_to("hub", 10, {{"handle", 2}});
        put(is_renewed ? 600 : 60);
        wait(61s);
        GENERATE(true, false) ? broker.detach({{"handle", 2}, {"error", error("amqp:unauthorized-access")}})
                              : broker.close({{"error", error("amqp:unauthorized-access")}});
        expect_first(is_renewed || audience.ends_with("other") ? "peer_error" : "token_expired(peer_error)",
                     Party::client);
    }
    SECTION("not for a live token, even one dated in seconds") {
        expiring(start_ms + 1);
        expiring(start_ms / 1000 + 1);
        CHECK(alarms().empty());
    }
}

TEST_CASE_METHOD(NodeScript, "lock_expired") {
    attach_to("q/$management");
    consume("q", 10, {{"handle", 2}});
    // The tag holds the token in .NET's byte order.
    const amqp::Item token = amqp::uuid({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16});
    const Buffer tag{4, 3, 2, 1, 6, 5, 8, 7, 9, 10, 11, 12, 13, 14, 15, 16};
    const traffic::FrameRecord& sent =
        broker.transfer({{"handle", 2}, {"delivery-tag", amqp::binary(tag)}},
                        amqp::message({section("message-annotations",
                                               {{"x-opt-locked-until", amqp::timestamp(start_ms + 30'000)}}),
                                       section("data", "x")}));
    const auto renew = [&] {
        ask({{"operation", "com.microsoft:renew-lock"}},
            {{"lock-tokens", amqp::array(amqp::Type::uuid, std::vector(1, token))}});
        reply({{"statusCode", 200}},
              {{"expirations",
                amqp::array(amqp::Type::timestamp, std::vector(1, amqp::timestamp(start_ms + 60'000)))}});
    };
    SECTION("settled too late") {
        wait(31s);
        expect_only(Kind::lock_expired, client.settle(0),
                    {"Consumer", "on q", frame_of(sent), "00:00:31", "00:00:30"});
    }
    SECTION("settled after the renewal ran out too") {
        renew();
        wait(61s);
        expect_only(Kind::lock_expired, client.settle(0), {"00:01:01", "00:01:00"});
    }
    SECTION("settled through $management, after its link has ended") {
        client.detach({{"handle", 2}});
        broker.detach({{"handle", 2}});
        const bool succeeds = GENERATE(true, false);
        ask({{"operation", "com.microsoft:update-disposition"}},
            {{"disposition-status", "completed"},
             {"lock-tokens", amqp::array(amqp::Type::uuid, std::vector(1, token))}});
        reply({{"statusCode", succeeds ? 200 : 410}});
        CHECK(trees() == (succeeds ? "" : "request_failed pending"));
        wait(11s);
        CHECK(trees() == (succeeds ? "" : "request_failed unsettled"));
        CHECK(sent.message->outcome == (succeeds ? Outcome::accepted : Outcome::none));
    }
    SECTION("that settlement may be among the last packets, which are lost") {
        client.detach({{"handle", 2}});
        broker.detach({{"handle", 2}});
        miss(2);
        ask({{"operation", "com.microsoft:update-disposition"}},
            {{"disposition-status", "completed"},
             {"lock-tokens", amqp::array(amqp::Type::uuid, std::vector(1, token))}});
        reply({{"statusCode", 200}});
        hang_up();
        CHECK(alarms().empty());
    }
    SECTION("a renewal that fails") {
        wait(35s);
        const bool is_settled = GENERATE(true, false);
        if (is_settled) {
            renew();
            client.settle(0);
        }
        ask({{"operation", "com.microsoft:renew-lock"}},
            {{"lock-tokens", amqp::array(amqp::Type::uuid, std::vector(1, token))}});
        reply({{"statusCode", 410}, {"errorCondition", amqp::symbol("com.microsoft:message-lock-lost")}});
        CHECK_THAT(report().findings.at(0).story,
                   containing(is_settled ? "had already settled that message"
                                         : "for 35 s, and had renewed its lock 0 times"));
    }
    SECTION("an idle link, whose renewals did not name it") {
        renew();
        broker.detach({{"handle", 2}, {"error", error("amqp:link:detach-forced", "IdleTimerExpired")}});
        client.detach({{"handle", 2}});
        CHECK_THAT(report().findings.at(0).story, containing("did not name the link"));
        CHECK(report().findings.at(0).party == Party::client);
    }
    SECTION("not in time") {
        wait(30s);
        client.settle(0);
        CHECK(findings().empty());
    }
    SECTION("not after a renewal, seen or missed") {
        miss(GENERATE(0U, 2U));
        renew();
        wait(59s);
        client.settle(0);
        CHECK(alarms().empty());
    }
}

TEST_CASE_METHOD(AmqpScript, "it is the broker's clock that decides on a lock") {
    start();
    const auto deliver_until = [&](std::int64_t until) {
        broker.transfer({}, amqp::message({section("message-annotations",
                                                   {{"x-opt-locked-until", amqp::timestamp(until)}}),
                                           section("data", "x")}));
        wait(31s);
    };
    SECTION("a lock that has run out on arrival shows that the clocks differ") {
        consume("q", 10);
        deliver_until(start_ms - 60'000);
        client.settle(0);
    }
    SECTION("the broker accepts the settlement") {
        consume("q", 10, {{"rcv-settle-mode", "second"}});
        deliver_until(start_ms + 30'000);
        client.settle(0, composite("accepted"), {{"settled", false}});
        broker.settle(0, composite("accepted"), {{"role", false}});
    }
    CHECK(findings().empty());
}

TEST_CASE("AMQP requests and replies pair across connections") {
    const auto capture = impatient_capture();
    AmqpScript caller({.capture = capture, .client_port = 50'001});
    AmqpScript worker({.capture = capture, .client_port = 50'002});
    caller.start();
    caller.publish_to("/work", 10);
    caller.consume("/replies", 10, {{"handle", 1}});
    worker.start();
    worker.consume("/work", 10);
    worker.publish_to("/replies", 10, {{"handle", 1}});
    const Buffer request = message({{GENERATE("message-id", "correlation-id"), 7}, {"reply-to", "/replies"}});
    const Buffer reply = message({{"correlation-id", 7}});

    const traffic::FrameRecord& asked = caller.client.presettled(request);
    const traffic::FrameRecord& handed = worker.broker.presettled(request);
    CHECK(request_of(handed) == nullptr);
    CHECK(request_of(worker.client.presettled(message({{"correlation-id", 8}}), {{"handle", 1}})) == nullptr);
    CHECK(request_of(worker.client.presettled(reply, {{"handle", 1}})) == &handed);
    CHECK(request_of(caller.broker.presettled(reply, {{"handle", 1}})) == &asked);
}

TEST_CASE("the requests remembered are bounded") {
    const auto address = std::to_array<std::string_view>({"r"});
    RpcIndex index;
    constexpr std::size_t total = 2 * RpcIndex::remembered + 1;
    for (std::size_t id = 0; id < total; ++id) {
        index.add_request({{}, static_cast<MessageId>(id)}, "r", {std::to_string(id)});
    }
    CHECK(index.take_request(Side::server, address, "0") == std::nullopt);
    CHECK(index.take_request(Side::server, address, std::to_string(total - RpcIndex::remembered)) ==
          total - RpcIndex::remembered);
}

} // namespace
} // namespace mqlens::analysis::test
