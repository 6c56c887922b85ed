// SPDX-License-Identifier: MIT
#include "analysis/diagnosis/causes.hpp"

#include "analysis/diagnosis/catalogue/catalogue.hpp"
#include "analysis/model/link.hpp"

namespace mqlens::analysis::diagnosis {
namespace {

using Scope = CauseRule::Scope;

constexpr std::array scopes{Scope::link,   Scope::ending, Scope::connection, Scope::address,
                            Scope::origin, Scope::broker, Scope::anywhere};

// Of the findings that began before an effect ended, only the latest are tried.
constexpr unsigned most_candidates = 16;

} // namespace

std::optional<std::uint64_t> Causes::place_in(Scope scope, const Finding& finding, bool is_effect) const {
    const std::optional<FrameId> ending = is_effect ? finding.ended_by : finding.frame.id;
    const Text* address = finding.named_address();
    switch (scope) {
    case Scope::link: return finding.link != nullptr ? std::optional(finding.link->index) : std::nullopt;
    case Scope::ending:
        // An ending without a frame is that of the TCP connection, and no frame has an id as high as that.
        return ending == no_frame ? no_frame - finding.frame.connection : ending;
    case Scope::address:
        return address != nullptr ? std::optional(reinterpret_cast<std::uintptr_t>(address)) : std::nullopt;
    case Scope::origin: return is_effect ? finding.origin : finding.frame.connection;
    case Scope::broker: return connections_->hash_of_broker(finding.frame.connection);
    case Scope::anywhere: return 0;
    default: return finding.frame.connection;
    }
}

Causes::Causes(std::span<const Finding> findings, const traffic::Connections& connections)
    : connections_(&connections) {
    std::array<KindSet, scopes.size()> wanted;
    for (const CauseRule& rule : cause_rules()) {
        for (const Kind kind : rule.causes) {
            wanted[static_cast<std::size_t>(rule.scope)].insert(kind);
        }
    }
    for (const Finding& finding : findings) {
        for (const Scope scope : scopes) {
            if (const auto place = place_in(scope, finding, false);
                place && wanted[static_cast<std::size_t>(scope)].contains(finding.kind)) {
                index_.emplace(Key{scope, finding.kind, *place, finding.frame.time}, &finding);
            }
        }
    }
}

const Finding* Causes::of(const Finding& effect) const {
    for (const CauseRule& rule : cause_rules()) {
        const std::optional<std::uint64_t> place = place_in(rule.scope, effect, true);
        if (!place || std::ranges::count(rule.effects, effect.kind) == 0) {
            continue;
        }
        for (const Kind kind : rule.causes) {
            const auto first = index_.lower_bound({rule.scope, kind, *place, Time::min()});
            auto at = index_.upper_bound(
                {rule.scope, kind, *place, rule.scope == Scope::ending ? Time::max() : effect.end()});
            for (unsigned tried = 0; at != first && tried < most_candidates; ++tried) {
                if (const Finding* cause = (--at)->second; cause != &effect && rule.holds(*cause, effect)) {
                    return cause;
                }
            }
        }
    }
    return nullptr;
}

} // namespace mqlens::analysis::diagnosis
