// SPDX-License-Identifier: MIT
//
// One incident is one cause, on however many connections it shows.
#include "catch.hpp"
#include "mock_shop.hpp"
#include "report/text.hpp"

namespace mqlens::analysis::test {
namespace {

TEST_CASE_METHOD(MockShop, "a refusal that a client meets again and again") {
    for (int attempt = 0; attempt < 5; ++attempt) {
        Client& rival = connect("rival");
        rival.declare("jobs");
        rival.close_channel(Side::server, 403, "no access", "0032 000a");
        close(rival);
        wait(3s);
    }
    const report::Report found = report();
    REQUIRE(found.findings.size() == 1);
    CHECK_THAT(found.findings[0].story, containing("5 times on 5 connections, about every 3 s"));
    CHECK(std::ranges::count(found.findings[0].effects, true, &report::ReportedFinding::is_repeat) == 4);
    const std::string text = report::text_of(found, {});
    CHECK_THAT(text, containing("request_failed ×5") && !containing("so:"));
}

TEST_CASE_METHOD(MockShop, "refusals are one incident if their reasons differ only in ids") {
    const auto [reason, is_repeat] =
        GENERATE(table<std::string, bool>({{"busy, request 7f3", true}, {"invalid argument", false}}));
    worker.declare("orders");
    worker.close_channel(Side::server, 406, "busy, request a41", "0032 000a");
    shop.declare("orders");
    shop.close_channel(Side::server, 406, reason, "0032 000a");
    CHECK(alarms() == (is_repeat ? "request_failed(request_failed)" : "request_failed request_failed"));
}

TEST_CASE_METHOD(MockShop, "connections that are cut after the same silence have met an idle timeout") {
    const bool is_alike = GENERATE(true, false);
    for (int cut = 0; cut < 3; ++cut) {
        Client& idler = connect("idler");
        wait(is_alike ? 12s : 12s + cut * 20s);
        idler.hang_up(Side::server);
    }
    const report::Report found = report();
    REQUIRE(found.findings.size() == 1);
    CHECK((found.findings[0].advice.find("idle timeout of 12 s") != std::string::npos) == is_alike);
}

TEST_CASE_METHOD(MockShop, "a broker's alarm is one cause above all whom it blocks") {
    Client& told = connect("told");
    Client& also_told = connect("also-told");
    for (Client* client : {&told, &also_told}) {
        client->broker("000a 003c 04 'disk'");
    }
    shop.publish();
    wait(20s);
    send_heartbeats();
    CHECK(without_notes(report()).findings.size() == 1);
    CHECK_THAT(alarms(), Catch::Matchers::StartsWith("publish_paused(") && containing("unconfirmed"));
}

TEST_CASE_METHOD(MockShop, "trouble that lasts ranks above trouble that is over") {
    Client& rival = connect("rival");
    rival.declare("jobs");
    rival.close_channel(Side::server, 403, "no access", "0032 000a");
    consume(worker, "orders", 2);
    run(15, nullptr);
    CHECK_THAT(alarms(),
               Catch::Matchers::StartsWith("credit_stall") && Catch::Matchers::EndsWith("request_failed"));
}

TEST_CASE_METHOD(MockShop, "messages that a consumer passes over are why its window is full") {
    Consumer& consumer = consume(worker, "orders", 2);
    run(1, nullptr);
    std::swap(consumer.held[0], consumer.held[1]);
    settle(consumer);
    run(15, nullptr);
    expect_alarm("unsettled(credit_stall)", {"it acknowledged later ones"});
}

} // namespace
} // namespace mqlens::analysis::test
