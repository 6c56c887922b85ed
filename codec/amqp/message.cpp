// SPDX-License-Identifier: MIT
#include "codec/amqp/message.hpp"

namespace mqlens::amqp {

Message::Message(Bytes payload) noexcept : payload(payload) {
    Reader reader(payload);
    for (Value section; reader.next_or_remnant(section);) {
        const Descriptor code = descriptor_of(section).value_or(schema::no_code);
        if (Composite* fields = fields_of(code)) {
            fields->read(section);
        } else {
            note(code, section);
        }
    }
}

void Message::note(Descriptor code, const Value& section) noexcept {
    if (code == Descriptor::message_annotations) {
        annotations = section;
    } else if (code == Descriptor::application_properties) {
        application_properties = section;
    } else if (code >= Descriptor::data && code <= Descriptor::amqp_value && body_sections++ == 0) {
        first_body = section;
    }
}

bool Message::holds_body_bytes(const Value& section) noexcept {
    const auto code = descriptor_of(section);
    return (section.type() == Type::binary && code == Descriptor::data) ||
           ((section.type() == Type::binary || section.type() == Type::string) &&
            code == Descriptor::amqp_value);
}

bool Message::starts_here(Bytes payload) noexcept {
    Value first;
    const schema::Definition* definition =
        Reader(payload).next_or_remnant(first) ? schema::find(first) : nullptr;
    return definition != nullptr && definition->role == schema::Role::section;
}

std::optional<Bytes> plain_user(const Composite& sasl_init) noexcept {
    // The response is: identity to act as, NUL, user, NUL, password.
    const Bytes response = sasl_init["sasl-init.initial-response"].as_binary().value_or(Bytes{});
    const std::size_t first = as_text(response).find('\0');
    const std::size_t second = as_text(response).find('\0', first + 1);
    if (sasl_init.text("sasl-init.mechanism") != "PLAIN" || second == std::string_view::npos) {
        return std::nullopt;
    }
    return response.subspan(first + 1, second - first - 1);
}

} // namespace mqlens::amqp
