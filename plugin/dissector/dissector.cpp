// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/dissector/dissector.hpp"

#include "plugin/display/body_rules.hpp"
#include "plugin/dissector/preferences.hpp"

#include <utility>

namespace mqlens::plugin {

using epan::Node;

Dissector& dissector_of(const analysis::stream::Protocol& protocol) {
    return **std::ranges::find(dissectors(), &protocol,
                               [](const Dissector* one) { return &one->identity.protocol; });
}

void Dissector::register_protocol() {
    id = proto_register_protocol(identity.name, identity.column, identity.protocol.name);
    protocol_field_ = proto_registrar_get_nth(static_cast<unsigned>(id));
    subtree_ = epan::Registry::add_subtree();
    epan::Registry registry(id);
    module_t* module = prefs_register_protocol(id, nullptr);
    register_preferences(module);
    register_own(registry, module);
    unreadable_ = registry.add("unreadable", "Unreadable bytes", FT_BYTES, "Bytes of some other protocol");
    conversation_.register_in(registry, identity.protocol.terms, identity.extras);
    if (!identity.is_beside_stock) {
        register_ports(module);
        register_body_display(registry, module);
    }
    findings.register_in(registry, identity.protocol);
}

void Dissector::register_ports(module_t* module) {
    constexpr std::uint32_t highest_port = 65'535;

    range_convert_str(wmem_epan_scope(), &preferences.tcp_ports,
                      std::to_string(identity.protocol.tcp_port).c_str(), highest_port);
    range_convert_str(wmem_epan_scope(), &preferences.tls_ports,
                      std::to_string(identity.protocol.tls_port).c_str(), highest_port);
    prefs_register_range_preference(module, "tcp.port", "TCP ports",
                                    "The ports of brokers that listen in clear", &preferences.tcp_ports,
                                    highest_port);
    prefs_register_range_preference(module, "tls.port", "TLS ports",
                                    "The ports of brokers that listen with TLS", &preferences.tls_ports,
                                    highest_port);
}

void Dissector::register_preferences(module_t* module) {
    constexpr unsigned decimal = 10;
    prefs_register_uint_preference(module, "stall_ms", "Stall threshold (ms)",
                                   "How long a stall or a wait for an answer must last to be a finding",
                                   decimal, &preferences.stall_ms);
    prefs_register_uint_preference(
        module, "max_frame_size", "Largest frame (bytes)",
        "A larger length prefix is over the limit, and decoding resumes at the next real frame", decimal,
        &preferences.max_frame_size);
    prefs_register_uint_preference(module, "max_depth", "Deepest nesting",
                                   "Values that nest deeper are over the limit; at most 200", decimal,
                                   &preferences.max_depth);
}

void Dissector::register_body_display(epan::Registry& registry, module_t* module) {
    prefs_register_bool_preference(module, "dissect_bodies", "Decode message bodies",
                                   "Hand each body to the dissector for its content type",
                                   &preferences.dissect_bodies);
    offer_body_rules(module);
    values.register_in(registry, findings);
    bodies.register_in(registry, findings);
}

bool Dissector::is_enabled() const {
    return proto_is_protocol_enabled(find_protocol_by_id(id)) &&
           proto_is_protocol_enabled(find_protocol_by_id(shared_protocol));
}

analysis::Settings Dissector::read_settings() const {
    return {std::chrono::milliseconds(preferences.stall_ms),
            std::min(preferences.max_frame_size, analysis::highest_size_limit),
            std::min(preferences.max_message_size, analysis::highest_size_limit),
            {std::clamp(preferences.max_depth, 1U, analysis::highest_depth_limit)}};
}

Headline Dissector::headline(const Frame& frame) const {
    switch (frame.kind) {
    case Piece::Kind::frame: return own_headline(frame);
    case Piece::Kind::foreign: return {"another protocol"};
    case Piece::Kind::too_large: return {"oversized frame"};
    default: return {"bad frame header"};
    }
}

bool Dissector::body_matters(const analysis::traffic::FrameRecord& record, Node node) const {
    return record.role == analysis::traffic::FrameRecord::Role::message &&
           Bodies::matters(*record.message, node);
}

std::string_view Dissector::label_of(const Frame& frame, InfoColumn& info) const {
    return info.line_of(headline(frame));
}

void Dissector::show(const Frame& frame, Node root, InfoColumn& info, Budget& budget) const {
    const analysis::traffic::FrameRecord& record = *frame.record;
    if (budget.frames == 0) {
        if (!std::exchange(budget.told_of_frames, true)) {
            findings.show_limit(
                root,
                wmem_strdup_printf(
                    root.pool(),
                    "Only the first %u frames of a packet are shown, though all are counted (a fixed limit)",
                    Budget::max_frames));
        }
        return;
    }
    --budget.frames;
    budget.values_for_later_frames = budget.values / 2;
    const Node node = root.add_protocol(protocol_field_).branch(subtree_);
    if (root.is_visible()) {
        node.label(identity.protocol.title, ", ", label_of(frame, info));
    }
    const bool with_body = preferences.dissect_bodies && body_matters(record, root);
    const bool needs_wire = with_body || wants_fields(root);
    if (!needs_wire && !record.has_findings && frame.conclusion == nullptr) {
        return;
    }
    epan::Region message;
    if (frame.kind == Piece::Kind::foreign) {
        node.add(unreadable_, {0, root.bytes().span.size}, frame.bytes);
    } else if (needs_wire) {
        message = show_wire(frame, node, with_body, budget);
    }
    if (node.wants(protocol_field_)) {
        conversation_.show(frame, node, budget);
    }
    findings.show(frame, node, message, budget);
}

} // namespace mqlens::plugin
