// SPDX-License-Identifier: GPL-2.0-or-later
//
// Free-form values and maps, which look and filter alike in both protocols.
#pragma once

#include "plugin/display/findings.hpp"

namespace mqlens::plugin {

/// The entries of one kind of map: `key=value`, with `.key` and `.value` under it.
struct EntryFields {
    static EntryFields register_in(epan::Registry& registry, std::string_view name, std::string_view title);

    epan::Field entry = nullptr;
    epan::Field key = nullptr;
    epan::Field value = nullptr;
};

class ValueFields {
public:
    void register_in(epan::Registry& registry, const FindingFields& findings);

    /// Takes one value from the packet's budget. The first refusal says so in the tree.
    bool admit(epan::Node node, Budget& budget) const;

    /// The field for a scalar's own type.
    [[nodiscard]] epan::Field typed(const Scalar& scalar) const { return by_type_[scalar.index()]; }

    /// Labelled `name (type): text`.
    void show_scalar(epan::Node node, const char* name, const char* type, const auto& value) const {
        const Scalar scalar = scalar_of(value);
        const epan::Node item = node.add(typed(scalar), epan::span_of(value), scalar);
        if (node.is_visible()) {
            item.label(name, " (", type, "): ",
                       epan::printable_view(node.pool(), epan::text_form(node.pool(), value, preview_size)));
        }
    }

    /// Labelled `name (type of count)`. Returns the place for its elements.
    [[nodiscard]] epan::Node show_compound(epan::Node node, const char* name, const char* type,
                                           epan::Span span, std::uint32_t count) const;

    /// Returns the place for the elements of its value.
    epan::Node show_entry(epan::Node node, const EntryFields& fields, const auto& key, const auto& value,
                          const char* type) const {
        const Scalar scalar = scalar_of(value);
        // The text form of a string is the string, so only other types are named.
        const bool is_string = std::string_view(type) == "string" || std::string_view(type) == "str";
        epan::Node shown = node;
        if (node.wants(fields.entry) || node.wants(fields.key) || node.wants(fields.value)) {
            const std::string_view text = epan::text_form(node.pool(), value);
            shown = add_entry(node, fields, epan::span_of(key), epan::text_form(node.pool(), key),
                              epan::span_of(value), text);
            if (node.is_visible() && !is_string) {
                shown.label(
                    "Value: ",
                    epan::printable_view(node.pool(), text.size() > preview_size
                                                          ? epan::text_form(node.pool(), value, preview_size)
                                                          : text),
                    " (", type, ")");
            }
            shown = value.is_compound() ? shown.branch(subtree) : shown;
        }
        if (!value.is_compound()) {
            shown.add(typed(scalar), epan::span_of(value), scalar).hidden();
        }
        return shown;
    }

    /// Every field here.
    std::vector<epan::Field> all;
    EntryFields entries;
    EntryFields app_properties;
    int subtree = -1;

private:
    /// Returns the item of the value.
    [[nodiscard]] epan::Node add_entry(epan::Node node, const EntryFields& fields, epan::Span key_span,
                                       std::string_view key, epan::Span value_span,
                                       std::string_view value) const;

    void register_fields(epan::Registry& registry);

    const FindingFields* findings_ = nullptr;
    std::array<epan::Field, std::variant_size_v<Scalar>> by_type_{};
    epan::Field compound_ = nullptr;
    int entry_subtree_ = -1;
};

/// `[7]`, the name of an element.
const char* index_name(epan::Node node, std::uint32_t index);

} // namespace mqlens::plugin
