// SPDX-License-Identifier: MIT
#include "catch.hpp"
#include "conversations.hpp"
#include "hex.hpp"
#include "printing.hpp"
#include "random.hpp"

#include <mqlens/amqp/builder.hpp>
#include <mqlens/amqp/stream.hpp>

namespace mqlens::amqp {
namespace {

using namespace test;

using Events = std::vector<std::string>;

constexpr std::string_view close_frame = "0000000c 02 00 0000 00 53 18 45";
constexpr std::string_view sasl_init_frame = "0000000c 02 01 0000 00 53 41 45";
constexpr std::string_view heartbeat = "00000008 02 00 0000";

std::string failure(Errc code, std::uint32_t offset) {
    return std::string(describe(code)) + " at " + std::to_string(offset);
}

FrameHandlers recording_to(Events& events) {
    return {
        [&](std::uint16_t channel, const Value& performative, Bytes payload) {
            events.push_back(std::to_string(channel) + " " + to_hex(performative.encoded()) + " " +
                             std::string(as_text(payload)));
        },
        [&](std::uint16_t channel) { events.push_back(std::to_string(channel) + " empty"); },
        [&](Error error) { events.push_back(failure(error.code, error.offset)); },
    };
}

Events events_of(const std::vector<Bytes>& pieces, const FrameLimits& limits = {}) {
    Events events;
    FrameDecoder decoder(limits);
    const Subscription frames = decoder.subscribe(FrameType::amqp, recording_to(events));
    for (const Bytes piece : pieces) {
        decoder.feed(join({piece})); // A copy that is gone before the next piece comes.
    }
    return events;
}

/// The events of a stream, which must be the same whole, bytewise, cut once anywhere and cut at random.
Events decoded(Bytes stream, const FrameLimits& limits = {}) {
    Events whole = events_of({stream}, limits);
    std::vector<Bytes> bytewise;
    for (std::size_t at = 0; at < stream.size(); ++at) {
        CAPTURE(at);
        bytewise.push_back(stream.subspan(at, 1));
        REQUIRE(events_of({stream.first(at), stream.subspan(at)}, limits) == whole);
        REQUIRE(events_of(Random(at).cut(stream), limits) == whole);
    }
    REQUIRE(events_of(bytewise, limits) == whole);
    return whole;
}

Events decoded(std::string_view text, const FrameLimits& limits = {}) {
    return decoded(from_hex(text), limits);
}

struct Decoding {
    Error feed(std::string_view text) { return decoder.feed(from_hex(text)); }

    Events events;
    FrameDecoder decoder;
    Subscription frames = decoder.subscribe(FrameType::amqp, recording_to(events));
};

TEST_CASE("a frame gives its channel and performative", "[SRS-001][SRS-051][SRS-052][SRS-055]") {
    CHECK(decoded("0000000f 02 00 0102 00 53 16 c0 02 01 43") == Events{"258 005316c0020143 "});
    CHECK(decoded("00000010 03 00 0000 ffffffff 00 53 18 45") == Events{"0 00531845 "});
}

TEST_CASE("what follows the performative is payload, and is not decoded",
          "[SRS-002][SRS-004][SRS-056][SRS-067][SRS-068]") {
    CHECK(decoded("0000000f 02 00 0000 00 53 14 45 ff 'ab'  0000000d 02 00 0000 00 53 18 45 'c'") ==
          Events{"0 00531445 \xff"
                 "ab",
                 "0 00531845 c"});
}

TEST_CASE("an empty frame gives its channel", "[SRS-007][SRS-048]") {
    CHECK(decoded("00000008 02 00 0007  0000000c 03 00 0008 00000000") == Events{"7 empty", "8 empty"});
}

TEST_CASE_METHOD(Decoding, "a frame is delivered with its last byte", "[SRS-011][SRS-013][SRS-054]") {
    CHECK(feed("0000000e 02 00 0000 00 53 14 45 'a'") == Error{});
    CHECK(events.empty());
    CHECK(decoder.buffered() == 13);
    CHECK(feed("'b'") == Error{});
    CHECK(events == Events{"0 00531445 ab"});
    CHECK(decoder.buffered() == 0);
}

TEST_CASE_METHOD(Decoding, "a frame that arrives whole is not copied", "[SRS-068]") {
    const Buffer bytes = from_hex("00 0000  0000000d 02 00 0000 00 53 14 45 'p'");
    bool in_place = false;
    FrameHandlers handlers = recording_to(events);
    handlers.on_frame = [&](std::uint16_t, const Value&, Bytes payload) {
        in_place = payload.data() == &bytes.back();
    };
    frames = {};
    frames = decoder.subscribe(FrameType::amqp, handlers);
    feed("00000008 02");
    decoder.feed(bytes);
    CHECK(in_place);
}

TEST_CASE("only the nine performatives are decoded", "[SRS-003]") {
    for (unsigned code = 0; code < 256; ++code) {
        const Item body = described(code, list({}));
        const bool lawful = code >= 0x10 && code <= 0x18;
        CHECK(events_of({frame(0, body)}) ==
              Events{lawful ? "0 " + to_hex(body.encode()) + " " : failure(Errc::bad_performative, 8)});
    }
    CHECK(decoded("00000009 02 00 0000 45") == Events{failure(Errc::bad_performative, 8)});
}

TEST_CASE("a frame too short for its channel is an error", "[SRS-049]") {
    for (const auto* text : {"00000000", "00000006 02 00", "00000007 02 00 00"}) {
        CHECK(decoded(text) == Events{failure(Errc::frame_too_short, 0)});
    }
    CHECK(decoded("00000008 01 00 0000") == Events{failure(Errc::bad_data_offset, 4)});
}

TEST_CASE("a frame over the maximum is an error from its size alone", "[SRS-069]") {
    CHECK(decoded(close_frame, {.max_frame_size = 12}) == Events{"0 00531845 "});
    CHECK(decoded("0000000d", {.max_frame_size = 12}) == Events{failure(Errc::frame_too_large, 0)});
}

TEST_CASE("a performative is checked to every depth, within limits", "[SRS-060]") {
    const auto close_with = [](std::string_view field) {
        return frame(0, described(0x18, list({raw(from_hex(field))})));
    };
    CHECK(decoded(close_with("c0 03 01 56 02")) == Events{failure(Errc::bad_boolean, 18)});
    CHECK(decoded(close_with("00 c0 02 01 ff 40")) == Events{failure(Errc::bad_format_code, 18)});
    CHECK(decoded(close_with("c0 02 01 45"), {.max_depth = 3}) == Events{"0 005318c00501c0020145 "});
    CHECK(decoded(close_with("c0 02 01 45"), {.max_depth = 2}) == Events{failure(Errc::too_deep, 17)});
    CHECK(decoded(close_with("f0 00000005 ffffffff 40"), {.max_values = 99}) ==
          Events{failure(Errc::too_many_values, 24)});
    CHECK(decoded("0000000d 02 00 0000 00 53 18 c0 09") == Events{failure(Errc::truncated, 8)});
}

TEST_CASE_METHOD(Decoding, "an error is reported once, and nothing follows it",
                 "[SRS-050][SRS-060][SRS-069]") {
    const Error error{Errc::bad_frame_type, 5};
    CHECK(decoder.feed(join({from_hex(heartbeat), from_hex("00000008 02 09 0000"), from_hex(close_frame)})) ==
          error);
    CHECK(feed(close_frame) == error);
    CHECK(feed("00000000") == error);
    CHECK(events == Events{"0 empty", failure(Errc::bad_frame_type, 5)});
}

TEST_CASE_METHOD(Decoding, "each frame type has its own subscriber, and all hear of an error", "[SRS-013]") {
    feed(sasl_init_frame);
    Events sasl_events;
    const Subscription sasl = decoder.subscribe(FrameType::sasl, recording_to(sasl_events));
    feed(sasl_init_frame);
    feed(close_frame);
    feed("00000008 02 01 0000");
    CHECK(events == Events{"0 00531845 ", failure(Errc::bad_performative, 8)});
    CHECK(sasl_events == Events{"0 00534145 ", failure(Errc::bad_performative, 8)});
}

TEST_CASE_METHOD(Decoding, "a frame type has one subscriber at a time", "[SRS-014]") {
    CHECK_THROWS_AS(decoder.subscribe(FrameType::amqp, recording_to(events)), std::invalid_argument);
    CHECK_THROWS_AS(decoder.subscribe(FrameType{2}, recording_to(events)), std::invalid_argument);
    feed(heartbeat);
    CHECK(events == Events{"0 empty"});
}

TEST_CASE("a subscription needs its handlers", "[SRS-012]") {
    Events events;
    const auto [on_frame, on_empty_frame, on_error] = recording_to(events);
    FrameDecoder decoder;
    const std::array<FrameHandlers, 3> lacking{{{nullptr, on_empty_frame, on_error},
                                                {on_frame, nullptr, on_error},
                                                {on_frame, on_empty_frame, nullptr}}};
    for (const FrameHandlers& handlers : lacking) {
        CHECK_THROWS_AS(decoder.subscribe(FrameType::amqp, handlers), std::invalid_argument);
    }
    CHECK_THROWS_AS(decoder.subscribe_to_protocol_headers(nullptr), std::invalid_argument);
    CHECK_NOTHROW(decoder.subscribe(FrameType::sasl, lacking[1]));
}

TEST_CASE("a subscription ends with its owner, and frees its handlers", "[SRS-015][SRS-017]") {
    Events events;
    FrameDecoder decoder;
    const auto captured = std::make_shared<int>();
    {
        FrameHandlers handlers = recording_to(events);
        handlers.on_error = [captured](Error) {};
        const Subscription frames = decoder.subscribe(FrameType::amqp, std::move(handlers));
        decoder.feed(from_hex(heartbeat));
    }
    CHECK(captured.use_count() == 1);
    CHECK(decoder.feed(from_hex(close_frame)) == Error{});
    CHECK(events == Events{"0 empty"});
}

TEST_CASE_METHOD(Decoding, "a subscription and its decoder move, and end in either order", "[SRS-016]") {
    const Subscription moved = std::move(frames);
    frames = {};
    feed("00000008 02");
    {
        FrameDecoder short_lived = std::move(decoder);
        short_lived.feed(from_hex("00 0003"));
    }
    CHECK(events == Events{"3 empty"});
}

TEST_CASE_METHOD(Decoding, "a handler may replace its own subscription and the frame size") {
    FrameHandlers first = recording_to(events);
    first.on_empty_frame = [this,
                            name = std::string("a handler that outlives its subscription")](std::uint16_t) {
        frames = {};
        frames = decoder.subscribe(FrameType::amqp, recording_to(events));
        decoder.set_max_frame_size(8);
        events.push_back(name);
    };
    frames = {};
    frames = decoder.subscribe(FrameType::amqp, first);
    decoder.feed(join({from_hex(heartbeat), from_hex(heartbeat), from_hex(close_frame)}));
    CHECK(events ==
          Events{"a handler that outlives its subscription", "0 empty", failure(Errc::frame_too_large, 0)});
}

TEST_CASE_METHOD(Decoding, "a handler that feeds or throws ends the decoder") {
    const Subscription headers =
        decoder.subscribe_to_protocol_headers([this](const ProtocolHeader&) { feed(heartbeat); });
    CHECK_THROWS_AS(decoder.feed(protocol_header()), std::logic_error);
    CHECK_THROWS_AS(feed(heartbeat), std::logic_error);
    CHECK(events.empty());
}

TEST_CASE("a protocol header without a subscriber is an error") {
    CHECK(decoded(protocol_header()) == Events{failure(Errc::frame_too_large, 0)});
}

TEST_CASE("a whole connection passes from decoder to encoder unchanged, however it is cut", "[property]") {
    const Buffer stream = stream_of(amqp_conversation(), GENERATE(true, false));
    for (unsigned seed = 0; seed < 200; ++seed) {
        Buffer relayed;
        const FrameEncoder encoder(
            [&](Bytes piece, bool) { relayed.insert(relayed.end(), piece.begin(), piece.end()); });
        const auto on_error = [](Error error) { FAIL(error); };
        FrameDecoder decoder;
        const std::array subscriptions{
            decoder.subscribe_to_protocol_headers(
                [&](const ProtocolHeader& header) { encoder.encode_protocol_header(header); }),
            decoder.subscribe(FrameType::sasl, {[&](std::uint16_t, const Value& body, Bytes) {
                                                    REQUIRE_FALSE(encoder.encode_sasl(body.encoded()));
                                                },
                                                nullptr, on_error}),
            decoder.subscribe(FrameType::amqp,
                              {[&](std::uint16_t channel, const Value& performative, Bytes payload) {
                                   REQUIRE_FALSE(encoder.encode(channel, performative.encoded(), {payload}));
                               },
                               [&](std::uint16_t channel) { encoder.encode_empty(channel); }, on_error}),
        };
        for (const Bytes piece : Random(seed).cut(stream)) {
            decoder.feed(piece);
        }
        CAPTURE(seed);
        REQUIRE(relayed == stream);
    }
}

TEST_CASE("a stream cut short gives its whole frames, and no error", "[property]") {
    const Buffer one = frame(1, composite("transfer", {{"handle", 0}}), as_bytes("payload"));
    const Buffer stream = join({one, one, one});
    for (std::size_t size = 0; size <= stream.size(); ++size) {
        CHECK(events_of({Bytes(stream).first(size)}) ==
              Events(size / one.size(), "1 005314c0020143 payload"));
    }
}

TEST_CASE("a damaged stream gives the same events however it is cut", "[property]") {
    const Buffer lawful = stream_of(amqp_conversation(), true);
    const Bytes frames = Bytes(lawful).subspan(as_text(lawful).rfind("AMQP") + protocol_header_size);
    for (unsigned seed = 0; seed < 300; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        Buffer stream = join({frames});
        const std::size_t at = random.below(stream.size());
        stream[at] = static_cast<std::uint8_t>(random.below(256));
        REQUIRE(events_of(random.cut(stream)) == events_of({stream}));
    }
}

} // namespace
} // namespace mqlens::amqp
