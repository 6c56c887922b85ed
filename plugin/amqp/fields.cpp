// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/amqp/fields.hpp"

#include "codec/amqp/text.hpp"

#include <functional>

namespace mqlens::plugin {
namespace {

namespace schema = amqp::schema;
using epan::Registry;
using schema::Holds;

ftenum type_for(Holds holds) {
    switch (holds) {
    case Holds::boolean: return FT_BOOLEAN;
    case Holds::uint8: return FT_UINT8;
    case Holds::uint16: return FT_UINT16;
    case Holds::uint32:
    case Holds::delivery_state:
    case Holds::outcome: return FT_UINT32;
    case Holds::uint64: return FT_UINT64;
    case Holds::int64: return FT_INT64;
    case Holds::timestamp:
    case Holds::date_ticks: return FT_ABSOLUTE_TIME;
    case Holds::span_ticks: return FT_RELATIVE_TIME;
    case Holds::binary: return FT_BYTES;
    case Holds::string:
    case Holds::symbol:
    case Holds::message_id:
    case Holds::address: return FT_STRING;
    default: return FT_NONE;
    }
}

bool is_frame_body(const schema::Definition& definition) {
    return definition.role <= schema::Role::sasl;
}

template <typename Belongs>
const value_string* descriptor_names(Belongs belongs) {
    std::vector<schema::Choice> names;
    for (const schema::Definition& definition : schema::definitions) {
        if (belongs(definition)) {
            names.push_back({static_cast<std::uint32_t>(definition.code), definition.name});
        }
    }
    return Registry::names(names, std::identity{});
}

const void* meanings_of(Holds holds, std::span<const schema::Choice> choices) {
    if (holds == Holds::delivery_state || holds == Holds::outcome) {
        return descriptor_names(
            [&](const schema::Definition& definition) { return plays(definition, holds); });
    }
    if (choices.empty()) {
        return nullptr;
    }
    if (holds != Holds::boolean) {
        return Registry::names(choices, std::identity{});
    }
    auto* names = wmem_new(wmem_epan_scope(), true_false_string);
    *names = {epan::permanent(choices[1].name), epan::permanent(choices[0].name)};
    return names;
}

TypeFields register_type(Registry& registry, const schema::Definition& definition) {
    TypeFields type;
    const std::string title = epan::title_of(definition.name);
    // A section's value has fields of its own; the other restricted types are their value.
    const bool is_its_value = definition.restricts && definition.role != schema::Role::section;
    type.whole.own = registry.add(
        definition.name, title, is_its_value ? type_for(definition.restricts.value_or(Holds::list)) : FT_NONE,
        epan::permanent(definition.symbol));
    type.title = type.whole.own->name;
    type.subtree = Registry::add_subtree();
    for (std::size_t index = 0; index < definition.fields.size(); ++index) {
        const schema::Field& field = definition.fields[index];
        type.fields[index].own = registry.add(std::string(definition.name).append(".").append(field.name),
                                              epan::title_of(field.name), type_for(field.holds), nullptr,
                                              meanings_of(field.holds, field.choices));
    }
    return type;
}

} // namespace

StockFields StockFields::find(std::string_view schema_name) {
    StockFields fields;
    if (schema_name.empty()) {
        return fields;
    }
    const std::string name =
        std::string(schema_name.front() == '.' ? "amqp.performative.arguments" : "amqp.").append(schema_name);

    // The most particular type comes first, since any value fits a string.
    for (const char* suffix : {".uint", ".bytes", ".guid", ".string", "_sym", ""}) {
        if (epan::Field field = epan::first_field_named(name + suffix)) {
            fields.by_type[fields.count++] = field;
        }
    }
    return fields;
}

void StockFields::show(epan::Node node, const amqp::Value& value) const {
    if (count == 0 || !node.wants_any(all())) {
        return;
    }
    const Scalar scalar = scalar_of(value);
    for (const epan::Field field : all()) {
        if (field->type == FT_NONE || epan::fits(field, scalar)) {
            node.add(field, epan::span_of(value), scalar).hidden();
            return;
        }
    }
}

std::vector<epan::Field>* FieldGroups::of(const schema::Definition& definition) {
    if (is_frame_body(definition)) {
        return nullptr;
    }
    return definition.role == schema::Role::section ? &of_messages : &of_nested_values;
}

void AmqpFields::register_in(Registry& registry) {
    register_frame(registry);
    registry.collect(groups.of_nested_values, [&] {
        descriptor = registry.add("descriptor", "Descriptor", FT_STRING,
                                  "Of a described value whose type is not known");
    });
    registry.collect(groups.of_messages, [&] { register_message(registry); });
    registry.collect(groups.of_nested_values, [&] { register_annotations(registry); });
    for (std::size_t row = 0; row < types.size(); ++row) {
        const schema::Definition& definition = schema::definitions[row];
        const auto add = [&] { types[row] = register_type(registry, definition); };
        if (std::vector<epan::Field>* group = groups.of(definition)) {
            registry.collect(*group, add);
        } else {
            add();
        }
    }
}

void AmqpFields::register_frame(Registry& registry) {
    static constexpr auto protocol_ids =
        std::to_array<schema::Choice>({{0, "AMQP"}, {2, "TLS"}, {3, "SASL"}});
    static constexpr auto frame_types = std::to_array<schema::Choice>({{0, "AMQP"}, {1, "SASL"}});
    protocol_name = registry.add("protocol_name", "Protocol name", FT_STRING);
    protocol_id = registry.add("protocol_id", "Protocol id", FT_UINT8, "The layer that follows the header",
                               Registry::names(protocol_ids, std::identity{}));
    version = registry.add("version", "Version", FT_STRING, "Major, minor and revision");
    size = registry.add("size", "Size", FT_UINT32, "The bytes of the whole frame");
    data_offset =
        registry.add("doff", "Data offset", FT_UINT8, "Where the body starts, in words of four bytes");
    type = registry.add("type", "Type", FT_UINT8, nullptr, Registry::names(frame_types, std::identity{}));
    channel = registry.add("channel", "Channel", FT_UINT16);
    extended_header = registry.add("extended_header", "Extended header", FT_BYTES);
    heartbeat = registry.add("heartbeat", "Heartbeat", FT_NONE, "A frame with no body");
    performative =
        registry.add("performative", "Performative", FT_UINT32,
                     "The descriptor's code, however it was encoded", descriptor_names(is_frame_body));
    payload = registry.add("payload", "Payload", FT_BYTES, "What follows the performative");
    sasl_user = registry.add("sasl_init.user", "User", FT_STRING, "In the response of SASL PLAIN");
}

void AmqpFields::register_message(Registry& registry) {
    message = registry.add("message", "Message", FT_NONE, "A whole message, under its last transfer");
    message_size = registry.add("message.size", "Size", FT_UINT64, "The payload bytes of all its transfers");
    message_transfers = registry.add("message.transfers", "Transfers", FT_UINT32, "The frames that it took");
    batch_count = registry.add("message.batch_count", "Messages in batch", FT_UINT32);
    fragment = registry.add_link("fragment", "Part in", FT_FRAMENUM_NONE,
                                 "A transfer that carries part of this message");
    fragment_number = registry.add("fragment_number", "Part", FT_UINT32,
                                   "Which of its message's transfers this is, from 1");
    reassembled_in = registry.add_link("reassembled_in", "Reassembled in", FT_FRAMENUM_NONE,
                                       "The transfer that completes this message");
    operation =
        registry.add("management.operation", "Operation", FT_STRING, "Of a $cbs or $management request");
    status_code =
        registry.add("management.status_code", "Status code", FT_INT64, "Of a $cbs or $management reply");
    status_description = registry.add("management.status_description", "Status description", FT_STRING);
    message_subtree = Registry::add_subtree();
    fragments_subtree = Registry::add_subtree();
}

void AmqpFields::register_annotations(Registry& registry) {
    annotations = EntryFields::register_in(registry, "annotation", "Annotation");
    std::transform(schema::known_keys.begin(), schema::known_keys.end(), known_keys.begin(),
                   [&](const schema::KnownKey& key) {
                       return registry.add(key.field, epan::title_of(key.field), type_for(key.holds),
                                           epan::permanent(key.key), meanings_of(key.holds, key.choices));
                   });
}

void AmqpFields::find_stock_fields() {
    using epan::first_field_named;
    stock = {first_field_named("amqp"),
             first_field_named("amqp.init.protocol"),
             first_field_named("amqp.init.id"),
             {first_field_named("amqp.init.version_major"), first_field_named("amqp.init.version_minor"),
              first_field_named("amqp.init.version_revision")},
             first_field_named("amqp.length"),
             first_field_named("amqp.doff"),
             first_field_named("amqp.type"),
             first_field_named("amqp.channel"),
             first_field_named("amqp.performative"),
             first_field_named("amqp.sasl.method"),
             {}};
    for (std::size_t row = 0; row < types.size(); ++row) {
        const schema::Definition& definition = schema::definitions[row];
        const auto find = [&](FieldPair& pair, std::string_view name) {
            pair.stock = StockFields::find(name);
            if (std::vector<epan::Field>* group = stock.groups.of(definition)) {
                group->insert(group->end(), pair.stock.all().begin(), pair.stock.all().end());
            }
        };
        find(types[row].whole, definition.stock);
        for (std::size_t index = 0; index < definition.fields.size(); ++index) {
            find(types[row].fields[index], definition.fields[index].stock);
        }
    }
}

} // namespace mqlens::plugin
