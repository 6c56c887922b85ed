// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/display/values.hpp"

#include <utility>

namespace mqlens::plugin {

using epan::Node;

EntryFields EntryFields::register_in(epan::Registry& registry, std::string_view name,
                                     std::string_view title) {
    return {registry.add(name, title, FT_STRING, "As key=value"),
            registry.add(std::string(name) + ".key", "Key", FT_STRING),
            registry.add(std::string(name) + ".value", "Value", FT_STRING,
                         "In text form; a preview of a compound")};
}

void ValueFields::register_in(epan::Registry& registry, const FindingFields& findings) {
    findings_ = &findings;
    registry.collect(all, [&] { register_fields(registry); });
}

void ValueFields::register_fields(epan::Registry& registry) {
    entries = EntryFields::register_in(registry, "entry", "Entry");
    app_properties = EntryFields::register_in(registry, "app_property", "Application property");
    const auto add = [&](const Scalar& sample, std::string_view name, std::string_view title, ftenum type) {
        return by_type_[sample.index()] = registry.add(name, title, type, "In a body, map, list or array");
    };
    add(nullptr, "value.null", "Null", FT_NONE);
    add(false, "value.bool", "Boolean", FT_BOOLEAN);
    add(std::uint64_t{}, "value.uint", "Unsigned integer", FT_UINT64);
    add(std::int64_t{}, "value.int", "Signed integer", FT_INT64);
    by_type_[Scalar(float{}).index()] =
        add(double{}, "value.real", "Floating-point or decimal number", FT_DOUBLE);
    add(Timestamp{}, "value.time", "Timestamp", FT_ABSOLUTE_TIME);
    add(Uuid{}, "value.uuid", "UUID", FT_GUID);
    add(Bytes{}, "value.bytes", "Binary", FT_BYTES);
    by_type_[Scalar(char32_t{}).index()] = add(std::string_view{}, "value.string", "Text", FT_STRING);
    compound_ = registry.add("value.compound", "Compound", FT_NONE, "A list, map, array or described value");
    subtree = epan::Registry::add_subtree();
    entry_subtree_ = epan::Registry::add_subtree();
}

bool ValueFields::admit(Node node, Budget& budget) const {
    if (budget.values > budget.values_for_later_frames) {
        --budget.values;
        return true;
    }
    if (!std::exchange(budget.told_of_values, true)) {
        findings_->show_limit(node, wmem_strdup_printf(node.pool(),
                                                       "More values are not shown: a packet shows %u, and "
                                                       "one frame half of those left (fixed limits)",
                                                       Budget::max_values));
    }
    return false;
}

Node ValueFields::show_compound(Node node, const char* name, const char* type, epan::Span span,
                                std::uint32_t count) const {
    return node.add(compound_, span).label(name, " (", type, " of ", count, ")").branch(subtree);
}

Node ValueFields::add_entry(Node node, const EntryFields& fields, epan::Span key_span, std::string_view key,
                            epan::Span value_span, std::string_view value) const {
    auto* both = static_cast<char*>(wmem_alloc(node.pool(), key.size() + 1 + value.size()));
    char* const separator = std::copy(key.begin(), key.end(), both);
    *separator = '=';
    const std::string_view pair(both, std::copy(value.begin(), value.end(), separator + 1));
    const epan::Span span{key_span.offset, value_span.offset + value_span.size - key_span.offset};
    const Node entry = node.add(fields.entry, span, pair).branch(entry_subtree_);
    entry.add(fields.key, key_span, key);
    return entry.add(fields.value, value_span, value);
}

const char* index_name(Node node, std::uint32_t index) {
    return node.is_visible() ? wmem_strdup_printf(node.pool(), "[%u]", index) : "";
}

} // namespace mqlens::plugin
