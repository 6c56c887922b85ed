// SPDX-License-Identifier: MIT
#include "amqp_script.hpp"
#include "catch.hpp"

namespace mqlens::analysis::test {
namespace {

amqp::Item rejected(const amqp::Item& why = {}) {
    return composite("rejected", {{"error", why}});
}

std::size_t count_settled(const traffic::FrameRecord& frame) {
    std::size_t count = 0;
    for (const traffic::MessageRecord* delivery = frame.settled(); delivery != nullptr;
         delivery = delivery->next_settled) {
        ++count;
    }
    return count;
}

TEST_CASE_METHOD(AmqpScript, "ranged dispositions") {
    start();
    consume("/q", 10);
    SECTION("span a wrap, and give pre-settled messages their outcome too") {
        broker.next_delivery = 4294967295U;
        const traffic::MessageRecord& first = *broker.transfer().message;
        const traffic::MessageRecord& presettled = *broker.presettled().message;
        broker.transfer();
        const traffic::MessageRecord& beyond = *broker.transfer().message;
        wait(250ms);
        const traffic::FrameRecord& disposition =
            client.settle(4294967295U, composite("modified"), {{"last", 1}});
        CHECK(count_settled(disposition) == 3);
        REQUIRE(first.settled_by == &disposition);
        CHECK(first.outcome == Outcome::modified);
        CHECK(settle_time(first) == 250ms);
        CHECK(presettled.settled_by == &disposition);
        CHECK(beyond.settled_by == nullptr);
    }
    SECTION("may be as wide as the ids") {
        broker.transfer();
        broker.transfer();
        CHECK(count_settled(client.settle(0, composite("accepted"), {{"last", 4294967295U}})) == 2);
    }
    SECTION("refer to the other side's ids") {
        publish_to("/r", 1, {{"handle", 1}});
        const traffic::MessageRecord& in = *broker.transfer().message;
        const traffic::MessageRecord& out = *client.transfer({{"handle", 1}}).message;
        CHECK(broker.settle(0).settled() == &out);
        CHECK(in.settled_by == nullptr);
    }
}

TEST_CASE_METHOD(AmqpScript, "settle modes") {
    start();
    consume("/q", 10, {{"rcv-settle-mode", "second"}});
    const traffic::MessageRecord& message = *broker.transfer().message;
    SECTION("the receiver's outcome counts, though the sender settles") {
        client.settle(0, composite("received", {{"section-number", 0}, {"section-offset", 0}}),
                      {{"settled", false}});
        const traffic::FrameRecord& outcome = client.settle(0, composite("released"), {{"settled", false}});
        broker.settle(0, composite("released"), {{"role", "sender"}});
        CHECK(message.settled_by == &outcome);
        CHECK(message.outcome == Outcome::released);
    }
    SECTION("a sender may stop waiting") {
        broker.settle(0, nullptr, {{"role", "sender"}});
        CHECK(message.settled_by == nullptr);
    }
    finish();
    CHECK(findings().empty());
}

TEST_CASE_METHOD(AmqpScript, "AMQP outcomes") {
    start();
    publish_to("/q", 10);
    const traffic::FrameRecord& sent = client.transfer();
    SECTION("rejected, once however often it is said") {
        const amqp::Item state = rejected(error("amqp:decode-error", "bad body"));
        const traffic::FrameRecord& disposition = broker.settle(0, state, {{"settled", false}});
        broker.settle(0, state);
        expect_only(Kind::rejected, disposition,
                    {"Broker", "/q", frame_of(sent), "amqp:decode-error", "bad body"});
        CHECK(echoes(sent) == "rejected");
    }
    SECTION("rejected with no error") {
        client.transfer();
        expect_only(Kind::rejected, broker.settle(0, rejected(), {{"last", 1}}), {"2 messages", "full"});
    }
    SECTION("released by a broker is unroutable") {
        expect_only(Kind::unroutable, broker.settle(0, composite("released")),
                    {"Broker", "/q", frame_of(sent)});
    }
    SECTION("dead-lettered is not rejected") {
        consume("/r", 5, {{"handle", 1}});
        broker.transfer({{"handle", 1}});
        const amqp::Item why = composite("error", {{"condition", "com.microsoft:dead-letter"},
                                                   {"info", {{"DeadLetterReason", "poison"}}}});
        expect_only(Kind::dead_lettered, client.settle(0, rejected(why)), {"Client", "/r", "poison"});
    }
    SECTION("of a pre-settled message, if its receiver still tells") {
        const traffic::FrameRecord& presettled = client.presettled();
        expect_only(Kind::rejected, broker.settle(1, rejected()), {"Broker", frame_of(presettled)});
        CHECK(presettled.message->outcome == Outcome::rejected);
    }
    SECTION("Azure rejects a settlement whose lock was lost, but only echoes a dead letter") {
        consume("/r", 5, {{"handle", 1}});
        broker.transfer({{"handle", 1}});
        const traffic::FrameRecord& lost = broker.transfer({{"handle", 1}});
        client.settle(0, composite("accepted"), {{"last", 1}, {"settled", false}});
        broker.settle(0, rejected(error("com.microsoft:dead-letter")), {{"role", "sender"}});
        expect_only(
            Kind::rejected,
            broker.settle(1, rejected(error("com.microsoft:message-lock-lost")), {{"role", "sender"}}),
            {"Broker", frame_of(lost), "message-lock-lost"});
    }
    SECTION("accepted is nothing") {
        broker.settle(0);
        CHECK(sent.message->outcome == Outcome::accepted);
        CHECK(findings().empty());
    }
}

TEST_CASE_METHOD(AmqpScript, "AMQP unsettled") {
    start();
    consume("/q", 10);
    broker.transfer();
    const traffic::FrameRecord& oldest = broker.transfer();
    const traffic::FrameRecord& newest = broker.transfer();
    client.settle(0);
    SECTION("is only pending while the link lives") {
        wait(30s);
        expect_only(Kind::pending, oldest, {"2 messages", "/q", "30 s"});
    }
    SECTION("when the link ends") {
        client.detach();
        CHECK(echoes(broker.detach()) == "unsettled");
        CHECK(echoes(newest) == "unsettled");
        expect_only(Kind::unsettled, oldest, {"Client", "2 messages", "/q", frame_of(oldest)});
    }
    SECTION("when the session ends") {
        client.end();
        broker.end();
        expect_only(Kind::unsettled, oldest, {"2 messages"});
    }
    SECTION("when the connection is reset") {
        hang_up(Side::client, Ending::How::reset);
        expect(Kind::unsettled, oldest, {"2 messages"});
        CHECK(trees() == "connection_lost(unsettled)");
    }
    SECTION("not when settled between the detaches") {
        broker.detach();
        client.settle(1, composite("accepted"), {{"last", 2}});
        CHECK(echoes(client.detach()).empty());
        CHECK(findings().empty());
    }
    SECTION("not when the link resumes and resends them") {
        client.detach({{"closed", false}});
        broker.detach({{"closed", false}});
        consume("/q", 10,
                {{"unsettled", amqp::map({{amqp::binary("1"), nullptr}, {amqp::binary("2"), nullptr}})}});
        broker.transfer({{"delivery-tag", "1"}, {"resume", true}});
        broker.transfer({{"delivery-tag", "2"}, {"resume", true}}, {0xff});
        client.settle(3, composite("accepted"), {{"last", 4}});
        finish();
        CHECK(findings().empty());
    }
}

TEST_CASE_METHOD(AmqpScript, "a sender that waits on a pre-settled link is told where the mode was agreed") {
    start();
    publish_to("/q", 10, {{"snd-settle-mode", "settled"}});
    const traffic::FrameRecord& sent = client.transfer();
    finish();
    expect(Kind::unsettled, sent, {"/q", "pre-settled"});
    expect_first("terms_differ(unsettled)", Party::client, {"frame 7"});
}

TEST_CASE_METHOD(AmqpScript, "deliveries in several transfers") {
    start();
    publish_to("/a", 10);
    publish_to("/b", 10, {{"handle", 1}});
    const Buffer whole = text("a longer message");
    const Buffer tail(whole.begin() + 6, whole.end());
    const traffic::FrameRecord& first = client.transfer({{"more", true}}, {whole.begin(), whole.begin() + 6});
    SECTION("interleave, and finish out of order") {
        const traffic::FrameRecord& between = client.transfer({{"handle", 1}});
        const traffic::FrameRecord& last = client.continuation({}, tail);
        CHECK(first.role == traffic::FrameRecord::Role::part);
        CHECK(first.message->sent == &last);
        CHECK(last.message->details->bytes == whole);
        CHECK(*between.message->address == "/b");
        CHECK(count_settled(broker.settle(0, composite("accepted"), {{"last", 1}})) == 2);
        CHECK(findings().empty());
    }
    SECTION("may be aborted, and are then no message") {
        client.continuation({{"aborted", true}, {"more", true}}, {});
        client.presettled();
        finish();
        CHECK(first.message->state == traffic::MessageRecord::State::aborted);
        CHECK(first_link().messages == 1);
        CHECK(findings().empty());
    }
    SECTION("may repeat their fields, and settle late") {
        client.continuation(
            {{"delivery-id", 0}, {"delivery-tag", "0"}, {"message-format", 0}, {"settled", true}}, tail);
        CHECK(first.link->unsettled.size() == 0);
        CHECK(findings().empty());
    }
    SECTION("must not contradict their first frame") {
        const char* field = GENERATE("delivery-id", "delivery-tag", "message-format");
        const amqp::Item value = field == std::string_view("delivery-tag") ? amqp::Item("x") : amqp::Item(1);
        expect_only(Kind::bad_sequence, client.continuation({{field, value}}, tail),
                    {"Client", field, "/a", frame_of(first)});
    }
    SECTION("share one series of ids") {
        expect_only(Kind::bad_sequence, client.transfer({{"handle", 1}, {"delivery-id", 5}}),
                    {"Client", "delivery-id 5", "/b", "next id of its session is 1"});
    }
}

TEST_CASE_METHOD(AmqpScript, "AMQP message_too_large") {
    start();
    SECTION("over the receiver's limit") {
        const traffic::FrameRecord& attach = publish_to("/q", 10, {{"max-message-size", 10}});
        client.presettled(text("12345"));
        expect_only(Kind::message_too_large, client.presettled(text("123456")),
                    {"Client", "/q", "11 bytes", "of 10", frame_of(attach)});
    }
    SECTION("0 is no limit") {
        publish_to("/q", 10, {{"max-message-size", 0}});
        client.presettled();
        CHECK(findings().empty());
    }
}

TEST_CASE_METHOD(AmqpScript, "a transaction") {
    const auto control = [](std::string_view name, const Fields& fields) {
        return amqp::message({section("amqp-value", composite(name, fields, amqp::DescriptorForm::symbol))});
    };
    const auto within = [](const amqp::Item& outcome) {
        return composite("transactional-state", {{"txn-id", amqp::binary("t1")}, {"outcome", outcome}});
    };
    start();
    publish_to("txn", 10, {{"target", composite("coordinator")}});
    publish_to("/q", 10, {{"handle", 1}});
    const traffic::MessageRecord& declare = *client.transfer({}, control("declare", {})).message;
    const traffic::FrameRecord& declared =
        broker.settle(0, composite("declared", {{"txn-id", amqp::binary("t1")}}));
    const traffic::MessageRecord& message =
        *client.transfer({{"handle", 1}, {"state", within(nullptr)}}).message;
    broker.settle(1, within(composite("accepted")));
    const bool fails = GENERATE(false, true);
    const traffic::FrameRecord& discharge =
        client.transfer({}, control("discharge", {{"txn-id", amqp::binary("t1")}, {"fail", fails}}));
    broker.settle(2);
    finish();

    CHECK(declare.outcome == Outcome::declared);
    CHECK(message.outcome == Outcome::accepted);
    REQUIRE(message.details != nullptr);
    CHECK(message.details->transaction->declared_in == &declared);
    CHECK(message.details->transaction->discharge == discharge.message);
    CHECK(message.details->transaction->rolls_back == fails);
    CHECK(findings() == (fails ? "rolled_back" : ""));
}

TEST_CASE_METHOD(AmqpScript, "a summary") {
    start();
    publish_to("/q", 1000);
    CHECK_FALSE(first_link().settle_times.percentiles());
    for (std::uint32_t id = 0; id < 200; ++id) {
        client.transfer();
        wait(std::chrono::milliseconds(200 - id));
        broker.settle(id, id < 3 ? rejected() : composite("accepted"));
    }
    client.transfer(
        {{"message-format", 0x80013700U}},
        amqp::message({section("data", amqp::binary(text())), section("data", amqp::binary(text()))}));
    finish();

    const report::Report totals = report();
    const report::ReportedLink link = first_link();
    CHECK(link.address == "/q");
    CHECK(link.sender == Side::client);
    CHECK(link.messages == 201);
    CHECK(link.bytes == 200 * 10 + 2 * 15);
    CHECK(link.outcomes.at(Outcome::accepted) == 197);
    CHECK(link.unsettled == 1);
    const Percentiles times = link.settle_times.percentiles().value();
    CHECK(times.p50 == 100ms);
    CHECK(times.p99 == 198ms);
    CHECK(times.max == 200ms);
    REQUIRE(totals.findings.size() == 2);
    CHECK(totals.findings[0].kind == Kind::rejected);
    CHECK(totals.findings[0].count == 3);
    CHECK(totals.findings[0].moment.packet == 11);
}

TEST_CASE_METHOD(AmqpScript, "a flood of findings on one link is counted, but not all worded") {
    constexpr std::uint32_t flood = traffic::History::max_sentences_per_link + 1;
    start();
    publish_to("/q", flood + 1);
    const traffic::FrameRecord* last = nullptr;
    for (std::uint32_t id = 0; id < flood; ++id) {
        client.transfer();
        last = &broker.settle(id, rejected());
    }
    CHECK_FALSE(history().marks_of(*last)->finding->has_details);
    CHECK(report().findings.at(0).count == flood);
    client.transfer();
    expect(Kind::unroutable, broker.settle(flood, composite("released")), {"/q"});
}

} // namespace
} // namespace mqlens::analysis::test
