// SPDX-License-Identifier: MIT
#include "analysis/tracker.hpp"

#include "analysis/words.hpp"

namespace mqlens::analysis {
namespace {

std::string_view foreign_name(Foreign foreign) {
    switch (foreign) {
    case Foreign::http: return "HTTP";
    case Foreign::tls: return "TLS";
    case Foreign::older_amqp: return "an AMQP older than 1.0";
    default: return "another protocol";
    }
}

std::string_view own_name(Protocol protocol) {
    return protocol == Protocol::amqp ? "AMQP 1.0" : "FireMQ";
}

std::string gap_text(const Gap& gap, Side side) {
    const std::string bytes = words(counted(gap.bytes, "byte"), " from ", object(side));
    switch (gap.cause) {
    case Gap::Cause::late_start:
        return words("The capture starts after ", object(side),
                     " began to send; decoding starts here, and earlier state is unknown");
    case Gap::Cause::snap_length:
        return words("The snap length cost ", bytes,
                     "; decoding resumes here (capture with -s 0 to see everything)");
    case Gap::Cause::bad_bytes:
        return words("Decoding resumes here, after skipping ", bytes, " that form no frame");
    default:
        return words("Missing or reordered packets cost ", bytes,
                     "; decoding resumes here (if they come later, set tcp.reassemble_out_of_order)");
    }
}

} // namespace

const Facts& Tracker::track(Side side, Moment moment, const Piece& piece) {
    Facts& frame = journal_.begin_frame(side, moment);
    journal_.two_way = journal_.two_way || latest_[other(side)] != nullptr;
    if (piece.gap.cause != Gap::Cause::none) {
        note_gap(piece.gap);
    }
    waits_.notice_overdue();
    for (const Side watched : both_sides) {
        idle_[watched].notice_overdue(journal_, watched);
    }
    idle_[side].end(journal_, side, frame.time, connection().closed_by == nullptr ? &frame : nullptr);
    heard_at_[side] = frame.time;

    if (const auto client = std::exchange(foreign_client_, {})) {
        journal_.raise(Kind::header_mismatch,
                       words("Client spoke ", foreign_name(client->protocol), " in frame ", client->packet,
                             ", but the broker answers in plain ", own_name(connection().protocol),
                             "; check the scheme and port of the client's URL"));
    }
    if (piece.kind == Piece::Kind::frame) {
        track_frame(piece);
    } else {
        track_damage(piece);
    }
    if (piece.is_cut()) {
        journal_.raise(Kind::truncated,
                       words("The snap length kept ", piece.bytes.size(), " of this frame's ", piece.size,
                             " bytes; capture with -s 0 to see everything"));
    }
    latest_[side] = &frame;
    return frame;
}

void Tracker::note_gap(const Gap& gap) {
    lose_track();
    journal_.raise(Kind::gap, gap_text(gap, journal_.side()));
}

void Tracker::track_damage(const Piece& piece) {
    const Side side = journal_.side();
    if (piece.kind == Piece::Kind::foreign) {
        journal_.raise(Kind::header_mismatch,
                       words(subject(side), " speaks ", foreign_name(classify_opening(piece.bytes)), ", but ",
                             object(other(side)), " speaks ", own_name(connection().protocol),
                             "; check the scheme and port of the client's URL"));
    } else if (piece.kind == Piece::Kind::too_large) {
        const std::string_view protocol = connection().protocol == Protocol::amqp ? "amqp1" : "firemq";
        journal_
            .raise(Kind::over_limit,
                   words(subject(side), " declared a frame of ", piece.size, " bytes, over the limit of ",
                         journal_.settings.max_frame_size, " (preference ", protocol,
                         ".max_frame_size); decoding resumes at the next real frame"))
            .place = {0, 4};
    } else {
        journal_.raise_problems(check_head(piece.bytes), false);
    }
    lose_track();
}

void Tracker::lose(Side side) {
    // What is missing may have been sent at any time since that side's last frame.
    waits_.forget(heard_at_[side]);
    for (const Side watched : both_sides) {
        idle_[watched].end(journal_, watched, heard_at_[side], nullptr);
    }
    closed_in_[side].reset();
    ++journal_.epoch;
}

void Tracker::lose_track() {
    lose(journal_.side());
    ++losses_[journal_.side()];
}

void Tracker::close(std::string_view condition) {
    const Side side = journal_.side();
    if (connection().closed_by == nullptr) {
        journal_.connection.closed_by = &journal_.frame();
        journal_.connection.close_condition = clipped(condition);
        waits_.end_stalls();
        for (const Side watched : both_sides) {
            idle_[watched].end(journal_, watched, journal_.frame().time, nullptr);
        }
    }
    if (closed_in_[side]) {
        return;
    }
    closed_in_[side] = journal_.frame().packet;
    if (closed_in_[other(side)] && !std::exchange(has_closed_, true)) {
        waits_.abandon_all();
        for (Link* link : connection().links) {
            journal_.end_link(*link, true);
        }
    }
}

void Tracker::give_up() {
    waits_.retire();
    ++journal_.epoch;
}

std::optional<std::uint32_t> Tracker::closed_in(Side side) const {
    return closed_in_[side];
}

Conclusion Tracker::conclude(Ending ending) const {
    Conclusion conclusion;
    if (latest_[Side::client] == nullptr && latest_[Side::server] == nullptr) {
        return conclusion;
    }
    const Facts& last = journal_.frame();
    if (ending.tail_lost && !has_closed_) {
        conclusion.findings.emplace(&last, Finding{Kind::gap,
                                                   "More was sent after this frame, but it is missing from "
                                                   "the capture, incomplete, or could not be decrypted"});
    }
    if (!ending.two_way && !journal_.two_way) {
        conclusion.findings.emplace(
            &last, Finding{Kind::gap, words("The capture holds nothing from ", object(other(last.side)),
                                            ", so answers, credit and outcomes are unknown")});
        return conclusion;
    }
    const bool has_ended = ending.how != Ending::How::still_open || connection().closed_by != nullptr;
    // Other traffic says nothing of a connection that has closed.
    const bool closed_unseen = has_ended && ending.how == Ending::How::still_open;
    ending.time = closed_unseen ? last.time : std::max(ending.time, last.time);
    if (ending.tail_lost) {
        ending.time = std::min(heard_at_[Side::client], heard_at_[Side::server]);
    }
    waits_.conclude(ending, has_ended, conclusion);
    for (const Side watched : both_sides) {
        idle_[watched].conclude(watched, ending.time, conclusion);
    }
    conclude_links(ending, has_ended, conclusion);
    return conclusion;
}

void Tracker::conclude_links(const Ending& ending, bool has_ended, Conclusion& conclusion) const {
    for (const Link* link : connection().links) {
        if (journal_.awaiting(*link) == 0 || (ending.tail_lost && !link->has_ended)) {
            continue;
        }
        const bool in_vain = has_ended || link->has_ended;
        conclusion.waiting_links.emplace(link, in_vain);
        Finding finding = Journal::unsettled(*link);
        if (!in_vain) {
            finding.kind = Kind::pending;
            finding.text =
                words("The capture ends with ", counted(link->awaiting, "message"), " on ", place(link),
                      " awaiting an outcome; the oldest, in frame ", link->oldest->sent->packet,
                      ", has waited ", ending.time - link->oldest->sent->time);
        }
        conclusion.findings.emplace(link->oldest->sent, std::move(finding));
    }
}

} // namespace mqlens::analysis
