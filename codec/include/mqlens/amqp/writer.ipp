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

/// Most text is a word or two. Two moves that overlap copy it in less time than a call takes.
inline void copy_short(Bytes from, std::uint8_t* to) noexcept {
    const auto copy_ends = [&](std::size_t width) {
        std::memcpy(to, from.data(), width);
        std::memcpy(to + from.size() - width, from.data() + from.size() - width, width);
    };
    if (from.size() >= 8 && from.size() <= 16) {
        copy_ends(8);
    } else if (from.size() >= 4 && from.size() < 8) {
        copy_ends(4);
    } else {
        std::copy(from.begin(), from.end(), to);
    }
}

} // namespace detail

// A store of a byte might change any member, for all the compiler knows. Setting the members last lets it
// carry them to the next write in registers.
template <typename Fill>
[[gnu::always_inline]] inline Writer& Writer::emit(std::size_t size, std::size_t values, Fill fill) {
    const std::size_t start = size_;
    const std::size_t count = count_;
    if (start + size > storage_.size()) [[unlikely]] {
        grow(start + size);
    }
    fill(storage_.data() + start);
    size_ = start + size;
    count_ = count + values;
    return *this;
}

inline void Writer::extend(std::size_t size) {
    emit(size, 0, [](std::uint8_t*) {});
}

inline void Writer::append(Bytes bytes) {
    emit(bytes.size(), 0, [bytes](std::uint8_t* at) { std::copy(bytes.begin(), bytes.end(), at); });
}

inline Writer& Writer::put(std::uint8_t code) {
    return emit(1, 1, [code](std::uint8_t* at) { *at = code; });
}

template <std::unsigned_integral Bits>
Writer& Writer::put(std::uint8_t code, Bits bits) {
    return emit(1 + sizeof bits, 1, [code, bits](std::uint8_t* at) {
        at[0] = code;
        mqlens::detail::store_big_endian(at + 1, bits);
    });
}

inline Writer& Writer::put_sized(std::uint8_t short_code, Bytes content) {
    if (content.size() > detail::largest_short_size) {
        return put_long(short_code, content);
    }
    return emit(2 + content.size(), 1, [short_code, content](std::uint8_t* at) {
        at[0] = short_code;
        at[1] = static_cast<std::uint8_t>(content.size());
        detail::copy_short(content, at + 2);
    });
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
    return emit(3, 0, [number](std::uint8_t* at) {
        at[0] = detail::described_code;
        at[1] = detail::code::smallulong;
        at[2] = static_cast<std::uint8_t>(number);
    });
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
