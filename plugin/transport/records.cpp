// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/transport/records.hpp"

namespace mqlens::plugin {
namespace {

bool lies_in(const Record& record, const Buffer& buffer) {
    const std::uint32_t offset = record.position - buffer.origin;
    if (record.level != buffer.level || offset >= buffer.bytes.size()) {
        return false;
    }
    return record.is_copy ? offset == 0 : record.size_or_copy <= buffer.bytes.size() - offset;
}

} // namespace

Buffer::Buffer(Bytes bytes, std::optional<std::uint32_t> position, std::uint8_t level)
    : bytes(bytes),
      origin(position ? *position
                      : static_cast<std::uint32_t>(std::hash<std::string_view>{}(as_text(bytes)))),
      level(level) {}

void Records::begin_packet(std::uint32_t packet) {
    // A read filter gives the number of a packet that it drops to the next one; the latest start counts.
    const bool last_is_empty = !starts_.empty() && starts_.back().first_record == records_.size();
    if (last_is_empty) {
        starts_.pop_back();
    }
    starts_.push_back({packet, static_cast<std::uint32_t>(records_.size())});
}

void Records::add(const Piece& piece, const analysis::Facts* facts, const Buffer& buffer) {
    const std::size_t size_or_copy = piece.offset ? piece.bytes.size() : copies_.size();
    if (!piece.offset) {
        copies_.emplace_back(piece.bytes.begin(), piece.bytes.end());
    }
    records_.push_back({facts, buffer.origin + piece.offset.value_or(0),
                        static_cast<std::uint32_t>(size_or_copy), piece.kind, buffer.level, piece.is_cut(),
                        !piece.offset});
}

Range Records::of_packet(std::uint32_t packet) const {
    const auto after =
        std::upper_bound(starts_.begin(), starts_.end(), packet,
                         [](std::uint32_t number, const Start& start) { return number < start.packet; });
    if (after == starts_.begin() || std::prev(after)->packet != packet) {
        return {};
    }
    return {std::prev(after)->first_record, after == starts_.end() ? records_.size() : after->first_record};
}

Range Records::take(Range& unseen, const Buffer& buffer) const {
    Range found{unseen.first, unseen.first};
    while (found.first < unseen.end && !lies_in(records_[found.first], buffer)) {
        ++found.first;
    }
    // Two buffers may be alike. Within one, copies come first and then offsets only rise.
    std::int64_t previous_offset = -1;
    for (found.end = found.first; found.end < unseen.end; ++found.end) {
        const Record& record = records_[found.end];
        const std::int64_t offset = record.is_copy ? -1 : std::int64_t{record.position - buffer.origin};
        if (!lies_in(record, buffer) || (previous_offset >= 0 && offset <= previous_offset)) {
            break;
        }
        previous_offset = offset;
    }
    unseen.first = found.empty() ? unseen.first : found.end;
    return found;
}

Bytes Records::bytes_of(const Record& record, const Buffer& buffer) const {
    return record.is_copy ? Bytes(copies_[record.size_or_copy])
                          : buffer.bytes.subspan(record.position - buffer.origin, record.size_or_copy);
}

} // namespace mqlens::plugin
