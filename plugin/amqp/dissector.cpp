// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/amqp/dissector.hpp"

#include "amqp/syntax.hpp"
#include "amqp/text.hpp"
#include "analysis/amqp/tracker.hpp"
#include "plugin/amqp/frame_tree.hpp"
#include "plugin/amqp/headline.hpp"

namespace mqlens::plugin {
namespace {

using amqp::Descriptor;

constexpr std::array subprotocols{"amqp", "AMQPWSB10", "wsrelayedamqp"};

// A message without body bytes, such as a map, has nothing to export.
void add_body(std::vector<ExportedBody>& bodies, const amqp::Message& message) {
    const amqp::Value& id = message.properties["properties.message-id"];
    ExportedBody body{id.is_null() ? "" : text_of(id, preview_size),
                      message.properties.text("properties.content-type"),
                      message.properties.text("properties.content-encoding"),
                      {}};
    message.for_each_body([&](const amqp::Value& section) { body.pieces.push_back(section.content()); });
    if (!body.pieces.empty()) {
        bodies.push_back(std::move(body));
    }
}

class AmqpDissector final : public Dissector {
public:
    AmqpDissector()
        : Dissector({analysis::Protocol::amqp, "Advanced Message Queuing Protocol 1.0", "AMQP 1.0", "AMQP1.0",
                     "amqp1", "5672", "5671", "Link", subprotocols}) {}

    [[nodiscard]] const Syntax& syntax() const override { return amqp::syntax(); }
    [[nodiscard]] const WebSocketSyntax& websocket_syntax(bool is_claimed) const override {
        return is_claimed ? websocket_stream_syntax_ : websocket_syntax_;
    }
    [[nodiscard]] bool frames_are_messages() const override { return false; }
    [[nodiscard]] std::optional<analysis::Side> sender_of(Bytes /*bytes*/) const override {
        return std::nullopt;
    }

    [[nodiscard]] bool starts_tls(Bytes greeting) const override {
        return amqp::read_protocol_header(greeting) == amqp::ProtocolHeader{amqp::ProtocolId::tls};
    }

    [[nodiscard]] std::unique_ptr<analysis::Tracker> new_tracker(analysis::Ledger& ledger,
                                                                 Carrier /*carrier*/) const override {
        return std::make_unique<analysis::AmqpTracker>(ledger, settings);
    }

    [[nodiscard]] std::string_view type_name(std::uint16_t type) const override {
        return amqp_type_name(type);
    }

    [[nodiscard]] std::vector<std::uint16_t> request_types() const override {
        using enum Descriptor;
        std::vector<std::uint16_t> types;
        for (const Descriptor request : {sasl_init, sasl_response, open, begin, attach, detach, end, close}) {
            types.push_back(static_cast<std::uint16_t>(request));
        }
        return types;
    }

    [[nodiscard]] std::vector<ExportedBody> bodies_of(const Frame& frame) const override {
        std::vector<ExportedBody> found;
        const amqp::Message message(message_bytes(frame));
        if (frame.facts->delivery->is_batch) {
            message.for_each_body(
                [&](const amqp::Value& section) { add_body(found, amqp::Message(section.content())); });
        } else {
            add_body(found, message);
        }
        return found;
    }

    void find_foreign_fields() override { fields_.find_stock_fields(); }

private:
    void register_own(epan::Registry& registry, module_t* module) override {
        fields_.register_in(registry);
        prefs_register_uint_preference(module, "max_message_size", "Largest message (bytes)",
                                       "A larger message is over the limit, and is not reassembled", 10,
                                       &preferences.max_message_size);
        prefs_register_bool_preference(module, "stock_fields", "Also fill the amqp.* fields",
                                       "Add the stock dissector's fields, hidden, so that filters and "
                                       "scripts written for it keep working",
                                       &stock_fields_);
    }

    [[nodiscard]] bool wants_stock(epan::Node node) const {
        return stock_fields_ && node.wants(fields_.stock.protocol);
    }

    [[nodiscard]] bool wants_fields(epan::Node node) const override {
        return Dissector::wants_fields(node) || wants_stock(node);
    }

    tvbuff_t* show_wire(const Frame& frame, epan::Node node, Budget& budget) const override {
        const bool with_bodies = preferences.dissect_bodies && body_matters(*frame.facts, node);
        return AmqpFrameTree(frame, fields_, values, bodies, budget, {wants_stock(node), with_bodies})
            .show(node);
    }

    [[nodiscard]] Headline own_headline(const Frame& frame) const override { return amqp_headline(frame); }

    AmqpFields fields_;
    WebSocketSyntax websocket_syntax_{
        [](Bytes start, std::uint64_t /*size*/) { return amqp::syntax().recognise(start); }};
    WebSocketSyntax websocket_stream_syntax_ = websocket_syntax_.for_stream();
    epan::Bool stock_fields_ = true;
};

} // namespace

Dissector& amqp_dissector() {
    static AmqpDissector dissector;
    return dissector;
}

} // namespace mqlens::plugin
