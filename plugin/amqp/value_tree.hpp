// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "plugin/amqp/fields.hpp"

namespace mqlens::plugin {

/// Shows AMQP values: by the schema where it names their type, and as typed trees elsewhere.
///
/// It judges nothing. Where bytes do not decode or nest too deeply it shows what came before and stops; the
/// finding that says so was made on the first pass.
class AmqpValueTree {
public:
    AmqpValueTree(const AmqpFields& fields, const ValueFields& values, Budget& budget, unsigned max_depth,
                  bool with_stock)
        : fields_(fields), values_(values), budget_(budget), max_depth_(max_depth), with_stock_(with_stock) {}

    /// The fields of a described list, directly under `node`.
    void show_fields(epan::Node node, const amqp::Value& list, const amqp::schema::Definition& definition,
                     unsigned depth) const;
    void show_entries(epan::Node node, const amqp::Value& map, const EntryFields& as, unsigned depth) const;
    void show_elements(epan::Node node, const amqp::Value& compound, unsigned depth) const;
    void show_any(epan::Node node, const char* name, const amqp::Value& value, unsigned depth) const;
    void show_stock(epan::Node node, const StockFields& stock, const amqp::Value& value) const {
        if (with_stock_) {
            stock.show(node, value);
        }
    }
    /// Whether anything is wanted that a value nested in another can fill.
    [[nodiscard]] bool wants_values(epan::Node node) const;
    /// The same for a message.
    [[nodiscard]] bool wants_messages(epan::Node node) const;
    [[nodiscard]] bool admit(epan::Node node) const { return values_.admit(node, budget_); }

private:
    [[nodiscard]] bool wants(epan::Node node, const FieldPair& pair) const {
        return node.wants(pair.own) || (with_stock_ && node.wants_any(pair.stock.all()));
    }
    void show_field(epan::Node node, const FieldPair& pair, amqp::schema::Holds holds,
                    const amqp::Value& value, unsigned depth) const;
    bool show_typed(epan::Node node, epan::Field field, amqp::schema::Holds holds, const amqp::Value& value,
                    unsigned depth) const;
    void show_role(epan::Node node, epan::Field field, const amqp::Value& value,
                   const amqp::schema::Definition& definition, unsigned depth) const;
    void show_described(epan::Node node, const char* name, const amqp::Value& value, unsigned depth) const;
    void show_contents(epan::Node node, const amqp::Value& compound, unsigned depth) const;

    const AmqpFields& fields_;
    const ValueFields& values_;
    Budget& budget_;
    unsigned max_depth_;
    bool with_stock_;
};

} // namespace mqlens::plugin
