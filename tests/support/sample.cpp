// SPDX-License-Identifier: MIT
#include "sample.hpp"

#include "hex.hpp"

#include <stdexcept>

namespace mqlens::test {
namespace {

using amqp::Type;
using enum amqp::Type;

Type random_type(Random& random, unsigned depth) {
    if (depth > 0 && random.one_in(2)) {
        return std::array{list, map, array}[random.below(3)];
    }
    return static_cast<Type>(random.below(static_cast<unsigned>(list)));
}

template <typename Narrow>
std::uint64_t through(std::uint64_t bits) {
    return static_cast<std::uint64_t>(static_cast<Narrow>(bits));
}

std::uint64_t random_bits(Random& random, Type type) {
    const std::uint64_t bits = random.bits();
    switch (type) {
    case null: return 0;
    case boolean: return bits % 2;
    case uint8: return through<std::uint8_t>(bits);
    case uint16: return through<std::uint16_t>(bits);
    case uint32:
    case decimal32: return through<std::uint32_t>(bits);
    case int8: return through<std::int8_t>(bits);
    case int16: return through<std::int16_t>(bits);
    case int32: return through<std::int32_t>(bits);
    case character: return bits % 0x110000;
    case float32:
        return std::bit_cast<std::uint32_t>(static_cast<float>(static_cast<std::int64_t>(bits)) / 3);
    default: return bits;
    }
}

std::vector<Sample> random_descriptors(Random& random) {
    std::vector<Sample> descriptors;
    while (random.one_in(6)) {
        descriptors.push_back(random.one_in(2) ? Sample{uint64, random.bits()}
                                               : Sample{symbol, 0, random.letters(random.below(20))});
    }
    return descriptors;
}

Sample random_of_type(Random& random, Type type, unsigned depth);

std::vector<Sample> random_elements(Random& random, Type type, unsigned depth) {
    const bool many = random.one_in(16);
    const std::size_t count = many ? 250 + random.below(10) : random.below(5);
    std::vector<Sample> elements(type == map ? count / 2 * 2 : count);
    depth = many ? 0 : depth;
    const Type shared_type = random_type(random, depth);
    const std::vector<Sample> shared_descriptors = random_descriptors(random);
    for (Sample& element : elements) {
        element = random_of_type(random, type == array ? shared_type : random_type(random, depth), depth);
        element.descriptors = type == array ? shared_descriptors : random_descriptors(random);
    }
    return elements;
}

Sample random_of_type(Random& random, Type type, unsigned depth) {
    switch (type) {
    case decimal128:
    case uuid: return {type, 0, random.bytes(16)};
    case binary: return {type, 0, random.bytes(random.size())};
    case string:
    case symbol: return {type, 0, random.letters(random.size())};
    case list:
    case map:
    case array: return {type, 0, {}, random_elements(random, type, depth - 1)};
    default: return {type, random_bits(random, type)};
    }
}

amqp::Writer& write_bare(amqp::Writer& writer, const Sample& sample) {
    const std::uint64_t bits = sample.bits;
    const auto write_elements = [&] {
        for (const Sample& element : sample.elements) {
            write(writer, element);
        }
    };
    switch (sample.type) {
    case null: return writer.null();
    case boolean: return writer.boolean(bits != 0);
    case uint8: return writer.uint8(static_cast<std::uint8_t>(bits));
    case uint16: return writer.uint16(static_cast<std::uint16_t>(bits));
    case uint32: return writer.uint32(static_cast<std::uint32_t>(bits));
    case uint64: return writer.uint64(bits);
    case int8: return writer.int8(static_cast<std::int8_t>(bits));
    case int16: return writer.int16(static_cast<std::int16_t>(bits));
    case int32: return writer.int32(static_cast<std::int32_t>(bits));
    case int64: return writer.int64(static_cast<std::int64_t>(bits));
    case float32: return writer.float32(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    case float64: return writer.float64(std::bit_cast<double>(bits));
    case decimal32: return writer.decimal32(static_cast<std::uint32_t>(bits));
    case decimal64: return writer.decimal64(bits);
    case decimal128: return writer.decimal128(Bytes(sample.bytes).first<16>());
    case character: return writer.character(static_cast<char32_t>(bits));
    case timestamp: return writer.timestamp(static_cast<std::int64_t>(bits));
    case uuid: return writer.uuid(Bytes(sample.bytes).first<16>());
    case binary: return writer.binary(sample.bytes);
    case string: return writer.string(as_text(sample.bytes));
    case symbol: return writer.symbol(as_text(sample.bytes));
    case list: return writer.list(write_elements);
    case map: return writer.map(write_elements);
    default: return writer.array(element_type(sample), write_elements);
    }
}

std::vector<Sample> read_rest(amqp::Reader reader) {
    std::vector<Sample> samples;
    for (amqp::Value value; reader.next(value);) {
        samples.push_back(read(value));
    }
    if (reader.error()) {
        throw std::runtime_error(std::string(describe(reader.error().code)));
    }
    return samples;
}

std::uint64_t read_bits(const amqp::Value& value) {
    using detail::load_big_endian;
    switch (value.type()) {
    case boolean: return value.as_bool().value() ? 1 : 0;
    case float32:
    case decimal32: return load_big_endian<std::uint32_t>(value.content().data());
    case float64: return std::bit_cast<std::uint64_t>(value.as_real().value());
    case decimal64: return load_big_endian<std::uint64_t>(value.content().data());
    case character: return value.as_character().value();
    case timestamp: return static_cast<std::uint64_t>(value.as_timestamp().value());
    default: return value.as_unsigned().value_or(static_cast<std::uint64_t>(value.as_signed().value_or(0)));
    }
}

} // namespace

std::ostream& operator<<(std::ostream& out, const Sample& sample) {
    for (const Sample& descriptor : sample.descriptors) {
        out << '@' << descriptor << ' ';
    }
    out << type_name(sample.type) << '('
        << (sample.bits != 0 ? std::to_string(sample.bits) : to_hex(sample.bytes));
    for (const Sample& element : sample.elements) {
        out << element << ' ';
    }
    return out << ')';
}

Sample random_sample(Random& random, unsigned depth) {
    Sample sample = random_of_type(random, random_type(random, depth), depth);
    sample.descriptors = random_descriptors(random);
    return sample;
}

Type element_type(const Sample& array) {
    return array.elements.empty() ? uint32 : array.elements.front().type;
}

void write(amqp::Writer& writer, const Sample& sample) {
    for (const Sample& descriptor : sample.descriptors) {
        writer.descriptor([&] { write(writer, descriptor); });
    }
    write_bare(writer, sample);
}

Buffer encode(const Sample& sample) {
    amqp::Writer writer;
    write(writer, sample);
    return join({writer.bytes()});
}

Sample read(const amqp::Value& value) {
    Sample sample{value.type(), read_bits(value)};
    if (value.type() == decimal128 || (value.type() >= uuid && !value.is_compound())) {
        sample.bytes = join({value.content()});
    }
    sample.elements = read_rest(value.elements());
    for (amqp::Value inner = value; inner.is_described(); inner = inner.underlying()) {
        sample.descriptors.push_back(read(inner.descriptor()));
    }
    return sample;
}

std::vector<Sample> read_all(Bytes bytes) {
    return read_rest(amqp::Reader(bytes));
}

} // namespace mqlens::test
