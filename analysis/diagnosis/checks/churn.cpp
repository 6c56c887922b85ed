// SPDX-License-Identifier: MIT
#include "analysis/diagnosis/catalogue/catalogue.hpp"
#include "analysis/diagnosis/checks/check.hpp"

#include <set>

namespace mqlens::analysis::diagnosis {
namespace {

using Level = traffic::Resource::Level;

constexpr std::uint32_t least_generations = 3;

// A session of Service Bus takes a link of its own, and so may each reply.
bool is_meant_to_be_brief(const Link& link) {
    return link.kind == LinkKind::temporary || link.kind == LinkKind::browse ||
           (link.filter != nullptr && link.filter->find("session-filter") != std::string::npos);
}

/// Resources that are opened over and over, each for next to nothing.
class Churn final : public Check {
public:
    static constexpr std::uint64_t least_resources = 20;
    static constexpr std::uint32_t most_messages = 2;

    explicit Churn(const CheckContext& context) : Check(context) {
        context.events.resource_closed.subscribe(this, &Churn::on_close);
        context.events.resources_ended.subscribe(this, &Churn::on_resources_end);
    }

    void on_close(const traffic::Resource& resource, Time now);
    /// No more will close on it.
    void on_resources_end(ConnectionId connection);
    void conclude(Time capture_end, std::vector<Finding>& findings) const override;
    void forget(const Forgotten& forgotten) override;

private:
    struct Run {
        traffic::Resource first;
        std::uint64_t count = 0;
        std::uint64_t messages = 0;
        /// Those of one generation were open at the same time, as a pool's are.
        std::uint32_t generations = 0;
        Time generation_end = Time::min();
        Time end = {};

        [[nodiscard]] bool is_churn() const;
    };

    using Key = std::pair<traffic::Resource::Purpose, std::optional<Kind>>;

    [[nodiscard]] Finding describe(const Run& run) const;

    std::map<Key, Run> runs_;
};

// What carries no message and meets no error is a health check.
bool Churn::Run::is_churn() const {
    return count >= least_resources && generations >= least_generations && (messages > 0 || first.failure);
}

void Churn::on_close(const traffic::Resource& resource, Time now) {
    const Link* link = resource.link;
    const ConnectionId connection = resource.opened.connection;

    if (resource.messages > most_messages ||
        (resource.level == Level::connection && context_.connections.has_lost_frames(connection)) ||
        (!resource.failure && (link == nullptr || is_meant_to_be_brief(*link)))) {
        return;
    }
    traffic::Resource::Purpose purpose{resource.level, connection};
    if (resource.level == Level::connection) {
        purpose.owner = context_.connections.hash_of_ends(connection);
    }
    if (link != nullptr) {
        purpose = {purpose.level, purpose.owner, link->sender, resource.address, link->filter};
    }
    Run& run = runs_.try_emplace({purpose, resource.failure}, Run{resource}).first->second;
    const bool was_churn = run.is_churn();
    ++run.count;
    run.messages += resource.messages;
    run.end = now;
    if (resource.opened.time >= run.generation_end) {
        ++run.generations;
        run.generation_end = now;
    }
    if (!was_churn && run.is_churn()) {
        context_.announced.push_back(describe(run));
    }
}

void Churn::on_resources_end(ConnectionId connection) {
    for (const Level level : {Level::channel, Level::link}) {
        for (auto at = runs_.lower_bound({{level, connection}, {}});
             at != runs_.end() && at->first.first.level == level && at->first.first.owner == connection;) {
            at = at->second.is_churn() ? std::next(at) : runs_.erase(at);
        }
    }
}

Finding Churn::describe(const Run& run) const {
    const traffic::Resource& first = run.first;
    const std::string_view noun = first.noun(context_.connections);
    const std::string client = first.owner_text(context_.connections);
    const std::string_view failure = first.failure ? info(*first.failure).name : "";
    Finding found = first.failure ? finding(FindingId::churn_failing, client, run.count, noun,
                                            purpose_of_link(first), failure)
                                  : finding(FindingId::churn_short_lived, client, run.count, noun,
                                            purpose_of_link(first), run.messages);
    return std::move(found)
        .in(first.opened)
        .by(Side::client)
        .to(first.address)
        .because(std::string(first.failure ? failure : first.condition(context_.connections)))
        .lasting(run.end - first.opened.time);
}

void Churn::conclude(Time /*capture_end*/, std::vector<Finding>& findings) const {
    // A session for each message comes with a link for each.
    std::set<std::pair<ConnectionId, HeldText>> told;
    for (const auto& [key, run] : runs_) {
        if (run.is_churn() && told.emplace(run.first.opened.connection, key.first.address).second) {
            findings.push_back(describe(run));
        }
    }
}

void Churn::forget(const Forgotten& forgotten) {
    std::erase_if(runs_, [&](const auto& entry) {
        const Run& run = entry.second;
        return forgotten.has(run.first.opened) || (!run.is_churn() && forgotten.has(run.first.link));
    });
}

} // namespace

std::unique_ptr<Check> new_churn_check(const CheckContext& context) {
    return std::make_unique<Churn>(context);
}

} // namespace mqlens::analysis::diagnosis
