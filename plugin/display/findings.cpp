// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/display/findings.hpp"

#include "analysis/diagnosis/catalogue/catalogue.hpp"
#include "analysis/diagnosis/sentence.hpp"

namespace mqlens::plugin {
namespace {

using analysis::Kind;
using analysis::diagnosis::info;
using analysis::diagnosis::Severity;

int group_of(const analysis::diagnosis::KindInfo& kind) {
    using analysis::diagnosis::Role;
    if (kind.roles.has(Role::bad_encoding)) {
        return PI_MALFORMED;
    }
    if (kind.roles.has(Role::undecoded)) {
        return PI_UNDECODED;
    }
    if (kind.roles.has(Role::credentials)) {
        return PI_SECURITY;
    }
    if (kind.is_refusal || kind.evidence == analysis::diagnosis::Evidence::stated) {
        return PI_RESPONSE_CODE;
    }
    return kind.severity == Severity::error ? PI_PROTOCOL : PI_SEQUENCE;
}

int level_of(Severity severity) {
    if (severity == Severity::error) {
        return PI_ERROR;
    }
    return severity == Severity::warning ? PI_WARN : PI_NOTE;
}

// A fault may lie just past the last byte, or in bytes that were not captured.
epan::Span within(epan::Region bytes, analysis::Finding::Place place) {
    const std::uint32_t size = bytes.span.size;
    return place.offset < size ? epan::Span{place.offset, std::min(place.size, size - place.offset)}
                               : epan::Span{};
}

// Wireshark cuts a label at 240 bytes, its own prefix included. So a long text is shown in parts.
std::string_view take_part(std::string_view& text) {
    constexpr std::size_t longest = 200;
    std::size_t end = text.size();
    if (end > longest) {
        const std::size_t full_stop = text.rfind(". ", longest - 1);
        end = full_stop != std::string_view::npos ? full_stop + 1 : std::min(text.rfind(' ', longest), end);
    }
    const std::string_view part = text.substr(0, end);
    text.remove_prefix(std::min(end + 1, text.size()));
    return part;
}

// Apart from their caller, so that no owning object is alive when epan throws.
const char* story_of(const analysis::Finding& finding, const analysis::stream::Connection& connection,
                     wmem_allocator_t* pool) {
    return epan::printable(pool, analysis::diagnosis::story(finding, connection.peer_names(), false));
}

const char* advice_for(const analysis::Finding& finding, const analysis::stream::Connection& connection,
                       wmem_allocator_t* pool) {
    return epan::printable(pool, analysis::diagnosis::advice_of(finding, connection.peer_names()));
}

std::span<const std::uint32_t> related_to(const analysis::Finding& finding, wmem_allocator_t* pool) {
    const std::vector<std::uint32_t> packets = analysis::diagnosis::related_packets(finding);
    return {static_cast<const std::uint32_t*>(
                wmem_memdup(pool, packets.data(), packets.size() * sizeof(std::uint32_t))),
            packets.size()};
}

} // namespace

void FindingFields::register_in(epan::Registry& registry, const analysis::stream::Protocol& protocol) {
    any_ = registry.add("finding", "Finding", FT_STRING, "The name of any finding on this frame");
    continued_ = registry.add("continued", "Continued", FT_STRING,
                              "The rest of a finding's text that is too long for one line");
    advice_ = registry.add("advice", "What to do", FT_STRING, "The advice for a finding");
    party_ = registry.add("party", "Party", FT_STRING,
                          "Whom to look at first for a finding: client, server or network");
    related_ = registry.add("related", "Related frame", FT_FRAMENUM, "Another frame that a finding names");
    cause_ = registry.add("cause", "Cause", FT_STRING, "The name of the finding that explains this one");
    cause_in_ = registry.add("cause_in", "Cause in", FT_FRAMENUM, "Where that finding sits");
    subtree_ = epan::Registry::add_subtree();
    for (const analysis::diagnosis::KindInfo& kind : analysis::diagnosis::all_kinds()) {
        if (kind.is_in(protocol)) {
            experts_[static_cast<std::size_t>(kind.kind)] =
                registry.add_expert(std::string("finding.").append(kind.name), group_of(kind),
                                    level_of(kind.severity), kind.summary);
        }
    }
}

epan::Node FindingFields::add(epan::Node node, Kind kind, epan::Span span, const char* text) const {
    const epan::Node item = node.add_expert(experts_[static_cast<std::size_t>(kind)], span, text);
    if (span.size == 0) {
        item.generated();
    }
    node.derive(any_, info(kind).name).hidden();
    return item;
}

void FindingFields::show_one(const analysis::Finding& finding, const analysis::stream::Connection& connection,
                             const analysis::diagnosis::Diagnosis* diagnosis, epan::Node node,
                             epan::Span span) const {
    std::string_view story = story_of(finding, connection, node.pool());
    const std::string_view first = take_part(story);
    const epan::Node item =
        add(node, finding.kind, span, wmem_strndup(node.pool(), first.data(), first.size()));
    if (!node.wants_any(std::array{continued_, advice_, party_, related_, cause_, cause_in_})) {
        return;
    }
    const epan::Node details = item.branch(subtree_);
    while (!story.empty()) {
        details.derive(continued_, take_part(story));
    }
    const analysis::Finding* cause = diagnosis != nullptr ? diagnosis->cause_of(finding) : nullptr;
    // As in the report, the advice for an effect is that of its cause.
    if (const std::string_view advice = cause == nullptr ? advice_for(finding, connection, node.pool()) : "";
        !advice.empty()) {
        details.derive(advice_, advice);
    }
    details.derive(party_, party_name(finding.party()));
    for (const std::uint32_t packet : related_to(finding, node.pool())) {
        details.derive(related_, std::uint64_t{packet});
    }
    if (cause != nullptr) {
        details.derive(cause_, info(cause->kind).name);
        details.derive(cause_in_, std::uint64_t{cause->frame.packet});
    }
}

void FindingFields::show(const Frame& frame, epan::Node node, epan::Region message, Budget& budget) const {
    for_each_finding(*frame.history, *frame.record, frame.conclusion,
                     [&](const analysis::Finding& finding, bool /*is_echo*/) {
                         if (!budget.kinds_shown.insert(finding.kind) && budget.findings == 0) {
                             return;
                         }
                         budget.findings -= budget.findings > 0 ? 1 : 0;
                         const epan::Node place =
                             finding.place.in_message && message.tvb != nullptr ? node.over(message) : node;
                         const bool has_bytes = !finding.place.in_message || message.tvb != nullptr;
                         show_one(finding, *frame.connection, frame.diagnosis, place,
                                  has_bytes ? within(place.bytes(), finding.place) : epan::Span{});
                     });
}

void FindingFields::show_limit(epan::Node node, const char* text) const {
    add(node, Kind::over_limit, {}, text);
}

} // namespace mqlens::plugin
