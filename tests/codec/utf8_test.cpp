// SPDX-License-Identifier: MIT
#include "catch.hpp"
#include "codec/core/utf8.hpp"

#include <cctype>
#include <string>

namespace mqlens {
namespace {

TEST_CASE("one byte in any place decides whether text is printable ASCII") {
    CHECK(is_printable_ascii(""));
    std::size_t wrong = 0;
    for (const char filler : {' ', '~'}) {
        for (std::size_t size = 1; size <= 25; ++size) {
            for (std::size_t place = 0; place < size; ++place) {
                for (int byte = 0; byte < 256; ++byte) {
                    std::string text(size, filler);
                    text[place] = static_cast<char>(byte);
                    wrong += is_printable_ascii(text) != (std::isprint(byte) != 0) ? 1 : 0;
                }
            }
        }
    }
    CHECK(wrong == 0);
}

} // namespace
} // namespace mqlens
