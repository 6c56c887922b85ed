// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/firemq/dissector.hpp"

#include "analysis/firemq/tracker.hpp"
#include "analysis/words.hpp"
#include "firemq/syntax.hpp"
#include "plugin/firemq/headline.hpp"
#include "plugin/firemq/tree.hpp"

namespace mqlens::plugin {
namespace {

using analysis::Facts;
using analysis::Side;
using firemq::Op;

constexpr std::array subprotocols{"firemq.v1"};

class FiremqDissector final : public Dissector {
public:
    FiremqDissector()
        : Dissector({analysis::Protocol::firemq, "FireMQ Protocol", "FireMQ", "FireMQ", "firemq", "5673",
                     "5674", "Subscription or Exchange", subprotocols}) {}

    [[nodiscard]] const Syntax& syntax() const override { return firemq::syntax(); }
    [[nodiscard]] const WebSocketSyntax& websocket_syntax(bool /*is_claimed*/) const override {
        return websocket_syntax_;
    }
    [[nodiscard]] bool frames_are_messages() const override { return true; }
    [[nodiscard]] bool starts_tls(Bytes /*greeting*/) const override { return false; }

    [[nodiscard]] std::optional<Side> sender_of(Bytes bytes) const override {
        using firemq::schema::From;
        if (firemq::is_magic(bytes)) {
            return Side::client;
        }
        const auto* definition = bytes.size() > firemq::length_prefix_size
                                     ? firemq::schema::find(Op{bytes[firemq::length_prefix_size]})
                                     : nullptr;
        if (definition == nullptr || definition->from == From::either) {
            return std::nullopt;
        }
        return definition->from == From::client ? Side::client : Side::server;
    }

    [[nodiscard]] std::unique_ptr<analysis::Tracker> new_tracker(analysis::Ledger& ledger,
                                                                 Carrier carrier) const override {
        return std::make_unique<analysis::FiremqTracker>(ledger, settings, carrier != Carrier::websocket);
    }

    [[nodiscard]] std::string_view type_name(std::uint16_t type) const override {
        return firemq_type_name(type);
    }

    [[nodiscard]] std::vector<std::uint16_t> request_types() const override {
        using namespace firemq::schema;
        std::vector<std::uint16_t> types;
        for (const Definition& row : definitions) {
            const bool has_rid = row.from == From::client && (row.keys & key_set({"rid"})) != 0;
            if (has_rid || row.op == Op::hello || row.op == Op::ping || row.op == Op::close) {
                types.push_back(static_cast<std::uint16_t>(row.op));
            }
        }
        return types;
    }

    [[nodiscard]] std::vector<ExportedBody> bodies_of(const Frame& frame) const override {
        const firemq::Command command(read(frame));
        return {{analysis::clipped(command.text("props.message_id"), preview_size),
                 command.text("props.content_type"),
                 command.text("props.content_encoding"),
                 {command.raw().payload}}};
    }

private:
    /// Valid until the next call.
    [[nodiscard]] firemq::ParsedFrame read(const Frame& frame) const {
        return {frame.bytes, !frame.is_bare, frame.limits, header_};
    }

    void register_own(epan::Registry& registry, module_t* /*module*/) override {
        fields_.register_in(registry);
    }

    [[nodiscard]] bool body_matters(const Facts& facts, epan::Node node) const override {
        return facts.type == static_cast<std::uint16_t>(Op::return_message) ||
               Dissector::body_matters(facts, node);
    }

    tvbuff_t* show_wire(const Frame& frame, epan::Node node, Budget& budget) const override {
        if (frame.facts->type == Facts::greeting) {
            node.add(fields_.magic, {0, firemq::magic.size()}, as_text(frame.bytes));
        } else {
            const bool with_body = preferences.dissect_bodies && body_matters(*frame.facts, node);
            FiremqTree(fields_, values, bodies, budget).show(node, frame, read(frame), with_body);
        }
        return nullptr;
    }

    [[nodiscard]] Headline own_headline(const Frame& frame) const override {
        if (frame.facts->type == Facts::greeting) {
            return {"magic"};
        }
        return frame.facts->carried() != nullptr
                   ? firemq_message_headline(*frame.facts)
                   : firemq_headline(*frame.facts, firemq::Command(read(frame)));
    }

    FiremqFields fields_;
    WebSocketSyntax websocket_syntax_{firemq::recognise_body};
    // It owns memory, so it cannot be a local of code that epan may jump out of.
    mutable firemq::Header header_;
};

} // namespace

Dissector& firemq_dissector() {
    static FiremqDissector dissector;
    return dissector;
}

} // namespace mqlens::plugin
