// SPDX-License-Identifier: MIT
#include "catch.hpp"
#include "hex.hpp"

#include <mqlens/amqp/builder.hpp>

namespace mqlens::amqp {
namespace {

using namespace test;

std::string encoded(const Item& item) {
    return to_hex(item.encode());
}

TEST_CASE("a composite puts named fields in wire order, with their types") {
    CHECK(encoded(composite("attach", {{"role", true},
                                       {"name", "jobs"},
                                       {"handle", 0},
                                       {"source", composite("source", {{"address", "/q"}})}})) ==
          hex("00 53 12 c0 15 06 a1 04 'jobs' 43 41 40 40 00 53 28 c0 05 01 a1 02 '/q'"));
    CHECK(encoded(composite("open", {{"container-id", "c"}, {"max-frame-size", 512}, {"channel-max", 7}})) ==
          hex("00 53 10 c0 0d 04 a1 01 'c' 40 70 00000200 60 0007"));
    CHECK(encoded(composite("transfer", {{"handle", 1}, {"delivery-tag", "t"}})) ==
          hex("00 53 14 c0 07 03 52 01 40 a0 01 't'"));
    CHECK(encoded(
              composite("properties", {{"message-id", 5}, {"content-type", "a/b"}, {"creation-time", 1}})) ==
          hex("00 53 73 c0 18 0a 53 05 40 40 40 40 40 a3 03 'a/b' 40 40 83 0000000000000001"));
    CHECK(encoded(composite("accepted")) == hex("00 53 24 45"));
}

TEST_CASE("a choice may be given by its name") {
    CHECK(encoded(composite("disposition", {{"role", "receiver"}})) == hex("00 53 15 c0 02 01 41"));
    CHECK(encoded(composite("sasl-outcome", {{"code", "auth"}})) == hex("00 53 44 c0 03 01 50 01"));
}

TEST_CASE("a multiple field takes one value or an array") {
    CHECK(encoded(composite("coordinator", {{"capabilities", "a"}})) == hex("00 53 30 c0 04 01 a3 01 'a'"));
    CHECK(encoded(composite("coordinator", {{"capabilities", list({"a", "b"})}})) ==
          hex("00 53 30 c0 09 01 e0 06 02 a3 01 'a' 01 'b'"));
}

TEST_CASE("an explicit type or raw bytes stay as they are") {
    CHECK(encoded(composite("detach", {{"handle", uint8(1)}})) == hex("00 53 16 c0 03 01 50 01"));
    CHECK(encoded(composite("error", {{"condition", string("x")}})) == hex("00 53 1d c0 04 01 a1 01 'x'"));
    CHECK(encoded(composite("detach", {{"handle", "x"}})) == hex("00 53 16 c0 04 01 a1 01 'x'"));
    CHECK(encoded(composite("end", {{"error", raw({0xff})}})) == hex("00 53 17 c0 02 01 ff"));
}

TEST_CASE("outside a field, a plain value keeps its C++ type") {
    CHECK(to_hex(message({1, 1U, std::int64_t{-1}, std::uint8_t{1}, std::int16_t{-2}})) ==
          hex("54 01  52 01  55 ff  50 01  61 fffe"));
    CHECK(encoded(list({nullptr, true, 1.0F, "a"})) == hex("c0 0b 04 40 41 72 3f800000 a1 01 'a'"));
    CHECK(encoded(array(Type::uint16, {1, 2})) == hex("e0 06 02 60 0001 0002"));
}

TEST_CASE("sections give their value and its keys the standard's types") {
    CHECK(encoded(section("data", "hi")) == hex("00 53 75 a0 02 'hi'"));
    CHECK(encoded(section("amqp-value", "hi")) == hex("00 53 77 a1 02 'hi'"));
    CHECK(encoded(section("message-annotations", {{"k", "v"}})) ==
          hex("00 53 72 c1 07 02 a3 01 'k' a1 01 'v'"));
    CHECK(encoded(section("application-properties", {{"k", 1}})) == hex("00 53 74 c1 06 02 a1 01 'k' 54 01"));
    CHECK(encoded(section("footer", map({}))) == hex("00 53 78 c1 01 00"));
}

TEST_CASE("a descriptor is a code or a symbol") {
    CHECK(encoded(composite("end", {}, DescriptorForm::symbol)) == hex("00 a3 0d 'amqp:end:list' 45"));
    CHECK(encoded(section("selector-filter", "a")) == hex("00 80 0000468c00000004 a1 01 'a'"));
    CHECK(encoded(section("uri", "a")) == hex("00 a3 11 'com.microsoft:uri' a1 01 'a'"));
    CHECK(encoded(described(7, nullptr)) == hex("00 53 07 40"));
    CHECK(encoded(described("x", 7)) == hex("00 a3 01 'x' 54 07"));
}

TEST_CASE("the builder refuses what it cannot encode") {
    CHECK_THROWS_AS(composite("opne"), std::invalid_argument);
    CHECK_THROWS_AS(composite("open", {{"container_id", "c"}}), std::invalid_argument);
    CHECK_THROWS_AS(composite("open", {{"channel-max", 65'536}}), std::invalid_argument);
    CHECK_THROWS_AS(composite("detach", {{"handle", -1}}), std::invalid_argument);
    CHECK_THROWS_AS(composite("attach", {{"role", "both"}}), std::invalid_argument);
    CHECK_THROWS_AS(composite("data"), std::invalid_argument);
    CHECK_THROWS_AS(section("header", 1), std::invalid_argument);
}

TEST_CASE("the builder makes protocol headers and frames") {
    CHECK(to_hex(protocol_header()) == hex("'AMQP' 00 01 00 00"));
    CHECK(to_hex(protocol_header(ProtocolId::sasl)) == hex("'AMQP' 03 01 00 00"));
    CHECK(to_hex(empty_frame(0x102)) == hex("00000008 02 00 0102"));
    CHECK(to_hex(sasl_frame(composite("sasl-outcome"))) == hex("0000000c 02 01 0000 00 53 44 45"));
    CHECK(to_hex(frame(3, composite("transfer"), message({composite("header"), section("data", "")}))) ==
          hex("00000015 02 00 0003 00 53 14 45 00 53 70 45 00 53 75 a0 00"));
}

} // namespace
} // namespace mqlens::amqp
