// SPDX-License-Identifier: MIT
#include "proton.hpp"

#include "hex.hpp"

#include <proton/codec.h>

#include <cstring>
#include <memory>
#include <stdexcept>

namespace mqlens::test {
namespace {

using amqp::Type;
using Data = std::unique_ptr<pn_data_t, decltype(&pn_data_free)>;

/// In the order of amqp::Type.
constexpr std::array proton_types{
    PN_NULL,      PN_BOOL, PN_UBYTE,  PN_USHORT, PN_UINT,      PN_ULONG,     PN_BYTE,       PN_SHORT,
    PN_INT,       PN_LONG, PN_FLOAT,  PN_DOUBLE, PN_DECIMAL32, PN_DECIMAL64, PN_DECIMAL128, PN_CHAR,
    PN_TIMESTAMP, PN_UUID, PN_BINARY, PN_STRING, PN_SYMBOL,    PN_LIST,      PN_MAP,        PN_ARRAY};

std::size_t checked(ssize_t result) {
    if (result < 0) {
        throw std::runtime_error(std::string("Proton: ") + pn_code(static_cast<int>(result)));
    }
    return static_cast<std::size_t>(result);
}

template <typename Sixteen>
Sixteen sixteen_of(const Buffer& bytes) {
    Sixteen sixteen{};
    std::memcpy(sixteen.bytes, bytes.data(), sizeof sixteen);
    return sixteen;
}

int put_scalar(pn_data_t* data, const Sample& sample) {
    using enum Type;
    const std::uint64_t bits = sample.bits;
    const pn_bytes_t bytes =
        pn_bytes(sample.bytes.size(), sample.bytes.empty() ? "" : as_text(sample.bytes).data());
    switch (sample.type) {
    case boolean: return pn_data_put_bool(data, bits != 0);
    case uint8: return pn_data_put_ubyte(data, static_cast<std::uint8_t>(bits));
    case uint16: return pn_data_put_ushort(data, static_cast<std::uint16_t>(bits));
    case uint32: return pn_data_put_uint(data, static_cast<std::uint32_t>(bits));
    case uint64: return pn_data_put_ulong(data, bits);
    case int8: return pn_data_put_byte(data, static_cast<std::int8_t>(bits));
    case int16: return pn_data_put_short(data, static_cast<std::int16_t>(bits));
    case int32: return pn_data_put_int(data, static_cast<std::int32_t>(bits));
    case int64: return pn_data_put_long(data, static_cast<std::int64_t>(bits));
    case float32: return pn_data_put_float(data, std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    case float64: return pn_data_put_double(data, std::bit_cast<double>(bits));
    case decimal32: return pn_data_put_decimal32(data, static_cast<std::uint32_t>(bits));
    case decimal64: return pn_data_put_decimal64(data, bits);
    case decimal128: return pn_data_put_decimal128(data, sixteen_of<pn_decimal128_t>(sample.bytes));
    case character: return pn_data_put_char(data, static_cast<std::uint32_t>(bits));
    case timestamp: return pn_data_put_timestamp(data, static_cast<std::int64_t>(bits));
    case uuid: return pn_data_put_uuid(data, sixteen_of<pn_uuid_t>(sample.bytes));
    case binary: return pn_data_put_binary(data, bytes);
    case string: return pn_data_put_string(data, bytes);
    case symbol: return pn_data_put_symbol(data, bytes);
    default: return pn_data_put_null(data);
    }
}

/// Puts a sample with all but its first `skipped` descriptors.
void put(pn_data_t* data, const Sample& sample, std::size_t skipped = 0) {
    if (skipped < sample.descriptors.size()) {
        checked(pn_data_put_described(data));
        pn_data_enter(data);
        put(data, sample.descriptors[skipped]);
        put(data, sample, skipped + 1);
    } else if (sample.type < Type::list) {
        checked(put_scalar(data, sample));
        return;
    } else {
        const bool is_array = sample.type == Type::array;
        const bool shares_descriptor =
            is_array && !sample.elements.empty() && !sample.elements[0].descriptors.empty();
        const pn_type_t shared_type = proton_types.at(static_cast<std::size_t>(element_type(sample)));
        checked(is_array ? pn_data_put_array(data, shares_descriptor, shared_type)
                         : (sample.type == Type::map ? pn_data_put_map : pn_data_put_list)(data));
        pn_data_enter(data);
        if (shares_descriptor) {
            put(data, sample.elements[0].descriptors[0]);
        }
        for (const Sample& element : sample.elements) {
            put(data, element, shares_descriptor ? 1 : 0);
        }
    }
    pn_data_exit(data);
}

std::uint64_t get_bits(pn_data_t* data) {
    const pn_atom_t atom = pn_data_get_atom(data);
    switch (atom.type) {
    case PN_BOOL: return atom.u.as_bool ? 1 : 0;
    case PN_UBYTE: return atom.u.as_ubyte;
    case PN_USHORT: return atom.u.as_ushort;
    case PN_UINT: return atom.u.as_uint;
    case PN_ULONG: return atom.u.as_ulong;
    case PN_BYTE: return static_cast<std::uint64_t>(atom.u.as_byte);
    case PN_SHORT: return static_cast<std::uint64_t>(atom.u.as_short);
    case PN_INT: return static_cast<std::uint64_t>(atom.u.as_int);
    case PN_LONG: return static_cast<std::uint64_t>(atom.u.as_long);
    case PN_FLOAT: return std::bit_cast<std::uint32_t>(atom.u.as_float);
    case PN_DOUBLE: return std::bit_cast<std::uint64_t>(atom.u.as_double);
    case PN_DECIMAL32: return atom.u.as_decimal32;
    case PN_DECIMAL64: return atom.u.as_decimal64;
    case PN_CHAR: return atom.u.as_char;
    case PN_TIMESTAMP: return static_cast<std::uint64_t>(atom.u.as_timestamp);
    default: return 0;
    }
}

Buffer get_bytes(pn_data_t* data) {
    const pn_atom_t atom = pn_data_get_atom(data);
    switch (atom.type) {
    case PN_DECIMAL128: return join({as_bytes({atom.u.as_decimal128.bytes, 16})});
    case PN_UUID: return join({as_bytes({atom.u.as_uuid.bytes, 16})});
    case PN_BINARY:
    case PN_STRING:
    case PN_SYMBOL: return join({as_bytes({atom.u.as_bytes.start, atom.u.as_bytes.size})});
    default: return {};
    }
}

std::vector<Sample> get_rest(pn_data_t* data);

Sample get(pn_data_t* data) {
    const pn_type_t type = pn_data_type(data);
    const bool has_descriptor =
        type == PN_DESCRIBED || (type == PN_ARRAY && pn_data_is_array_described(data));
    pn_data_enter(data);
    std::vector<Sample> children = get_rest(data);
    pn_data_exit(data);
    if (has_descriptor) {
        const Sample descriptor = children.at(0);
        children.erase(children.begin());
        for (Sample& child : children) {
            child.descriptors.insert(child.descriptors.begin(), descriptor);
        }
    }
    if (type == PN_DESCRIBED) {
        return children.at(0);
    }
    const auto index = std::find(proton_types.begin(), proton_types.end(), type) - proton_types.begin();
    return {static_cast<Type>(index), get_bits(data), get_bytes(data), children};
}

std::vector<Sample> get_rest(pn_data_t* data) {
    std::vector<Sample> samples;
    while (pn_data_next(data)) {
        samples.push_back(get(data));
    }
    return samples;
}

} // namespace

Buffer proton_encode(const Sample& sample) {
    const Data data(pn_data(0), pn_data_free);
    put(data.get(), sample);
    // Proton may need more room while it encodes than when it is done.
    std::string encoded(2 * checked(pn_data_encoded_size(data.get())) + 16, '\0');
    encoded.resize(checked(pn_data_encode(data.get(), encoded.data(), encoded.size())));
    return join({as_bytes(encoded)});
}

std::vector<Sample> proton_read_all(Bytes bytes) {
    const Data data(pn_data(0), pn_data_free);
    while (!bytes.empty()) {
        bytes = bytes.subspan(checked(pn_data_decode(data.get(), as_text(bytes).data(), bytes.size())));
    }
    pn_data_rewind(data.get());
    return get_rest(data.get());
}

} // namespace mqlens::test
