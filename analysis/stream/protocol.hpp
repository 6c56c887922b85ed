// SPDX-License-Identifier: MIT
//
// A protocol is a row. Shared code reads the row, and never asks which protocol it has.
#pragma once

#include "analysis/model/node.hpp"
#include "analysis/model/terms.hpp"
#include "analysis/stream/frame_tracker.hpp"
#include "codec/transport/websocket.hpp"

#include <memory>

namespace mqlens::analysis::stream {

struct Protocol {
    /// Of its fields and preferences, and in the report.
    const char* name;
    const char* title;
    std::uint16_t tcp_port;
    std::uint16_t tls_port;
    std::span<const char* const> subprotocols;
    /// How the names of cloud brokers end. They share port 443 with the rest of the web.
    std::span<const std::string_view> host_suffixes = {};

    /// The protocol whose name and ports it shares, and which has the first claim to them.
    const Protocol* newer_version = nullptr;
    Terms terms = {};
    /// A broker whose state we can read speaks it.
    bool has_broker_state = false;

    const Syntax& (*syntax)();
    /// Recognises the WebSocket frames that carry it.
    const WebSocketSyntax& websocket_syntax;
    /// The same, for a connection that is known to be the protocol's.
    const WebSocketSyntax& known_websocket_syntax;
    /// Whether each WebSocket message is one frame without a length prefix, rather than part of a stream.
    bool frames_are_messages;
    /// Who sends the frame or greeting at the start of the bytes, if only one side does.
    std::optional<Side> (*sender_of)(Bytes bytes) = [](Bytes) { return std::optional<Side>(); };
    /// Whether all that follows this greeting is TLS.
    bool (*starts_tls)(Bytes greeting) = [](Bytes) { return false; };
    /// Whether the bytes, which may start anywhere, show an older version that shares its name and ports.
    bool (*is_older_version)(Bytes bytes) = [](Bytes) { return false; };

    /// What the address of a consumer names, or that of a message whose Content has no routing.
    Node (*node_at)(std::string_view address) = [](std::string_view queue) { return node_of({"", queue}); };

    std::unique_ptr<FrameTracker> (*new_tracker)(const TrackerSetup& setup);
    std::string_view (*type_name)(FrameType type);
    /// The frames that get an answer.
    std::vector<FrameType> (*request_types)();
};

} // namespace mqlens::analysis::stream
