// SPDX-License-Identifier: MIT
//
// Finds the cause of a finding, by the rules of cause_rules.hpp.
#pragma once

#include "analysis/diagnosis/cause_rules.hpp"
#include "analysis/traffic/connections.hpp"

#include <map>

namespace mqlens::analysis::diagnosis {

class Causes {
public:
    /// The findings must outlive it.
    Causes(std::span<const Finding> findings, const traffic::Connections& connections);

    /// For any finding of the capture, be it among those given or folded into one. Null if nothing explains
    /// it.
    [[nodiscard]] const Finding* of(const Finding& effect) const;

private:
    using Scope = CauseRule::Scope;
    using Key = std::tuple<Scope, Kind, std::uint64_t, Time>;

    /// Empty if the finding has no place in the scope.
    [[nodiscard]] std::optional<std::uint64_t> place_in(Scope scope, const Finding& finding,
                                                        bool is_effect) const;

    const traffic::Connections* connections_;
    std::multimap<Key, const Finding*> index_;
};

} // namespace mqlens::analysis::diagnosis
