// SPDX-License-Identifier: MIT
#include "catch.hpp"
#include "hex.hpp"
#include "printing.hpp"
#include "sample.hpp"
#include "trace.hpp"

#include <mqlens/amqp/writer.hpp>

namespace mqlens::amqp {
namespace {

using namespace test;

std::string written(const Writer& writer) {
    return to_hex(writer.bytes());
}

TEST_CASE("an integer takes its shortest encoding") {
    CHECK(written(Writer().uint32(0).uint32(1).uint32(255).uint32(256)) == hex("43 5201 52ff 7000000100"));
    CHECK(written(Writer().uint64(0).uint64(255).uint64(256)) == hex("44 53ff 800000000000000100"));
    CHECK(written(Writer().int32(127).int32(128).int32(-128).int32(-129)) ==
          hex("547f 7100000080 5480 71ffffff7f"));
    CHECK(written(Writer().int64(0).int64(-128).int64(128)) == hex("5500 5580 810000000000000080"));
    CHECK(written(Writer().uint8(0).uint16(1).int8(-1).int16(-2)) == hex("5000 600001 51ff 61fffe"));
}

TEST_CASE("the other fixed types have one encoding") {
    const Buffer sixteen = from_hex("00112233445566778899aabbccddeeff");
    CHECK(written(Writer().null().boolean(true).boolean(false)) == "404142");
    CHECK(written(Writer().float32(-2).float64(0.5)) == hex("72 c0000000 82 3fe0000000000000"));
    CHECK(written(Writer().decimal32(1).decimal64(2)) == hex("74 00000001 84 0000000000000002"));
    CHECK(written(Writer().character(U'€').timestamp(-1)) == hex("73 000020ac 83 ffffffffffffffff"));
    CHECK(written(Writer().decimal128(Bytes(sixteen).first<16>())) == "94" + to_hex(sixteen));
    CHECK(written(Writer().uuid(Bytes(sixteen).first<16>())) == "98" + to_hex(sixteen));
}

TEST_CASE("text and binary take a long size from 256 bytes") {
    const std::string text(256, 'x');
    const std::string all = to_hex(as_bytes(text));
    CHECK(written(Writer().string("").symbol("s").binary({})) == hex("a1 00 a3 01 's' a0 00"));
    CHECK(written(Writer().string(text.substr(1))) == "a1ff" + all.substr(2));
    CHECK(written(Writer().string(text)) == "b100000100" + all);
    CHECK(written(Writer().symbol(text)) == "b300000100" + all);
    CHECK(written(Writer().binary(as_bytes(text))) == "b000000100" + all);
}

TEST_CASE("a compound takes a long head only when its size or count needs one") {
    Writer writer;
    const auto nulls = [&](int count) {
        writer.clear();
        return [&writer, count] {
            for (int index = 0; index < count; ++index) {
                writer.null();
            }
        };
    };
    CHECK(written(writer.list(nulls(0))) == "45");
    CHECK(written(writer.map(nulls(0))) == "c10100");
    CHECK(written(writer.list(nulls(254))).starts_with("c0fffe40"));
    CHECK(written(writer.list(nulls(255))).starts_with(hex("d0 00000103 000000ff 40")));
    CHECK(writer.bytes().size() == 9 + 255);
    CHECK(written(writer.map(nulls(256))).starts_with(hex("d1 00000104 00000100 40")));
    CHECK(written(writer.array(Type::null, nulls(255))) == hex("e0 02 ff 40"));
    CHECK(written(writer.array(Type::null, nulls(256))) == hex("f0 00000005 00000100 40"));
}

TEST_CASE("a composite leaves out its last nulls, and a list does not") {
    Writer writer;
    SECTION("composite") {
        writer.composite(Descriptor::flow, [&] { writer.null().uint32(0x40).null().null(); });
        writer.composite(Descriptor::end, [&] { writer.null(); });
        writer.composite("x", [&] { writer.descriptor(Descriptor{1}).null().null(); });
        CHECK(written(writer) ==
              hex("00 53 13 c0 04 02 40 52 40   00 53 17 45   00 a3 01 'x' c0 05 01 00 53 01 40"));
    }
    SECTION("list") {
        CHECK(written(writer.list([&] { writer.boolean(true).null(); })) == hex("c0 03 02 41 40"));
    }
}

TEST_CASE("an array takes the narrowest constructor that fits every element") {
    Writer writer;
    const auto array = [&](Type type, const auto& write_elements) {
        writer.clear();
        return written(writer.array(type, write_elements));
    };
    CHECK(array(Type::symbol, [] {}) == hex("e0 02 00 a3"));
    CHECK(array(Type::boolean, [&] { writer.boolean(true).boolean(false); }) == hex("e0 04 02 56 01 00"));
    CHECK(array(Type::uint32, [&] { writer.uint32(0).uint32(0); }) == hex("e0 04 02 52 00 00"));
    CHECK(array(Type::uint32, [&] { writer.uint32(0).uint32(256); }) == hex("e0 0a 02 70 00000000 00000100"));
    CHECK(array(Type::int32, [&] { writer.int32(-1).int32(128); }) == hex("e0 0a 02 71 ffffffff 00000080"));
    CHECK(array(Type::string, [&] {
              writer.string("a").string(std::string(256, 'b'));
          }).starts_with(hex("f0 0000010e 00000002 b1 00000001 'a' 00000100 'b'")));
    CHECK(array(Type::list, [&] { writer.list([] {}).list([&] { writer.null(); }); }) ==
          hex("e0 07 02 c0 01 00 02 01 40"));
    CHECK(array(Type::array, [&] { writer.array(Type::uint8, [&] { writer.uint8(7); }); }) ==
          hex("e0 06 01 e0 03 01 50 07"));
    CHECK(array(Type::list, [&] {
              writer.composite(Descriptor::accepted, [] {}).composite(Descriptor::accepted, [] {});
          }) == hex("e0 09 02 00 53 24 c0 01 00 01 00"));
    CHECK(array(Type::uuid, [&] { writer.descriptor("d"); }) == hex("e0 06 00 00 a3 01 'd' 98"));
}

TEST_CASE("the writer refuses an odd map and a mixed array") {
    Writer writer;
    CHECK_THROWS_AS(writer.map([&] { writer.null(); }), std::invalid_argument);
    CHECK_THROWS_AS(writer.array(Type::uint32, [&] { writer.uint32(1).uint64(1); }), std::invalid_argument);
    CHECK_THROWS_AS(writer.array(Type::null, [&] { writer.descriptor("a").null().null(); }),
                    std::invalid_argument);
    writer.clear();
    CHECK(written(writer.list([&] { writer.null(); })) == hex("c0 02 01 40"));
}

TEST_CASE("the writer frames what it is given") {
    Writer writer;
    writer.protocol_header({ProtocolId::tls}).empty_frame(1);
    writer.frame(FrameType::amqp, 0xfffe,
                 [&] { writer.composite(Descriptor::transfer, [] {}).raw(as_bytes("p")); });
    CHECK(written(writer) ==
          hex("'AMQP' 02 01 00 00   00000008 02 00 0001   0000000d 02 00 fffe 00 53 14 45 'p'"));
}

TEST_CASE("random values read back as they were written", "[property]") {
    for (unsigned seed = 0; seed < 2'000; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        const Sample sample = random_sample(random);
        REQUIRE(read_all(encode(sample)) == std::vector{sample});
    }
}

TEST_CASE("for_each gives what next gives, from whole, cut and damaged bytes", "[property]") {
    for (unsigned seed = 0; seed < 3'000; ++seed) {
        Random random(seed);
        Buffer bytes = join({encode(random_sample(random, 2)), encode(random_sample(random, 1))});
        if (random.one_in(3)) {
            bytes = join({Bytes(bytes).first(random.below(bytes.size()))});
        } else if (random.one_in(2)) {
            const std::size_t at = random.below(bytes.size());
            bytes[at] = static_cast<std::uint8_t>(random.below(256));
        }
        CAPTURE(seed);
        REQUIRE(trace_for_each(bytes) == trace_next(bytes));
    }
}

TEST_CASE("a random value cut at any length is truncated", "[property]") {
    for (unsigned seed = 0; seed < 300; ++seed) {
        Random random(seed);
        const Buffer bytes = encode(random_sample(random, 2));
        std::vector<std::size_t> not_truncated;
        for (std::size_t size = 1; size < bytes.size(); ++size) {
            const Buffer cut = join({Bytes(bytes).first(size)}); // A copy, so that a sanitizer sees its end.
            Reader reader(cut);
            if (Value value; reader.next(value) || reader.error().code != Errc::truncated) {
                not_truncated.push_back(size);
            }
        }
        CAPTURE(seed, not_truncated);
        REQUIRE(not_truncated.empty());
    }
}

} // namespace
} // namespace mqlens::amqp
