// SPDX-License-Identifier: MIT
#pragma once

#include "codec/amqp/schema.hpp"

#include <utility>

namespace mqlens::amqp {

/// The fields of a described list, by name. A field that is absent, or lies past an error, is null.
class Composite {
public:
    Composite() noexcept {} // NOLINT(modernize-use-equals-default): that would clear the unused slots.
    explicit Composite(const Value& value) noexcept { read(value); }

    void read(const Value& value) noexcept { read(schema::find(value), value); }
    /// Returns what is wrong with the list's encoding, one level deep.
    Error read(const schema::Definition* definition, const Value& list) noexcept;

    /// The fields that were read. Of a list that is longer than any definition, only one more is kept.
    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] const Value& at(std::size_t index) const noexcept { return slots_[index].field; }

    [[nodiscard]] const schema::Definition* definition() const noexcept { return definition_; }
    [[nodiscard]] bool is(Descriptor code) const noexcept {
        return definition_ != nullptr && definition_->code == code;
    }

    const Value& operator[](schema::FieldName name) const noexcept {
        static constexpr Value absent;
        return name.index() < size_ ? slots_[name.index()].field : absent;
    }

    // Inlined, since a call returns an optional through memory, and reading that back stalls the processor.
    [[nodiscard, gnu::always_inline]] bool flag(schema::FieldName name) const noexcept {
        return (*this)[name].as_bool().value_or(false);
    }
    [[nodiscard, gnu::always_inline]] std::optional<std::uint32_t>
    number(schema::FieldName name) const noexcept {
        const auto number = (*this)[name].as_unsigned();
        return number ? std::optional(static_cast<std::uint32_t>(*number)) : std::nullopt;
    }
    [[nodiscard, gnu::always_inline]] std::string_view text(schema::FieldName name) const noexcept {
        return (*this)[name].as_text().value_or("");
    }

private:
    /// Left as it is until a field goes in: clearing them all costs as much as reading a transfer.
    union Slot {
        Slot() noexcept {} // NOLINT(modernize-use-equals-default): the default would be deleted.
        Value field;
    };

    const schema::Definition* definition_ = nullptr;
    std::size_t size_ = 0;
    std::array<Slot, schema::max_fields + 1> slots_;
};

/// The value under a string or symbol key of a map, or null.
inline Value look_up(const Value& map, std::string_view wanted) noexcept {
    Reader reader = map.type() == Type::map ? map.elements() : Reader();
    for (Value key, value; reader.next(key) && reader.next(value);) {
        if (key.as_text() == wanted) {
            return value;
        }
    }
    return {};
}

/// Any integer that fits. Vendors differ in the width and sign of the same property.
inline std::optional<std::int64_t> integer_of(const Value& value) noexcept {
    if (const auto number = value.as_unsigned(); number && std::in_range<std::int64_t>(*number)) {
        return static_cast<std::int64_t>(*number);
    }
    return value.as_signed();
}

/// The outcome in a delivery state: the state itself, or the one inside a transactional state.
inline Composite outcome_in(const Value& state) noexcept {
    const Composite outer(state);
    return outer.is(Descriptor::transactional_state) ? Composite(outer["transactional-state.outcome"])
                                                     : outer;
}

} // namespace mqlens::amqp
