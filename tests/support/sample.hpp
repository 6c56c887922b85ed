// SPDX-License-Identifier: MIT
//
// A plain model of an AMQP value, to hold encoders and decoders against one another.
#pragma once

#include "random.hpp"

#include <mqlens/amqp/writer.hpp>

#include <ostream>

namespace mqlens::test {

struct Sample {
    amqp::Type type = amqp::Type::null;
    std::uint64_t bits = 0; ///< Of a type up to eight bytes wide. Signed numbers are extended.
    Buffer bytes = {};
    std::vector<Sample> elements = {};
    std::vector<Sample> descriptors = {}; ///< The outermost first.

    bool operator==(const Sample&) const = default;
};

std::ostream& operator<<(std::ostream& out, const Sample& sample);

/// Any type, nested up to `depth`, with sizes and numbers that favour the edges between encodings.
Sample random_sample(Random& random, unsigned depth = 4);
/// That of the first element; uint if there is none.
amqp::Type element_type(const Sample& array);

void write(amqp::Writer& writer, const Sample& sample);
Buffer encode(const Sample& sample);
/// Throws std::runtime_error if the value does not decode.
Sample read(const amqp::Value& value);
std::vector<Sample> read_all(Bytes bytes);

} // namespace mqlens::test
