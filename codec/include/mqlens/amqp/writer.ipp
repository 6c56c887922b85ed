// SPDX-License-Identifier: MIT
//
// The inline part of writer.hpp, which includes it. Nothing here is interface.
#pragma once

namespace mqlens::amqp {
namespace detail {

/// The format codes, by the standard's names for them.
namespace code {
// clang-format off
inline constexpr std::uint8_t
    null = 0x40, true_value = 0x41, false_value = 0x42, uint0 = 0x43, ulong0 = 0x44, list0 = 0x45,
    ubyte = 0x50, byte = 0x51, smalluint = 0x52, smallulong = 0x53, smallint = 0x54, smalllong = 0x55,
    ushort = 0x60, int16 = 0x61, uint32 = 0x70, int32 = 0x71, float32 = 0x72, utf32 = 0x73, decimal32 = 0x74,
    uint64 = 0x80, int64 = 0x81, float64 = 0x82, ms64 = 0x83, decimal64 = 0x84, decimal128 = 0x94, uuid = 0x98,
    vbin8 = 0xa0, str8 = 0xa1, sym8 = 0xa3, list8 = 0xc0, map8 = 0xc1, array8 = 0xe0;
// clang-format on

/// The code of the same type with a size of four bytes.
constexpr std::uint8_t widened(std::uint8_t short_code) noexcept {
    return short_code | 0x10U;
}
} // namespace code

inline constexpr std::size_t largest_short_size = 255;
/// A compound's code, size and count. It starts in this form, and is moved if it outgrows it.
inline constexpr std::size_t short_head_size = 3;

} // namespace detail

inline std::uint8_t* Writer::extend(std::size_t size) {
    const std::size_t start = size_;
    if (start + size > storage_.size()) [[unlikely]] {
        grow(start + size);
    }
    size_ = start + size;
    return storage_.data() + start;
}

inline void Writer::append(Bytes bytes) {
    std::copy(bytes.begin(), bytes.end(), extend(bytes.size()));
}

inline Writer& Writer::put(std::uint8_t code) {
    ++count_;
    *extend(1) = code;
    return *this;
}

template <std::unsigned_integral Bits>
Writer& Writer::put(std::uint8_t code, Bits bits) {
    ++count_;
    std::uint8_t* at = extend(1 + sizeof bits);
    at[0] = code;
    mqlens::detail::store_big_endian(at + 1, bits);
    return *this;
}

inline Writer& Writer::put_sized(std::uint8_t short_code, Bytes content) {
    if (content.size() > detail::largest_short_size) {
        return put_long(short_code, content);
    }
    ++count_;
    std::uint8_t* at = extend(2 + content.size());
    at[0] = short_code;
    at[1] = static_cast<std::uint8_t>(content.size());
    std::copy(content.begin(), content.end(), at + 2);
    return *this;
}

inline Writer& Writer::null() {
    return put(detail::code::null);
}

inline Writer& Writer::boolean(bool truth) {
    return put(truth ? detail::code::true_value : detail::code::false_value);
}

inline Writer& Writer::uint8(std::uint8_t number) {
    return put(detail::code::ubyte, number);
}

inline Writer& Writer::uint16(std::uint16_t number) {
    return put(detail::code::ushort, number);
}

inline Writer& Writer::uint32(std::uint32_t number) {
    if (!std::in_range<std::uint8_t>(number)) {
        return put(detail::code::uint32, number);
    }
    return number == 0 ? put(detail::code::uint0)
                       : put(detail::code::smalluint, static_cast<std::uint8_t>(number));
}

inline Writer& Writer::uint64(std::uint64_t number) {
    if (!std::in_range<std::uint8_t>(number)) {
        return put(detail::code::uint64, number);
    }
    return number == 0 ? put(detail::code::ulong0)
                       : put(detail::code::smallulong, static_cast<std::uint8_t>(number));
}

inline Writer& Writer::int8(std::int8_t number) {
    return put(detail::code::byte, static_cast<std::uint8_t>(number));
}

inline Writer& Writer::int16(std::int16_t number) {
    return put(detail::code::int16, static_cast<std::uint16_t>(number));
}

inline Writer& Writer::int32(std::int32_t number) {
    return std::in_range<std::int8_t>(number) ? put(detail::code::smallint, static_cast<std::uint8_t>(number))
                                              : put(detail::code::int32, static_cast<std::uint32_t>(number));
}

inline Writer& Writer::int64(std::int64_t number) {
    return std::in_range<std::int8_t>(number)
               ? put(detail::code::smalllong, static_cast<std::uint8_t>(number))
               : put(detail::code::int64, static_cast<std::uint64_t>(number));
}

inline Writer& Writer::float32(float number) {
    return put(detail::code::float32, std::bit_cast<std::uint32_t>(number));
}

inline Writer& Writer::float64(double number) {
    return put(detail::code::float64, std::bit_cast<std::uint64_t>(number));
}

inline Writer& Writer::decimal32(std::uint32_t bits) {
    return put(detail::code::decimal32, bits);
}

inline Writer& Writer::decimal64(std::uint64_t bits) {
    return put(detail::code::decimal64, bits);
}

inline Writer& Writer::decimal128(std::span<const std::uint8_t, 16> big_endian_bits) {
    put(detail::code::decimal128).append(big_endian_bits);
    return *this;
}

inline Writer& Writer::character(char32_t code_point) {
    return put(detail::code::utf32, static_cast<std::uint32_t>(code_point));
}

inline Writer& Writer::timestamp(std::int64_t milliseconds) {
    return put(detail::code::ms64, static_cast<std::uint64_t>(milliseconds));
}

inline Writer& Writer::uuid(std::span<const std::uint8_t, 16> bytes) {
    put(detail::code::uuid).append(bytes);
    return *this;
}

inline Writer& Writer::binary(Bytes bytes) {
    return put_sized(detail::code::vbin8, bytes);
}

inline Writer& Writer::string(std::string_view text) {
    return put_sized(detail::code::str8, as_bytes(text));
}

inline Writer& Writer::symbol(std::string_view text) {
    return put_sized(detail::code::sym8, as_bytes(text));
}

inline Writer& Writer::raw(Bytes encoded) {
    ++count_;
    append(encoded);
    return *this;
}

template <std::invocable Write>
Writer& Writer::descriptor(Write write_value) {
    const std::size_t count = count_;
    put(detail::described_code);
    write_value();
    count_ = count;
    return *this;
}

inline Writer& Writer::descriptor(Descriptor code) {
    const auto number = static_cast<std::uint64_t>(code);
    if (number == 0 || !std::in_range<std::uint8_t>(number)) {
        return descriptor([&] { uint64(number); });
    }
    std::uint8_t* at = extend(3);
    at[0] = detail::described_code;
    at[1] = detail::code::smallulong;
    at[2] = static_cast<std::uint8_t>(number);
    return *this;
}

inline Writer& Writer::descriptor(std::string_view symbol) {
    return descriptor([&] { this->symbol(symbol); });
}

template <typename Write>
Writer::Scope Writer::enclose(std::size_t head_size, Write& write) {
    const Scope scope{size_, std::exchange(count_, 0)};
    extend(head_size);
    write();
    return scope;
}

inline Writer& Writer::close_compound(Scope scope, std::uint8_t short_code) {
    const std::size_t size = size_ - scope.start - 2;
    if (size <= detail::largest_short_size && count_ <= detail::largest_short_size) {
        const auto count = static_cast<std::uint8_t>(count_);
        std::uint8_t* head = storage_.data() + scope.start;
        head[0] = short_code;
        head[1] = static_cast<std::uint8_t>(size);
        head[2] = count;
    } else {
        widen_head(scope.start, short_code);
    }
    count_ = scope.outer_count + 1;
    return *this;
}

inline Writer& Writer::close_list(Scope scope) {
    if (count_ != 0) {
        return close_compound(scope, detail::code::list8);
    }
    size_ = scope.start;
    count_ = scope.outer_count;
    return put(detail::code::list0);
}

inline Writer& Writer::close_composite(Scope scope) {
    if (storage_[size_ - 1] == detail::code::null) {
        drop_trailing_nulls(scope.start + detail::short_head_size);
    }
    return close_list(scope);
}

template <std::invocable Write>
Writer& Writer::list(Write write_elements) {
    return close_list(enclose(detail::short_head_size, write_elements));
}

template <std::invocable Write>
Writer& Writer::map(Write write_entries) {
    return close_map(enclose(detail::short_head_size, write_entries));
}

template <std::invocable Write>
Writer& Writer::array(Type element_type, Write write_elements) {
    return close_array(enclose(detail::short_head_size, write_elements), element_type);
}

template <std::invocable Write>
Writer& Writer::composite(Descriptor code, Write write_fields) {
    return descriptor(code).close_composite(enclose(detail::short_head_size, write_fields));
}

template <std::invocable Write>
Writer& Writer::composite(std::string_view symbol, Write write_fields) {
    return descriptor(symbol).close_composite(enclose(detail::short_head_size, write_fields));
}

template <std::invocable Write>
Writer& Writer::frame(FrameType type, std::uint16_t channel, Write write_body) {
    return close_frame(enclose(frame_header_size, write_body), type, channel);
}

} // namespace mqlens::amqp
