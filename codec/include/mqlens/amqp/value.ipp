// SPDX-License-Identifier: MIT
//
// The inline part of value.hpp, which includes it. Nothing here is interface.
#pragma once

namespace mqlens::amqp {
namespace detail {

struct alignas(4) Format { // Four bytes index faster than three.
    enum class Layout : std::uint8_t { undefined, fixed, sized };
    Layout layout = Layout::undefined;
    Type type = Type::null;
    std::uint8_t width = 0; ///< Of the content when fixed; otherwise of the size, and of a compound's count.
};

/// The 39 format codes. The upper four bits of a code give its layout and width.
inline constexpr auto formats = [] {
    using enum Type;
    constexpr auto codes = std::to_array<std::pair<std::uint8_t, Type>>({
        {0x40, null},       {0x41, boolean}, {0x42, boolean}, {0x43, uint32},    {0x44, uint64},
        {0x45, list},       {0x50, uint8},   {0x51, int8},    {0x52, uint32},    {0x53, uint64},
        {0x54, int32},      {0x55, int64},   {0x56, boolean}, {0x60, uint16},    {0x61, int16},
        {0x70, uint32},     {0x71, int32},   {0x72, float32}, {0x73, character}, {0x74, decimal32},
        {0x80, uint64},     {0x81, int64},   {0x82, float64}, {0x83, timestamp}, {0x84, decimal64},
        {0x94, decimal128}, {0x98, uuid},    {0xa0, binary},  {0xa1, string},    {0xa3, symbol},
        {0xb0, binary},     {0xb1, string},  {0xb3, symbol},  {0xc0, list},      {0xc1, map},
        {0xd0, list},       {0xd1, map},     {0xe0, array},   {0xf0, array},
    });
    constexpr std::array<std::uint8_t, 16> widths{0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 1, 4, 1, 4, 1, 4};
    std::array<Format, 256> table{};
    for (const auto& [code, type] : codes) {
        table[code] = {code < 0xa0 ? Format::Layout::fixed : Format::Layout::sized, type, widths[code >> 4]};
    }
    return table;
}();

inline constexpr std::uint8_t described_code = 0x00;
inline constexpr std::uint8_t true_code = 0x41;
inline constexpr std::uint8_t smallulong_code = 0x53;
inline constexpr std::uint8_t boolean_code = 0x56;
/// Nearly every descriptor on the wire is one smallulong.
inline constexpr std::uint32_t small_descriptor_size = 3;

inline std::uint32_t load_size(const std::uint8_t* at, std::uint8_t width) noexcept {
    return width == 1 ? *at : mqlens::detail::load_big_endian<std::uint32_t>(at);
}

} // namespace detail

inline std::uint64_t Value::bits() const noexcept {
    using mqlens::detail::load_big_endian;
    const std::uint32_t width = end_ - content_;
    if (width <= 1) {
        return width == 0 ? 0 : base_[content_];
    }
    if (width == 4) {
        return load_big_endian<std::uint32_t>(base_ + content_);
    }
    return width == 8 ? load_big_endian<std::uint64_t>(base_ + content_)
                      : load_big_endian<std::uint16_t>(base_ + content_);
}

inline std::optional<bool> Value::as_bool() const noexcept {
    if (type_ != Type::boolean) {
        return std::nullopt;
    }
    return code_ == detail::boolean_code ? base_[content_] != 0 : code_ == detail::true_code;
}

inline std::optional<std::uint64_t> Value::as_unsigned() const noexcept {
    return type_ >= Type::uint8 && type_ <= Type::uint64 ? std::optional(bits()) : std::nullopt;
}

inline std::optional<std::int64_t> Value::as_signed() const noexcept {
    if (type_ < Type::int8 || type_ > Type::int64) {
        return std::nullopt;
    }
    const std::uint32_t spare_bits = 64 - 8 * (end_ - content_);
    return static_cast<std::int64_t>(bits() << spare_bits) >> spare_bits;
}

inline std::optional<double> Value::as_real() const noexcept {
    if (type_ == Type::float32) {
        return std::bit_cast<float>(static_cast<std::uint32_t>(bits()));
    }
    return type_ == Type::float64 ? std::optional(std::bit_cast<double>(bits())) : std::nullopt;
}

inline std::optional<char32_t> Value::as_character() const noexcept {
    return type_ == Type::character ? std::optional(static_cast<char32_t>(bits())) : std::nullopt;
}

inline std::optional<std::int64_t> Value::as_timestamp() const noexcept {
    return type_ == Type::timestamp ? std::optional(static_cast<std::int64_t>(bits())) : std::nullopt;
}

inline std::optional<std::string_view> Value::as_text() const noexcept {
    return type_ == Type::string || type_ == Type::symbol ? std::optional(mqlens::as_text(content()))
                                                          : std::nullopt;
}

inline std::optional<Bytes> Value::as_binary() const noexcept {
    return type_ == Type::binary ? std::optional(content()) : std::nullopt;
}

inline std::uint32_t Value::count() const noexcept {
    const std::uint8_t width = detail::formats[code_].width;
    const bool has_count = is_compound() && width != 0 && end_ - content_ >= width;
    return has_count ? detail::load_size(base_ + content_, width) : 0;
}

inline Reader Value::elements() const noexcept {
    return is_compound() ? Reader(*this) : Reader();
}

inline Value Value::descriptor() const noexcept {
    Value descriptor;
    if (described_) {
        Reader({base_, end_}, constructor_ + 1).next(descriptor);
    }
    return descriptor;
}

inline Value Value::underlying() const noexcept {
    Value inner = *this;
    if (described_) {
        const bool is_small = base_[constructor_ + 1] == detail::smallulong_code;
        inner.constructor_ = is_small ? constructor_ + detail::small_descriptor_size : descriptor().end_;
        inner.begin_ = begin_ == constructor_ ? inner.constructor_ : begin_;
        inner.described_ = base_[inner.constructor_] == detail::described_code;
    }
    return inner;
}

inline Reader::Reader(const Value& compound) noexcept
    : base_(compound.base_), end_(compound.end_), at_(compound.content_), remaining_(compound.count()),
      source_(Source::compound) {
    const std::uint8_t count_width = detail::formats[compound.code_].width;
    if (end_ - at_ < count_width) {
        fail(Errc::bad_size, compound.begin_);
        return;
    }
    at_ += count_width;
    if (compound.type_ == Type::array) {
        enter_array();
    } else if (compound.type_ == Type::map && remaining_ % 2 != 0) {
        fail(Errc::odd_map, compound.content_);
    }
}

inline bool Reader::fail(Errc code, std::uint32_t offset) noexcept {
    error_ = {code, offset};
    remaining_ = 0;
    at_ = end_;
    return false;
}

inline bool Reader::read_constructor(Value& value) noexcept {
    value.constructor_ = at_;
    if (at_ == end_) {
        return fail(Errc::truncated, at_);
    }
    value.code_ = base_[at_++];
    value.described_ = value.code_ == detail::described_code;
    if (!value.described_) {
        return true;
    }
    if (end_ - at_ < detail::small_descriptor_size || base_[at_] != detail::smallulong_code ||
        base_[at_ + 2] == detail::described_code) {
        return read_descriptors(value);
    }
    value.code_ = base_[at_ + 2];
    at_ += detail::small_descriptor_size;
    return true;
}

inline bool Reader::read_content(Value& value) noexcept {
    const detail::Format& format = detail::formats[value.code_];
    value.type_ = format.type;
    if (format.layout == detail::Format::Layout::undefined) {
        return fail(Errc::bad_format_code, at_ - 1);
    }
    if (end_ - at_ < format.width) {
        value.type_ = Type::null;
        return fail(Errc::truncated, value.begin_);
    }
    std::uint32_t size = format.width;
    if (format.layout == detail::Format::Layout::sized) {
        size = detail::load_size(base_ + at_, format.width);
        at_ += format.width;
        if (end_ - at_ < size) {
            value.content_ = at_;
            value.end_ = end_;
            return fail(Errc::truncated, value.begin_);
        }
    } else if (value.code_ == detail::boolean_code && base_[at_] > 1) {
        return fail(Errc::bad_boolean, at_);
    }
    value.content_ = at_;
    value.end_ = at_ += size;
    return true;
}

inline bool Reader::next(Value& value) noexcept {
    if (remaining_ == 0) {
        return at_ != end_ && fail(Errc::trailing_bytes, at_);
    }
    if (at_ == end_ && source_ == Source::sequence) {
        return false;
    }
    --remaining_;
    value.base_ = base_;
    value.begin_ = at_;
    if (source_ == Source::array) {
        value.constructor_ = element_constructor_;
        value.described_ = base_[element_constructor_] == detail::described_code;
        value.code_ = element_code_;
    } else if (!read_constructor(value)) {
        return false;
    }
    return read_content(value);
}

inline bool Reader::next_or_remnant(Value& value) noexcept {
    value.type_ = Type::null;
    return next(value) || (error_.code == Errc::truncated && value.type_ >= Type::binary);
}

} // namespace mqlens::amqp
