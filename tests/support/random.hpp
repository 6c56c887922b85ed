// SPDX-License-Identifier: MIT
#pragma once

#include <mqlens/bytes.hpp>

#include <algorithm>
#include <random>

namespace mqlens::test {

/// Gives the same numbers for a seed with every standard library, which the distributions do not.
class Random {
public:
    explicit Random(std::uint64_t seed) : engine_(seed) {}

    std::uint64_t below(std::uint64_t bound) { return engine_() % bound; }
    bool one_in(std::uint64_t odds) { return below(odds) == 0; }

    /// Half the time, next to a power of two or to its negative.
    std::uint64_t bits() {
        if (one_in(2)) {
            return engine_();
        }
        const std::uint64_t power = std::uint64_t{1} << (one_in(2) ? below(9) : below(64));
        const std::uint64_t near = power + below(3) - 1;
        return one_in(3) ? ~near : near;
    }

    /// Mostly small; sometimes about 255, where encodings change.
    std::size_t size() { return one_in(8) ? 245 + below(16) : below(12); }

    Buffer bytes(std::size_t count) { return filled(count, 0, 256); }
    Buffer letters(std::size_t count) { return filled(count, 'a', 26); }

    /// Cuts `stream` into pieces, of which some are empty.
    std::vector<Bytes> cut(Bytes stream) {
        std::vector<Bytes> pieces;
        for (const std::uint64_t longest = 1 + size(); !stream.empty();) {
            pieces.push_back(stream.first(std::min<std::size_t>(below(longest + 1), stream.size())));
            stream = stream.subspan(pieces.back().size());
        }
        return pieces;
    }

private:
    Buffer filled(std::size_t count, unsigned lowest, unsigned choices) {
        Buffer bytes(count);
        std::generate(bytes.begin(), bytes.end(),
                      [&] { return static_cast<std::uint8_t>(lowest + below(choices)); });
        return bytes;
    }

    std::mt19937_64 engine_;
};

} // namespace mqlens::test
