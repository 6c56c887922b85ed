// SPDX-License-Identifier: MIT
#include "analysis/diagnosis/checks/check.hpp"

#include <set>

namespace mqlens::analysis::diagnosis {
namespace {

using Level = traffic::Resource::Level;

// A pool is opened faster than this.
constexpr Time start_up_pace = std::chrono::milliseconds(500);

bool is_left_idle(const traffic::Resource& earlier, const traffic::Resource& previous,
                  const traffic::Resource& later) {
    if (earlier.link != nullptr && earlier.link->unsettled.size() > 0) {
        return false;
    }
    // The frames of a connection whose SYN is missing are read late, so their ids do not order them.
    if (earlier.first_used && earlier.first_used->id < later.opened.id &&
        earlier.first_used->time <= later.opened.time && !earlier.is_listening) {
        return true;
    }
    // Connections take long to open, and those of one host may well be of many programs.
    return earlier.level != Level::connection && later.opened.time - previous.opened.time >= start_up_pace;
}

/// Resources that are opened one after another while the earlier ones lie idle.
///
/// Each opening gives up at most one earlier resource for abandoned, and using that again takes it back. So a
/// pool raises nothing, if it is opened before it is used, or its members are used again, or it is
/// opened briskly and then does its work without growing.
class Leaks final : public Check {
public:
    static constexpr std::uint32_t least_resources = 10;

    explicit Leaks(const CheckContext& context) : Check(context) {
        context.events.resource_opened.subscribe(this, &Leaks::on_open);
        context.events.resource_used_again.subscribe(this, &Leaks::on_use);
        context.events.resource_gone.subscribe(this, &Leaks::on_close);
    }

    /// Its purpose is known by now. It must stay where it is until it closes.
    void on_open(traffic::Resource& resource);
    /// Of one that was taken for abandoned.
    void on_use(traffic::Resource& resource);
    void on_close(traffic::Resource& resource);
    void conclude(Time capture_end, std::vector<Finding>& findings) const override;
    void forget(const Forgotten& forgotten) override;

private:
    struct OpenResources {
        Time start;
        /// The first, or a later one if its connection has been forgotten. The finding sits on it.
        std::optional<traffic::Resource> example = {};
        /// The open ones that are not abandoned, by the frames that opened them.
        std::map<FrameId, traffic::Resource*> in_use = {};
        std::uint32_t abandoned = 0;
        std::uint32_t most_abandoned = 0;
        Time end = {};
        /// Of those that have closed.
        Time last_used = {};
        bool is_announced = false;

        /// The latest is open too.
        [[nodiscard]] std::uint32_t size() const { return most_abandoned + 1; }
        [[nodiscard]] bool is_warmed_up_pool() const;
    };

    [[nodiscard]] traffic::Resource::Purpose purpose_of(const traffic::Resource& resource) const;
    [[nodiscard]] Finding describe(const OpenResources& open) const;

    std::map<traffic::Resource::Purpose, OpenResources> by_purpose_;
};

// A leak needs a new one for each piece of work.
bool Leaks::OpenResources::is_warmed_up_pool() const {
    Time latest = last_used;
    for (const auto& [frame, resource] : in_use) {
        latest = std::max(latest, resource->last_used);
    }
    return end - start < start_up_pace * size() && latest - end >= 2 * start_up_pace;
}

traffic::Resource::Purpose Leaks::purpose_of(const traffic::Resource& resource) const {
    const ConnectionId connection = resource.opened.connection;
    traffic::Resource::Purpose purpose{resource.level,
                                       resource.level == Level::connection
                                           ? context_.connections.hash_of_ends(connection, true)
                                           : connection};
    if (const Link* link = resource.link) {
        purpose = {purpose.level, purpose.owner, link->sender,
                   link->kind == LinkKind::temporary ? nullptr : resource.address, link->filter};
    }
    return purpose;
}

void Leaks::on_open(traffic::Resource& resource) {
    resource.purpose = purpose_of(resource);
    OpenResources& open =
        by_purpose_.try_emplace(*resource.purpose, OpenResources{resource.opened.time}).first->second;
    if (!open.example) {
        open.example = resource;
    }
    if (const auto oldest = open.in_use.begin();
        oldest != open.in_use.end() &&
        is_left_idle(*oldest->second, *open.in_use.rbegin()->second, resource)) {
        oldest->second->is_abandoned = true;
        open.in_use.erase(oldest);
        open.most_abandoned = std::max(open.most_abandoned, ++open.abandoned);
        open.end = resource.opened.time;
        if (open.size() >= least_resources && !std::exchange(open.is_announced, true)) {
            context_.announced.push_back(describe(open));
        }
    }
    open.in_use.emplace(resource.opened.id, &resource);
}

void Leaks::on_use(traffic::Resource& resource) {
    OpenResources& open = by_purpose_.at(*resource.purpose);
    resource.is_abandoned = false;
    open.in_use.emplace(resource.opened.id, &resource);
    --open.abandoned;
    --open.most_abandoned;
}

void Leaks::on_close(traffic::Resource& resource) {
    if (!resource.purpose) {
        return;
    }
    const auto at = by_purpose_.find(*std::exchange(resource.purpose, {}));
    OpenResources& open = at->second;
    open.abandoned -= std::exchange(resource.is_abandoned, false) ? 1 : 0;
    open.in_use.erase(resource.opened.id);
    open.last_used = std::max(open.last_used, resource.last_used);
    if (open.in_use.empty() && open.abandoned == 0 && open.size() < least_resources) {
        by_purpose_.erase(at);
    }
}

Finding Leaks::describe(const OpenResources& open) const {
    const traffic::Resource& first = open.example.value();
    return finding(FindingId::leak_idle, first.owner_text(context_.connections), open.size(),
                   first.noun(context_.connections), purpose_of_link(first))
        .in(first.opened)
        .by(Side::client)
        .to(first.address)
        .because(std::string(first.condition(context_.connections)))
        .lasting(open.end - open.start);
}

void Leaks::conclude(Time /*capture_end*/, std::vector<Finding>& findings) const {
    // A session that is left open keeps its link open.
    std::set<std::pair<ConnectionId, HeldText>> told;
    for (const auto& [purpose, open] : by_purpose_) {
        if (open.example && open.size() >= least_resources && !open.is_warmed_up_pool() &&
            told.emplace(open.example->opened.connection, purpose.address).second) {
            findings.push_back(describe(open));
        }
    }
}

void Leaks::forget(const Forgotten& forgotten) {
    for (auto& [purpose, open] : by_purpose_) {
        if (open.example && forgotten.has(open.example->opened)) {
            open.example = open.in_use.empty() ? std::nullopt : std::optional(*open.in_use.begin()->second);
        }
    }
    std::erase_if(by_purpose_, [](const auto& entry) {
        const OpenResources& open = entry.second;
        return !open.example && open.in_use.empty() && open.abandoned == 0;
    });
}

} // namespace

std::unique_ptr<Check> new_leak_check(const CheckContext& context) {
    return std::make_unique<Leaks>(context);
}

} // namespace mqlens::analysis::diagnosis
