// SPDX-License-Identifier: MIT
#include "catch.hpp"
#include "hex.hpp"
#include "proton.hpp"

namespace mqlens::amqp {
namespace {

using namespace test;

constexpr unsigned seeds = 2'000;

/// Proton holds one descriptor for a value.
void keep_one_descriptor(Sample& sample) {
    sample.descriptors.resize(std::min<std::size_t>(sample.descriptors.size(), 1));
    std::for_each(sample.elements.begin(), sample.elements.end(), keep_one_descriptor);
}

Sample sample_for_proton(unsigned seed) {
    Random random(seed);
    Sample sample = random_sample(random);
    keep_one_descriptor(sample);
    return sample;
}

TEST_CASE("Proton decodes the random values that we encode", "[property]") {
    for (unsigned seed = 0; seed < seeds; ++seed) {
        CAPTURE(seed);
        const Sample sample = sample_for_proton(seed);
        REQUIRE(proton_read_all(encode(sample)) == std::vector{sample});
    }
}

TEST_CASE("we decode the random values that Proton encodes", "[property]") {
    for (unsigned seed = 0; seed < seeds; ++seed) {
        CAPTURE(seed);
        const Sample sample = sample_for_proton(seed);
        const Buffer theirs = proton_encode(sample);
        REQUIRE(read_all(theirs) == std::vector{sample});
        REQUIRE(encode(sample).size() <= theirs.size());
    }
}

} // namespace
} // namespace mqlens::amqp
