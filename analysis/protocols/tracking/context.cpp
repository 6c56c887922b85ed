// SPDX-License-Identifier: MIT
#include "analysis/protocols/tracking/context.hpp"

#include "analysis/model/words.hpp"
#include "analysis/state/broker_state.hpp"

#include <algorithm>
#include <limits>

namespace mqlens::analysis::protocols {
namespace {

// No media type is longer.
constexpr std::size_t max_content_type_size = 255;

Finding describe(const Problem& problem, const stream::TrackerSetup& setup, bool in_message) {
    const Limits& limits = setup.settings.limits;
    switch (problem.code) {
    case Errc::none:
        return finding(FindingId::bad_field_value, problem.path, problem.offset, in_message,
                       problem.complaint);
    case Errc::too_deep:
        return finding(FindingId::over_limit_depth, problem.path, problem.offset, in_message,
                       limits.max_depth, setup.protocol.name);
    case Errc::too_many_values:
        return finding(FindingId::over_limit_values, problem.path, problem.offset, in_message,
                       limits.max_values);
    default:
        return finding(FindingId::malformed_bytes, problem.path, problem.offset, in_message,
                       mqlens::describe(problem.code));
    }
}

} // namespace

void Context::name_product(std::string_view name, std::string_view version) {
    const bool has_both = !name.empty() && !version.empty();
    peers.known_as[side()] = product_named(name);
    peers.product[side()] = redacted_excerpt(name) + (has_both ? " " + redacted_excerpt(version) : "");
}

void Context::begin_frame(Side side, Moment moment) {
    // Member by member: a temporary would be copied while it is still being written, which stalls the
    // processor.
    frame = {};
    frame.time = moment.time;
    frame.id = registry.next_frame++;
    frame.packet = moment.packet;
    frame.connection = connection;
    frame.side = side;
    registry.settled.clear();
    is_in_message[side] = false;
}

bool Context::may_answer_unseen() const {
    const auto is_recent = [&](std::optional<Time> time) {
        return time && frame.time - *time <= reaction_time;
    };
    return !two_way || is_recent(joined_at) || is_recent(lost_at[other(side())]);
}

void Context::raise(Finding finding, Finding::Standing standing) const {
    finding.frame = frame;
    finding.standing = standing;
    finding.link = finding.link != nullptr ? finding.link : frame.link;
    has_broken_flow_control_ = has_broken_flow_control_ || finding.kind == Kind::credit_exceeded ||
                               finding.kind == Kind::window_exceeded || finding.kind == Kind::bad_sequence;
    sink.on_finding(finding);
}

void Context::raise_if_peer_complains(Finding finding) {
    if (finding.frame.packet == 0) {
        finding.frame = frame;
        finding.link = frame.link;
    }
    const Side sender = finding.frame.side;
    awaiting_complaint_[sender] = std::make_unique<Finding>(std::move(finding));
}

void Context::on_consent(Kind kind) {
    if (std::unique_ptr<Finding>& held = awaiting_complaint_[other(side())]; held && held->kind == kind) {
        held.reset();
    }
}

void Context::on_complaint(const Condition& error) {
    // A side that has counted wrongly may then take its peer for the one at fault.
    if (std::unique_ptr<Finding>& own = awaiting_complaint_[side()];
        own && own->kind == Kind::bad_sequence && error.may_answer(own->kind)) {
        has_broken_flow_control_ = true;
        sink.on_finding(*std::exchange(own, nullptr));
    }
    std::unique_ptr<Finding>& held = awaiting_complaint_[other(side())];
    if (held && (error.may_answer(held->kind) || (error.fault == Condition::Fault::vague &&
                                                  frame.time - held->frame.time <= reaction_time))) {
        has_broken_flow_control_ = has_broken_flow_control_ || held->kind == Kind::bad_sequence;
        sink.on_finding(*std::exchange(held, nullptr));
    }
}

void Context::raise_ending(Finding finding, const Condition& error) {
    // A complaint to a peer that is gone says only that it is gone.
    if (!has_vanished[other(side())]) {
        on_complaint(error);
        finding.kind = error.ending;
        finding.meaning = &error;
        finding.blame =
            finding.blame.value_or(party_of(error.fault == Condition::Fault::peers ? other(side()) : side()));
        const bool is_about_limit =
            error.may_answer(Kind::credit_exceeded) || error.may_answer(Kind::window_exceeded);
        if (is_about_limit && saw_everything() && two_way && !has_broken_flow_control_) {
            const bool is_credit =
                error.may_answer(Kind::credit_exceeded) && latest_grant.link == last_links[other(side())];
            finding.blame = party_of(side());
            finding.add(FindingId::peer_error_no_such_violation, is_credit ? latest_grant.left : std::nullopt,
                        is_credit && latest_grant.left ? std::optional(latest_grant.in) : std::nullopt);
        }
        raise(std::move(finding));
    }
}

PrecedingFrame Context::frame_before(Side side, Time now) const {
    const FrameRef& last = last_frames[other(side)];
    const bool is_recent =
        last.packet != 0 && last.type != heartbeat_type && now - last.time <= reaction_time;
    return is_recent ? PrecedingFrame{protocol.type_name(last.type), last.packet, last.side}
                     : PrecedingFrame{};
}

bool Context::raise_problems(const Problems& problems, bool in_message) const {
    for (const Problem& problem : problems) {
        raise(describe(problem, *this, in_message).at({problem.offset, problem.size, in_message}));
    }
    return problems.empty() || problems.back().code == Errc::none;
}

void Context::raise_for_settled(const Finding& finding) const {
    const auto naming = [&](Detail messages) {
        Finding named = finding;
        named.details.front() = std::move(messages);
        return named;
    };
    if (!has_settled_any()) {
        return raise(naming(SettledMessages{}));
    }
    std::vector<Registry::Settled> settled = registry.settled;
    const auto link_index = [](const Registry::Settled& one) { return one.link->index; };
    std::ranges::stable_sort(settled, {}, link_index);
    for (auto first = settled.begin(); first != settled.end();) {
        const auto end = std::ranges::upper_bound(first, settled.end(), link_index(*first), {}, link_index);
        raise(naming(SettledMessages{first->packet})
                  .on(first->link)
                  .to(first->address)
                  .times(static_cast<std::uint64_t>(end - first)));
        for (; first != end; ++first) {
            sink.on_echo(first->sent);
        }
    }
}

const state::Connection* Context::learn_from_state(std::string_view consumer_tag) {
    const state::Connection* known = at_broker(consumer_tag);
    if (known != nullptr && !std::exchange(has_learnt_from_state_, true)) {
        known->fill_in(peers);
        sink.on_virtual_host_from_state(connection, peers);
    }
    return known;
}

Link& Context::add_link() {
    Link& link = *links.emplace_back(&registry.add_link());
    link.connection = connection;
    link.opened_in = frame.packet;
    return link;
}

Message Context::new_message(std::optional<std::uint64_t> number) const {
    return {{.address = frame.link->address, .number = number}, registry.next_message++, frame, frame.link};
}

void Context::describe_body(Message& message, std::string_view content_type,
                            std::string_view content_encoding) const {
    if (!content_type.empty()) {
        message.content_type = registry.intern(content_type.substr(0, max_content_type_size));
    }
    message.is_compressed = !content_encoding.empty();
}

void Context::match_rpc(const Message& message, const RpcFields& fields,
                        std::span<const std::string_view> reply_addresses) const {
    if (!fields.correlation_id.empty()) {
        if (const auto request = registry.rpc->take_request(side(), reply_addresses, fields.correlation_id)) {
            sink.on_reply(*request, message.id);
        }
    }
    if (!fields.reply_to.empty()) {
        registry.rpc->add_request(message, fields.reply_to, {fields.message_id, fields.correlation_id});
    }
}

void Context::await_outcome(const Message& message) {
    Link& link = *message.link;
    // What crosses a consumer's detach or close on the wire was never its to settle.
    if (message.sent.side == Side::server && (link.stopped_by == Side::client || has_left[Side::client])) {
        return;
    }
    if (std::exchange(link.epoch, epoch) != epoch) {
        link.unsettled.clear(); // The outcomes of the earlier ones may be among what was missed.
    }
    link.unsettled.add(message.sent, message.address);
    if (is_owed_promptly(link, message.sent)) {
        outcomes.watch(link);
    }
}

void Context::settle(const Message& message, Outcome outcome, const FrameRef& by) {
    Link& link = *message.link;
    const Time waited = by.time - message.sent.time;
    if (waited >= settings.stall && is_owed_promptly(link, message.sent) && link.epoch == epoch &&
        link.unsettled.contains(message.sent.id)) {
        sink.on_finding(confirmed_late(message, frame.time));
    }
    stop_awaiting(message);
    link.is_watched = link.is_watched && !std::exchange(link.is_overdue, false);
    link.latest_settled = std::max(link.latest_settled, message.sent.id);
    link.longest_settle = std::max(link.longest_settle, waited);
    link.latest_settlement_at = frame.time;
    if (link.settlements < std::numeric_limits<std::uint8_t>::max()) {
        ++link.settlements;
    }
    mention(message);
    sink.on_settlement(message, outcome, by);
}

void Context::mention(const Message& message) {
    if (!has_settled_any()) {
        frame.link = message.link;
    }
    registry.settled.push_back({message.link, message.address, message.sent.id, message.sent.packet});
}

void Context::leave_link(Link& link) const {
    link.left_at = link.left_at.value_or(frame.time);
    sink.on_link_end(link);
}

void Context::stop_link(Link& link) const {
    if (!link.stopped_by) {
        link.stopped_by = peers.closed_by.value_or(side());
        link.stopped_in = peers.closed_by ? closed_in : frame.id;
        leave_link(link);
    }
}

std::uint32_t Context::awaiting(const Link& link) const {
    const bool is_known = link.epoch == epoch || (link.has_ended && !link.has_locks);
    return !link.may_be_presettled && is_known ? link.unsettled.size() : 0;
}

void Context::end_link(Link& link, bool for_good) const {
    if (link.has_ended) {
        return;
    }
    stop_link(link);
    link.ended_at = frame.time;
    if (awaiting(link) == 0) {
        link.unsettled.clear();
    } else if (for_good && two_way && !link.has_locks) {
        raise(never_settled(link, frame.time, link.stopped_by.value_or(side()), settings.stall),
              Finding::Standing::echo);
    }
    link.has_ended = true;
}

FrameId Context::ender_of(const Link* link) const {
    return link != nullptr && link->stopped_by ? link->stopped_in : closed_in;
}

} // namespace mqlens::analysis::protocols
