// SPDX-License-Identifier: MIT
//
// Channels, sessions and their windows.
#include "analysis/amqp/tracker.hpp"
#include "analysis/words.hpp"

namespace mqlens::analysis {

using amqp::Descriptor;

void AmqpTracker::on_begin(std::uint16_t channel, const Composite& begin) {
    Facts& frame = journal_.frame();
    const Side side = frame.side;
    Numbering<Session>& channels = live_->peers[side].channels;
    auto& slot = channels.slots[channel];
    if (slot.state && slot.packet != 0 && slot.epoch == journal_.epoch) {
        journal_.raise(Kind::bad_channel, words(subject(side), " began a session on channel ", channel,
                                                ", which is in use since frame ", slot.packet));
    } else if (channels.maximum && channel > channels.maximum->value) {
        journal_.raise(Kind::bad_channel, words(subject(side), " began a session on channel ", channel,
                                                ", over the channel-max of ", channels.maximum->value,
                                                " announced in frame ", channels.maximum->packet));
    }
    std::shared_ptr<Session> session;
    if (const auto remote_channel = begin.number("begin.remote-channel")) {
        session = session_begun_by_peer(static_cast<std::uint16_t>(*remote_channel));
        session->is_paired = true;
    } else {
        session = std::make_shared<Session>();
        session->epoch = journal_.epoch;
        session->is_exact = true;
        session->begin_wait = waits_.begin({Wait::For::answer, other(side), nullptr, "begin"});
        for (Session::Half& half : session->halves.sides) {
            half.window = Allowance(true);
        }
        auto& unanswered = live_->peers[side].unanswered;
        erase_forgotten(unanswered, channel,
                        [&](const auto& old) { return !waits_.is_open(old->begin_wait); });
        unanswered.emplace(channel, session);
    }
    slot = {session, frame.packet, journal_.epoch};

    Session::Half& own = session->halves[side];
    Session::Half& peer = session->halves[other(side)];
    own.channel = channel;
    own.begin = &frame;
    if (const auto first_id = begin.number("begin.next-outgoing-id")) {
        own.window.start(*first_id);
    }
    if (const auto window = begin.number("begin.incoming-window")) {
        peer.window.grant(std::nullopt, *window);
    }
    if (const auto handle_max = begin.number("begin.handle-max")) {
        peer.handles.maximum = {*handle_max, frame.packet};
    }
    watch_window(*session, other(side));
}

std::shared_ptr<Session> AmqpTracker::session_begun_by_peer(std::uint16_t remote_channel) {
    const Side side = journal_.side();
    auto& unanswered = live_->peers[other(side)].unanswered;
    if (const auto found = unanswered.lower_bound(remote_channel);
        found != unanswered.end() && found->first == remote_channel) {
        std::shared_ptr<Session> session = std::move(found->second);
        unanswered.erase(found);
        journal_.answer(*refresh(*session).halves[other(side)].begin);
        waits_.end(session->begin_wait);
        return session;
    }
    if (saw_everything() && live_->peers[other(side)].header_count > 0) {
        journal_.raise(Kind::bad_channel,
                       words(subject(side), " answered a begin on channel ", remote_channel, ", where ",
                             object(other(side)), " has none outstanding"));
    }
    // The begin was missed, but frames that were pipelined behind it may have been seen.
    auto& slot = live_->peers[other(side)].channels.slots[remote_channel];
    if (slot.state && slot.packet == 0 && !slot.state->halves[side].channel) {
        std::erase(live_->unpaired, slot.state);
        refresh(*slot.state);
        return slot.state;
    }
    auto session = std::make_shared<Session>();
    session->epoch = journal_.epoch;
    if (!saw_everything() && (!slot.state || slot.epoch != journal_.epoch)) {
        slot = {session, 0, journal_.epoch};
        session->halves[other(side)].channel = remote_channel;
    }
    return session;
}

Session& AmqpTracker::session_on(std::uint16_t channel, const Composite& performative) {
    const Side side = journal_.side();
    auto& slot = live_->peers[side].channels.slots[channel];
    if (slot.state && slot.epoch != journal_.epoch && slot.state->halves[other(side)].end != nullptr &&
        !performative.is(Descriptor::end)) {
        slot.state.reset(); // Its own end, and another begin, may have been missed.
    }
    if (!slot.state) {
        const bool has_ended = slot.packet != 0 && slot.epoch == journal_.epoch;
        if (has_ended || saw_everything()) {
            journal_.raise(Kind::bad_channel,
                           words(subject(side), " sent ", performative.definition()->name, " on channel ",
                                 channel,
                                 has_ended ? words(", whose session it ended in frame ", slot.packet)
                                           : ", where it has begun no session"));
        }
        slot = {guess_session(channel, performative), 0, journal_.epoch};
        slot.state->halves[side].channel = channel;
    }
    return refresh(*slot.state);
}

// With the begins missing, nothing says which channels belong together. A disposition that fits is the best
// evidence, then an equal number, then the lack of any other candidate.
std::shared_ptr<Session> AmqpTracker::guess_session(std::uint16_t channel, const Composite& performative) {
    const Side side = journal_.side();
    auto best = live_->unpaired.end();
    int best_evidence = -1;
    std::size_t candidates = 0;
    for (auto candidate = live_->unpaired.begin(); candidate != live_->unpaired.end(); ++candidate) {
        const Session::Half& peer = (*candidate)->halves[other(side)];
        if ((*candidate)->halves[side].channel || !peer.channel) {
            continue;
        }
        ++candidates;
        const bool fits = performative.is(Descriptor::disposition) && covers_delivery(peer, performative);
        if (const int evidence = (fits ? 2 : 0) + (peer.channel == channel ? 1 : 0);
            evidence > best_evidence) {
            best = candidate;
            best_evidence = evidence;
        }
    }
    std::shared_ptr<Session> session;
    if (best_evidence > 0 || candidates == 1) {
        session = std::move(*best);
        live_->unpaired.erase(best);
        session->is_guessed = best_evidence == 0;
        return session;
    }
    session = std::make_shared<Session>();
    session->epoch = journal_.epoch;
    if (!saw_everything() && live_->unpaired.size() < max_unpaired) {
        live_->unpaired.push_back(session);
    }
    return session;
}

// A gap does not visit every session; each catches up when it is next used.
Session& AmqpTracker::refresh(Session& session) const {
    if (std::exchange(session.epoch, journal_.epoch) != journal_.epoch) {
        session.is_exact = false;
        for (Session::Half& half : session.halves.sides) {
            half.window.forget();
            half.window_wait = 0;
            half.knows_next_delivery_id = false;
        }
    }
    return session;
}

void AmqpTracker::on_flow(Session& session, const Composite& flow) {
    const Side side = journal_.side();
    const auto handle = flow.number("flow.handle");
    LinkState* link = handle ? &link_on(session, *handle, flow) : nullptr;

    // A flow may overtake transfers that its sender has counted but still queues, so our own count is better.
    Allowance& outgoing = session.halves[side].window;
    if (const auto next_id = flow.number("flow.next-outgoing-id"); next_id && !session.is_exact) {
        outgoing.restate(*next_id);
    } else if (next_id && unwrap(*next_id, outgoing.count()) > outgoing.count()) {
        outgoing.doubt();
    }
    Allowance& incoming = session.halves[other(side)].window;
    const auto next_incoming_id = flow.number("flow.next-incoming-id");
    const std::uint32_t sent = incoming.count();
    if (const auto window = flow.number("flow.incoming-window");
        window && !incoming.grant(next_incoming_id, *window)) {
        // A peer that has not yet seen the other's begin may write 0 for an id it cannot know.
        if (next_incoming_id != 0U) {
            journal_.raise(Kind::bad_sequence,
                           words(subject(side),
                                 " counts transfers that were never sent: its next-incoming-id is ",
                                 next_incoming_id.value_or(0), ", but ", object(other(side)),
                                 " has only reached ", sent));
        }
        incoming.doubt();
    }
    journal_.frame().window_left = incoming.left();
    watch_window(session, other(side));
    if (link != nullptr) {
        on_link_flow(*link, flow);
    }
}

void AmqpTracker::watch_window(Session& session, Side sender) {
    Session::Half& half = session.halves[sender];
    // A side that receives on no link may well keep its window at 0.
    const bool is_shut = half.window.left() == 0U && half.sending_links > 0 && !session.is_guessed &&
                         half.end == nullptr && session.halves[other(sender)].end == nullptr &&
                         connection().closed_by == nullptr;
    if (is_shut && half.window_wait == 0) {
        half.window_wait = waits_.begin({Wait::For::window, other(sender)});
    } else if (!is_shut && half.window_wait != 0) {
        waits_.end(half.window_wait);
    }
}

void AmqpTracker::on_end(Session& session, std::uint16_t channel, const Composite& end) {
    Facts& frame = journal_.frame();
    raise_peer_error(end["end.error"], words("ended the session on channel ", channel));
    session.halves[frame.side].end = &frame;
    Facts* request = session.halves[other(frame.side)].end;
    if (request != nullptr) {
        journal_.answer(*request);
    }
    for (const Side side : both_sides) {
        watch_window(session, side);
        for (const auto& [handle, slot] : session.halves[side].handles.slots) {
            if (slot.state && request != nullptr) {
                finish_link(*slot.state, true);
            } else if (slot.state) {
                stop_link(*slot.state);
            }
        }
    }
    if (request != nullptr) {
        for (const auto& [name, state] : session.half_attached) {
            finish_link(*state, true);
        }
    }
    // This may free the session, so it comes last.
    live_->peers[frame.side].channels.slots[channel] = {nullptr, frame.packet, journal_.epoch};
}

} // namespace mqlens::analysis
