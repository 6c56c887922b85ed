// SPDX-License-Identifier: MIT
//
// All that is known of a finding before it is raised. The rows are in rows/, by subject: one for each kind,
// and one for each of its variants. The plugin's fields, the causes, what a log cannot prove, and the tables
// of docs/findings.md are derived from them.
#pragma once

#include "analysis/model/finding.hpp"
#include "analysis/model/product.hpp"
#include "codec/log/omission.hpp"

#include <span>

namespace mqlens::analysis::stream {
struct Protocol;
}

namespace mqlens::analysis::diagnosis {

enum class Severity : std::uint8_t { error, warning, note };

/// Among findings of one severity, which is the more likely to be what the reader is looking for.
enum class Rank : std::uint8_t { fault, pattern, stall, ending, context };

/// How a kind takes part in cause_rules.cpp. The last three only choose its group in Wireshark.
enum class Role : std::uint8_t {
    violation,        ///< A peer broke a rule of the protocol.
    complaint,        ///< A peer gave an error, which may be about a violation or a missed deadline.
    ending,           ///< A connection, session or link ended, for a reason that another finding may give.
    explained_ending, ///< The same, where the kind itself says why.
    wait,             ///< A peer owes something, and has not sent it.
    missed_deadline,  ///< A time that a peer had set ran out.
    unfinished_work,  ///< An ending can leave it undone.
    pattern,          ///< A check found it in the traffic of several frames or connections.
    fallback,         ///< It stands only where no stall, pattern or ending explains it.
    context,          ///< It only describes the capture or the traffic.
    bad_encoding,     ///< The bytes are not a valid frame.
    undecoded,        ///< The bytes may be valid, and were not decoded.
    credentials,      ///< It is about a login or a token.
};

/// What a finding can block, so that other findings wait for it.
enum class Resource : std::uint8_t {
    socket,
    peer,           ///< The process at one end, which has gone silent.
    session_window, ///< Or any other flow control over several links.
    credit,
    outcome,
    queue, ///< Its deliveries to consumers.
};

/// What it takes to prove a finding.
enum class Evidence : std::uint8_t {
    frames,        ///< Some frames of one connection.
    stated,        ///< One frame states it, so it stands even in a log that mixes connections.
    whole_history, ///< Every frame since the link or session opened. The tracker must make sure of that.
    packets,       ///< Real packets, which a log does not have.
};

template <typename Enum>
class EnumSet {
public:
    constexpr EnumSet(std::initializer_list<Enum> members = {}) {
        for (const Enum member : members) {
            bits_ |= 1U << static_cast<unsigned>(member);
        }
    }
    [[nodiscard]] constexpr bool has(Enum member) const {
        return (bits_ >> static_cast<unsigned>(member) & 1U) != 0;
    }

private:
    std::uint32_t bits_ = 0;
};

/// The row of a kind.
struct KindInfo {
    Kind kind;
    std::string_view name;
    Severity severity;
    Rank rank;
    /// It must suit all the protocols that have the kind.
    std::string_view summary;

    EnumSet<Role> roles = {};
    EnumSet<Resource> blocks = {};
    EnumSet<Resource> waits_for = {};
    /// From the broker, it refuses a publish, a request or a login.
    bool is_refusal = false;

    /// Empty if all have it.
    std::span<const stream::Protocol* const> protocols = {};
    Evidence evidence = Evidence::frames;
    /// A log that omits any of these could raise it falsely.
    log::Omissions log_must_show = {};

    // The columns of the manual, in Markdown. A note has only the first.

    std::string_view meaning;
    std::string_view usual_causes = {};
    /// Of a pattern, in place of its usual causes.
    std::string_view not_raised_for = {};
    /// It is also the advice of a finding that has no better one, so it is plain text.
    std::string_view what_to_do = {};

    [[nodiscard]] bool is_in(const stream::Protocol& protocol) const;
};

struct ProductAdvice {
    Product product;
    std::string_view advice;
};

struct ConditionAdvice {
    std::string_view condition;
    std::string_view advice;
};

/// The row of a variant. wording.hpp explains the notation of its texts.
struct Variant {
    FindingId id;
    /// What happened, in whole sentences. Only an addition to another finding may do without.
    std::string_view wording = {};
    /// What to do, and then why. If this and the next give none, the advice for the quoted error serves.
    std::string_view advice = {};
    /// By the product of the side that the finding is about.
    std::span<const ProductAdvice> advice_by_product = {};
    /// For the verdict, if the kind's is too general.
    std::string_view summary = {};
    /// It is a refusal by the broker, though its kind or its frame does not say so.
    bool is_refusal = false;
    /// It ranks as a fault, whatever its kind does.
    bool is_fault = false;
    /// A peer did not answer a detach, end or close. That is a fault, and explains what the peer does next.
    bool is_ignored_ending = false;
    /// It is dropped if another finding of its kind is about the same address.
    bool is_last_resort = false;
};

/// In the order of the rows. That is the order of the manual, and the order in which a rule tries causes.
std::span<const KindInfo> all_kinds();
const KindInfo& info(Kind kind);
const Variant& variant_of(FindingId id);

std::span<const ConditionAdvice> all_condition_advice();

std::string_view severity_name(Severity severity);
Rank rank_of(const Finding& finding);
/// Whether the broker refused a publish, a request or a login.
bool is_refusal(const Finding& finding);

} // namespace mqlens::analysis::diagnosis
