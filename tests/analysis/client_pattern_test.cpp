// SPDX-License-Identifier: MIT
//
// The patterns of how clients publish and connect, and the healthy systems that look like them.
#include "amqp091_script.hpp"
#include "catch.hpp"
#include "deployment.hpp"

namespace mqlens::analysis::test {
namespace {

TEST_CASE_METHOD(Deployment, "a message that is published again") {
    Client& shop = publisher();
    shop.publish(order("a"));
    shop.client.transfer({}, order("b"));
    SECTION("after its outcome") {
        shop.broker.settle(1);
        shop.publish(order("b"));
        expect_alarm("duplicate", Party::client, {"\"b\"", "/q"});
        CHECK(shown_in_one_pass(Kind::duplicate) == 1);
    }
    SECTION("after a reconnect") {
        shop.hang_up(Side::server, Ending::How::reset);
        publisher("/q", "shop-2").publish(order("b"));
        CHECK(alarms() == "connection_lost(duplicate unsettled)");
    }
    SECTION("after the client gave up on a connection, with the outcome on its way") {
        shop.broker.settle(1);
        shop.hang_up(Side::client, Ending::How::finished);
        publisher().publish(order("b"));
        CHECK(alarms() == "duplicate");
    }
    SECTION("after a refusal, which is a retry") {
        shop.broker.settle(1, composite("rejected"));
        shop.publish(order("b"));
        CHECK(alarms() == "rejected");
    }
}

TEST_CASE_METHOD(Deployment, "a client that is killed explains only its own unsettled messages") {
    Client& idle = consumer("/other", "idle");
    Client& busy = consumer();
    busy.receive(order("a"));
    busy.hang_up(Side::client, Ending::How::reset);
    idle.hang_up(Side::client, Ending::How::reset);
    const std::vector<report::ReportedFinding> causes = report().findings;
    REQUIRE(causes.size() == 2);
    CHECK(causes.front().effects.at(0).connection == causes.front().connection);
    CHECK(causes.back().effects.empty());
}

TEST_CASE_METHOD(Deployment, "a message that goes to two addresses, twice") {
    Client& shop = publisher();
    Client& audit = publisher("/audit");
    for (int round = 0; round < 2; ++round) {
        shop.publish(order("a"));
        audit.publish(order("a"));
    }
    CHECK(alarms() == "duplicate duplicate");
}

TEST_CASE_METHOD(Deployment, "publishes that only look like duplicates") {
    Client& shop = publisher();
    SECTION("a constant id") {
        for (const char* body : {"up", "down", "up", "up"}) {
            shop.publish(order("status", body));
        }
    }
    SECTION("ids that name their senders") {
        for (int number = 0; number < 10; ++number) {
            shop.publish(order(number % 2 == 0 ? "north" : "south", "OK"));
        }
    }
    SECTION("identical bodies") {
        for (int number = 0; number < 4; ++number) {
            shop.publish(order(number < 2 ? "" : id_of(number), "tick"));
        }
    }
    SECTION("two producers that count alike") {
        Client& second = publisher("/q", "second");
        for (int number = 0; number < 4; ++number) {
            shop.publish(order(id_of(number)));
            second.publish(order(id_of(number)));
        }
    }
    SECTION("two runs of a tool") {
        shop.publish(order("a"));
        shop.finish();
        publisher().publish(order("a"));
    }
    SECTION("two runs of a tool that exits without a close") {
        const auto run = [](Client& tool) {
            tool.publish(order("a"));
            tool.publish(order("b"));
            tool.hang_up(Side::client, Ending::How::finished);
        };
        run(shop);
        run(publisher());
    }
    SECTION("a forwarder") {
        Client& from = consumer("/q", "bridge");
        Client& to = connect("bridge", GENERATE(as<std::uint16_t>{}, 5672, 5772));
        to.publish_to(GENERATE("/q", "/next"), 10);
        shop.publish(order("a"));
        for (int round = 0; round < 2; ++round) {
            from.handle(order("a"));
            to.publish(order("a"));
        }
    }
    SECTION("requests to the broker") {
        Client& admin = publisher("$management");
        for (const char* id : {"a", "b", "b"}) {
            admin.publish(order(id));
        }
    }
    CHECK_THAT(alarms(), Catch::Matchers::Equals(""));
}

TEST_CASE_METHOD(Deployment, "a connection for every few messages") {
    const auto [connections, messages, is_churn] =
        GENERATE(table<int, int, bool>({{19, 1, false}, {20, 2, true}, {20, 3, false}}));
    for (int run = 0; run < connections; ++run) {
        Client& tool = publisher();
        for (int number = 0; number < messages; ++number) {
            tool.publish(order(id_of(run * messages + number)));
        }
        wait(100ms);
        tool.finish();
    }
    if (is_churn) {
        expect_alarm("churn", Party::client, {"20 connections to publish to /q", "40 messages"});
    }
    CHECK(shown_in_one_pass(Kind::churn) == (is_churn ? 1 : 0));
    CHECK(alarms().empty() == !is_churn);
}

TEST_CASE_METHOD(Deployment, "a link for each message") {
    Client& shop = connect();
    const bool is_one_address = GENERATE(true, false);
    for (int number = 0; number < 20; ++number) {
        shop.publish_to(is_one_address ? "/q" : id_of(number), 1);
        shop.publish(order(id_of(number)));
        wait(100ms);
        shop.client.detach();
        shop.broker.detach();
    }
    if (is_one_address) {
        expect_alarm("churn", Party::client, {"20 links"});
    }
    CHECK(alarms().empty() == !is_one_address);
}

TEST_CASE_METHOD(Deployment, "connections that each fail alike stand beneath the first failure") {
    for (int run = 0; run < 20; ++run) {
        Client& worker = connect();
        worker.client.attach("receiver", "/typo");
        worker.broker.attach("sender", "/typo", {{"source", nullptr}});
        worker.broker.detach({{"error", error("amqp:not-found")}});
        worker.client.detach();
        wait(100ms);
        worker.finish();
    }
    CHECK_THAT(alarms(),
               Catch::Matchers::StartsWith("link_refused(peer_error churn link_refused(peer_error)"));
}

TEST_CASE_METHOD(Deployment, "many connections that are no churn or leak") {
    SECTION("a pool that closes at the end") {
        std::vector<Client*> pool(30);
        std::ranges::generate(pool, [&] { return &publisher(); });
        wait(60s);
        std::ranges::for_each(pool, &Client::finish);
    }
    SECTION("a FireMQ pool that is opened before it is used") {
        std::vector<FiremqScript*> pool(12);
        std::ranges::generate(pool, [&] { return &connect_firemq(); });
        for (FiremqScript* member : pool) {
            member->publish(1);
            member->broker(Op::confirm, {{"upto", 1}});
        }
    }
    SECTION("health checks") {
        for (int run = 0; run < 30; ++run) {
            publisher().finish();
            wait(1s);
        }
    }
    CHECK(alarms().empty());
}

struct Opener : Deployment {
    void open_link(std::string_view address = "/q") {
        shop.publish_to(address, 10, {{"handle", links}, {"name", id_of(links)}});
        ++links;
    }
    void use(int link) { shop.client.presettled(order(id_of(sent++)), {{"handle", link}}); }

    Client& shop = connect();
    int links = 0;
    int sent = 0;
};

TEST_CASE_METHOD(Opener, "links that are left open") {
    const int count = GENERATE(9, 10);
    const bool are_used = GENERATE(true, false);
    while (links < count) {
        open_link();
        are_used ? use(links - 1) : wait(1s);
    }
    if (count == 10) {
        expect_alarm("leak", Party::client, {"10 links to publish to /q"});
    }
    CHECK(shown_in_one_pass(Kind::leak) == count - 9);
    shop.broker.close({{"error", error("amqp:resource-limit-exceeded")}});
    CHECK(alarms() == (count == 10 ? "leak(peer_error)" : "peer_error"));
}

TEST_CASE_METHOD(Amqp091Script, "a leak of consumers has the condition link, which options name") {
    start();
    for (int consumer = 0; consumer < 10; ++consumer) {
        consume(fmt::format("c{}", consumer));
        wait(1s);
    }
    const report::ReportedFinding leak = report().findings.at(0);
    CHECK(leak.kind == Kind::leak);
    CHECK(leak.condition == "link");
    CHECK_THAT(leak.story, containing("10 consumers"));
}

TEST_CASE_METHOD(Opener, "many links that are no leak") {
    SECTION("a pool that is opened at start-up") {
        while (links < 30) {
            open_link();
            wait(100ms);
        }
    }
    SECTION("a pool that grows, and is used") {
        while (links < 30) {
            open_link();
            use(links - 1);
        }
        for (int link = 0; link < links; ++link) {
            use(link);
        }
    }
    SECTION("a pool that tries each member at start-up, and then needs only a few") {
        while (links < 30) {
            open_link();
            use(links - 1);
            wait(50ms);
        }
        wait(1s);
        use(GENERATE(0, 29));
    }
    SECTION("many addresses") {
        while (links < 30) {
            open_link(id_of(links));
            use(links - 1);
            wait(1s);
        }
    }
    CHECK(alarms().empty());
}

TEST_CASE_METHOD(Deployment, "connections that are left open") {
    const bool is_one_program = GENERATE(true, false);
    for (int number = 0; number < 10; ++number) {
        publisher("/q", is_one_program ? "shop" : id_of(number)).publish(order(id_of(number)));
        wait(1s);
    }
    if (is_one_program) {
        expect_alarm("leak", Party::client, {"10 connections"});
    }
    CHECK(alarms().empty() == !is_one_program);
}

TEST_CASE_METHOD(Deployment, "a publisher that gets little credit at a time") {
    const auto [rounds, waited, is_prompt, is_throttled] =
        GENERATE(table<std::uint32_t, Time, bool, bool>({{12, 600ms, true, true},
                                                         {12, 400ms, true, false},
                                                         {9, 600ms, true, false},
                                                         {12, 600ms, false, false}}));
    Client& shop = connect();
    shop.publish_to("/q", 2);
    for (std::uint32_t round = 1; round <= rounds; ++round) {
        wait(is_prompt ? 0s : 1s - waited);
        shop.client.presettled();
        wait(is_prompt ? 1s - waited : 0s);
        shop.client.presettled();
        wait(waited);
        shop.broker.grant(2 * round, 2);
    }
    if (is_throttled) {
        expect_alarm("throttled", Party::server, {"12 waits", "2 at a time"});
    }
    CHECK(shown_in_one_pass(Kind::throttled) == (is_throttled ? 1 : 0));
}

} // namespace
} // namespace mqlens::analysis::test
