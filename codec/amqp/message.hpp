// SPDX-License-Identifier: MIT
#pragma once

#include "codec/amqp/composite.hpp"

namespace mqlens::amqp {

/// The sections of a message that say where it goes and what it holds. Absent ones are null.
struct Message {
    Message() noexcept {} // NOLINT(modernize-use-equals-default): see Composite.
    explicit Message(Bytes payload) noexcept;

    /// Where the fields of such a section go, if it has any.
    Composite* fields_of(Descriptor code) noexcept {
        return code == Descriptor::header ? &header : code == Descriptor::properties ? &properties : nullptr;
    }
    /// Takes note of any other section.
    void note(Descriptor code, const Value& section) noexcept;

    /// Calls `visit` with each piece of the body as sent: the data sections, or a binary or string value.
    template <typename Visit>
    void for_each_body(Visit visit) const {
        Reader reader(payload, first_body.offset());
        for (Value section; body_sections > 0 && reader.next(section);) {
            if (holds_body_bytes(section)) {
                visit(section);
            }
        }
    }

    static bool holds_body_bytes(const Value& section) noexcept;
    /// Whether `payload` starts as a message does, rather than somewhere inside one.
    static bool starts_here(Bytes payload) noexcept;

    Bytes payload;
    Composite header;
    Value annotations;
    Composite properties;
    Value application_properties;
    Value first_body;
    std::uint32_t body_sections = 0;
};

/// The user in the initial response of SASL PLAIN, which also holds the password.
std::optional<Bytes> plain_user(const Composite& sasl_init) noexcept;

} // namespace mqlens::amqp
