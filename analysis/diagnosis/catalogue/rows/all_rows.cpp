// SPDX-License-Identifier: MIT
#include "analysis/diagnosis/catalogue/catalogue.hpp"

#include "analysis/diagnosis/catalogue/rows/changes.hpp"
#include "analysis/diagnosis/catalogue/rows/condition_advice.hpp"
#include "analysis/diagnosis/catalogue/rows/endings.hpp"
#include "analysis/diagnosis/catalogue/rows/frame_violations.hpp"
#include "analysis/diagnosis/catalogue/rows/input_limits.hpp"
#include "analysis/diagnosis/catalogue/rows/paces.hpp"
#include "analysis/diagnosis/catalogue/rows/patterns.hpp"
#include "analysis/diagnosis/catalogue/rows/refusals.hpp"
#include "analysis/diagnosis/catalogue/rows/stalls.hpp"
#include "analysis/diagnosis/catalogue/rows/state_violations.hpp"
#include "analysis/diagnosis/catalogue/rows/waits.hpp"
#include "analysis/diagnosis/catalogue/wording.hpp"

namespace mqlens::analysis::diagnosis {
namespace {

template <typename Row, std::size_t... Sizes>
constexpr auto joined(const std::array<Row, Sizes>&... tables) {
    std::array<Row, (Sizes + ...)> all{};
    auto end = all.begin();
    ((end = std::copy(tables.begin(), tables.end(), end)), ...);
    return all;
}

constexpr auto kind_rows =
    joined(rows::frame_violation_kinds, rows::state_violation_kinds, rows::refusal_kinds, rows::ending_kinds,
           rows::stall_kinds, rows::wait_kinds, rows::pattern_kinds, rows::change_kinds, rows::pace_kinds,
           rows::input_limit_kinds);
constexpr auto variant_rows =
    joined(rows::frame_violation_variants, rows::state_violation_variants, rows::refusal_variants,
           rows::ending_variants, rows::stall_variants, rows::wait_variants, rows::pattern_variants,
           rows::change_variants, rows::pace_variants, rows::input_limit_variants);

/// For each value of the key, the position of its row, or else `Size`.
template <typename Row, std::size_t Size, typename Key>
constexpr auto positions_by(Key Row::*key, const std::array<Row, Size>& table) {
    std::array<std::size_t, Size> positions{};
    positions.fill(Size);
    for (std::size_t row = 0; row < Size; ++row) {
        positions[static_cast<std::size_t>(table[row].*key)] = row;
    }
    return positions;
}

static_assert(kind_rows.size() == kind_count, "Each kind must have exactly one row");
static_assert(variant_rows.size() == finding_signatures.size(), "Each id must have exactly one row");

constexpr auto kind_positions = positions_by(&KindInfo::kind, kind_rows);
constexpr auto variant_positions = positions_by(&Variant::id, variant_rows);

static_assert(std::ranges::max(kind_positions) < kind_rows.size(), "A kind has two rows");
static_assert(std::ranges::max(variant_positions) < variant_rows.size(), "An id has two rows");

// It is a template so that the compiler's message names the id.
template <FindingId Id>
constexpr void check_row() {
    constexpr Variant row = variant_rows[variant_positions[static_cast<std::size_t>(Id)]];
    static_assert(fits_values(Id, {row.wording, row.advice, row.summary}),
                  "The row must use all the values that finding_ids.def names, and no others");
}

template <std::size_t... Ids>
constexpr bool check_rows(std::index_sequence<Ids...> /*ids*/) {
    for (const auto check : {check_row<static_cast<FindingId>(Ids)>...}) {
        check();
    }
    return true;
}

static_assert(check_rows(std::make_index_sequence<variant_rows.size()>()));

} // namespace

bool KindInfo::is_in(const stream::Protocol& protocol) const {
    return protocols.empty() || std::ranges::count(protocols, &protocol) > 0;
}

std::span<const KindInfo> all_kinds() {
    return kind_rows;
}

const KindInfo& info(Kind kind) {
    return kind_rows[kind_positions[static_cast<std::size_t>(kind)]];
}

const Variant& variant_of(FindingId id) {
    return variant_rows[variant_positions[static_cast<std::size_t>(id)]];
}

std::span<const ConditionAdvice> all_condition_advice() {
    return rows::condition_advice;
}

std::string_view severity_name(Severity severity) {
    constexpr auto names = std::to_array<std::string_view>({"error", "warning", "note"});
    return names[static_cast<std::size_t>(severity)];
}

Rank rank_of(const Finding& finding) {
    const Variant& row = variant_of(finding.id);
    return row.is_fault || row.is_ignored_ending ? Rank::fault : info(finding.kind).rank;
}

bool is_refusal(const Finding& finding) {
    return variant_of(finding.id).is_refusal ||
           (info(finding.kind).is_refusal && finding.frame.side == Side::server);
}

} // namespace mqlens::analysis::diagnosis
