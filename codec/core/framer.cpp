// SPDX-License-Identifier: MIT
#include "core/framer.hpp"

#include "core/hunt.hpp"

namespace mqlens {
namespace {

constexpr std::uint8_t frames_on_probation = 3;
// Further back than this is no retransmission: the port pair has been reused, or the count has wrapped.
constexpr std::int32_t furthest_retransmission = 1 << 29;
// Positions compare as serial numbers, so the end of a frame can lie no further ahead.
constexpr std::uint64_t furthest_ahead = (1U << 31U) - 1;

std::int32_t distance(std::uint32_t from, std::uint32_t to) {
    return static_cast<std::int32_t>(to - from);
}

} // namespace

/// The bytes carried over from earlier segments, then the new ones.
struct Framer::Window {
    Bytes bytes;
    std::size_t carried = 0;
    std::uint32_t skipped = 0; ///< Bytes of the segment that come before the new ones.
    std::uint32_t missing = 0;
    std::uint32_t end = 0; ///< The position after the last byte.
    std::size_t at = 0;

    [[nodiscard]] Bytes rest() const { return bytes.subspan(at); }
    [[nodiscard]] std::uint32_t position() const { return end - static_cast<std::uint32_t>(rest().size()); }
    [[nodiscard]] std::optional<std::uint32_t> offset_in_segment() const {
        return at < carried ? std::nullopt
                            : std::optional(skipped + static_cast<std::uint32_t>(at - carried));
    }
};

Framer::Framer(const Syntax& syntax, std::uint32_t max_frame_size)
    : syntax_(&syntax), max_frame_size_(static_cast<std::uint32_t>(std::min(
                            std::uint64_t{max_frame_size} + syntax.uncounted_size(), furthest_ahead))) {}

void Framer::feed(const Segment& segment, Harvest& harvest) {
    harvest.pieces.clear();
    harvest.deferral.reset();
    harvest.joined = std::vector<std::uint8_t>();
    if (std::optional<Window> window = admit(segment)) {
        while (window->at < window->bytes.size() && step(*window, harvest)) {
        }
        keep_tail(*window, segment, harvest);
    }
}

void Framer::lose(Gap gap) {
    add_gap(gap.cause, gap.bytes + carry_.size());
    carry_ = std::vector<std::uint8_t>();
    awaited_.reset();
    deferred_ = false;
    wanted_ = next_segment_;
    state_ = state_ == State::fresh ? State::fresh : State::hunting;
}

std::uint32_t Framer::shortfall(std::uint32_t position) const {
    const std::uint32_t held =
        deferred_ ? awaited_.value_or(next_segment_ + static_cast<std::uint32_t>(syntax_->head_size())) - 1
                  : wanted_;
    return static_cast<std::uint32_t>(std::max(distance(held, position), 0));
}

std::optional<Framer::Window> Framer::admit(const Segment& segment) {
    if (segment.may_repeat_tail && !segment.position && !carry_.empty() &&
        as_text(segment.bytes).starts_with(as_text(carry_))) {
        next_segment_ = wanted_ -= static_cast<std::uint32_t>(std::exchange(carry_, {}).size());
    }
    const std::uint32_t start = segment.position.value_or(next_segment_);
    const auto captured = static_cast<std::uint32_t>(segment.bytes.size());
    if (state_ == State::fresh) {
        wanted_ = start;
        add_gap(segment.at_start ? Gap::Cause::none : Gap::Cause::late_start, 0);
        state_ = gap_.cause == Gap::Cause::none ? State::opening : State::hunting;
    }
    if (const std::int32_t ahead = distance(wanted_, start); ahead > 0 || ahead < -furthest_retransmission) {
        // A loss inside a frame of known length leaves the next boundary known.
        const bool keeps_step = ahead > 0 && awaited_ && distance(start, *awaited_) >= 0;
        const std::uint32_t resume = keeps_step ? awaited_.value_or(start) : start;
        lose({Gap::Cause::loss, ahead > 0 ? resume - wanted_ : 0});
        state_ = keeps_step ? State::in_step : State::hunting;
        wanted_ = resume;
    }
    const std::uint32_t seen = wanted_ - start;
    if (seen >= captured + segment.missing) {
        next_segment_ = segment.position ? next_segment_ : start + captured + segment.missing;
        return std::nullopt;
    }
    const std::uint32_t skipped = std::min(seen, captured);
    Window window{segment.bytes.subspan(skipped), carry_.size(), skipped, segment.missing, start + captured};
    if (!carry_.empty()) {
        carry_.insert(carry_.end(), window.bytes.begin(), window.bytes.end());
        window.bytes = carry_;
    }
    wanted_ = next_segment_ = window.end + window.missing;
    awaited_.reset();
    deferred_ = false;
    return window;
}

// Returns false when it needs more bytes.
bool Framer::step(Window& window, Harvest& harvest) {
    switch (state_) {
    case State::opening: return open(window, harvest);
    case State::hunting: return find_boundary(window);
    default: return take_frame(window, harvest);
    }
}

bool Framer::open(Window& window, Harvest& harvest) {
    const Bytes rest = window.rest();
    const Match match = syntax_->opens(rest);
    const Extent extent = syntax_->measure(rest);
    if (match == Match::maybe || extent.kind == Extent::Kind::unknown) {
        return false;
    }
    state_ = State::in_step;
    if (match == Match::no && (extent.kind != Extent::Kind::sound || extent.size > max_frame_size_)) {
        emit(Piece::Kind::foreign, rest.size(), rest.size(), window, harvest);
        state_ = State::hunting;
        ++window.at;
    }
    return true;
}

bool Framer::find_boundary(Window& window) {
    const bool is_first_byte = gap_.cause == Gap::Cause::late_start && gap_.bytes == 0;
    if (is_first_byte && syntax_->opens(window.rest()) == Match::yes) {
        gap_ = {}; // Only the transport's own handshake was missed.
        state_ = State::in_step;
        return true;
    }
    // A segment that starts with frames of its own shows up a carried candidate as false.
    const bool gives_up = window.at < window.carried &&
                          chain_length(*syntax_, window.bytes.subspan(window.carried), max_frame_size_) > 0;
    const Trail trail =
        hunt(*syntax_, window.rest(), max_frame_size_, gives_up ? window.carried - window.at : 0);
    window.at += trail.offset;
    add_gap(Gap::Cause::bad_bytes, trail.offset);
    // The rest of a cut frame will never come to confirm it.
    if (trail.frames == 0 && (window.missing == 0 || syntax_->recognise(window.rest()) != Match::yes)) {
        return false;
    }
    state_ = State::in_step;
    probation_ = trail.frames < frames_on_probation ? frames_on_probation : 0;
    return true;
}

bool Framer::take_frame(Window& window, Harvest& harvest) {
    const Bytes rest = window.rest();
    const Extent extent = syntax_->measure(rest);
    if (extent.kind == Extent::Kind::unknown) {
        return false;
    }
    if (!can_trust(extent, rest)) {
        // So soon after a hunt, the fault is more likely ours than the sender's.
        if (probation_ == 0) {
            emit(extent.size > max_frame_size_ ? Piece::Kind::too_large : Piece::Kind::bad_header,
                 std::min(rest.size(), syntax_->head_size()), extent.size, window, harvest);
        }
        add_gap(Gap::Cause::bad_bytes, 1);
        state_ = State::hunting;
        ++window.at;
        return true;
    }
    if (extent.size > rest.size()) {
        awaited_ = window.position() + static_cast<std::uint32_t>(extent.size);
        if (window.missing > 0) {
            emit(Piece::Kind::frame, rest.size(), extent.size, window, harvest);
            window.at = window.bytes.size();
        }
        return false;
    }
    emit(Piece::Kind::frame, extent.size, extent.size, window, harvest);
    window.at += extent.size;
    probation_ = probation_ > 0 ? probation_ - 1 : 0;
    return true;
}

bool Framer::can_trust(Extent extent, Bytes rest) const {
    if (extent.kind == Extent::Kind::absurd || extent.size > max_frame_size_) {
        return false;
    }
    if (extent.kind == Extent::Kind::sound) {
        return probation_ == 0 || extent.size <= rest.size() || syntax_->recognise(rest) != Match::no;
    }
    // A wrong header spoils only its own frame if its length leads to another boundary.
    return probation_ == 0 && extent.size <= rest.size() &&
           syntax_->measure(rest.subspan(extent.size)).kind != Extent::Kind::absurd;
}

void Framer::emit(Piece::Kind kind, std::size_t shown, std::uint64_t size, const Window& window,
                  Harvest& harvest) {
    harvest.pieces.push_back(
        {kind, window.rest().first(shown), size, window.offset_in_segment(), std::exchange(gap_, {})});
}

void Framer::keep_tail(const Window& window, const Segment& segment, Harvest& harvest) {
    const Bytes tail = window.rest();
    const std::optional<std::uint32_t> offset = window.offset_in_segment();
    if (window.missing == 0 && !tail.empty() && state_ != State::hunting && segment.can_defer && offset) {
        harvest.deferral = {*offset, awaited_ ? std::optional(*awaited_ - window.end) : std::nullopt};
        harvest.joined = std::exchange(carry_, {});
        wanted_ = next_segment_ = window.position();
        deferred_ = true;
    } else if (window.missing > 0) {
        harvest.joined = std::exchange(carry_, {});
        if (const auto end_of_cut = std::exchange(awaited_, {});
            end_of_cut && distance(wanted_, *end_of_cut) >= 0) {
            wanted_ = *end_of_cut;
        } else {
            lose({Gap::Cause::snap_length, wanted_ - end_of_cut.value_or(window.position())});
        }
    } else if (window.at > 0 || window.carried == 0) {
        harvest.joined = std::exchange(carry_, {tail.begin(), tail.end()});
    }
}

void Framer::add_gap(Gap::Cause cause, std::uint64_t bytes) {
    gap_ = {gap_.cause == Gap::Cause::none ? cause : gap_.cause, gap_.bytes + bytes};
}

} // namespace mqlens
