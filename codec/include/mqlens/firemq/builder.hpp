// SPDX-License-Identifier: MIT
//
// Builds FireMQ frames:
//
//     encode(Op::publish, {{"seq", 1}, {"key", "jobs"}, {"props", {{"message_id", "a"}}}},
//     as_bytes("hello"));
//
// Keys stay in the order given, and integers take their shortest form. Nothing is checked against the op.
// A value or frame of 4 GiB throws std::length_error.
#pragma once

#include <mqlens/firemq/frame.hpp>

#include <initializer_list>
#include <string>

namespace mqlens::firemq {

struct ItemEntry;

/// A MessagePack value to be encoded, which owns its bytes. The default, `{}`, is an empty map.
class Item {
public:
    Item() = default;
    // NOLINTBEGIN(google-explicit-constructor): literals are the point.
    Item(std::nullptr_t);
    template <std::same_as<bool> Bool>
    Item(Bool truth) : Item(boolean(truth)) {}
    template <mqlens::detail::Number Integer>
    Item(Integer number) : Item(integer(static_cast<std::uint64_t>(number), std::cmp_less(number, 0))) {}
    Item(float number);
    Item(double number);
    Item(std::string_view text);
    Item(const char* text) : Item(std::string_view(text)) {}
    Item(const std::string& text) : Item(std::string_view(text)) {}
    /// A map.
    Item(std::initializer_list<ItemEntry> entries);
    // NOLINTEND(google-explicit-constructor)

    /// Valid for as long as the item is.
    [[nodiscard]] Bytes encoded() const noexcept;

private:
    friend Item raw(Buffer encoded);
    friend Buffer encode(Op op, const Item& header, Bytes payload);
    friend Buffer encode_body(Op op, const Item& header, Bytes payload);

    static Item boolean(bool truth);
    static Item integer(std::uint64_t bits, bool negative);

    Buffer encoded_; ///< Empty for an empty map, as in a frame.
};

struct ItemEntry {
    Item key;
    Item value;
};

Item binary(Bytes bytes);
Item binary(std::string_view bytes);
Item extension(std::int8_t type, Bytes data);
Item array(const std::vector<Item>& elements);
Item map(const std::vector<ItemEntry>& entries);
/// Bytes that stand for one value, whether or not they decode.
Item raw(Buffer encoded);

/// A frame with its length prefix, as on TCP. An empty map is sent as `hlen` 0.
Buffer encode(Op op, const Item& header = {}, Bytes payload = {});
/// A frame without its length prefix, as on WebSocket.
Buffer encode_body(Op op, const Item& header = {}, Bytes payload = {});

} // namespace mqlens::firemq
