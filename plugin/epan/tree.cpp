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

proto_item* Node::put(Field field, Span span, const Scalar& value) const {
    const int id = field->id;
    const int at = start_of(span);
    const auto size = static_cast<int>(span.size);
    switch (field->type) {
    case FT_NONE: return proto_tree_add_item(tree_, id, bytes_.tvb, at, size, ENC_NA);
    case FT_BOOLEAN:
        return proto_tree_add_boolean(tree_, id, bytes_.tvb, at, size, get_or_zero<bool>(value) ? 1 : 0);
    case FT_UINT8:
    case FT_UINT16:
    case FT_UINT32:
    case FT_FRAMENUM:
        return proto_tree_add_uint(tree_, id, bytes_.tvb, at, size,
                                   integer_in<std::uint32_t>(value).value_or(0));
    case FT_UINT64:
        return proto_tree_add_uint64(tree_, id, bytes_.tvb, at, size,
                                     integer_in<std::uint64_t>(value).value_or(0));
    case FT_STRING:
        if (const auto* text = std::get_if<std::string_view>(&value)) {
            return put_text(field, span, *text);
        }
        [[fallthrough]];
    default: return put_rare(field, span, value);
    }
}

// epan makes its own copy, but needs the text terminated.
[[gnu::noinline]] proto_item* Node::put_text(Field field, Span span, std::string_view text) const {
    std::array<char, 256> copy; // NOLINT(cppcoreguidelines-pro-type-member-init): written before it is read.
    const bool is_plain = text.size() < copy.size() && is_printable_ascii(text);
    if (is_plain) {
        copy[text.copy(copy.data(), text.size())] = '\0';
    }
    return proto_tree_add_string(tree_, field->id, bytes_.tvb, start_of(span), static_cast<int>(span.size),
                                 is_plain ? copy.data() : valid_text(pool(), text));
}

// Apart, so that put() needs no stack frame.
[[gnu::noinline]] proto_item* Node::put_rare(Field field, Span span, const Scalar& value) const {
    const int id = field->id;
    const int at = start_of(span);
    const auto size = static_cast<int>(span.size);
    switch (field->type) {
    case FT_INT64:
        return proto_tree_add_int64(tree_, id, bytes_.tvb, at, size,
                                    integer_in<std::int64_t>(value).value_or(0));
    case FT_DOUBLE:
        return proto_tree_add_double(tree_, id, bytes_.tvb, at, size,
                                     std::holds_alternative<float>(value) ? get_or_zero<float>(value)
                                                                          : get_or_zero<double>(value));
    case FT_ABSOLUTE_TIME:
    case FT_RELATIVE_TIME: {
        const auto [seconds, nanoseconds] = get_or_zero<Timestamp>(value);
        const nstime_t time{static_cast<time_t>(seconds), nanoseconds};
        return proto_tree_add_time(tree_, id, bytes_.tvb, at, size, &time);
    }
    case FT_GUID: {
        const e_guid_t guid = guid_of(std::get<Uuid>(value));
        return proto_tree_add_guid(tree_, id, bytes_.tvb, at, size, &guid);
    }
    case FT_BYTES: {
        const auto bytes = get_or_zero<Bytes>(value);
        return proto_tree_add_bytes_with_length(tree_, id, bytes_.tvb, at, size, bytes.data(),
                                                static_cast<int>(bytes.size()));
    }
    case FT_STRING: return put_text(field, span, text_form(pool(), value));
    case FT_PROTOCOL:
        // A filter slices and searches the item's tvb from its start, wherever the item lies.
        if (field->ref_type == HF_REF_TYPE_DIRECT) {
            return proto_tree_add_item(tree_, id, bytes_.part(span).subset(), 0, size, ENC_NA);
        }
        [[fallthrough]];
    default: return proto_tree_add_item(tree_, id, bytes_.tvb, at, size, ENC_NA);
    }
}

Node Node::add_protocol(Field protocol) const {
    if (tree_ == nullptr) {
        return *this;
    }
    tree_data_t& data = *PTREE_DATA(tree_);
    // The protocol hierarchy of tshark listens here, and counts the items.
    static const int frame_tap = find_tap_id("frame");
    const bool is_unseen =
        !visible_ && data.fake_protocols && !have_tap_listener(frame_tap) &&
        (protocol->ref_type == HF_REF_TYPE_NONE || protocol->ref_type == HF_REF_TYPE_INDIRECT);
    proto_item* const last = tree_->last_child;
    if (is_unseen && last != nullptr && PITEM_FINFO(last) != nullptr &&
        PITEM_FINFO(last)->hfinfo == protocol) {
        ++data.count; // epan takes a protocol that adds no item for one that was not there.
        return with(last);
    }
    return with(put(protocol, {0, bytes_.span.size}, {}));
}

Node Node::add_expert(expert_field* expert, Span span, const char* text) const {
    return with(proto_tree_add_expert_format(tree_, pinfo_, expert, bytes_.tvb, start_of(span),
                                             static_cast<int>(span.size), "%s", text));
}

Node Node::annotate(const char* note) const {
    if (visible_ && item_ != nullptr) {
        proto_item_append_text(item_, " (%s)", note);
    }
    return *this;
}

} // namespace mqlens::epan
