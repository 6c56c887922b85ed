// SPDX-License-Identifier: MIT
#include "analysis/diagnosis/sentence.hpp"

#include "analysis/diagnosis/catalogue/catalogue.hpp"
#include "analysis/diagnosis/catalogue/value_texts.hpp"
#include "analysis/diagnosis/catalogue/wording.hpp"
#include "analysis/model/words.hpp"

namespace mqlens::analysis::diagnosis {
namespace {

/// The number that a value stands for in a choice.
struct ValueNumber {
    std::uint64_t operator()(std::monostate /*absent*/) const { return 0; }
    std::uint64_t operator()(std::uint64_t number) const { return number; }
    std::uint64_t operator()(Time time) const { return time > Time{} ? 1 : 0; }
    std::uint64_t operator()(const std::string& text) const { return text.empty() ? 0 : 1; }
    std::uint64_t operator()(const PeerReason& why) const {
        return why.condition.empty() && why.description.empty() ? 0 : 1;
    }
    std::uint64_t operator()(const auto& /*present*/) const { return 1; }
};

struct ValuePacket {
    std::uint32_t operator()(SettledMessages messages) const { return messages.first_packet; }
    std::uint32_t operator()(const auto& value) const {
        if constexpr (requires { value.packet; }) {
            return value.packet;
        }
        return 0;
    }
};

// The last serves for any higher number.
std::string_view chosen(std::string_view choices, std::uint64_t number) {
    for (; number > 0 && text_before('|', choices).size() < choices.size(); --number) {
        choices.remove_prefix(text_before('|', choices).size() + 1);
    }
    return text_before('|', choices);
}

/// Fills in the texts of a row, for a finding or for one of its additions.
struct Filler {
    const Finding& finding;
    const PeerNames& names;
    bool has_cause;
    FindingId id = finding.id;
    std::span<const Detail> values = finding.details;

    [[nodiscard]] std::string filled(std::string_view text) const {
        std::string out;
        for (std::size_t start = text.find('{'); start != std::string_view::npos; start = text.find('{')) {
            const std::string_view placeholder = text_before('}', text.substr(start + 1));
            out.append(text.substr(0, start)).append(replacement(placeholder));
            text.remove_prefix(start + placeholder.size() + 2);
        }
        return out.append(text);
    }

    [[nodiscard]] Detail value_named(std::string_view name) const {
        if (const std::optional<std::size_t> index = index_among(value_names(id), name)) {
            return *index < values.size() ? values[*index] : Detail();
        }
        return common_value(name, finding, names, has_cause);
    }

    [[nodiscard]] std::string replacement(std::string_view placeholder) const {
        const std::string_view name = name_in(placeholder);
        const Detail value = value_named(name);
        if (name == placeholder) {
            return value_text(value, finding, names);
        }
        const std::string_view rest = placeholder.substr(name.size() + 1);
        if (placeholder[name.size()] == ':') {
            const std::string number = value_text(value, finding, names);
            return words(number, " ", rest, number == "1" ? "" : "s");
        }
        return filled(chosen(rest, std::visit(ValueNumber{}, value)));
    }
};

// The first of several stalls may be the mildest.
std::string longest_episode_text(const Finding& finding, const PeerNames& names) {
    const auto longest = std::ranges::max_element(finding.recurrences, {}, &Finding::Episode::length);
    if (info(finding.kind).rank != Rank::stall || longest == finding.recurrences.end() ||
        longest->length() <= finding.duration + reaction_time) {
        return "";
    }
    return words(" The longest such stall lasted ", longest->length(), ", starting in ",
                 position_text(longest->start.packet, names.log), ".");
}

// Empty if the row has none for this finding.
std::string advice_in_row(const Filler& filler) {
    const Variant& row = variant_of(filler.id);
    const Product product = filler.names.products[filler.finding.subject()];
    for (const ProductAdvice& candidate : row.advice_by_product) {
        if (candidate.product == product || candidate.product == Product::any_other) {
            return std::string(candidate.advice);
        }
    }
    return filler.filled(row.advice);
}

std::string summary_in_row(const Filler& filler) {
    return filler.filled(variant_of(filler.id).summary);
}

// An addition knows more than the finding did when it was raised, so its text replaces the earlier one.
std::string last_given(const Finding& finding, const PeerNames& names,
                       std::string (&text_in_row)(const Filler&)) {
    for (auto addition = finding.additions.rbegin(); addition != finding.additions.rend(); ++addition) {
        if (std::string text = text_in_row({finding, names, false, addition->id, addition->details});
            !text.empty()) {
            return text;
        }
    }
    return text_in_row({finding, names, false});
}

std::string_view advice_for(const Condition& error) {
    const std::span<const ConditionAdvice> table = all_condition_advice();
    const auto row = std::ranges::find(table, error.name, &ConditionAdvice::condition);
    return row != table.end() ? row->advice : "";
}

std::vector<Detail> all_values(const Finding& finding) {
    std::vector<Detail> values = finding.details;
    for (const Finding::Addition& addition : finding.additions) {
        values.insert(values.end(), addition.details.begin(), addition.details.end());
    }
    return values;
}

} // namespace

bool quotes_peer(const Finding& finding) {
    return std::ranges::any_of(all_values(finding),
                               [&](const Detail& value) { return is_quotation(value, finding); });
}

std::string advice_of(const Finding& finding, const PeerNames& names) {
    if (!finding.has_details) {
        return "";
    }
    std::string advice = last_given(finding, names, advice_in_row);
    if (advice.empty() && finding.meaning != nullptr) {
        advice = advice_for(*finding.meaning);
    }
    return advice.empty() ? std::string(info(finding.kind).what_to_do) : advice;
}

std::string summary_of(const Finding& finding, const PeerNames& names) {
    const std::string summary = finding.has_details ? last_given(finding, names, summary_in_row) : "";
    return summary.empty() ? std::string(info(finding.kind).summary) : summary;
}

std::string story(const Finding& finding, const PeerNames& names, bool has_cause) {
    if (!finding.has_details) {
        return words(info(finding.kind).summary, ".");
    }
    std::string text = Filler{finding, names, has_cause}.filled(variant_of(finding.id).wording);
    for (const Finding::Addition& addition : finding.additions) {
        if (const std::string_view wording = variant_of(addition.id).wording; !wording.empty()) {
            text += " " + Filler{finding, names, has_cause, addition.id, addition.details}.filled(wording);
        }
    }
    return text + longest_episode_text(finding, names);
}

std::vector<std::uint32_t> related_packets(const Finding& finding) {
    std::vector<std::uint32_t> packets;
    for (const Detail& value : all_values(finding)) {
        const std::uint32_t packet = std::visit(ValuePacket{}, value);
        if (packet != 0 && packet != finding.frame.packet && std::ranges::count(packets, packet) == 0) {
            packets.push_back(packet);
        }
    }
    return packets;
}

} // namespace mqlens::analysis::diagnosis
