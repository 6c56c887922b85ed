// SPDX-License-Identifier: MIT
#include "analysis/diagnosis/checks/check.hpp"

#include "analysis/model/words.hpp"

namespace mqlens::analysis::diagnosis {
namespace {

/// The first of each, by the index of the link that published.
using ReplyFaults = std::map<std::pair<std::uint32_t, FindingId>, Finding>;

/// Requests whose replies cannot reach their caller, or cannot be matched by it.
class Replies final : public Check {
public:
    explicit Replies(const CheckContext& context) : Check(context) {
        context.events.published.subscribe(this, &Replies::on_publish);
        context.events.delivered.subscribe(this, &Replies::on_delivery);
    }

    void conclude(Time capture_end, std::vector<Finding>& findings) const override;
    void forget(const Forgotten& forgotten) override;

private:
    static constexpr std::size_t most_requests = 4'096;

    struct Request;
    using Requests = std::list<Request>;
    using ByReplyQueue = std::multimap<std::string_view, Requests::iterator>;

    /// One that has been delivered to a responder, and has had no right reply.
    struct Request {
        FrameRef delivered = {};
        std::uint64_t responder = 0;
        std::string reply_queue = {};
        std::uint64_t correlation_id = 0;
        std::uint64_t message_id = 0;
        /// Until a message without an id has been taken for its reply.
        std::optional<ByReplyQueue::iterator> awaited = {};
        /// About what may be its reply. That is harmless if the right one follows.
        std::optional<Finding> fault = {};
        MessageId wrong_reply = no_message;
    };

    struct ReplyAddress {
        const stream::Protocol* protocol = nullptr;
        std::string address = {};
        std::string queue = {};
    };

    void on_delivery(const traffic::DeliveryMatch& match, const Content& content);
    void on_publish(const traffic::PublishMatch& match, const Content& content);
    void check_reply_queue(const traffic::SeenPublish& request, std::string_view reply_to);
    /// It is valid until the next call.
    const std::string& queue_at(std::string_view reply_to, ConnectionId connection);
    void erase(Requests::iterator request);
    void stop_awaiting(Request& request);
    [[nodiscard]] bool is_lost(const Request& request, Time capture_end) const;

    /// The oldest first.
    Requests requests_;
    std::unordered_map<std::uint64_t, Requests::iterator> by_id_;
    ByReplyQueue by_reply_queue_;
    ReplyFaults without_reply_queue_;
    /// A caller names the same one in request after request.
    ReplyAddress latest_address_;
};

Finding about(const traffic::SeenPublish& publish, Finding found) {
    return std::move(found).in(publish.sent()).by(Side::client).on(publish.link).to(publish.route->address);
}

void add_fault(ReplyFaults& faults, const Finding& fault) {
    if (const auto [at, is_new] = faults.try_emplace({fault.link->index, fault.id}, fault); !is_new) {
        Finding& first = at->second;
        ++first.count;
        first.duration = std::max(first.duration, fault.frame.time - first.frame.time);
    }
}

const std::string& Replies::queue_at(std::string_view reply_to, ConnectionId connection) {
    const stream::Protocol& protocol = context_.connections.protocol(connection);
    if (latest_address_.protocol != &protocol || latest_address_.address != reply_to) {
        latest_address_ = {&protocol, std::string(reply_to), protocol.node_at(reply_to).key};
    }
    return latest_address_.queue;
}

void Replies::stop_awaiting(Request& request) {
    if (const auto entry = std::exchange(request.awaited, std::nullopt)) {
        by_reply_queue_.erase(*entry);
    }
}

void Replies::erase(Requests::iterator request) {
    for (const std::uint64_t id : {request->correlation_id, request->message_id}) {
        if (const auto found = by_id_.find(id); found != by_id_.end() && found->second == request) {
            by_id_.erase(found);
        }
    }
    stop_awaiting(*request);
    requests_.erase(request);
}

void Replies::on_delivery(const traffic::DeliveryMatch& match, const Content& content) {
    if (content.reply_to.empty() || content.correlation_id.empty() ||
        by_id_.contains(hash_of(content.correlation_id))) {
        return;
    }
    if (requests_.size() == most_requests) {
        erase(requests_.begin());
    }
    const ConnectionId connection = match.delivery.link->connection;
    const auto request = requests_.insert(
        requests_.end(),
        {match.delivery.sent(), context_.connections.hash_of_client(connection),
         queue_at(content.reply_to, connection), hash_of(content.correlation_id), hash_of(content.id)});
    by_id_.emplace(request->correlation_id, request);
    // Some responders give the request's message id as the reply's correlation id.
    if (!content.id.empty()) {
        by_id_.emplace(request->message_id, request);
    }
    request->awaited = by_reply_queue_.emplace(request->reply_queue, request);
}

void Replies::check_reply_queue(const traffic::SeenPublish& request, std::string_view reply_to) {
    const ConnectionId connection = request.link->connection;
    const traffic::Queue* queue = context_.queues.named(queue_at(reply_to, connection), connection);
    if (queue != nullptr && queue->deleted && queue->was_temporary &&
        context_.connections.latest_gap() < queue->deleted->time) {
        add_fault(without_reply_queue_, about(request, finding(FindingId::not_resumed_reply_queue,
                                                               shortened(queue->name), *queue->deleted)
                                                           .because("reply queue")));
    }
}

void Replies::on_publish(const traffic::PublishMatch& match, const Content& content) {
    const traffic::SeenPublish& publish = match.publish;
    const Node& node = publish.route->node;
    if (!content.reply_to.empty() &&
        (!node.is_queue() || node.key != queue_at(content.reply_to, publish.link->connection))) {
        return check_reply_queue(publish, content.reply_to);
    }
    if (requests_.empty() || publish.route->address == nullptr) {
        return;
    }
    const auto is_responder = [&](const Request& request) {
        return request.responder == context_.connections.hash_of_client(publish.link->connection);
    };
    if (const auto found =
            content.correlation_id.empty() ? by_id_.end() : by_id_.find(hash_of(content.correlation_id));
        found != by_id_.end()) {
        Request& request = *found->second;
        if (node.is_queue() && node.key == request.reply_queue) {
            erase(found->second);
        } else if (is_responder(request) && node.key == request.reply_queue) {
            request.fault = about(publish, finding(FindingId::unanswered_reply_sent_elsewhere,
                                                   request.delivered, shortened(request.reply_queue))
                                               .because("reply-to"));
            request.wrong_reply = publish.id;
            stop_awaiting(request);
        }
        return;
    }
    const auto awaited = node.is_queue() ? by_reply_queue_.lower_bound(node.key) : by_reply_queue_.end();
    if (awaited != by_reply_queue_.end() && awaited->first == node.key && is_responder(*awaited->second) &&
        content.correlation_id.empty()) {
        Request& request = *awaited->second;
        request.fault = about(
            publish,
            finding(FindingId::unanswered_reply_without_id, request.delivered).because("correlation id"));
        stop_awaiting(request);
    }
}

bool Replies::is_lost(const Request& request, Time capture_end) const {
    const FrameRef& sent = request.fault->frame;
    if (request.wrong_reply == no_message) {
        // It may only have told of progress.
        return capture_end - sent.time >= context_.connections.stall(sent.connection);
    }
    // An exchange may lead to the reply queue, so the caller must be seen not to get it.
    const auto* reply = context_.messages.find<traffic::SeenPublish>(request.wrong_reply);
    const traffic::Queue* queue = context_.queues.named(request.reply_queue, sent.connection);
    return reply != nullptr && reply->route->delivered == 0 && !reply->is_refused() &&
           reply->route->bound.empty() && queue != nullptr && !queue->consumers.empty() &&
           capture_end - sent.time >= reaction_time;
}

void Replies::conclude(Time capture_end, std::vector<Finding>& findings) const {
    ReplyFaults faults = without_reply_queue_;
    for (const Request& request : requests_) {
        if (request.fault && is_lost(request, capture_end)) {
            add_fault(faults, *request.fault);
        }
    }
    for (auto& [key, fault] : faults) {
        findings.push_back(std::move(fault));
    }
}

void Replies::forget(const Forgotten& forgotten) {
    std::erase_if(without_reply_queue_, [&](const auto& entry) { return forgotten.has(entry.second); });
    for (Request& request : requests_) {
        if (request.fault && forgotten.has(*request.fault)) {
            request.fault.reset();
        }
    }
}

} // namespace

std::unique_ptr<Check> new_replies_check(const CheckContext& context) {
    return std::make_unique<Replies>(context);
}

} // namespace mqlens::analysis::diagnosis
