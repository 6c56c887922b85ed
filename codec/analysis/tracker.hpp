// SPDX-License-Identifier: MIT
//
// What tracking a connection takes in either protocol.
//
// The rules that every tracker keeps:
//  - Judge a peer only by what it can have seen: frames cross on the wire.
//  - After a late start, a gap or a frame that does not decode, state is unknown until a frame states it
//    again, and unknown state raises nothing. Pairing goes on, since a guess there blames nobody.
//  - No frame costs more than O(log n), plus the messages and links that it ends.
#pragma once

#include "analysis/silences.hpp"
#include "core/foreign.hpp"
#include "core/framer.hpp"

namespace mqlens::analysis {

class Tracker {
public:
    Tracker(const Tracker&) = delete;
    Tracker& operator=(const Tracker&) = delete;
    virtual ~Tracker() = default;

    /// Give each piece once, in the order of the capture. The facts belong to the ledger.
    const Facts& track(Side side, Moment moment, const Piece& piece);

    /// The transport has seen packets in both directions, though perhaps frames in only one.
    void see_both_directions() { journal_.two_way = true; }
    /// The transport knows of bytes from this side that it has not seen. They may yet come.
    void lose(Side side);
    /// This side has sent the start of a frame.
    void hear_part(Side side) { idle_[side].hear_part(); }
    /// The client opened with another protocol, before the server answered in this one.
    void recall_foreign_client(Foreign foreign, std::uint32_t packet) { foreign_client_ = {foreign, packet}; }

    /// Changes nothing, so it may be asked again after more frames.
    [[nodiscard]] Conclusion conclude(Ending ending) const;
    [[nodiscard]] const Connection& connection() const { return journal_.connection; }

protected:
    Tracker(Ledger& ledger, const Settings& settings, Protocol protocol)
        : journal_(ledger, settings, protocol) {}

    /// A frame or greeting, whole or cut.
    virtual void track_frame(const Piece& piece) = 0;
    /// What is wrong with a head whose length the framer did not trust.
    [[nodiscard]] virtual Problems check_head(Bytes head) const = 0;

    /// Nothing has been missed since the connection opened.
    [[nodiscard]] bool saw_everything() const { return journal_.epoch == 0; }
    /// The frame in hand follows a gap or cannot be tracked, so what changed is unknown.
    void lose_track();
    /// The frame says that its side is done. Once both are, whatever still waits does so in vain.
    void close(std::string_view condition);
    /// The connection cannot go on, for a reason that has its own finding.
    void give_up();
    /// The packet in which this side closed, if it certainly has.
    [[nodiscard]] std::optional<std::uint32_t> closed_in(Side side) const;

    Journal journal_;
    Waits waits_{journal_};
    BothSides<IdleWatch> idle_;
    /// How often bytes from each side have gone missing.
    BothSides<std::uint32_t> losses_;

private:
    struct ForeignClient {
        Foreign protocol{};
        std::uint32_t packet = 0;
    };

    void note_gap(const Gap& gap);
    void track_damage(const Piece& piece);
    void conclude_links(const Ending& ending, bool has_ended, Conclusion& conclusion) const;

    BothSides<Facts*> latest_;
    BothSides<std::optional<std::uint32_t>> closed_in_;
    std::optional<ForeignClient> foreign_client_;
    BothSides<Time> heard_at_;
    bool has_closed_ = false;
};

} // namespace mqlens::analysis
