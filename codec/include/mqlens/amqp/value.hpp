// SPDX-License-Identifier: MIT
//
// Reads the AMQP 1.0 type system in place, without allocating or throwing.
//
// A reader checks one level: format codes, sizes and counts. It does not look inside a list, map or array
// until you ask for its elements, so the depth of a walk, and the count of an array whose elements take no
// bytes, are the caller's to bound. Text is not checked to be UTF-8, nor map keys to be distinct.
#pragma once

#include <mqlens/bytes.hpp>
#include <mqlens/error.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <optional>
#include <string>

namespace mqlens::amqp {

/// The standard's primitive types, whichever of their encodings was used.
enum class Type : std::uint8_t {
    null,
    boolean,
    uint8,
    uint16,
    uint32,
    uint64,
    int8,
    int16,
    int32,
    int64,
    float32,
    float64,
    decimal32,
    decimal64,
    decimal128,
    character,
    timestamp,
    uuid,
    binary,
    string,
    symbol,
    list,
    map,
    array,
};

/// The standard's name: "ubyte", "long", "symbol".
std::string_view type_name(Type type) noexcept;

class Reader;
enum class Descriptor : std::uint64_t;

/// One encoded value: a view, cheap to copy. The default is null.
///
/// A described value answers for the value it describes, and also has a descriptor().
/// Each `as_` accessor is empty for a value of another type.
class Value {
public:
    [[nodiscard]] Type type() const noexcept { return type_; }
    [[nodiscard]] std::uint8_t format_code() const noexcept { return code_; }
    /// A plain null, as stands for an absent field. A described null is not one.
    [[nodiscard]] bool is_null() const noexcept { return type_ == Type::null && !described_; }
    [[nodiscard]] bool is_compound() const noexcept { return type_ >= Type::list; }

    [[nodiscard]] bool is_described() const noexcept { return described_; }
    /// The outermost descriptor, or null.
    [[nodiscard]] Value descriptor() const noexcept;
    /// The value without its outermost descriptor.
    [[nodiscard]] Value underlying() const noexcept;

    [[nodiscard]] std::optional<bool> as_bool() const noexcept;
    /// ubyte, ushort, uint or ulong.
    [[nodiscard]] std::optional<std::uint64_t> as_unsigned() const noexcept;
    /// byte, short, int or long.
    [[nodiscard]] std::optional<std::int64_t> as_signed() const noexcept;
    /// float or double.
    [[nodiscard]] std::optional<double> as_real() const noexcept;
    /// Every digit of a decimal: "1.50", "-7E+20", "Infinity", "NaN". Allocates.
    [[nodiscard]] std::optional<std::string> as_decimal() const;
    [[nodiscard]] std::optional<char32_t> as_character() const noexcept;
    /// Milliseconds since the Unix epoch.
    [[nodiscard]] std::optional<std::int64_t> as_timestamp() const noexcept;
    /// string or symbol.
    [[nodiscard]] std::optional<std::string_view> as_text() const noexcept;
    [[nodiscard]] std::optional<Bytes> as_binary() const noexcept;

    /// The elements that a list, map or array declares; a map counts keys and values. Otherwise 0.
    [[nodiscard]] std::uint32_t count() const noexcept;
    /// Reads the elements of a compound, and nothing from any other value.
    [[nodiscard]] Reader elements() const noexcept;

    /// What follows the format code and the size: the 16 bytes of a uuid, the text of a string.
    [[nodiscard]] Bytes content() const noexcept { return {base_ + content_, end_ - content_}; }
    /// The whole encoding. That of an array's element lacks the constructor, which the elements share.
    [[nodiscard]] Bytes encoded() const noexcept { return {base_ + begin_, end_ - begin_}; }
    /// Where encoded() and content() start, from the start of the outermost reader's bytes.
    [[nodiscard]] std::uint32_t offset() const noexcept { return begin_; }
    [[nodiscard]] std::uint32_t content_offset() const noexcept { return content_; }

private:
    friend class Reader;
    friend std::optional<Descriptor> descriptor_of(const Value& value) noexcept;

    [[nodiscard]] std::uint64_t bits() const noexcept;

    const std::uint8_t* base_ = nullptr;
    std::uint32_t constructor_ = 0;
    std::uint32_t begin_ = 0;
    std::uint32_t content_ = 0;
    std::uint32_t end_ = 0;
    std::uint8_t code_ = 0x40;
    Type type_ = Type::null;
    bool described_ = false;
};

/// Reads values one after another, and stops for good at the first error:
///
///     Reader reader(bytes);
///     for (Value value; reader.next(value);) { ... }
///     if (reader.error()) { ... }
class Reader {
public:
    Reader() = default;
    /// Reads from `offset` to the end of `bytes`, of which at most 4 GiB - 1 are used.
    explicit Reader(Bytes bytes, std::size_t offset = 0) noexcept
        : base_(bytes.data()), end_(static_cast<std::uint32_t>(std::min<std::size_t>(bytes.size(), largest))),
          at_(static_cast<std::uint32_t>(std::min<std::size_t>(offset, end_))) {}

    /// False at the end and on an error; `value` is then unspecified.
    bool next(Value& value) noexcept;
    /// As next(), but a binary, text or compound that runs past the end is still returned, with the bytes
    /// that are there, and error() is set at the same time.
    bool next_or_remnant(Value& value) noexcept;
    /// Calls `visit` with each value that next() would give, and returns error(). It is over twice as fast,
    /// because `visit` is compiled in once for each common format code: keep that function small.
    template <std::invocable<const Value&> Visit>
    Error for_each(Visit visit);

    [[nodiscard]] Error error() const noexcept { return error_; }
    /// Where the next value starts.
    [[nodiscard]] std::uint32_t offset() const noexcept { return at_; }

private:
    friend class Value;
    static constexpr std::uint32_t largest = std::numeric_limits<std::uint32_t>::max();
    enum class Source : std::uint8_t { sequence, compound, array };
    template <typename Visit>
    class Run;

    explicit Reader(const Value& compound) noexcept;
    void enter_array() noexcept;
    bool read_constructor(Value& value) noexcept;
    bool read_descriptors(Value& value) noexcept;
    bool read_content(Value& value) noexcept;
    bool fail(Errc code, std::uint32_t offset) noexcept;

    const std::uint8_t* base_ = nullptr;
    std::uint32_t end_ = 0;
    std::uint32_t at_ = 0;
    std::uint32_t remaining_ = largest;
    std::uint32_t element_constructor_ = 0;
    Error error_;
    std::uint8_t element_code_ = 0;
    Source source_ = Source::sequence;
};

} // namespace mqlens::amqp

#include <mqlens/amqp/value.ipp>

#include <mqlens/amqp/for_each.ipp>
