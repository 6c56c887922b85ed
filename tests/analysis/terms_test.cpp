// SPDX-License-Identifier: MIT
//
// What was asked and what was granted; what is owed, and what only looks like success.
#include "amqp_script.hpp"
#include "catch.hpp"
#include "firemq_script.hpp"
#include "hex.hpp"

namespace mqlens::analysis::test {
namespace {

amqp::Item source_with(const amqp::Item& filter) {
    return composite("source", {{"address", "/q"}, {"filter", filter}});
}

TEST_CASE_METHOD(AmqpScript, "a filter") {
    start();
    const amqp::Item selector = amqp::map({{amqp::symbol("jms-selector"), "colour = 'red'"}});
    client.attach("receiver", "/q", {{"source", source_with(selector)}});
    const bool is_echoed = GENERATE(true, false);
    broker.attach("sender", "/q", {{"source", source_with(is_echoed ? selector : amqp::Item())}});
    CHECK(trees() == (is_echoed ? "" : "terms_differ"));
    CHECK(first_link().filter == "jms-selector=colour = 'red'");
}

TEST_CASE_METHOD(AmqpScript, "a settle mode that is not granted matters if the client gives up") {
    start();
    client.attach("receiver", "/q", {{"rcv-settle-mode", "second"}});
    broker.attach("sender", "/q");
    SECTION("by detaching") {
        client.detach();
        expect_first("terms_differ", Party::server, {"rcv-settle-mode first", "second"});
    }
    SECTION("by hanging up") {
        hang_up();
        expect_first("terms_differ peer_closed", Party::server);
    }
    SECTION("and not if it carries on") {
        client.grant(0, 1);
        client.detach();
        CHECK(trees().empty());
    }
}

TEST_CASE_METHOD(AmqpScript, "a transfer keeps to its link's settle mode") {
    start();
    const std::string mode = GENERATE("settled", "unsettled", "mixed");
    const bool is_settled = GENERATE(true, false);
    publish_to("/q", 10, {{"snd-settle-mode", mode}});
    client.transfer({{"settled", is_settled}});
    CHECK(alarms() == (mode == (is_settled ? "unsettled" : "settled") ? "terms_differ" : ""));
    CHECK((first_link().kind == LinkKind::presettled) == (mode == "settled"));
}

TEST_CASE_METHOD(AmqpScript, "a closing detach is answered by one") {
    start();
    consume("/q", 1);
    const bool closes = GENERATE(true, false);
    client.detach({{"closed", closes}});
    broker.detach({{"closed", false}});
    CHECK(trees() == (closes ? "terms_differ" : ""));
}

TEST_CASE_METHOD(AmqpScript, "a resumed link") {
    start();
    const amqp::Item unsettled = amqp::map({{amqp::binary("t"), amqp::Item()}});
    const bool is_remembered = GENERATE(true, false);
    client.attach("sender", "/q", {{"unsettled", unsettled}});
    broker.attach("receiver", "/q", {{"unsettled", is_remembered ? unsettled : amqp::Item()}});
    broker.grant(0, 9);
    client.presettled(Buffer(5, 'x'), {{"resume", true}, {"more", true}});
    client.continuation({}, Buffer(5, 'x'));
    CHECK(trees() == (is_remembered ? "" : "terms_differ"));
}

TEST_CASE_METHOD(AmqpScript, "a publisher and a consumer must mean the same kind of node") {
    start();
    const std::string kind = GENERATE("topic", "queue");
    consume("a", 10,
            {{"source", composite("source", {{"address", "a"}, {"capabilities", amqp::symbol("queue")}})}});
    publish_to("a", 10,
               {{"handle", 1},
                {"target", composite("target", {{"address", "a"}, {"capabilities", amqp::symbol(kind)}})}});
    CHECK(trees().empty());
    client.presettled(text(), {{"handle", 1}});
    CHECK(trees() == (kind == "topic" ? "terms_differ" : ""));
}

TEST_CASE_METHOD(AmqpScript, "a delivery tag has at most 32 bytes") {
    start();
    publish_to("/q", 9);
    const std::size_t size = GENERATE(32U, 33U);
    client.presettled(text(), {{"delivery-tag", std::string(size, 't')}});
    CHECK(trees() == (size == 32 ? "" : "bad_field"));
}

TEST_CASE_METHOD(AmqpScript, "SASL") {
    client.header(amqp::ProtocolId::sasl);
    broker.header(amqp::ProtocolId::sasl);
    const std::string mechanism = GENERATE("DIGEST-MD5", "SCRAM-SHA-256");
    client.sasl("sasl-init", {{"mechanism", mechanism}});
    SECTION("has an order") {
        const char* next = GENERATE("sasl-init", "sasl-response");
        client.sasl(next, next == std::string_view("sasl-init") ? Fields{{"mechanism", mechanism}}
                                                                : Fields{{"response", "r"}});
        return expect_first("unexpected_frame", Party::client, {next});
    }
    broker.sasl("sasl-challenge", {{"challenge", "c"}});
    client.sasl("sasl-response", {{"response", "r"}});
    broker.sasl("sasl-outcome", {{"code", "ok"}});
    CHECK(trees().empty());
    client.raw(mqlens::test::from_hex("0000000c 9f3a 77e1 00ff 12c4 8899"));
    CHECK(alarms().empty() == (mechanism == "DIGEST-MD5"));
    CHECK(report().connections.at(0).is_encrypted == (mechanism == "DIGEST-MD5"));
}

TEST_CASE("a publish that waits for its outcome") {
    const bool is_late = GENERATE(true, false);
    const bool is_ever_settled = GENERATE(true, false);
    AmqpScript amqp;
    FiremqScript firemq;
    amqp.start();
    amqp.publish_to("/q", 10);
    amqp.client.transfer();
    firemq.start();
    firemq.publish(1);
    amqp.wait(is_late ? 10s : 9s);
    firemq.wait(is_late ? 10s : 9s);
    CHECK(amqp.echoes(amqp.broker.heartbeat()) == (is_late ? "unconfirmed" : ""));
    if (is_ever_settled) {
        amqp.broker.settle(0);
        firemq.broker(Op::confirm, {{"upto", 1}});
    }
    for (const std::string& found : {amqp.trees(), firemq.trees()}) {
        CHECK(found == (is_late ? "unconfirmed" : is_ever_settled ? "" : "pending"));
    }
}

TEST_CASE_METHOD(FiremqScript, "a pause explains the publishes that wait") {
    start();
    broker(Op::flow, {{"pause", true}});
    publish(1);
    wait(30s);
    expect_first("publish_paused(unconfirmed)", Party::server);
}

TEST_CASE_METHOD(AmqpScript, "an outcome that awaits its settlement") {
    start();
    const bool settles_second = GENERATE(true, false);
    consume("/q", 10, {{"rcv-settle-mode", settles_second ? "second" : "first"}});
    broker.transfer();
    client.settle(0, composite("accepted"), {{"settled", false}});
    SECTION("in vain") {
        wait(30s);
        CHECK(trees() == (settles_second ? "unconfirmed" : ""));
        CHECK(first_link().unconfirmed == (settles_second ? 1 : 0));
    }
    SECTION("and gets it") {
        broker.settle(0, composite("accepted"), {{"role", "sender"}});
        wait(30s);
        CHECK(trees().empty());
    }
    SECTION("and is refused") {
        broker.settle(0, composite("rejected", {{"error", error("com.microsoft:server-busy")}}),
                      {{"role", "sender"}});
        expect_first("rejected", Party::server, {"does not count", "throttling"});
        CHECK(first_link().refused == 1);
    }
}

TEST_CASE_METHOD(FiremqScript, "a message that is passed over") {
    start();
    subscribe("jobs", 10);
    deliver(1);
    deliver(2);
    const bool are_all_slow = GENERATE(true, false);
    wait(are_all_slow ? 5s : 5ms);
    client(Op::ack, {{"tag", 2}});
    wait(20s);
    expect_first(are_all_slow ? "pending" : "unsettled", Party::client,
                 {are_all_slow ? "still waiting" : "later ones"});
}

TEST_CASE_METHOD(AmqpScript, "the work of a transaction") {
    start();
    publish_to("/q", 10);
    const Fields control{{"handle", 1}};
    client.attach("sender", "tx", {{"handle", 1}, {"target", composite("coordinator")}});
    broker.attach("receiver", "tx", {{"handle", 1}, {"target", composite("coordinator")}});
    broker.grant(0, 10, control);
    const Fields id{{"txn-id", amqp::binary("t")}};
    client.transfer(control, amqp::message({section("amqp-value", composite("declare"))}));
    broker.settle(0, composite("declared", id));
    client.transfer({{"state", composite("transactional-state", id)}});
    broker.settle(1);
    const auto discharge = [&](bool fails) {
        client.transfer(control, amqp::message({section("amqp-value",
                                                        composite("discharge", {id[0], {"fail", fails}}))}));
    };
    SECTION("that is committed") {
        discharge(false);
        broker.settle(2);
        finish();
        CHECK(trees().empty());
        CHECK(first_link().rolled_back == 0);
        return;
    }
    SECTION("that is rolled back") {
        discharge(true);
        broker.settle(2);
        expect_first("rolled_back", Party::client, {"1 message on /q"});
    }
    SECTION("whose commit is refused") {
        discharge(false);
        broker.settle(2, composite("rejected", {{"error", error("amqp:transaction:timeout")}}));
        expect_first("rejected(rolled_back)", Party::server);
    }
    SECTION("whose client dies") {
        hang_up();
        expect_first("connection_lost(rolled_back)", Party::client, {"transaction"});
    }
    SECTION("whose coordinator goes away") {
        broker.detach({{"handle", 1}, {"error", error("amqp:transaction:timeout")}});
        client.detach(control);
        CHECK(trees() == "peer_error(rolled_back)");
    }
    CHECK(first_link().rolled_back == 1);
    CHECK(first_link().outcomes.at(Outcome::accepted) == 1);
}

TEST_CASE("the advice for a publisher without credit fits the product") {
    const auto [product, advice] =
        GENERATE(table<const char*, const char*>({{"qpid-dispatch-router", "consumer"},
                                                  {"apache-activemq-artemis", "max-size-bytes"},
                                                  {"other", "limit"}}));
    AmqpScript s;
    s.start_as(product);
    s.publish_to("/q", 5);
    s.broker.grant(0, 0, {{"drain", true}});
    s.expect_first("pending", Party::server, {advice});
    s.wait(11s);
    s.expect_first("credit_stall", Party::server, {advice});
}

TEST_CASE_METHOD(AmqpScript, "a link that only keeps a temporary queue needs no credit") {
    start();
    const bool is_dynamic = GENERATE(true, false);
    publish_to("/q", 0, {{"target", composite("target", {{"address", "/q"}, {"dynamic", is_dynamic}})}});
    wait(11s);
    CHECK(trees() == (is_dynamic ? "" : "credit_stall"));
}

TEST_CASE_METHOD(AmqpScript, "a stall says whether the consumer was holding messages") {
    start();
    consume("/q", 1);
    broker.transfer();
    const bool has_finished = GENERATE(true, false);
    if (has_finished) {
        client.settle(0);
    }
    wait(11s);
    expect_first(has_finished ? "credit_stall" : "credit_stall(pending)", Party::client,
                 {has_finished ? "had settled the messages" : "held 1 message"});
}

TEST_CASE_METHOD(AmqpScript, "a drain ends only when the credit is used up") {
    start();
    consume("/q", 0);
    client.grant(0, 5, {{"drain", true}});
    const bool is_used_up = GENERATE(true, false);
    broker.grant(is_used_up ? 5 : 0, is_used_up ? 0 : 5, {{"drain", true}});
    wait(11s);
    CHECK(trees() == (is_used_up ? "" : "unanswered"));
}

TEST_CASE_METHOD(AmqpScript, "a broker that answers modified has not taken the message") {
    start();
    publish_to("/q", 9);
    client.transfer();
    broker.settle(0, composite("modified"));
    expect_first("rejected", Party::server, {"did not take"});
}

} // namespace
} // namespace mqlens::analysis::test
