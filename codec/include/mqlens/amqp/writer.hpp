// SPDX-License-Identifier: MIT
//
// Writes AMQP 1.0 values and frames, each value in its shortest encoding.
//
// It keeps sizes, counts and constructors right. It does not check that text is UTF-8, that map keys are
// distinct, that a descriptor is followed by a value, or that a composite has the fields of its type.
#pragma once

#include <mqlens/amqp/frame.hpp>

#include <cstring>

namespace mqlens::amqp {

/// Appends to a buffer of its own, and allocates only to grow it. A compound is written by a function:
///
///     writer.composite(Descriptor::detach, [&] { writer.uint32(handle).boolean(true); });
///
/// A value or frame of 4 GiB throws std::length_error. After any exception, clear() the writer.
/// No argument may point into the writer's own bytes.
class Writer {
public:
    /// Valid until the next write.
    [[nodiscard]] Bytes bytes() const noexcept {
        return Bytes(storage_).first(std::min(size_, storage_.size()));
    }
    /// Starts again, and keeps the memory.
    void clear() noexcept { size_ = 0; }

    Writer& null();
    Writer& boolean(bool truth);
    Writer& uint8(std::uint8_t number);
    Writer& uint16(std::uint16_t number);
    Writer& uint32(std::uint32_t number);
    Writer& uint64(std::uint64_t number);
    Writer& int8(std::int8_t number);
    Writer& int16(std::int16_t number);
    Writer& int32(std::int32_t number);
    Writer& int64(std::int64_t number);
    Writer& float32(float number);
    Writer& float64(double number);
    /// Decimals are given as their bits, in the binary integer encoding of IEEE 754.
    Writer& decimal32(std::uint32_t bits);
    Writer& decimal64(std::uint64_t bits);
    Writer& decimal128(std::span<const std::uint8_t, 16> big_endian_bits);
    Writer& character(char32_t code_point);
    /// Milliseconds since the Unix epoch.
    Writer& timestamp(std::int64_t milliseconds);
    Writer& uuid(std::span<const std::uint8_t, 16> bytes);
    Writer& binary(Bytes bytes);
    Writer& string(std::string_view text);
    Writer& symbol(std::string_view text);
    /// Copies bytes as they are. In a compound they count as one element.
    Writer& raw(Bytes encoded);

    /// Describes the next value.
    Writer& descriptor(Descriptor code);
    Writer& descriptor(std::string_view symbol);
    /// The same, with whatever single value the function writes.
    template <std::invocable Write>
    Writer& descriptor(Write write_value);

    template <std::invocable Write>
    Writer& list(Write write_elements);
    /// Keys and values in turn. A key without a value throws std::invalid_argument.
    template <std::invocable Write>
    Writer& map(Write write_entries);
    /// Elements are written like any other value, and must all have this type and the same descriptors, or
    /// it throws std::invalid_argument. An empty array is described by a descriptor written on its own.
    /// Every element but a null takes at least a byte, as some decoders refuse a count above the size.
    template <std::invocable Write>
    Writer& array(Type element_type, Write write_elements);
    /// A described list of fields in wire order. Nulls at its end are left out.
    template <std::invocable Write>
    Writer& composite(Descriptor code, Write write_fields);
    template <std::invocable Write>
    Writer& composite(std::string_view symbol, Write write_fields);

    Writer& protocol_header(const ProtocolHeader& header = {});
    /// A frame around whatever the function writes: a performative, then any payload.
    template <std::invocable Write>
    Writer& frame(FrameType type, std::uint16_t channel, Write write_body);
    Writer& empty_frame(std::uint16_t channel = 0);

private:
    struct Scope {
        std::size_t start;
        std::size_t outer_count;
    };

    template <typename Fill>
    Writer& emit(std::size_t size, std::size_t values, Fill fill);
    void extend(std::size_t size);
    void grow(std::size_t size);
    void append(Bytes bytes);
    Writer& put(std::uint8_t code);
    template <std::unsigned_integral Bits>
    Writer& put(std::uint8_t code, Bits bits);
    Writer& put_sized(std::uint8_t short_code, Bytes content);
    Writer& put_long(std::uint8_t short_code, Bytes content);

    template <typename Write>
    Scope enclose(std::size_t head_size, Write& write);
    Writer& close_compound(Scope scope, std::uint8_t short_code);
    Writer& close_list(Scope scope);
    Writer& close_map(Scope scope);
    Writer& close_array(Scope scope, Type element_type);
    Writer& close_composite(Scope scope);
    Writer& close_frame(Scope scope, FrameType type, std::uint16_t channel);
    void widen_head(std::size_t start, std::uint8_t short_code);
    void drop_trailing_nulls(std::size_t first_field);

    Buffer storage_; ///< Its size is the capacity.
    std::size_t size_ = 0;
    std::size_t count_ = 0; ///< Of the values in the innermost open compound.
};

} // namespace mqlens::amqp

#include <mqlens/amqp/writer.ipp>
