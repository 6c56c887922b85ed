// SPDX-License-Identifier: MIT
#include "catch.hpp"
#include "hex.hpp"
#include "printing.hpp"

#include <mqlens/amqp/builder.hpp>
#include <mqlens/amqp/stream.hpp>

namespace mqlens::amqp {
namespace {

using namespace test;

struct Sending {
    /// What the sink was given, with "|" after each last piece.
    std::string sent;
    std::vector<Bytes> pieces;
    FrameEncoder encoder{[this](Bytes piece, bool last) {
        sent += to_hex(piece) + (last ? "|" : "");
        pieces.push_back(piece);
    }};
    const Buffer transfer = from_hex("00 53 14 c0 02 01 43");
};

TEST_CASE_METHOD(Sending, "a frame is its header, with the channel, then the performative",
                 "[SRS-005][SRS-022][SRS-025][SRS-030]") {
    CHECK(encoder.encode(0x4243, composite("detach", {{"handle", 1}}).encode()) == Error{});
    CHECK(sent == hex("00000010 02 00 4243 00 53 16 c0 03 01 52 01") + "|");
}

TEST_CASE_METHOD(Sending, "payloads follow the performative and count in the size",
                 "[SRS-006][SRS-009][SRS-026][SRS-027]") {
    CHECK(encoder.encode(0, transfer, {as_bytes("ab"), {}, as_bytes("c"), {}}) == Error{});
    CHECK(sent == hex("00000012 02 00 0000 00 53 14 c0 02 01 43 'abc'") + "|");
}

TEST_CASE_METHOD(Sending, "the sink gets the caller's own bytes", "[SRS-028][SRS-070]") {
    const std::array payloads{as_bytes("ab"), as_bytes("c")};
    REQUIRE(encoder.encode(0, transfer, payloads) == Error{});
    REQUIRE(pieces.size() == 4);
    CHECK(Bytes(transfer).begin() == pieces[1].begin());
    CHECK(payloads[0].begin() == pieces[2].begin());
    CHECK(payloads[1].begin() == pieces[3].begin());
}

TEST_CASE_METHOD(Sending, "only the nine performatives are encoded", "[SRS-008]") {
    for (unsigned code = 0; code < 256; ++code) {
        CAPTURE(code);
        const Buffer body = described(code, list({})).encode();
        const Error refused{Errc::bad_performative, 0};
        CHECK(encoder.encode(0, body) == (code >= 0x10 && code <= 0x18 ? Error{} : refused));
        CHECK(encoder.encode_sasl(body) == (code >= 0x40 && code <= 0x44 ? Error{} : refused));
    }
    CHECK(std::count(sent.begin(), sent.end(), '|') == 9 + 5);
    CHECK(encoder.encode(0, composite("close", {}, DescriptorForm::symbol).encode()) == Error{});
}

TEST_CASE_METHOD(Sending, "after an error the sink has been given nothing", "[SRS-024][SRS-029]") {
    CHECK(encoder.encode(0, {}) == Error{Errc::bad_performative, 0});
    CHECK(encoder.encode(0, from_hex("45")) == Error{Errc::bad_performative, 0});
    CHECK(encoder.encode(0, from_hex("00 53 14 40")) == Error{Errc::bad_performative, 0});
    CHECK(encoder.encode(0, from_hex("00 53 14 c0 09")) == Error{Errc::truncated, 0});
    CHECK(encoder.encode(0, from_hex("00 53 14 45 40")) == Error{Errc::trailing_bytes, 4});
    CHECK(encoder.encode(0, from_hex("00 53 14 c0 02 01 ff")) == Error{Errc::bad_format_code, 6});
    CHECK(pieces.empty());
}

TEST_CASE_METHOD(Sending, "a frame over the maximum size is not encoded", "[SRS-029]") {
    encoder.set_max_frame_size(16);
    CHECK(encoder.encode(0, transfer, {as_bytes("ab")}) == Error{Errc::frame_too_large, 0});
    CHECK(pieces.empty());
    CHECK(encoder.encode(0, transfer, {as_bytes("a")}) == Error{});
}

TEST_CASE_METHOD(Sending, "payloads that add up to 4 GiB do not wrap the size", "[SRS-029]") {
    encoder.set_max_frame_size(0xffffffff);
    const Buffer mebibyte(1U << 20U);
    CHECK(encoder.encode(0, transfer, std::vector<Bytes>(4'096, mebibyte)) ==
          Error{Errc::frame_too_large, 0});
}

TEST_CASE_METHOD(Sending, "an empty frame is a header alone", "[SRS-010][SRS-042][SRS-043][SRS-044]") {
    encoder.encode_empty(0xfffe);
    CHECK(sent == hex("00000008 02 00 fffe") + "|");
}

TEST_CASE_METHOD(Sending, "the encoder sends protocol headers and SASL frames") {
    encoder.encode_protocol_header({ProtocolId::sasl});
    CHECK(encoder.encode_sasl(from_hex("00 53 41 45")) == Error{});
    CHECK(sent == hex("'AMQP' 03 01 00 00") + "|" + hex("0000000c 02 01 0000 00 53 41 45") + "|");
}

TEST_CASE("an encoder needs a sink", "[SRS-024]") {
    CHECK_THROWS_AS(FrameEncoder(nullptr), std::invalid_argument);
}

TEST_CASE("a sink's failure reaches the caller", "[SRS-029][SRS-046]") {
    const FrameEncoder encoder([](Bytes, bool) { throw std::runtime_error("the socket is closed"); });
    CHECK_THROWS_AS(encoder.encode_empty(), std::runtime_error);
    CHECK_THROWS_AS(encoder.encode(0, composite("close").encode()), std::runtime_error);
}

} // namespace
} // namespace mqlens::amqp
