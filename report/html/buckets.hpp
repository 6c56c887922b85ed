// SPDX-License-Identifier: MIT
#pragma once

#include "report/html/page_source.hpp"

namespace mqlens::report {

/// What a cell stands for, beside the tick of its first event.
struct Extent {
    Tick last_at = 0;
    std::uint32_t first_packet = 0;
    std::uint32_t last_packet = 0;
};

/// Events over time, in a bounded number of cells. Each has its own until there are too many; then the spans
/// that the cells stand for are doubled. A `Cell` has the tick `at` of its first event and an `extent`, and
/// can `absorb` a later one.
template <typename Cell>
class Buckets {
public:
    explicit Buckets(std::size_t most) : most_(most) {}

    /// One that comes too early counts with the latest.
    void add(Cell event, std::uint32_t packet) {
        event.extent = {event.at, packet, packet};
        append(event);
        while (cells_.size() > most_) {
            width_ *= 2;
            for (const Cell& cell : std::exchange(cells_, {})) {
                append(cell);
            }
        }
    }

    [[nodiscard]] const std::vector<Cell>& cells() const { return cells_; }
    [[nodiscard]] Tick width() const { return width_; }

private:
    void append(const Cell& cell) {
        if (!cells_.empty() && cell.at / width_ <= cells_.back().at / width_) {
            Extent& extent = cells_.back().extent;
            extent = {std::max(extent.last_at, cell.extent.last_at),
                      std::min(extent.first_packet, cell.extent.first_packet),
                      std::max(extent.last_packet, cell.extent.last_packet)};
            cells_.back().absorb(cell);
        } else {
            cells_.push_back(cell);
        }
    }

    std::size_t most_;
    Tick width_ = 1;
    std::vector<Cell> cells_;
};

} // namespace mqlens::report
