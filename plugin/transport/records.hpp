// SPDX-License-Identifier: GPL-2.0-or-later
//
// Where the first pass found each frame. Later passes only look here, so they agree in any order.
//
// They are not handed the same buffers: TCP regroups what it has reassembled, and leaves out the calls that
// completed nothing. A record is therefore keyed by its packet and its position in the stream.
#pragma once

#include "analysis/facts.hpp"
#include "core/framer.hpp"

#include <deque>

namespace mqlens::plugin {

struct Record {
    /// Null for a WebSocket frame that we only pass on.
    const analysis::Facts* facts = nullptr;
    /// Of the frame; or of the buffer that completed it, if it is a copy.
    std::uint32_t position = 0;
    /// The bytes captured; or the number of the copy.
    std::uint32_t size_or_copy = 0;
    Piece::Kind kind = Piece::Kind::frame;
    std::uint8_t level = 0; ///< Tells the streams apart where one lies inside another.
    bool is_cut : 1 = false;
    bool is_copy : 1 = false;
    /// The transport was asked to keep what follows it.
    bool defers_rest : 1 = false;
};

/// A buffer from a transport, as records know it.
struct Buffer {
    /// Where the transport gives no position, the buffer is the same in every pass, so its hash serves.
    Buffer(Bytes bytes, std::optional<std::uint32_t> position, std::uint8_t level);

    Bytes bytes;
    std::uint32_t origin;
    std::uint8_t level;
};

/// Indexes into the records.
struct Range {
    std::size_t first = 0;
    std::size_t end = 0;

    [[nodiscard]] bool empty() const { return first == end; }
};

class Records {
public:
    /// Starts the records of a packet's first visit.
    void begin_packet(std::uint32_t packet);
    void add(const Piece& piece, const analysis::Facts* facts, const Buffer& buffer);
    void defer_after_last() { records_.back().defers_rest = true; }

    [[nodiscard]] std::size_t size() const { return records_.size(); }
    const Record& operator[](std::size_t index) const { return records_[index]; }
    [[nodiscard]] Range of_packet(std::uint32_t packet) const;
    /// Takes the records that lie in the buffer off the front of `unseen`.
    Range take(Range& unseen, const Buffer& buffer) const;

    [[nodiscard]] Bytes bytes_of(const Record& record, const Buffer& buffer) const;

private:
    struct Start {
        std::uint32_t packet;
        std::uint32_t first_record;
    };

    std::deque<Record> records_;
    std::deque<Start> starts_;
    /// The frames that no transport reassembled for us.
    std::deque<std::vector<std::uint8_t>> copies_;
};

} // namespace mqlens::plugin
