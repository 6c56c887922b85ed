// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "analysis/tracker.hpp"
#include "core/websocket.hpp"
#include "plugin/display/bodies.hpp"
#include "plugin/display/conversation.hpp"
#include "plugin/display/info.hpp"
#include "plugin/display/values.hpp"

#include <memory>

namespace mqlens::plugin {

/// What directly carries a protocol's bytes.
enum class Carrier : std::uint8_t { tcp, tls, websocket };

/// A message's body, for Export Objects.
struct ExportedBody {
    std::string message_id;
    std::string_view content_type;
    std::string_view content_encoding;
    std::vector<Bytes> pieces;
};

/// One of the plugin's protocols: all that the transports and taps need to know of it, and the fields and
/// preferences that both have.
class Dissector {
public:
    struct Identity {
        analysis::Protocol protocol;
        const char* name;
        const char* title;
        const char* column;
        const char* filter_name;
        const char* tcp_ports;
        const char* tls_ports;
        const char* link_noun;
        std::span<const char* const> subprotocols;
    };

    struct Preferences {
        range_t* tcp_ports = nullptr;
        range_t* tls_ports = nullptr;
        unsigned stall_ms = 10'000;
        unsigned max_frame_size = analysis::Settings{}.max_frame_size;
        unsigned max_message_size = analysis::Settings{}.max_message_size;
        unsigned max_depth = Limits{}.max_depth;
        epan::Bool dissect_bodies = true;
    };

    Dissector(const Dissector&) = delete;
    Dissector& operator=(const Dissector&) = delete;

    void register_protocol();
    [[nodiscard]] bool is_enabled() const;
    /// As the preferences stand.
    [[nodiscard]] analysis::Settings read_settings() const;

    /// Adds the top-level item of a frame that lies at `span` in the bytes of `root`.
    void show(const Frame& frame, epan::Node root, epan::Span span, InfoColumn& info, Budget& budget) const;
    [[nodiscard]] Headline headline(const Frame& frame) const;

    [[nodiscard]] virtual const Syntax& syntax() const = 0;
    /// With `is_claimed`, for a connection that is known to be the protocol's.
    [[nodiscard]] virtual const WebSocketSyntax& websocket_syntax(bool is_claimed) const = 0;
    /// Whether each WebSocket message is one frame, rather than part of a stream.
    [[nodiscard]] virtual bool frames_are_messages() const = 0;
    /// Who sends the frame or greeting at the start of `bytes`, if only one side does.
    [[nodiscard]] virtual std::optional<analysis::Side> sender_of(Bytes bytes) const = 0;
    /// Whether all that follows this greeting is TLS.
    [[nodiscard]] virtual bool starts_tls(Bytes greeting) const = 0;
    [[nodiscard]] virtual std::unique_ptr<analysis::Tracker> new_tracker(analysis::Ledger& ledger,
                                                                         Carrier carrier) const = 0;

    /// For a Facts::type.
    [[nodiscard]] virtual std::string_view type_name(std::uint16_t type) const = 0;
    /// The types that are requests, in the order of the response time table.
    [[nodiscard]] virtual std::vector<std::uint16_t> request_types() const = 0;
    /// Of the message that the frame completes: its own body, or those of a batch.
    [[nodiscard]] virtual std::vector<ExportedBody> bodies_of(const Frame& frame) const = 0;
    /// Once every protocol has registered.
    virtual void find_foreign_fields() {}

    const Identity identity;
    Preferences preferences;
    /// Fixed while a capture is open, so that every pass decodes alike.
    analysis::Settings settings;
    int id = -1;
    std::array<dissector_handle_t, 3> handles{}; ///< By Carrier.
    int frame_tap = -1;
    int export_tap = -1;

    FindingFields findings;
    ValueFields values;
    Bodies bodies;

protected:
    explicit Dissector(const Identity& identity) : identity(identity) {}
    ~Dissector() = default;

    virtual void register_own(epan::Registry& registry, module_t* module) = 0;
    /// Whether any field that show_wire() adds is wanted.
    [[nodiscard]] virtual bool wants_fields(epan::Node node) const { return node.wants(protocol_field_); }
    /// Whether the frame has a body that someone would miss.
    [[nodiscard]] virtual bool body_matters(const analysis::Facts& facts, epan::Node node) const;
    /// The frame's own fields. Returns the bytes of the message that it completes, if findings may point
    /// there.
    virtual tvbuff_t* show_wire(const Frame& frame, epan::Node node, Budget& budget) const = 0;
    [[nodiscard]] virtual Headline own_headline(const Frame& frame) const = 0;

private:
    void register_preferences(module_t* module);
    [[nodiscard]] const char* label_of(const Frame& frame, InfoColumn& info) const;

    ConversationFields conversation_;
    epan::Field protocol_field_ = nullptr;
    epan::Field unreadable_ = nullptr;
    int subtree_ = -1;
};

/// AMQP 1.0, then FireMQ.
std::span<Dissector* const> dissectors();

} // namespace mqlens::plugin
