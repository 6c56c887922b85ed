// SPDX-License-Identifier: MIT
#include "catch.hpp"
#include "hex.hpp"

#include <mqlens/firemq/builder.hpp>

#include <limits>

namespace mqlens::firemq {
namespace {

using namespace test;

std::string encoded(const Item& item) {
    return to_hex(item.encoded());
}

TEST_CASE("encode gives the length, op, header length, header and payload") {
    CHECK(to_hex(encode(Op::ping)) == hex("00000005 03 00000000"));
    CHECK(to_hex(encode(Op::publish, {{"seq", 1}}, as_bytes("hi"))) ==
          hex("0000000d 20 00000006 81 a3 'seq' 01 'hi'"));
    CHECK(to_hex(encode(Op{0x7f}, raw({0x80}))) == hex("00000006 7f 00000001 80"));
}

TEST_CASE("encode_body leaves out the length") {
    CHECK(to_hex(encode_body(Op::pong)) == hex("04 00000000"));
    CHECK(to_hex(encode_body(Op::ack, {{"tag", 300}})) == hex("35 00000008 81 a3 'tag' cd 012c"));
}

TEST_CASE("braces nest maps and keep the order of their keys") {
    CHECK(encoded({{"rid", 1}, {"queue", "q"}, {"props", {{"message_id", "a"}}}, {"args", {}}}) ==
          hex("84 a3 'rid' 01 a5 'queue' a1 'q' a5 'props' 81 aa 'message_id' a1 'a' a4 'args' 80"));
    CHECK(encoded(map({{1, array({})}})) == hex("81 01 90"));
}

TEST_CASE("every MessagePack type can be built") {
    CHECK(encoded(array({nullptr, false, true})) == hex("93 c0 c2 c3"));
    CHECK(encoded(array({0, 127, 128, -1, -33})) == hex("95 00 7f cc80 ff d0df"));
    CHECK(encoded(std::numeric_limits<std::uint64_t>::max()) == hex("cf ffffffffffffffff"));
    CHECK(encoded(std::numeric_limits<std::int64_t>::min()) == hex("d3 8000000000000000"));
    CHECK(encoded(binary("ab")) == hex("c4 02 'ab'"));
    CHECK(encoded(extension(-1, from_hex("00000001"))) == hex("d6 ff 00000001"));
    CHECK(encoded(std::string(32, 'x')).starts_with("d920"));
}

TEST_CASE("a whole float stays a float") {
    CHECK(encoded(1.0F) == hex("ca 3f800000"));
    CHECK(encoded(1.0) == hex("cb 3ff0000000000000"));
}

} // namespace
} // namespace mqlens::firemq
