// SPDX-License-Identifier: MIT
//
// Handles, links and their credit.
#include "analysis/amqp/tracker.hpp"
#include "analysis/words.hpp"

namespace mqlens::analysis {
namespace {

using amqp::Composite;
using amqp::Descriptor;

constexpr std::uint32_t sends_settled = 1;

std::string_view address_of(const amqp::Value& terminus_value) {
    const Composite terminus(terminus_value);
    if (terminus.is(Descriptor::source)) {
        return terminus.text("source.address");
    }
    return terminus.is(Descriptor::target) ? terminus.text("target.address") : "";
}

// The source is at the sender's end of a link, and the target at the receiver's.
const amqp::Value& terminus_at(Side end, Side sender, const Composite& attach) {
    return end == sender ? attach["attach.source"] : attach["attach.target"];
}

void learn_sender(Session& session, LinkState& state, Side sender) {
    if (!state.link->sender) {
        state.link->sender = sender;
        session.halves[sender].sending_links += state.is_stopped ? 0 : 1;
    }
}

} // namespace

void AmqpTracker::on_attach(Session& session, const Composite& attach) {
    const auto handle = attach.number("attach.handle");
    const auto receives = attach["attach.role"].as_bool();
    if (!handle || !receives) {
        return lose_track();
    }
    Facts& frame = journal_.frame();
    const Side side = frame.side;
    const Side sender = *receives ? other(side) : side;
    const std::shared_ptr<LinkState> state = pair_attach(session, attach.text("attach.name"), sender);
    frame.link = state->link;
    state->ends[side] = {handle, &frame};
    learn_sender(session, *state, sender);
    learn_termini(*state, attach);

    Numbering<LinkState>& handles = session.halves[side].handles;
    auto& slot = handles.slots[*handle];
    if (slot.state && slot.packet != 0 && slot.epoch == journal_.epoch) {
        journal_.raise(Kind::bad_handle,
                       words(subject(side), " attached handle ", *handle, ", which ", place(slot.state->link),
                             " has used since frame ", slot.packet));
    } else if (handles.maximum && *handle > handles.maximum->value) {
        journal_.raise(Kind::bad_handle,
                       words(subject(side), " attached handle ", *handle, ", over the handle-max of ",
                             handles.maximum->value, " announced in frame ", handles.maximum->packet));
    }
    slot = {state, frame.packet, journal_.epoch};

    if (side == sender) {
        state->between_deliveries_at = losses_[side];
        state->link->presettled_in =
            attach.number("attach.snd-settle-mode") == sends_settled ? frame.packet : 0;
        if (const auto first_count = attach.number("attach.initial-delivery-count")) {
            state->credit.start(*first_count);
        } else {
            state->credit.doubt();
        }
    } else if (const auto size = attach["attach.max-message-size"].as_unsigned(); size.value_or(0) > 0) {
        state->max_message_size = {size.value_or(0), frame.packet};
    }
    // A link that resumes settles its old deliveries by tag, under new ids.
    if (!live_->suspended.empty() && attach["attach.unsettled"].count() > 0) {
        if (const auto old = live_->suspended.extract({sender, std::string(attach.text("attach.name"))})) {
            old.mapped()->awaiting = 0;
        }
    }
    if (frame.partner != nullptr) {
        state->may_refuse = terminus_at(side, sender, attach).is_null() ? std::optional(side) : std::nullopt;
        if (state->credit.is_exact() && !state->credit.has_grant()) {
            state->credit.grant(std::nullopt, 0);
        }
        frame.credit_left = state->credit.left();
        watch_credit(*state, Wait::For::first_credit);
    }
    watch_window(session, sender);
}

std::shared_ptr<LinkState> AmqpTracker::pair_attach(Session& session, std::string_view name, Side sender) {
    const Side side = journal_.side();
    LinkKey key{sender, name};
    erase_forgotten(session.half_attached, key, [&](const auto& old) {
        return !waits_.is_open(old->attach_wait) && (old->is_stopped || old->ends[side].handle);
    });
    std::shared_ptr<LinkState> state = take_half_attached(session, key);
    if (!state && !session.is_exact) {
        state = take_from_another_session(session, key);
    }
    if (state) {
        journal_.answer(*refresh(*state).ends[other(side)].attach);
        waits_.end(state->attach_wait);
        return state;
    }
    // After a gap, a broker's attach more likely answers one that was missed than asks for a new link.
    const bool is_request = session.is_exact || side == Side::client;
    state = new_link(is_request);
    state->link->name = name;
    session.half_attached.emplace(std::move(key), state);
    if (is_request) {
        state->attach_wait = waits_.begin({Wait::For::answer, other(side), state->link, "attach"});
    } else if (session.unpaired.size() < max_unpaired) {
        session.unpaired.push_back(state);
    }
    return state;
}

std::shared_ptr<LinkState> AmqpTracker::take_half_attached(Session& session, const LinkKey& key) {
    const auto found = session.half_attached.lower_bound(key);
    if (found == session.half_attached.end() || found->first != key ||
        found->second->ends[journal_.side()].handle) {
        return nullptr;
    }
    std::shared_ptr<LinkState> state = std::move(session.half_attached.extract(found).mapped());
    std::erase(session.unpaired, state);
    return state;
}

// With a begin missing, the halves of a session may have been paired wrongly, or not at all.
std::shared_ptr<LinkState> AmqpTracker::take_from_another_session(Session& session, const LinkKey& key) {
    std::size_t looked_at = 0;
    for (const auto& [channel, slot] : live_->peers[other(journal_.side())].channels.slots) {
        if (++looked_at > max_unpaired) {
            break;
        }
        if (auto state = slot.state ? take_half_attached(*slot.state, key) : nullptr) {
            session.is_guessed = slot.state->is_guessed = true;
            session.is_paired = slot.state->is_paired = false;
            return state;
        }
    }
    return nullptr;
}

void AmqpTracker::learn_termini(LinkState& state, const Composite& attach) {
    Link& link = *state.link;
    const Side sender = link.sender.value_or(Side::client);
    const std::string_view address = address_of(terminus_at(Side::server, sender, attach));
    if (!address.empty() && (link.address == nullptr || journal_.side() == sender)) {
        link.address = journal_.ledger.intern(address);
        link.carries_secrets = link.carries_secrets || address.ends_with("$cbs");
        link.is_management = link.carries_secrets || address.ends_with("$management");
    }
    if (const std::string_view own = address_of(terminus_at(Side::client, sender, attach)); !own.empty()) {
        state.client_address = journal_.ledger.intern(own);
    }
    state.is_coordinator =
        state.is_coordinator || descriptor_of(attach["attach.target"]) == Descriptor::coordinator;
}

LinkState& AmqpTracker::link_on(Session& session, std::uint32_t handle, const Composite& performative) {
    const Side side = journal_.side();
    const bool sends = performative.is(Descriptor::transfer);
    auto& slot = session.halves[side].handles.slots[handle];
    if (slot.state && slot.epoch != journal_.epoch && sends && slot.state->link->sender == other(side)) {
        slot.state.reset(); // The handle went to another link during a gap.
    }
    if (!slot.state) {
        const bool was_detached = slot.packet != 0 && slot.epoch == journal_.epoch;
        const bool is_wrong = was_detached || session.is_exact;
        if (is_wrong) {
            journal_.raise(Kind::bad_handle,
                           words(subject(side), " sent ", performative.definition()->name, " on handle ",
                                 handle,
                                 was_detached ? words(", which it detached in frame ", slot.packet)
                                              : ", which it has not attached"));
        }
        slot = {is_wrong ? new_link(false) : guess_link(session, handle, sends), 0, journal_.epoch};
        slot.state->ends[side].handle = handle;
        slot.state->is_guessed = slot.state->is_guessed || is_wrong;
    }
    if (sends) {
        learn_sender(session, *slot.state, side);
    }
    journal_.frame().link = slot.state->link;
    return refresh(*slot.state);
}

// With the attaches missing, the evidence is an equal handle, or else the lack of any other candidate.
std::shared_ptr<LinkState> AmqpTracker::guess_link(Session& session, std::uint32_t handle, bool sends) {
    const Side side = journal_.side();
    const auto may_pair = [&](const std::shared_ptr<LinkState>& state) {
        return !state->ends[side].handle && !(sends && state->link->sender == other(side));
    };
    auto& unpaired = session.unpaired;
    auto found = std::find_if(unpaired.begin(), unpaired.end(), [&](const auto& state) {
        return may_pair(state) && state->ends[other(side)].handle == handle;
    });
    const bool is_guessed = found == unpaired.end();
    if (is_guessed && std::count_if(unpaired.begin(), unpaired.end(), may_pair) == 1) {
        found = std::find_if(unpaired.begin(), unpaired.end(), may_pair);
    }
    std::shared_ptr<LinkState> state;
    if (found != unpaired.end()) {
        state = std::move(*found);
        unpaired.erase(found);
        state->is_guessed = is_guessed || session.is_guessed;
        return state;
    }
    state = new_link(false);
    if (unpaired.size() < max_unpaired) {
        unpaired.push_back(state);
    }
    return state;
}

std::shared_ptr<LinkState> AmqpTracker::new_link(bool exact) {
    auto state = std::make_shared<LinkState>();
    state->link = &journal_.add_link();
    state->credit = Allowance(exact);
    state->epoch = journal_.epoch;
    return state;
}

LinkState& AmqpTracker::refresh(LinkState& state) const {
    if (std::exchange(state.epoch, journal_.epoch) != journal_.epoch) {
        state.credit.forget();
        state.credit_wait = state.drain_wait = 0;
        state.may_refuse.reset();
    }
    return state;
}

void AmqpTracker::on_link_flow(LinkState& state, const Composite& flow) {
    const Side side = journal_.side();
    const auto count = flow.number("flow.delivery-count");
    const auto credit = flow.number("flow.link-credit");
    if (state.may_refuse == side) {
        state.may_refuse.reset();
    }
    // Until a transfer shows who sends, a flow is taken for the receiver's, as nearly all are.
    if (state.link->sender == side) {
        if (count) {
            state.credit.restate(*count);
        }
        if (credit == 0U || flow.flag("flow.drain")) {
            waits_.end(state.drain_wait);
        }
    } else if (credit) {
        const std::uint32_t sent = state.credit.count();
        if (!state.credit.grant(count, *credit)) {
            // A receiver that has not yet seen the sender's attach may write 0 for a count it cannot know.
            if (count != 0U) {
                journal_.raise(Kind::bad_sequence,
                               words(subject(side), " counts deliveries on ", place(state.link),
                                     " that were never sent: its delivery-count is ", count.value_or(0),
                                     ", but ", object(other(side)), " has only reached ", sent));
            }
            state.credit.doubt();
        }
        const bool drains = flow.flag("flow.drain");
        state.is_drained = drains || (state.is_drained && *credit == 0);
        if (!drains) {
            waits_.end(state.drain_wait);
        } else if (state.drain_wait == 0 && state.credit.left() > 0U && state.link->sender &&
                   !state.is_guessed && !state.is_stopped) {
            state.drain_wait = waits_.begin({Wait::For::answer, other(side), state.link, "drain"});
        }
    }
    journal_.frame().credit_left = state.credit.left();
    watch_credit(state, Wait::For::restored_credit);
}

void AmqpTracker::watch_credit(LinkState& state, Wait::For what) {
    const bool is_spent = state.credit.left() == 0U;
    if (is_spent && state.drain_wait != 0) {
        waits_.end(state.drain_wait);
    }
    const bool starves = is_spent && state.link->sender && !state.is_drained && !state.link->is_management &&
                         !state.is_guessed && !state.is_stopped && state.attach_wait == 0 &&
                         connection().closed_by == nullptr;
    if (starves && state.credit_wait == 0) {
        state.credit_wait =
            waits_.begin({what, other(state.link->sender.value_or(Side::client)), state.link});
    } else if (!starves && state.credit_wait != 0) {
        waits_.end(state.credit_wait);
    }
}

void AmqpTracker::on_detach(Session& session, std::uint32_t handle, const Composite& detach) {
    Facts& frame = journal_.frame();
    const Side side = frame.side;
    LinkState& state = link_on(session, handle, detach);
    Link& link = *state.link;
    const Composite error(detach["detach.error"]);
    const bool has_error = error.is(Descriptor::error);
    Facts* request = state.ends[other(side)].detach;

    // A requester may see the null terminus and detach first; then only an error marks the refusal.
    if (state.may_refuse == side && (request == nullptr || has_error)) {
        const std::string_view condition = error.text("error.condition");
        const bool is_redirect = condition == "amqp:link:redirect";
        if (!is_redirect) {
            const Finding refusal{Kind::link_refused,
                                  words(subject(side), " refused the ",
                                        link.sender == side ? "receiver from " : "sender to ", place(&link),
                                        " in frame ", frame.packet, ": ",
                                        reason(condition, error.text("error.description"))),
                                  &link, clipped(condition, 120)};
            journal_.echo_on(frame, journal_.raise_on(*state.ends[other(side)].attach, refusal));
        }
    }
    raise_peer_error(detach["detach.error"], words("detached ", place(&link)));

    state.ends[side].detach = &frame;
    state.closes = state.closes || has_error || detach.flag("detach.closed");
    if (!state.is_stopped && link.sender && session.halves[*link.sender].sending_links > 0) {
        --session.halves[*link.sender].sending_links;
        watch_window(session, *link.sender);
    }
    stop_link(state);
    if (request != nullptr) {
        journal_.answer(*request);
        finish_link(state, state.closes);
        if (!state.closes && link.awaiting > 0 && link.sender && link.name) {
            live_->suspended[{*link.sender, *link.name}] = &link;
        }
    }
    // This may free the link's state, so it comes last.
    session.halves[side].handles.slots[handle] = {nullptr, frame.packet, journal_.epoch};
}

// One side is done with the link, so nobody waits for credit any more.
void AmqpTracker::stop_link(LinkState& state) {
    state.is_stopped = true;
    waits_.end(state.credit_wait);
    waits_.end(state.drain_wait);
}

void AmqpTracker::finish_link(LinkState& state, bool for_good) {
    stop_link(state);
    waits_.abandon(state.attach_wait);
    abandon_delivery(state);
    journal_.end_link(*state.link, for_good);
}

} // namespace mqlens::analysis
