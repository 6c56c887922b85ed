// SPDX-License-Identifier: MIT
#include "catch.hpp"
#include "codec/amqp/check.hpp"
#include "codec/amqp/message.hpp"
#include "conversations.hpp"
#include "hex.hpp"
#include "problems.hpp"

#include <mqlens/amqp/builder.hpp>

namespace mqlens::amqp {
namespace {

using namespace test;

std::string message_faults(const std::vector<Item>& sections, bool is_batch = false) {
    return summary(check_message(message(sections), is_batch, {}));
}

std::string body_of(const std::vector<Item>& sections) {
    const Buffer payload = message(sections);
    std::string body;
    Message(payload).for_each_body([&](const Value& piece) { body += as_text(piece.content()); });
    return body;
}

TEST_CASE("a message gives its sections by name") {
    const Buffer payload = full_message();
    const Message message(payload);
    CHECK(check_message(payload, false, {}).empty());
    CHECK(message.properties.text("properties.reply-to") == "replies");
    CHECK(message.properties["properties.subject"].is_null());
    CHECK(look_up(message.application_properties, "region").as_text() == "eu");
    CHECK(look_up(message.application_properties, "eu").is_null());
    CHECK(look_up(message.annotations, "x-opt-locked-until").as_timestamp() == 1'700'000'000'000);
    CHECK(message.body_sections == 1);
    CHECK(Message::starts_here(Bytes(payload).first(6)));
    CHECK_FALSE(Message::starts_here(Bytes(payload).subspan(1)));
}

TEST_CASE("fields that a later version adds are checked, however many there are") {
    const std::size_t nulls = GENERATE(5U, 14U, 15U, 40U);
    const auto header_ending_in = [&](const Buffer& last) {
        Buffer bytes{0x00,
                     0x53,
                     0x70,
                     0xc0,
                     static_cast<std::uint8_t>(1 + nulls + last.size()),
                     static_cast<std::uint8_t>(nulls + 1)};
        bytes.insert(bytes.end(), nulls, 0x40);
        bytes.insert(bytes.end(), last.begin(), last.end());
        return bytes;
    };
    CHECK(check_message(header_ending_in({0xc0, 0x02, 0x01, 0x41}), false, {}).empty());
    const Buffer damaged = header_ending_in({0xc0, 0x02, 0x01, 0xff});
    const Problems problems = check_message(damaged, false, {});
    REQUIRE(problems.size() == 1);
    CHECK(problems[0].code == Errc::bad_format_code);
    CHECK(problems[0].offset == damaged.size() - 1);
}

TEST_CASE("the body is the data sections, or a binary or string value") {
    CHECK(body_of({composite("header"), section("data", "a"), section("data", "b"),
                   section("footer", map({}))}) == "ab");
    CHECK(body_of({section("amqp-value", "text")}) == "text");
    CHECK(body_of({section("amqp-value", binary("bytes"))}) == "bytes");
    CHECK(body_of({section("amqp-value", 7)}).empty());
    CHECK(body_of({section("amqp-sequence", list({"a"}))}).empty());
}

TEST_CASE("the outcome of a transactional state is the one inside it") {
    const Buffer state =
        composite("transactional-state", {{"txn-id", "t"}, {"outcome", composite("released")}}).encode();
    Value value;
    REQUIRE(Reader(state).next(value));
    CHECK(outcome_in(value).is(Descriptor::released));
}

TEST_CASE("SASL PLAIN gives its user, and no other mechanism does") {
    const auto user = [](const char* mechanism, std::string_view response) {
        const Buffer bytes = sasl_frame(composite(
            "sasl-init", {{"mechanism", mechanism}, {"initial-response", binary(from_hex(response))}}));
        return std::string(
            as_text(plain_user(Composite(read_frame(bytes).performative)).value_or(as_bytes("none"))));
    };
    CHECK(user("PLAIN", "'admin' 00 'ann' 00 'secret'") == "ann");
    CHECK(user("PLAIN", "00 'secret'") == "none");
    CHECK(user("PLAIN", "") == "none");
    CHECK(user("XOAUTH2", "00 'token' 00") == "none");
}

TEST_CASE("a bad section is named") {
    CHECK(message_faults({section("data", string("x"))}) == "data@3: is string, not binary");
    CHECK(message_faults({composite("properties", {{"message-id", 1.5}})}) ==
          "properties.message-id@6: is double, not ulong, uuid, binary or string");
    CHECK(message_faults({composite("header"), composite("accepted")}) ==
          fault("message@4", Errc::bad_section));
    CHECK(message_faults({composite("header"), raw({0xff})}) == fault("message@4", Errc::bad_format_code));
    CHECK(message_faults({raw(from_hex("00 53 75 a0 05 'ab'"))}) == fault("data@0", Errc::truncated));
}

TEST_CASE("the messages of a batch are checked where they lie") {
    const Item inner = section("data", binary(message({composite("header", {{"durable", "yes"}})})));
    CHECK(message_faults({inner}).empty());
    CHECK(message_faults({inner}, true) == "header.durable@11: is string, not boolean");
}

TEST_CASE("nesting ends at the limit, whatever nests") {
    Item lists = nullptr;
    Item descriptors = nullptr;
    for (unsigned depth = 0; depth < Limits{}.max_depth; ++depth) {
        lists = list({lists});
        descriptors = described(1, descriptors);
    }
    CHECK(message_faults({section("amqp-value", lists)}).empty());
    CHECK(message_faults({section("amqp-value", descriptors)}).empty());
    CHECK(message_faults({section("amqp-value", list({lists}))}) == fault("amqp-value@195", Errc::too_deep));
    CHECK(message_faults({section("amqp-value", described(1, descriptors))}) ==
          fault("amqp-value@195", Errc::too_deep));
}

TEST_CASE("an array of elements that take no bytes counts in full") {
    const auto value = [](std::string_view text) {
        return message_faults({section("amqp-value", raw(from_hex(text)))});
    };
    CHECK(value("f0 00000005 00001000 40").empty());
    CHECK(value("f0 00000005 ffffffff 40") == fault("amqp-value@13", Errc::too_many_values));
    CHECK(value("e0 03 02 41 00") == fault("amqp-value@7", Errc::trailing_bytes));
}

} // namespace
} // namespace mqlens::amqp
