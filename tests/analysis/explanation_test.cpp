// SPDX-License-Identifier: MIT
//
// What must not be taken for a cause, and what a sentence must not hide or show.
#include "analysis/model/redaction.hpp"
#include "catch.hpp"
#include "deployment.hpp"

namespace mqlens::analysis::test {
namespace {

TEST_CASE_METHOD(Deployment, "stalls that are folded into one") {
    Client& shop = connect();
    shop.publish_to("/q", 1);
    std::uint32_t sent = 0;
    const auto stall_for = [&](Time time) {
        shop.publish(order(std::to_string(sent)));
        wait(time);
        shop.broker.grant(++sent, 1);
    };
    stall_for(11s);
    stall_for(90s);
    expect_alarm("credit_stall", Party::server, {"for 11 s", "longest such stall lasted 90 s"});
}

TEST_CASE("a finding does not hold between its episodes") {
    const auto episode = [](Time start) {
        return finding(FindingId::not_reading_client).on_packet({1, start}, Side::client).lasting(10s);
    };
    Finding folded = episode(0s);
    folded.absorb(episode(100s));
    CHECK(folded.held_at(5s));
    CHECK_FALSE(folded.held_at(50s));
    CHECK(folded.held_at(105s));
}

TEST_CASE_METHOD(Deployment, "a bad field that was let pass does not explain a later complaint") {
    Client& shop = publisher();
    shop.client.presettled(amqp::message({section("data", "x"), composite("properties", {{"to", "/q"}})}));
    const bool is_prompt = GENERATE(true, false);
    wait(is_prompt ? 1ms : 60s);
    shop.broker.close({{"error", error("amqp:invalid-field")}});
    CHECK(alarms() == (is_prompt ? "bad_field(peer_error)" : "bad_field peer_error"));
}

TEST_CASE_METHOD(Deployment, "a shutdown does not explain what was long held") {
    Client& worker = consumer();
    worker.receive(order("a"));
    const bool is_fresh = GENERATE(true, false);
    wait(is_fresh ? 1s : 60s);
    worker.broker.close({{"error", error("amqp:connection:forced")}});
    worker.client.close();
    CHECK(alarms() == (is_fresh ? "peer_closed(unsettled)" : "unsettled"));
}

TEST_CASE_METHOD(Deployment, "only the message that was passed over counts as unsettled") {
    Client& worker = consumer();
    worker.receive(order("a"));
    wait(60s);
    worker.handle(order("b"));
    worker.receive(order("c"));
    CHECK(alarms() == "unsettled");
    CHECK(report().findings.at(0).count == 1);
}

TEST_CASE_METHOD(Deployment, "a broker that was busy has not hit an idle limit") {
    Client& worker = consumer();
    wait(60s);
    worker.broker.presettled();
    worker.hang_up(Side::server);
    expect_alarm("connection_lost", Party::server, {"broker's process died"});
}

TEST_CASE_METHOD(Deployment, "a queue and a topic of one name clash only where they could have met") {
    const auto node = [](const char* end, const char* kind) {
        return Fields{{end, composite(end, {{"address", "news"}, {"capabilities", kind}})}};
    };
    const std::string how = GENERATE("together", "on another broker", "after it has left");
    Client& worker = connect("worker", how == "on another broker" ? 5772 : 5672);
    worker.consume("news", 10, node("source", "queue"));
    if (how == "after it has left") {
        worker.finish();
    }
    wait(1s);
    Client& shop = connect("shop");
    shop.publish_to("news", 10, node("target", "topic"));
    shop.publish(order("a"));
    CHECK(alarms() == (how == "together" ? "terms_differ" : ""));
}

TEST_CASE("secrets in text from the wire") {
    const auto [text, shown] = GENERATE(table<const char*, const char*>(
        {{"see http://a/b or amqps://ann:s3/cret@host/q", "see http://a/b or amqps://ann:…@host/q"},
         {"user=ann, Password=s3cret, vhost=/", "user=ann, Password=…, vhost=/"},
         {"access_token = 's3cret' AND x = 1", "access_token = '…' AND x = 1"},
         {R"({"password": "s3 cret"})", R"({"password": "…"})"},
         {"{\"password\":\n\"a\\\"b\"}", "{\"password\":\n\"…\"}"},
         {R"({\"secret\":\"s3\",\"a\":1})", R"({\"secret\":\"…\",\"a\":1})"},
         {"Authorization: Basic czM=\nHost: a", "Authorization: …\nHost: a"},
         {"<password>s3</password><a/>", "<password>…</password><a/>"},
         {R"({"url":"http://a:80/x","to":"b@c"})", R"({"url":"http://a:80/x","to":"b@c"})"},
         {"invalid token: expired", "invalid token: expired"},
         {"amqp://host:5672/q", "amqp://host:5672/q"}}));
    CHECK(redacted_excerpt(text) == shown);
    CHECK(redacted_excerpt("amqps://ann:s3cret@host", 14).find("s3") == std::string::npos);
}

} // namespace
} // namespace mqlens::analysis::test
