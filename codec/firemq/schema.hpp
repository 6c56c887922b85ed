// SPDX-License-Identifier: MIT
//
// FireMQ version 1 as data. These tables drive decoding, checking, the plugin's fields and their reference:
// a new op or key is a new row.
#pragma once

#include <mqlens/firemq/frame.hpp>

#include <algorithm>
#include <initializer_list>

namespace mqlens::firemq::schema {

enum class Holds : std::uint8_t {
    boolean,
    uint8,
    uint32,
    uint64,
    code,
    seconds_since_epoch,
    string,
    strings,
    map,        ///< Free-form.
    headers,    ///< The application's own map.
    known_keys, ///< A map whose keys are rows of this table too.
};

struct Key {
    /// The name of its field: the key, after its parent's name and a dot if it is nested.
    std::string_view field;
    Holds holds;
    /// The key on the wire, where that differs from the field's last part.
    std::string_view spelling = {};

    [[nodiscard]] constexpr std::string_view name() const {
        return spelling.empty() ? field.substr(field.find('.') + 1) : spelling;
    }
};

// clang-format off
inline constexpr auto keys = std::to_array<Key>({
    {"seq", Holds::uint64}, {"sub", Holds::uint32}, {"tag", Holds::uint64}, {"rid", Holds::uint32},
    {"exchange", Holds::string}, {"key", Holds::string}, {"headers", Holds::headers},
    {"mandatory", Holds::boolean}, {"persistent", Holds::boolean}, {"redelivered", Holds::boolean},
    {"upto", Holds::uint64}, {"nack", Holds::boolean}, {"multiple", Holds::boolean},
    {"requeue", Holds::boolean}, {"credit", Holds::uint32}, {"queue", Holds::string},
    {"no_ack", Holds::boolean}, {"consumer_tag", Holds::string, "tag"}, {"remaining", Holds::uint32},
    {"code", Holds::code}, {"msg", Holds::string}, {"fatal", Holds::boolean}, {"pause", Holds::boolean},
    {"name", Holds::string}, {"messages", Holds::uint64}, {"consumers", Holds::uint32},
    {"empty", Holds::boolean}, {"type", Holds::string}, {"durable", Holds::boolean},
    {"exclusive", Holds::boolean}, {"auto_delete", Holds::boolean}, {"internal", Holds::boolean},
    {"passive", Holds::boolean}, {"if_unused", Holds::boolean}, {"if_empty", Holds::boolean},
    {"to_exchange", Holds::string}, {"args", Holds::map},
    {"ver", Holds::uint32}, {"vhost", Holds::string}, {"heartbeat", Holds::uint32}, {"client", Holds::map},
    {"caps", Holds::strings}, {"conn_id", Holds::string}, {"max_frame", Holds::uint32},

    {"props", Holds::known_keys},
    {"props.content_type", Holds::string}, {"props.content_encoding", Holds::string},
    {"props.message_id", Holds::string}, {"props.correlation_id", Holds::string},
    {"props.reply_to", Holds::string}, {"props.type", Holds::string}, {"props.user_id", Holds::string},
    {"props.app_id", Holds::string}, {"props.expiration", Holds::uint64},
    {"props.timestamp", Holds::seconds_since_epoch}, {"props.priority", Holds::uint8},

    {"auth", Holds::known_keys},
    {"auth.mech", Holds::string}, {"auth.user", Holds::string}, {"auth.pass", Holds::string},

    {"server", Holds::known_keys},
    {"server.name", Holds::string}, {"server.version", Holds::string},
});
// clang-format on

/// A row of `keys`, named by its field. A misspelt name does not compile.
class KeyName {
public:
    // NOLINTNEXTLINE(google-explicit-constructor): call sites read best with a bare literal.
    consteval KeyName(const char* field) : index_(index_of(field)) {}
    [[nodiscard]] constexpr std::size_t index() const { return index_; }

    static constexpr std::size_t index_of(std::string_view field) {
        std::size_t index = 0;
        while (keys.at(index).field != field) {
            ++index;
        }
        return index;
    }

private:
    std::size_t index_;
};

/// One bit for each row of `keys`.
using KeySet = std::uint64_t;
static_assert(keys.size() <= 64);

constexpr KeySet bit_of(std::size_t index) {
    return KeySet{1} << index;
}

constexpr KeySet key_set(std::initializer_list<std::string_view> fields) {
    KeySet set = 0;
    for (const std::string_view field : fields) {
        set |= bit_of(KeyName::index_of(field));
    }
    return set;
}

enum class From : std::uint8_t { client, server, either };

struct Definition {
    Op op;
    std::string_view name;
    From from;
    KeySet keys = 0;
    bool has_body = false;
};

// clang-format off
inline constexpr KeySet message_keys = key_set({"exchange", "key", "props", "headers"});
inline constexpr KeySet binding_keys = key_set({"rid", "exchange", "queue", "to_exchange", "key", "args"});

inline constexpr auto definitions = std::to_array<Definition>({
    {Op::hello, "hello", From::client, key_set({"ver", "vhost", "auth", "heartbeat", "client", "caps"})},
    {Op::welcome, "welcome", From::server,
     key_set({"ver", "server", "conn_id", "heartbeat", "max_frame", "caps"})},
    {Op::ping, "ping", From::either},
    {Op::pong, "pong", From::either},
    {Op::close, "close", From::either, key_set({"code", "msg"})},
    {Op::ok, "ok", From::server, key_set({"rid", "name", "messages", "consumers", "empty"})},
    {Op::error, "error", From::server, key_set({"rid", "code", "msg", "fatal"})},
    {Op::flow, "flow", From::server, key_set({"pause"})},
    {Op::declare_exchange, "declare_exchange", From::client,
     key_set({"rid", "name", "type", "durable", "auto_delete", "internal", "passive", "args"})},
    {Op::delete_exchange, "delete_exchange", From::client, key_set({"rid", "name", "if_unused"})},
    {Op::declare_queue, "declare_queue", From::client,
     key_set({"rid", "name", "durable", "exclusive", "auto_delete", "passive", "args"})},
    {Op::delete_queue, "delete_queue", From::client, key_set({"rid", "name", "if_unused", "if_empty"})},
    {Op::purge_queue, "purge_queue", From::client, key_set({"rid", "name"})},
    {Op::bind, "bind", From::client, binding_keys},
    {Op::unbind, "unbind", From::client, binding_keys},
    {Op::publish, "publish", From::client, message_keys | key_set({"seq", "mandatory", "persistent"}), true},
    {Op::confirm, "confirm", From::server, key_set({"upto", "seq", "nack", "code", "msg"})},
    {Op::return_message, "return", From::server, message_keys | key_set({"seq", "code", "msg"}), true},
    {Op::subscribe, "subscribe", From::client,
     key_set({"rid", "sub", "queue", "credit", "no_ack", "exclusive", "consumer_tag", "args"})},
    {Op::unsubscribe, "unsubscribe", From::client, key_set({"rid", "sub"})},
    {Op::credit, "credit", From::client, key_set({"sub", "credit"})},
    {Op::deliver, "deliver", From::server, message_keys | key_set({"sub", "tag", "redelivered"}), true},
    {Op::cancelled, "cancelled", From::server, key_set({"sub", "code", "msg"})},
    {Op::ack, "ack", From::client, key_set({"tag", "multiple"})},
    {Op::nack, "nack", From::client, key_set({"tag", "multiple", "requeue"})},
    {Op::get, "get", From::client, key_set({"rid", "queue", "no_ack"})},
    {Op::get_ok, "get_ok", From::server,
     message_keys | key_set({"rid", "tag", "redelivered", "remaining"}), true},
});

struct Code {
    std::uint32_t value;
    std::string_view name;
};

inline constexpr auto codes = std::to_array<Code>({
    {200, "normal"}, {312, "no-route"}, {320, "connection-forced"}, {403, "access-refused"},
    {404, "not-found"}, {405, "resource-locked"}, {406, "precondition-failed"}, {501, "frame-error"},
    {502, "syntax-error"}, {503, "command-invalid"}, {506, "resource-error"}, {530, "not-allowed"},
    {540, "not-implemented"}, {541, "internal-error"},
});
// clang-format on

/// Null for an unknown op.
const Definition* find(Op op) noexcept;
std::string_view holds_name(Holds holds) noexcept;
/// "not-found" for 404; empty for an unknown code.
std::string_view code_name(std::uint64_t code) noexcept;

} // namespace mqlens::firemq::schema
