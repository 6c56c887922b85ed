// SPDX-License-Identifier: MIT
#include "analysis/protocols/firemq/protocol.hpp"

#include "analysis/protocols/firemq/tracker.hpp"
#include "codec/firemq/syntax.hpp"

namespace mqlens::analysis::protocols {
namespace {

namespace schema = firemq::schema;
using firemq::Op;

constexpr std::array subprotocols{"firemq.v1"};
constexpr WebSocketSyntax websocket_syntax{firemq::recognise_body};

std::optional<Side> sender_of(Bytes bytes) {
    if (firemq::is_magic(bytes)) {
        return Side::client;
    }
    const schema::Definition* definition = bytes.size() > firemq::length_prefix_size
                                               ? schema::find(Op{bytes[firemq::length_prefix_size]})
                                               : nullptr;
    if (definition == nullptr || definition->from == schema::From::either) {
        return std::nullopt;
    }
    return definition->from == schema::From::client ? Side::client : Side::server;
}

std::unique_ptr<stream::FrameTracker> new_tracker(const stream::TrackerSetup& setup) {
    return std::make_unique<FiremqTracker>(setup);
}

std::string_view type_name(FrameType type) {
    if (type >= unreadable_type) {
        return type == greeting_type ? "magic" : "unreadable frame";
    }
    return firemq::op_name(static_cast<Op>(type)).value_or("unknown op");
}

std::vector<FrameType> request_types() {
    std::vector<FrameType> types;
    for (const schema::Definition& row : schema::definitions) {
        const bool has_rid = row.from == schema::From::client && (row.keys & schema::key_set({"rid"})) != 0;
        if (has_rid || row.op == Op::hello || row.op == Op::ping || row.op == Op::close) {
            types.push_back(static_cast<FrameType>(row.op));
        }
    }
    return types;
}

} // namespace

constinit const stream::Protocol firemq_protocol{
    .name = "firemq",
    .title = "FireMQ",
    .tcp_port = 5673,
    .tls_port = 5674,
    .subprotocols = subprotocols,
    .terms = {.link = "subscription", .publishing_link = "publisher", .uses_acks = true},
    .syntax = firemq::syntax,
    .websocket_syntax = websocket_syntax,
    .known_websocket_syntax = websocket_syntax,
    .frames_are_messages = true,
    .sender_of = sender_of,
    .new_tracker = new_tracker,
    .type_name = type_name,
    .request_types = request_types,
};

} // namespace mqlens::analysis::protocols
