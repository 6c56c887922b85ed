// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/display/conversation.hpp"

#include "plugin/display/record_values.hpp"

namespace mqlens::plugin {
namespace {

using analysis::traffic::FrameRecord;
using analysis::traffic::MessageRecord;
using epan::Node;

std::string_view result_of(const analysis::traffic::TransactionRecord& transaction) {
    if (transaction.discharge == nullptr) {
        return "open";
    }
    if (transaction.discharge->outcome == analysis::Outcome::rejected) {
        return "failed";
    }
    if (transaction.rolls_back) {
        return "rolled back";
    }
    return transaction.discharge->outcome == analysis::Outcome::accepted ? "committed" : "committing";
}

/// Remembers the first few distinct things, without allocating.
template <typename T>
class Distinct {
public:
    explicit Distinct(std::size_t room) : room_(room) {}

    bool is_new(T thing) {
        const auto end = seen_.begin() + static_cast<std::ptrdiff_t>(size_);
        if (size_ == room_ || std::find(seen_.begin(), end, thing) != end) {
            return false;
        }
        seen_[size_++] = thing;
        return true;
    }

private:
    std::array<T, ConversationFields::max_listed> seen_;
    std::size_t size_ = 0;
    std::size_t room_;
};

} // namespace

void ConversationFields::register_in(epan::Registry& registry, const analysis::Terms& terms, Extras extras) {
    registry.collect(all_, [&] { register_fields(registry, terms, extras); });
}

void ConversationFields::register_fields(epan::Registry& registry, const analysis::Terms& terms,
                                         Extras extras) {
    const bool acks = terms.uses_acks;
    segment_ = registry.add_link("segment", "Segment in", FT_FRAMENUM_NONE,
                                 "An earlier packet that holds some of this frame");
    link_index_ = registry.add("link_index", "Link index", FT_UINT32,
                               "A number for the link that is unique in the capture");
    limited_by_ = registry.add("limited_by", "Rate limited by", FT_STRING,
                               "What the messages of a busy link mostly wait for");
    address_ = registry.add("address", "Address", FT_STRING, "Where the messages go or come from");
    credit_left_ = registry.add("credit_left", terms.uses_prefetch ? "Prefetch left" : "Credit left",
                                FT_UINT32, "The messages that the sender may still send");
    outcome_ = registry.add("outcome", "Outcome", FT_STRING, "What became of the message");
    settled_in_ = registry.add_link("settled_in", acks ? "Acknowledged in" : "Settled in",
                                    FT_FRAMENUM_RESPONSE, "The frame that settles this message");
    settles_ = registry.add_link("settles", acks ? "Acknowledges" : "Settles", FT_FRAMENUM_ACK,
                                 "A message that this frame settles");
    settled_count_ = registry.add("settled_count", acks ? "Messages acknowledged" : "Messages settled",
                                  FT_UINT64, "How many messages this frame settles");
    settle_time_ = registry.add("settle_time", acks ? "Time to acknowledge" : "Settlement time",
                                FT_RELATIVE_TIME, "From the message to its settlement");
    response_in_ = registry.add_link("response_in", "Response in", FT_FRAMENUM_RESPONSE,
                                     "The frame that answers this one");
    response_to_ = registry.add_link("response_to", "Response to", FT_FRAMENUM_REQUEST,
                                     "The frame that this one answers");
    response_time_ =
        registry.add("response_time", "Response time", FT_RELATIVE_TIME, "From the request to its answer");
    rpc_response_in_ = registry.add_link("rpc.response_in", "Reply message in", FT_FRAMENUM_RESPONSE,
                                         "The message that replies to this one");
    rpc_response_to_ = registry.add_link("rpc.response_to", "Reply to message in", FT_FRAMENUM_REQUEST,
                                         "The message that this one replies to");
    rpc_time_ =
        registry.add("rpc.time", "Reply time", FT_RELATIVE_TIME, "From the request message to its reply");
    if (extras.link_names) {
        link_ = registry.add("link", "Link", FT_STRING, "The link's name");
    }
    if (extras.windows) {
        window_left_ = registry.add("window_left", "Window left", FT_UINT32,
                                    "The transfers that the session window still allows");
    }
    if (extras.transactions) {
        declared_in_ =
            registry.add_link("transaction.declared_in", "Transaction declared in", FT_FRAMENUM_NONE,
                              "The frame that gave the message's transaction its id");
        discharged_in_ =
            registry.add_link("transaction.discharged_in", "Transaction discharged in", FT_FRAMENUM_NONE,
                              "The frame that commits or rolls back the message's transaction");
        transaction_result_ = registry.add("transaction.result", "Transaction", FT_STRING,
                                           "open, committing, committed, rolled back or failed");
    }
    if (extras.returns) {
        returned_in_ = registry.add_link("returned_in", "Returned in", FT_FRAMENUM_NONE,
                                         "The frame that hands this message back");
        returns_ = registry.add_link("returns", "Returns", FT_FRAMENUM_NONE,
                                     "The publish that this frame hands back");
    }
    settles_subtree_ = epan::Registry::add_subtree();
    journey_.register_in(registry);
}

void ConversationFields::show(const Frame& frame, Node node, Budget& budget) const {
    if (!budget.wanted.conversation.ask([&] { return node.wants_any(all_); })) {
        return;
    }
    const FrameRecord& record = *frame.record;
    for (const std::uint32_t packet :
         frame.earlier_packets.first(std::min(frame.earlier_packets.size(), max_listed))) {
        node.derive(segment_, std::uint64_t{packet});
    }
    if (const MessageRecord* first = record.settled()) {
        show_settled(*first, node, budget);
    } else if (record.link != nullptr) {
        show_link(*record.link, node);
        if (const std::string* address =
                record.message != nullptr ? record.message->address : record.link->address) {
            node.derive(address_, *address);
        }
    }
    if (const auto credit = record.credit_left()) {
        node.derive(credit_left_, std::uint64_t{*credit});
    }
    if (const auto window = record.window_left()) {
        node.derive(window_left_, std::uint64_t{*window});
    }
    if (record.partner != nullptr) {
        show_partner(record, node);
    }
    if (const MessageRecord* delivery = record.carried(); delivery != nullptr && delivery->sent == &record) {
        show_message(*delivery, node);
        journey_.show(*delivery, node, budget);
    } else if (record.role == FrameRecord::Role::bounce) {
        node.derive(returns_, packet_of(*record.message->sent));
    }
}

void ConversationFields::show_link(const analysis::Link& link, Node node) const {
    if (link.name) {
        node.derive(link_, *link.name);
    }
    node.derive(link_index_, std::uint64_t{link.index});
    if (link.limited_by) {
        node.derive(limited_by_, limit_name(*link.limited_by));
    }
}

void ConversationFields::show_partner(const FrameRecord& record, Node node) const {
    const bool is_request = record.role == FrameRecord::Role::request;
    node.derive(is_request ? response_in_ : response_to_, packet_of(*record.partner));
    node.derive(response_time_, duration(is_request ? record.partner->time - record.time
                                                    : record.time - record.partner->time));
}

void ConversationFields::show_message(const MessageRecord& delivery, Node node) const {
    if (delivery.outcome != analysis::Outcome::none) {
        node.derive(outcome_, outcome_name(delivery.outcome));
    }
    if (delivery.settled_by != nullptr) {
        node.derive(settled_in_, packet_of(*delivery.settled_by));
        node.derive(settle_time_, duration(settle_time(delivery)));
    }
    if (delivery.details != nullptr) {
        show_details(*delivery.sent, *delivery.details, node);
    }
}

void ConversationFields::show_details(const FrameRecord& record,
                                      const analysis::traffic::MessageDetails& details, Node node) const {
    if (details.rpc_request != nullptr) {
        node.derive(rpc_response_to_, packet_of(*details.rpc_request->sent));
        node.derive(rpc_time_, duration(record.time - details.rpc_request->sent->time));
    }
    if (details.rpc_response != nullptr) {
        node.derive(rpc_response_in_, packet_of(*details.rpc_response->sent));
        node.derive(rpc_time_, duration(details.rpc_response->sent->time - record.time));
    }
    if (details.returned_in != nullptr) {
        node.derive(returned_in_, packet_of(*details.returned_in));
    }
    if (const analysis::traffic::TransactionRecord* transaction = details.transaction) {
        node.derive(transaction_result_, result_of(*transaction));
        if (transaction->declared_in != nullptr) {
            node.derive(declared_in_, packet_of(*transaction->declared_in));
        }
        if (transaction->discharge != nullptr) {
            node.derive(discharged_in_, packet_of(*transaction->discharge->sent));
        }
    }
}

void ConversationFields::show_settled(const MessageRecord& first, Node node, Budget& budget) const {
    // However many came before it, a frame names its first.
    const std::size_t room = std::clamp<std::size_t>(budget.settlements, 1, max_listed);
    Distinct<const analysis::Link*> links(room);
    Distinct<const std::string*> addresses(room);
    Distinct<analysis::Outcome> outcomes(max_listed);
    std::uint64_t count = 0;
    for (const MessageRecord* delivery = &first; delivery != nullptr;
         delivery = delivery->next_settled, ++count) {
        if (links.is_new(delivery->sent->link)) {
            show_link(*delivery->sent->link, node);
        }
        if (delivery->address != nullptr && addresses.is_new(delivery->address)) {
            node.derive(address_, *delivery->address);
        }
        if (delivery->outcome != analysis::Outcome::none && outcomes.is_new(delivery->outcome)) {
            node.derive(outcome_, outcome_name(delivery->outcome));
        }
    }
    const Node total = node.derive(settled_count_, count);
    const Node list = count > 1 ? total.branch(settles_subtree_) : node;
    if (count > room && node.is_visible()) {
        total.annotate(wmem_strdup_printf(node.pool(), "only the first %zu listed", room));
    }
    budget.settlements -=
        static_cast<std::uint32_t>(std::min<std::uint64_t>({count, room, budget.settlements}));
    const MessageRecord* delivery = &first;
    for (std::size_t listed = 0; delivery != nullptr && listed < room;
         delivery = delivery->next_settled, ++listed) {
        list.derive(settles_, packet_of(*delivery->sent));
        list.derive(settle_time_, duration(settle_time(*delivery)));
    }
}

} // namespace mqlens::plugin
