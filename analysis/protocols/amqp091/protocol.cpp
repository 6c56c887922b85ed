// SPDX-License-Identifier: MIT
#include "analysis/protocols/amqp091/protocol.hpp"

#include "analysis/protocols/amqp/protocol.hpp"
#include "analysis/protocols/amqp091/tracker.hpp"
#include "codec/amqp091/syntax.hpp"

namespace mqlens::analysis::protocols {
namespace {

using amqp091::From;
using amqp091::Method;

// It has no binding to WebSocket, so there only its protocol header reveals it.
constexpr WebSocketSyntax websocket_syntax{[](Bytes, std::uint64_t) { return Match::no; }};
constexpr WebSocketSyntax known_websocket_syntax = websocket_syntax.for_stream();

std::optional<Side> sender_of(Bytes bytes) {
    // The first frames may be ones that either side sends.
    constexpr unsigned most_looked_at = 8;
    for (unsigned looked_at = 0; looked_at < most_looked_at && bytes.size() >= amqp091::frame_overhead &&
                                 !amqp091::is_protocol_header(bytes);
         ++looked_at) {
        const amqp091::Frame frame(bytes);
        if (const auto method = method_in(frame); method && definition_of(*method).from != From::either) {
            return definition_of(*method).from == From::client ? Side::client : Side::server;
        }
        bytes = frame.is_whole() ? bytes.subspan(amqp091::frame_overhead + frame.size) : Bytes{};
    }
    return std::nullopt;
}

std::unique_ptr<stream::FrameTracker> new_tracker(const stream::TrackerSetup& setup) {
    return std::make_unique<Amqp091Tracker>(setup);
}

std::string_view type_name(FrameType type) {
    switch (type) {
    case greeting_type: return "protocol header";
    case heartbeat_type: return "heartbeat";
    case unreadable_type: return "unreadable frame";
    case content_header_type: return "content header";
    case content_body_type: return "content body";
    case unknown_method_type: return "unknown method";
    default: return amqp091::definitions()[type].name;
    }
}

std::vector<FrameType> request_types() {
    std::vector<FrameType> types;
    for (std::size_t type = 0; type < amqp091::definitions().size(); ++type) {
        if (gets_reply(static_cast<Method>(type))) {
            types.push_back(static_cast<FrameType>(type));
        }
    }
    return types;
}

} // namespace

constinit const stream::Protocol amqp091_protocol{
    .name = "amqp091",
    .title = "AMQP 0-9-1",
    .tcp_port = 5672,
    .tls_port = 5671,
    .subprotocols = {},
    .newer_version = &amqp_protocol,
    .terms = {.channel = "channel",
              .link = "consumer",
              .publishing_link = "publisher",
              .uses_acks = true,
              .uses_prefetch = true},
    .has_broker_state = true,
    .syntax = amqp091::syntax,
    .websocket_syntax = websocket_syntax,
    .known_websocket_syntax = known_websocket_syntax,
    .frames_are_messages = false,
    .sender_of = sender_of,
    .new_tracker = new_tracker,
    .type_name = type_name,
    .request_types = request_types,
};

} // namespace mqlens::analysis::protocols
