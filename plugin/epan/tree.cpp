// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/epan/tree.hpp"

#include <algorithm>

#include <utility>

namespace mqlens::epan {
namespace {

template <typename T>
T get_or_zero(const Scalar& value) {
    const T* held = std::get_if<T>(&value);
    return held != nullptr ? *held : T{};
}

template <typename Integer>
std::optional<Integer> integer_in(const Scalar& value) {
    if (const auto* number = std::get_if<std::uint64_t>(&value);
        number != nullptr && std::in_range<Integer>(*number)) {
        return static_cast<Integer>(*number);
    }
    if (const auto* number = std::get_if<std::int64_t>(&value);
        number != nullptr && std::in_range<Integer>(*number)) {
        return static_cast<Integer>(*number);
    }
    return std::nullopt;
}

e_guid_t guid_of(Uuid uuid) {
    using mqlens::detail::load_big_endian;
    e_guid_t guid{load_big_endian<std::uint32_t>(uuid.bytes.data()),
                  load_big_endian<std::uint16_t>(&uuid.bytes[4]),
                  load_big_endian<std::uint16_t>(&uuid.bytes[6]),
                  {}};
    std::copy_n(&uuid.bytes[8], sizeof guid.data4, guid.data4);
    return guid;
}

} // namespace

tvbuff_t* add_source(packet_info* pinfo, tvbuff_t* parent, Bytes bytes, const char* name) {
    const auto size = static_cast<unsigned>(bytes.size());
    tvbuff_t* tvb = tvb_new_child_real_data(parent, bytes.data(), size, static_cast<int>(size));
    add_new_data_source(pinfo, tvb, name);
    return tvb;
}

bool fits(Field field, const Scalar& value) {
    switch (field->type) {
    case FT_BOOLEAN: return std::holds_alternative<bool>(value);
    case FT_UINT8:
    case FT_UINT16:
    case FT_UINT32: return integer_in<std::uint32_t>(value).has_value();
    case FT_UINT64: return integer_in<std::uint64_t>(value).has_value();
    case FT_INT64: return integer_in<std::int64_t>(value).has_value();
    case FT_ABSOLUTE_TIME:
    case FT_RELATIVE_TIME: return std::holds_alternative<Timestamp>(value);
    case FT_GUID: return std::holds_alternative<Uuid>(value);
    case FT_BYTES: return std::holds_alternative<Bytes>(value);
    case FT_STRING: return !std::holds_alternative<std::nullptr_t>(value);
    default: return false;
    }
}

Node Node::put(Field field, Span span, const Scalar& value) const {
    const int id = field->id;
    const auto at = static_cast<int>(span.offset);
    const auto size = static_cast<int>(span.size);
    switch (field->type) {
    case FT_BOOLEAN:
        return with(proto_tree_add_boolean(tree_, id, tvb_, at, size, get_or_zero<bool>(value) ? 1 : 0));
    case FT_UINT8:
    case FT_UINT16:
    case FT_UINT32:
    case FT_FRAMENUM:
        return with(
            proto_tree_add_uint(tree_, id, tvb_, at, size, integer_in<std::uint32_t>(value).value_or(0)));
    case FT_UINT64:
        return with(
            proto_tree_add_uint64(tree_, id, tvb_, at, size, integer_in<std::uint64_t>(value).value_or(0)));
    case FT_INT64:
        return with(
            proto_tree_add_int64(tree_, id, tvb_, at, size, integer_in<std::int64_t>(value).value_or(0)));
    case FT_DOUBLE:
        return with(proto_tree_add_double(tree_, id, tvb_, at, size,
                                          std::holds_alternative<float>(value) ? get_or_zero<float>(value)
                                                                               : get_or_zero<double>(value)));
    case FT_ABSOLUTE_TIME:
    case FT_RELATIVE_TIME: {
        const auto [seconds, nanoseconds] = get_or_zero<Timestamp>(value);
        const nstime_t time{static_cast<time_t>(seconds), nanoseconds};
        return with(proto_tree_add_time(tree_, id, tvb_, at, size, &time));
    }
    case FT_GUID: {
        const e_guid_t guid = guid_of(std::get<Uuid>(value));
        return with(proto_tree_add_guid(tree_, id, tvb_, at, size, &guid));
    }
    case FT_BYTES: {
        const auto bytes = get_or_zero<Bytes>(value);
        return with(proto_tree_add_bytes_with_length(tree_, id, tvb_, at, size, bytes.data(),
                                                     static_cast<int>(bytes.size())));
    }
    case FT_STRING: {
        const auto* text = std::get_if<std::string_view>(&value);
        const char* valid = valid_text(pool(), text != nullptr ? *text : text_form(pool(), value));
        return with(proto_tree_add_string(tree_, id, tvb_, at, size, valid));
    }
    default: return with(proto_tree_add_item(tree_, id, tvb_, at, size, ENC_NA));
    }
}

Node Node::add_protocol(int protocol, Span span) const {
    return with(proto_tree_add_item(tree_, protocol, tvb_, static_cast<int>(span.offset),
                                    static_cast<int>(span.size), ENC_NA));
}

Node Node::add_expert(expert_field* expert, Span span, const char* text) const {
    return with(proto_tree_add_expert_format(tree_, pinfo_, expert, tvb_, static_cast<int>(span.offset),
                                             static_cast<int>(span.size), "%s", text));
}

Node Node::branch(int subtree) const {
    Node node = skip();
    if (item_ != nullptr) {
        node.tree_ = proto_item_add_subtree(item_, subtree);
        node.item_ = item_;
    }
    return node;
}

Node Node::generated() const {
    if (visible_) {
        proto_item_set_generated(item_);
    }
    return *this;
}

Node Node::hidden() const {
    if (visible_) {
        proto_item_set_hidden(item_);
    }
    return *this;
}

Node Node::annotate(const char* note) const {
    if (visible_ && item_ != nullptr) {
        proto_item_append_text(item_, " (%s)", note);
    }
    return *this;
}

} // namespace mqlens::epan
