// SPDX-License-Identifier: MIT
#include "catch.hpp"
#include "conversations.hpp"
#include "hex.hpp"
#include "printing.hpp"
#include "random.hpp"

#include <mqlens/firemq/builder.hpp>

namespace mqlens::firemq {
namespace {

using namespace test;

Error frame_error_of(std::string_view text) {
    return decode(from_hex(text)).error;
}

/// An item, and a spelling of its value that is made without the codec.
struct Spelled {
    Item item;
    std::string text;
};

Spelled random_value(Random& random, unsigned depth);

Spelled random_map(Random& random, unsigned depth) {
    std::vector<ItemEntry> entries(random.below(random.one_in(8) ? 20 : 4));
    std::string text = "{";
    for (ItemEntry& entry : entries) {
        const Spelled key = random_value(random, 0);
        const Spelled value = random_value(random, depth);
        entry = {key.item, value.item};
        text += key.text + " " + value.text + " ";
    }
    return {map(entries), text + "}"};
}

Spelled random_value(Random& random, unsigned depth) {
    const std::uint64_t bits = random.bits();
    const Buffer bytes = random.letters(random.size());
    switch (random.below(depth == 0 ? 8 : 10)) {
    case 0: return {nullptr, "nil"};
    case 1: return {bits % 2 == 0, bits % 2 == 0 ? "true" : "false"};
    case 2: return {bits, std::to_string(bits)};
    case 3: return {static_cast<std::int64_t>(bits), std::to_string(static_cast<std::int64_t>(bits))};
    case 4: return {static_cast<double>(bits), std::to_string(static_cast<double>(bits))};
    case 5: return {as_text(bytes), "str" + to_hex(bytes)};
    case 6: return {binary(bytes), "bin" + to_hex(bytes)};
    case 7: return {extension(5, bytes), "ext" + to_hex(bytes)};
    case 8: return random_map(random, depth - 1);
    default: {
        const Spelled element = random_value(random, depth - 1);
        return {array({element.item, element.item}), "[" + element.text + " " + element.text + " ]"};
    }
    }
}

std::string spell(const Value& value) {
    switch (value.type()) {
    case Type::nil: return "nil";
    case Type::boolean: return value.as_bool().value() ? "true" : "false";
    case Type::integer:
        return value.as_signed() ? std::to_string(*value.as_signed()) : std::to_string(*value.as_unsigned());
    case Type::float64: return std::to_string(value.as_real().value());
    case Type::array:
    case Type::map: break;
    default: return std::string(type_name(value.type())) + to_hex(value.content());
    }
    std::string text;
    Reader reader = value.elements();
    for (Value element; reader.next(element);) {
        text += spell(element) + " ";
    }
    return value.type() == Type::map ? "{" + text + "}" : "[" + text + "]";
}

/// The frames of a stream that arrives in these pieces, each encoded again.
Buffer relay(const std::vector<Bytes>& pieces) {
    Buffer waiting;
    Buffer relayed;
    for (const Bytes piece : pieces) {
        waiting = join({waiting, piece});
        Decoded decoded = decode(waiting);
        for (; decoded.frame; decoded = decode(decoded.rest)) {
            const Item header = raw(join({decoded.frame->header.root().encoded()}));
            relayed = join({relayed, encode(decoded.frame->op, header, decoded.frame->payload)});
        }
        waiting = join({decoded.rest});
    }
    return relayed;
}

TEST_CASE("the constants are those of the protocol") {
    CHECK(to_hex(magic) == "464d5131");
    CHECK(max_hello_frame == 65'536);
}

TEST_CASE("the ops have their names and codes, in order") {
    std::string table;
    for (const Op op : ops()) {
        const std::string_view name = op_name(op).value();
        CHECK(op_code(name) == op);
        table += to_hex(Buffer{static_cast<std::uint8_t>(op)}).append(" ").append(name).append(" ");
    }
    CHECK(table == "01 hello 02 welcome 03 ping 04 pong 05 close 06 ok 07 error 08 flow "
                   "10 declare_exchange 11 delete_exchange 12 declare_queue 13 delete_queue 14 purge_queue "
                   "15 bind 16 unbind 20 publish 21 confirm 22 return 30 subscribe 31 unsubscribe 32 credit "
                   "33 deliver 34 cancelled 35 ack 36 nack 37 get 38 get_ok ");
    CHECK_FALSE(op_name(Op{0x39}));
    CHECK_FALSE(op_code("commit_offset"));
}

TEST_CASE("decode gives a frame and the rest") {
    const Buffer bytes = from_hex("0000000d 20 00000006 81 a3 'seq' 07 'hi' 'rest'");
    const Decoded decoded = decode(bytes);
    REQUIRE(decoded.frame);
    CHECK_FALSE(decoded.needs_more());
    CHECK(decoded.frame->op == Op::publish);
    const Value seq = decoded.frame->header.root().find("seq").value();
    CHECK(seq.as_unsigned() == 7U);
    CHECK(seq.offset() == 14);
    CHECK(as_text(decoded.frame->payload) == "hi");
    CHECK(as_text(decoded.rest) == "rest");
}

TEST_CASE("an unknown op decodes, and keeps its code") {
    const Buffer bytes = from_hex("00000005 ee 00000000");
    CHECK(decode(bytes).frame.value().op == Op{0xee});
}

TEST_CASE("max_frame is judged from the prefix alone") {
    CHECK(decode(from_hex("00010000"), max_hello_frame).needs_more());
    CHECK(decode(from_hex("00010001"), max_hello_frame).error == Error{Errc::frame_too_large, 0});
    CHECK(decode(from_hex("ffffffff")).needs_more());
}

TEST_CASE("bad framing or a bad header is an error with its offset") {
    CHECK(frame_error_of("00000004") == Error{Errc::frame_too_short, 0});
    CHECK(frame_error_of("00000006 03 00000002 80 'next'") == Error{Errc::bad_header_size, 5});
    CHECK(frame_error_of("00000006 03 00000001 01") == Error{Errc::header_not_a_map, 9});
    CHECK(frame_error_of("00000008 20 00000001 81 01 02") == Error{Errc::truncated, 10});
    CHECK(decode(from_hex("00000008 20 00000003 81 01 90"), 99, {.max_depth = 1}).error ==
          Error{Errc::too_deep, 11});
}

TEST_CASE("decode_body takes all its bytes as one frame") {
    const Buffer bytes = from_hex("33 00000000 'body'");
    const Decoded decoded = decode_body(bytes);
    CHECK(decoded.frame.value().op == Op::deliver);
    CHECK(as_text(decoded.frame->payload) == "body");
    CHECK(decoded.rest.empty());
    CHECK(decode_body({}).error == Error{Errc::frame_too_short, 0});
    CHECK(decode_body(from_hex("33 00000001")).error == Error{Errc::bad_header_size, 1});
    CHECK(decode_body(from_hex("33 00000001 c1")).error == Error{Errc::bad_format_code, 5});
}

TEST_CASE("random FireMQ frames decode as they were built", "[property]") {
    for (unsigned seed = 0; seed < 500; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        const Op op{static_cast<std::uint8_t>(random.below(256))};
        const Spelled header = random_map(random, 3);
        const Buffer payload = random.bytes(random.size());
        const Buffer framed = encode(op, header.item, payload);
        const Buffer body = encode_body(op, header.item, payload);
        for (const Decoded& decoded : {decode(framed), decode_body(body)}) {
            REQUIRE(decoded.frame.value().op == op);
            REQUIRE(spell(decoded.frame->header.root()) == header.text);
            REQUIRE(to_hex(decoded.frame->payload) == to_hex(payload));
        }
    }
}

TEST_CASE("a FireMQ frame cut at any length needs more", "[property]") {
    const Conversation conversation = firemq_conversation();
    for (const Utterance& utterance : std::span(conversation).subspan(1)) {
        for (std::size_t size = 0; size < utterance.bytes.size(); ++size) {
            const Buffer cut = join({Bytes(utterance.bytes).first(size)});
            const Decoded decoded = decode(cut);
            REQUIRE(decoded.needs_more());
            REQUIRE(decoded.rest.size() == size);
        }
    }
}

TEST_CASE("a FireMQ stream gives the same frames however it is cut", "[property]") {
    const Buffer stream = stream_of(firemq_conversation(), false);
    for (std::size_t at = 0; at <= stream.size(); ++at) {
        CAPTURE(at);
        Random random(at);
        REQUIRE(relay({Bytes(stream).first(at), Bytes(stream).subspan(at)}) == stream);
        REQUIRE(relay(random.cut(stream)) == stream);
    }
}

} // namespace
} // namespace mqlens::firemq
