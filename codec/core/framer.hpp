// SPDX-License-Identifier: MIT
//
// Cuts one direction of a captured stream into frames, and finds its way back after damage.
//
// Where the transport can reassemble, the framer asks it to, since only the transport sees segments that
// arrive out of order. It keeps bytes itself where the transport cannot, and while it hunts for a boundary,
// because a false candidate must not make the transport swallow the stream.
#pragma once

#include "core/syntax.hpp"

#include <optional>
#include <vector>

namespace mqlens {

struct Segment {
    Bytes bytes;
    /// What the snap length cut from its end.
    std::uint32_t missing = 0;
    /// Of the first byte in the stream, modulo 2^32. Without one, the segment follows on from the last.
    std::optional<std::uint32_t> position = {};
    /// Whether the transport can keep the tail, and present it again with more bytes behind it.
    bool can_defer = false;
    /// Whether the direction is known to start here. Only the first segment is asked.
    bool at_start = true;
    /// It may start with the last segment's tail over again, as in a recording of a transport that defers.
    bool may_repeat_tail = false;
};

struct Gap {
    enum class Cause : std::uint8_t { none, late_start, loss, snap_length, bad_bytes };
    Cause cause = Cause::none;
    std::uint64_t bytes = 0; ///< Missing, or present but belonging to no whole frame.
};

struct Piece {
    enum class Kind : std::uint8_t {
        frame,      ///< Or a greeting.
        bad_header, ///< A head whose length cannot be trusted.
        too_large,  ///< A head whose length is over the maximum.
        foreign,    ///< The direction opens with some other protocol.
    };
    Kind kind = Kind::frame;
    Bytes bytes;
    /// As declared.
    std::uint64_t size = 0;
    /// Where it starts in the segment. Empty if it started in an earlier one.
    std::optional<std::uint32_t> offset = {};
    /// What lies between the previous piece and this one.
    Gap gap = {};

    [[nodiscard]] bool is_cut() const { return kind == Kind::frame && bytes.size() < size; }
};

/// What one segment completed. Use the same object again to reuse its memory.
struct Harvest {
    struct Deferral {
        std::uint32_t offset = 0;
        std::optional<std::uint32_t> needed; ///< Empty while the length is unknown.
    };

    std::vector<Piece> pieces;
    /// The tail that the transport is to keep.
    std::optional<Deferral> deferral;
    /// Owns the pieces that the framer joined itself.
    std::vector<std::uint8_t> joined;
};

class Framer {
public:
    /// `max_frame_size` bounds the value of the length prefix.
    Framer(const Syntax& syntax, std::uint32_t max_frame_size);

    /// Bytes that were fed before are passed over. The pieces borrow from the segment and the harvest.
    void feed(const Segment& segment, Harvest& harvest);
    /// For a transport without positions that learns of a gap in another way.
    void lose(Gap gap);

    /// Part of a frame has been seen, and the rest is awaited.
    [[nodiscard]] bool is_mid_frame() const { return deferred_ || !carry_.empty(); }
    /// Bytes were lost or skipped, and no frame has been found since.
    [[nodiscard]] const Gap& open_gap() const { return gap_; }
    /// How many bytes before `position` neither the framer nor its transport can be holding.
    [[nodiscard]] std::uint32_t shortfall(std::uint32_t position) const;
    [[nodiscard]] bool has_started() const { return state_ != State::fresh; }

private:
    enum class State : std::uint8_t { fresh, opening, in_step, hunting };
    struct Window;

    std::optional<Window> admit(const Segment& segment);
    bool step(Window& window, Harvest& harvest);
    bool open(Window& window, Harvest& harvest);
    bool find_boundary(Window& window);
    bool take_frame(Window& window, Harvest& harvest);
    [[nodiscard]] bool can_trust(Extent extent, Bytes rest) const;
    void emit(Piece::Kind kind, std::size_t shown, std::uint64_t size, const Window& window,
              Harvest& harvest);
    void keep_tail(const Window& window, const Segment& segment, Harvest& harvest);
    void add_gap(Gap::Cause cause, std::uint64_t bytes);

    const Syntax* syntax_;
    std::vector<std::uint8_t> carry_;
    Gap gap_;
    std::uint32_t max_frame_size_;
    std::uint32_t wanted_ = 0;             ///< The position of the next byte of interest.
    std::uint32_t next_segment_ = 0;       ///< Where a segment without a position starts.
    std::optional<std::uint32_t> awaited_; ///< The end of the frame in progress.
    State state_ = State::fresh;
    std::uint8_t probation_ = 0; ///< Frames still to be checked strictly after a hunt.
    bool deferred_ = false;
};

} // namespace mqlens
