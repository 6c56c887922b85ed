// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/amqp/value_tree.hpp"

#include "codec/amqp/composite.hpp"
#include "codec/amqp/text.hpp"
#include "codec/amqp/walk.hpp"

namespace mqlens::plugin {
namespace {

namespace schema = amqp::schema;
using amqp::Type;
using amqp::Value;
using epan::Node;
using epan::span_of;
using schema::Holds;

const char* type_of(const Value& value) {
    return amqp::type_name(value.type()).data();
}

// .NET counts in ticks of 100 ns, and its dates from the year 1.
Scalar scalar_as(Holds holds, const Value& value) {
    constexpr std::int64_t ticks_per_second = 10'000'000;
    constexpr std::int64_t seconds_before_1970 = 62'135'596'800;
    const auto ticks =
        holds == Holds::date_ticks || holds == Holds::span_ticks ? value.as_signed() : std::nullopt;
    if (!ticks) {
        return scalar_of(value);
    }
    if (holds == Holds::span_ticks) {
        return Timestamp{*ticks / ticks_per_second,
                         static_cast<std::int32_t>(*ticks % ticks_per_second * 100)};
    }
    const Timestamp time = Timestamp::from_ticks(*ticks, ticks_per_second);
    return Timestamp{time.seconds - seconds_before_1970, time.nanoseconds};
}

bool is_map(Holds holds) {
    return holds == Holds::map || holds == Holds::annotations || holds == Holds::application_properties;
}

// An application may use the low codes for types of its own, so a frame or section inside a body is not one.
bool may_stand_alone(const schema::Definition& definition) {
    return definition.role > schema::Role::section;
}

} // namespace

bool AmqpValueTree::wants_values(Node node) const {
    return budget_.wanted.nested_values.ask([&] {
        return node.wants_any(fields_.groups.of_nested_values) || node.wants_any(values_.all) ||
               (with_stock_ && node.wants_any(fields_.stock.groups.of_nested_values));
    });
}

bool AmqpValueTree::wants_messages(Node node) const {
    return budget_.wanted.messages.ask([&] {
        return wants_values(node) || node.wants_any(fields_.groups.of_messages) ||
               (with_stock_ && node.wants_any(fields_.stock.groups.of_messages));
    });
}

void AmqpValueTree::show_fields(Node node, const Value& list, const schema::Definition& definition,
                                unsigned depth) const {
    if (depth >= max_depth_) {
        return;
    }
    const TypeFields& type = fields_.of(definition);
    const bool wants_nested = wants_values(node);
    std::size_t worth_reading = definition.fields.size();
    while (!wants_nested && worth_reading > 0 && !wants(node, type.fields[worth_reading - 1])) {
        --worth_reading;
    }
    amqp::Reader reader = list.type() == Type::list ? list.elements() : amqp::Reader();
    Value value;
    bool has_more = true;
    for (std::size_t index = 0; index < worth_reading; ++index) {
        const schema::Field& field = definition.fields[index];
        const FieldPair& pair = type.fields[index];
        has_more = has_more && reader.next_or_remnant(value);
        const bool is_there = has_more && !value.is_null();
        if (!wants(node, pair) && !(is_there && wants_nested && !is_plain(value, field))) {
            continue;
        }
        if (is_there && (field.flags & schema::multiple) != 0 && value.type() == Type::array &&
            !is_uniform_array(value)) {
            amqp::Reader elements = value.elements();
            for (Value element; elements.next(element) && admit(node);) {
                show_field(node, pair, field.holds, element, depth + 1);
            }
        } else if (is_there) {
            show_field(node, pair, field.holds, value, depth + 1);
        } else if (field.holds == Holds::boolean && field.flags == schema::optional && !reader.error()) {
            node.derive(pair.own, false).hidden();
        }
    }
    for (auto index = static_cast<std::uint32_t>(definition.fields.size());
         wants_nested && has_more && reader.next_or_remnant(value) && admit(node); ++index) {
        show_any(node, index_name(node, index), value, depth + 1);
    }
}

void AmqpValueTree::show_field(Node node, const FieldPair& pair, Holds holds, const Value& value,
                               unsigned depth) const {
    show_stock(node, pair.stock, value);
    if (!show_typed(node, pair.own, holds, value, depth)) {
        // It has the wrong type for its field, but the user should still see it.
        node.add(pair.own->type == FT_NONE ? pair.own : nullptr, span_of(value)).hidden();
        show_any(node, pair.own->name, value, depth);
    }
}

bool AmqpValueTree::show_typed(Node node, epan::Field field, Holds holds, const Value& value,
                               unsigned depth) const {
    if (field->type != FT_NONE && !is_described(holds)) {
        const Scalar scalar = scalar_as(holds, value);
        const bool fits = epan::fits(field, scalar);
        node.add(fits ? field : nullptr, span_of(value), scalar);
        return fits;
    }
    if (is_map(holds) && value.type() == Type::map) {
        show_entries(node.add(field, span_of(value)).branch(values_.subtree), value,
                     holds == Holds::annotations ? fields_.annotations : values_.entries, depth);
        return true;
    }
    const schema::Definition* definition = schema::find(value);
    if (definition == nullptr || !plays(*definition, holds)) {
        return false;
    }
    show_role(node, field, value, *definition, depth);
    return true;
}

// A terminus, an error or a delivery state.
void AmqpValueTree::show_role(Node node, epan::Field field, const Value& value,
                              const schema::Definition& definition, unsigned depth) const {
    const TypeFields& type = fields_.of(definition);
    const Node item = node.add(field, span_of(value), static_cast<std::uint64_t>(definition.code));
    if (node.is_visible() && field->type == FT_NONE) {
        // The first field is what people look for: the address, or the condition.
        Value first;
        if (definition.code == amqp::Descriptor::coordinator) {
            item.annotate(type.title);
        } else if (value.elements().next(first) && first.as_text()) {
            item.label(field->name, ": ",
                       epan::printable_view(node.pool(), epan::text_form(node.pool(), first, preview_size)));
        }
    }
    node.add(type.whole.own, span_of(value)).hidden();
    show_stock(node, type.whole.stock, value);
    show_fields(item.branch(type.subtree), value, definition, depth);
}

void AmqpValueTree::show_entries(Node node, const Value& map, const EntryFields& as, unsigned depth) const {
    amqp::Reader reader = depth < max_depth_ ? map.elements() : amqp::Reader();
    for (Value key, value; reader.next(key) && reader.next_or_remnant(value) && admit(node);) {
        const schema::Definition* definition = value.is_described() ? schema::find(value) : nullptr;
        const Node inside = values_.show_entry(
            node, as, key, value, definition != nullptr ? definition->name.data() : type_of(value));
        if (value.is_described()) {
            show_described(inside, "Described", value, depth + 1);
        } else if (value.is_compound()) {
            show_contents(inside, value, depth + 1);
        }
        const schema::KnownKey* known = key.as_text() ? schema::find_key(as_text(key.content())) : nullptr;
        if (known != nullptr && !value.is_compound()) {
            show_typed(inside, fields_.of(*known), known->holds, value, depth + 1);
        }
    }
}

void AmqpValueTree::show_elements(Node node, const Value& compound, unsigned depth) const {
    amqp::Reader reader = depth < max_depth_ ? compound.elements() : amqp::Reader();
    // Elements that take no bytes are all alike, and there may be billions.
    const bool is_uniform = is_uniform_array(compound);
    Value element;
    for (std::uint32_t index = 0; reader.next_or_remnant(element) && admit(node); ++index) {
        show_any(node, is_uniform ? "Every element" : index_name(node, index), element, depth + 1);
        if (is_uniform) {
            break;
        }
    }
}

void AmqpValueTree::show_contents(Node node, const Value& compound, unsigned depth) const {
    if (compound.type() == Type::map) {
        show_entries(node, compound, values_.entries, depth);
    } else {
        show_elements(node, compound, depth);
    }
}

void AmqpValueTree::show_any(Node node, const char* name, const Value& value, unsigned depth) const {
    if (value.is_described()) {
        show_described(node, name, value, depth);
    } else if (value.is_compound()) {
        const std::uint32_t count = value.type() == Type::map ? value.count() / 2 : value.count();
        show_contents(values_.show_compound(node, name, type_of(value), span_of(value), count), value, depth);
    } else {
        values_.show_scalar(node, name, type_of(value), value);
    }
}

void AmqpValueTree::show_described(Node node, const char* name, const Value& value, unsigned depth) const {
    if (depth >= max_depth_ || !admit(node)) {
        return;
    }
    const Value inner = value.underlying();
    if (const schema::Definition* definition = schema::find(value);
        definition != nullptr && may_stand_alone(*definition)) {
        const TypeFields& type = fields_.of(*definition);
        if (definition->restricts) {
            show_field(node, type.whole, *definition->restricts, inner, depth + 1);
            return;
        }
        if (inner.type() == Type::list && !inner.is_described()) {
            show_fields(node.add(type.whole.own, span_of(value)).branch(type.subtree), value, *definition,
                        depth);
            return;
        }
    }
    const Value descriptor = value.descriptor();
    const std::string_view text =
        node.wants(fields_.descriptor) ? epan::text_form(node.pool(), descriptor, preview_size) : "";
    const Node item = node.add(fields_.descriptor, span_of(value), text);
    if (node.is_visible()) {
        item.label(name, " (described as ", epan::printable_view(node.pool(), text), ")");
    }
    show_any(item.branch(values_.subtree), "Value", inner, depth + 1);
}

} // namespace mqlens::plugin
