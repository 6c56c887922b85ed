// SPDX-License-Identifier: MIT
//
// The described types of AMQP 1.0 and of its vendors, as data. This one table drives decoding, checking,
// encoding by field name, the plugin's fields and their reference: a new type is a new row.
#pragma once

#include <mqlens/amqp/descriptor.hpp>

namespace mqlens::amqp::schema {

/// What a field holds, once the standard's restricted types are resolved.
enum class Holds : std::uint8_t {
    boolean,
    uint8,
    uint16,
    uint32,
    uint64,
    int64,
    timestamp,
    binary,
    string,
    symbol,
    list,
    map,
    annotations,
    application_properties,
    message_id,
    address,
    date_ticks, ///< .NET's 100 ns ticks since year 1.
    span_ticks,
    anything,
    // A described type that plays this role:
    error,
    source,
    target,
    delivery_state,
    outcome,
};

/// Where a described type may stand.
enum class Role : std::uint8_t { performative, sasl, section, error, source, target, state, outcome, value };

struct Choice {
    std::uint32_t value;
    std::string_view name;
};

enum Flags : std::uint8_t { optional = 0, mandatory = 1, multiple = 2 };

/// One bit for each type.
using TypeSet = std::uint32_t;

template <typename... Types>
constexpr TypeSet bit_of(Types... types) noexcept {
    return ((1U << static_cast<unsigned>(types)) | ...);
}

/// The primitive types that a field takes. Those that hold described types take none.
constexpr TypeSet types_in(Holds holds) noexcept {
    switch (holds) {
    case Holds::boolean: return bit_of(Type::boolean);
    case Holds::uint8: return bit_of(Type::uint8);
    case Holds::uint16: return bit_of(Type::uint16);
    case Holds::uint32: return bit_of(Type::uint32);
    case Holds::uint64: return bit_of(Type::uint64);
    case Holds::int64:
    case Holds::date_ticks:
    case Holds::span_ticks: return bit_of(Type::int8, Type::int16, Type::int32, Type::int64);
    case Holds::timestamp: return bit_of(Type::timestamp);
    case Holds::binary: return bit_of(Type::binary);
    case Holds::string: return bit_of(Type::string);
    case Holds::symbol: return bit_of(Type::symbol);
    case Holds::list: return bit_of(Type::list);
    case Holds::map:
    case Holds::annotations:
    case Holds::application_properties: return bit_of(Type::map);
    case Holds::message_id: return bit_of(Type::uint64, Type::uuid, Type::binary, Type::string);
    case Holds::address: return bit_of(Type::string, Type::symbol);
    case Holds::anything: return ~TypeSet{0};
    default: return 0;
    }
}

constexpr bool accepts(Holds holds, Type type) noexcept {
    return (types_in(holds) & bit_of(type)) != 0;
}

struct Field {
    /// Whether a value beyond its choices is wrong.
    [[nodiscard]] constexpr bool is_closed_set() const noexcept { return name.ends_with("settle-mode"); }

    std::string_view name;
    Holds holds = Holds::anything;
    /// The stock dissector's name for it, after "amqp."; a leading "." stands for "performative.arguments.".
    std::string_view stock = {};
    unsigned flags = optional;
    std::span<const Choice> choices = {};
    /// Follows from the rest: the types of which any value is right here, with nothing inside to check.
    TypeSet plain_types =
        (is_closed_set() ? 0 : types_in(holds) & ~bit_of(Type::null, Type::list, Type::map, Type::array)) |
        ((flags & mandatory) != 0 ? 0 : bit_of(Type::null));
};

/// Up to the last that is mandatory.
constexpr std::size_t fewest_of(std::span<const Field> fields) noexcept {
    std::size_t count = fields.size();
    while (count > 0 && (fields[count - 1].flags & mandatory) == 0) {
        --count;
    }
    return count;
}

inline constexpr Descriptor no_code{~std::uint64_t{0}};

struct Definition {
    std::string_view name;
    std::string_view symbol;
    Descriptor code;
    Role role;
    std::span<const Field> fields = {};
    std::string_view stock = {};
    /// Set when the type describes one value instead of a list of fields.
    std::optional<Holds> restricts = {};
    std::size_t fewest_fields = fewest_of(fields);
};

/// A key of an annotation map or of the application properties that has a typed field of its own.
struct KnownKey {
    std::string_view key;
    std::string_view field;
    Holds holds;
    std::span<const Choice> choices = {};
};

inline constexpr std::size_t max_fields = 14;

} // namespace mqlens::amqp::schema

#include "codec/amqp/schema_table.hpp"

namespace mqlens::amqp::schema {

const Definition* find(Descriptor code) noexcept;
/// The definition that a value's descriptor names, if any.
const Definition* find(const Value& value) noexcept;
const KnownKey* find_key(std::string_view key) noexcept;

/// The role that a field demands of its value, for the fields that hold described types.
constexpr bool plays(const Definition& definition, Holds holds) noexcept {
    switch (holds) {
    case Holds::error: return definition.role == Role::error;
    case Holds::source: return definition.role == Role::source;
    case Holds::target: return definition.role == Role::target;
    case Holds::outcome: return definition.role == Role::outcome;
    case Holds::delivery_state: return definition.role == Role::outcome || definition.role == Role::state;
    default: return false;
    }
}

constexpr bool is_described(Holds holds) noexcept {
    return holds >= Holds::error;
}

/// Whether it is a scalar of the right type, or an optional field's null, as nearly every value is.
inline bool is_plain(const Value& value, const Field& field) noexcept {
    return !value.is_described() && (field.plain_types & bit_of(value.type())) != 0;
}

/// Whether a value that is not null has the type that a field asks for.
bool conforms(const Value& value, Holds holds) noexcept;
/// "uint", "a delivery state": for findings.
std::string_view holds_name(Holds holds) noexcept;

/// A field named as "type.field". A misspelt name does not compile.
class FieldName {
public:
    // NOLINTNEXTLINE(google-explicit-constructor): call sites read best with a bare literal.
    consteval FieldName(const char* path) : index_(index_of(path)) {}
    [[nodiscard]] constexpr std::size_t index() const { return index_; }

private:
    static constexpr std::size_t index_of(std::string_view path) {
        const std::string_view type = path.substr(0, path.find('.'));
        for (const Definition& definition : definitions) {
            for (std::size_t index = 0; definition.name == type && index < definition.fields.size();
                 ++index) {
                if (definition.fields[index].name == path.substr(type.size() + 1)) {
                    return index;
                }
            }
        }
        return definitions[definitions.size()].fields.size(); // Out of range, so not a constant expression.
    }

    std::size_t index_;
};

} // namespace mqlens::amqp::schema
