// SPDX-License-Identifier: MIT
#include "catch.hpp"
#include "targets.hpp"

namespace mqlens::fuzz {
namespace {

TEST_CASE("each fuzz target passes on its seeds") {
    for (const Target& target : targets) {
        CAPTURE(target.name);
        for (const Buffer& seed : target.seeds()) {
            CHECK_NOTHROW(target.run(seed));
        }
    }
}

} // namespace
} // namespace mqlens::fuzz
