// SPDX-License-Identifier: GPL-2.0-or-later
//
// The fields of amqp1. Those of the described types are made from the codec's schema.
#pragma once

#include "codec/amqp/schema.hpp"
#include "plugin/display/values.hpp"

namespace mqlens::plugin {

/// The stock dissector's fields for one of ours. It has one for each type that the value may take.
struct StockFields {
    static StockFields find(std::string_view schema_name);

    /// Adds the one that fits, hidden.
    void show(epan::Node node, const amqp::Value& value) const;

    [[nodiscard]] std::span<const epan::Field> all() const { return {by_type.data(), count}; }

    std::array<epan::Field, 6> by_type{};
    std::size_t count = 0;
};

struct FieldPair {
    epan::Field own = nullptr;
    StockFields stock;
};

struct TypeFields {
    /// The item for a whole value of the type.
    FieldPair whole;
    std::array<FieldPair, amqp::schema::max_fields> fields;
    const char* title = nullptr;
    int subtree = -1;
};

/// Fields that are asked for together, to tell what need not be read.
struct FieldGroups {
    /// Of a message, its sections, and the fields of its header and properties.
    std::vector<epan::Field> of_messages;
    /// Of what may lie at any depth of a map, a list or a described value.
    std::vector<epan::Field> of_nested_values;

    /// Null for a frame's body.
    std::vector<epan::Field>* of(const amqp::schema::Definition& definition);
};

struct AmqpFields {
    void register_in(epan::Registry& registry);
    void find_stock_fields();

    [[nodiscard]] const TypeFields& of(const amqp::schema::Definition& definition) const {
        return types[static_cast<std::size_t>(&definition - amqp::schema::definitions.data())];
    }
    [[nodiscard]] epan::Field of(const amqp::schema::KnownKey& key) const {
        return known_keys[static_cast<std::size_t>(&key - amqp::schema::known_keys.data())];
    }

    epan::Field protocol_name = nullptr;
    epan::Field protocol_id = nullptr;
    epan::Field version = nullptr;
    epan::Field size = nullptr;
    epan::Field data_offset = nullptr;
    epan::Field type = nullptr;
    epan::Field channel = nullptr;
    epan::Field extended_header = nullptr;
    epan::Field heartbeat = nullptr;
    epan::Field performative = nullptr;
    epan::Field payload = nullptr;
    epan::Field descriptor = nullptr;
    epan::Field sasl_user = nullptr;

    epan::Field message = nullptr;
    epan::Field message_size = nullptr;
    epan::Field message_transfers = nullptr;
    epan::Field batch_count = nullptr;
    epan::Field fragment = nullptr;
    epan::Field fragment_number = nullptr;
    epan::Field reassembled_in = nullptr;
    epan::Field operation = nullptr;
    epan::Field status_code = nullptr;
    epan::Field status_description = nullptr;
    EntryFields annotations;

    std::array<TypeFields, amqp::schema::definitions.size()> types;
    std::array<epan::Field, amqp::schema::known_keys.size()> known_keys{};
    FieldGroups groups;
    int message_subtree = -1;
    int fragments_subtree = -1;

    struct Stock {
        epan::Field protocol = nullptr;
        epan::Field protocol_name = nullptr;
        epan::Field protocol_id = nullptr;
        std::array<epan::Field, 3> version{};
        epan::Field size = nullptr;
        epan::Field data_offset = nullptr;
        epan::Field type = nullptr;
        epan::Field channel = nullptr;
        epan::Field performative = nullptr;
        epan::Field sasl_method = nullptr;
        FieldGroups groups;
    } stock;

private:
    void register_frame(epan::Registry& registry);
    void register_message(epan::Registry& registry);
    void register_annotations(epan::Registry& registry);
};

} // namespace mqlens::plugin
