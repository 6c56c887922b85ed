// SPDX-License-Identifier: MIT
//
// Builds AMQP 1.0 values and frames by field name. It reads better than Writer, and allocates freely:
//
//     frame(0, composite("attach", {{"name", "jobs"}, {"handle", 0}, {"role", "receiver"},
//                                   {"source", composite("source", {{"address", "/queues/jobs"}})}}));
//     frame(0, composite("transfer", {{"handle", 0}, {"delivery-id", 7}, {"delivery-tag", "t7"}}),
//           message({section("application-properties", {{"region", "eu"}}), section("data", "hello")}));
//
// An unknown name, or a number that does not fit its field, throws std::invalid_argument. Nothing else is
// checked, so a test can leave out a mandatory field or give it the wrong type.
#pragma once

#include <mqlens/amqp/writer.hpp>

#include <initializer_list>

namespace mqlens::amqp {

namespace detail {
class ItemEncoder;
}

struct ItemEntry;

/// A value to be encoded, which owns its bytes.
///
/// A plain integer, text, list or map takes the type that its field asks for: an integer the field's width,
/// text that of a symbol, a binary or one of the field's named choices, a list that of an array where the
/// field is `multiple`, and a map's keys that of symbols. Anywhere else an integer keeps the width and sign
/// of its C++ type, and text is a string. The functions below give a type that nothing changes.
class Item {
public:
    // NOLINTBEGIN(google-explicit-constructor): literals are the point.
    Item(std::nullptr_t = nullptr);
    template <std::same_as<bool> Bool>
    Item(Bool truth) : Item(Writer().boolean(truth)) {}
    template <mqlens::detail::Number Integer>
    Item(Integer number)
        : Item(static_cast<std::uint64_t>(number), sizeof number, std::is_signed_v<Integer>) {}
    Item(float number);
    Item(double number);
    Item(std::string_view text);
    Item(const char* text) : Item(std::string_view(text)) {}
    Item(const std::string& text) : Item(std::string_view(text)) {}
    /// A map.
    Item(std::initializer_list<ItemEntry> entries);
    // NOLINTEND(google-explicit-constructor)
    /// The value that a writer holds: `Item(Writer().decimal32(bits))`.
    explicit Item(const Writer& writer);

    [[nodiscard]] Buffer encode() const;

private:
    friend class detail::ItemEncoder;
    enum class Kind : std::uint8_t { exact, integer, text, list, map };

    Item(std::uint64_t bits, std::size_t width, bool is_signed);

    Kind kind_ = Kind::exact;
    Buffer encoded_;             ///< Unless it is a list or a map.
    std::vector<Item> elements_; ///< Of a list; a map's keys and values in turn.
};

struct ItemEntry {
    Item key;
    Item value;
};

struct NamedField {
    std::string_view name;
    Item value;
};

Item uint8(std::uint8_t number);
Item uint16(std::uint16_t number);
Item uint32(std::uint32_t number);
Item uint64(std::uint64_t number);
Item int8(std::int8_t number);
Item int16(std::int16_t number);
Item int32(std::int32_t number);
Item int64(std::int64_t number);
Item timestamp(std::int64_t milliseconds);
Item uuid(const std::array<std::uint8_t, 16>& bytes);
Item binary(Bytes bytes);
Item binary(std::string_view bytes);
Item string(std::string_view text);
Item symbol(std::string_view text);
/// Bytes that stand for one value, whether or not they decode.
Item raw(const Buffer& encoded);

Item list(std::vector<Item> elements);
Item map(const std::vector<ItemEntry>& entries);
/// Plain elements take the element type.
Item array(Type element_type, const std::vector<Item>& elements);
/// A plain descriptor becomes a ulong or a symbol.
Item described(const Item& descriptor, const Item& value);

/// A vendor's type that has no code always gets its symbol.
enum class DescriptorForm : std::uint8_t { code, symbol };

/// A type that has fields, by the standard's names: "open", "source", "accepted", "sasl-init", "header".
Item composite(std::string_view name, const std::vector<NamedField>& fields = {},
               DescriptorForm form = DescriptorForm::code);
/// A type that describes one value: "data", "amqp-value", "message-annotations", or a filter such as
/// "selector-filter".
Item section(std::string_view name, const Item& value, DescriptorForm form = DescriptorForm::code);

/// Sections, one after another: the payload of a transfer.
Buffer message(const std::vector<Item>& sections);
Buffer protocol_header(ProtocolId id = ProtocolId::amqp);
Buffer frame(std::uint16_t channel, const Item& performative, Bytes payload = {});
Buffer sasl_frame(const Item& body);
Buffer empty_frame(std::uint16_t channel = 0);

} // namespace mqlens::amqp
