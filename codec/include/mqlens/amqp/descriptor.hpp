// SPDX-License-Identifier: MIT
#pragma once

#include <mqlens/amqp/value.hpp>

namespace mqlens::amqp {

/// The numeric descriptors of the standard's types. Any other code is a valid value too.
enum class Descriptor : std::uint64_t {
    open = 0x10,
    begin,
    attach,
    flow,
    transfer,
    disposition,
    detach,
    end,
    close,
    error = 0x1d,
    received = 0x23,
    accepted,
    rejected,
    released,
    modified,
    source,
    target,
    delete_on_close = 0x2b,
    delete_on_no_links,
    delete_on_no_messages,
    delete_on_no_links_or_messages,
    coordinator = 0x30,
    declare,
    discharge,
    declared,
    transactional_state,
    sasl_mechanisms = 0x40,
    sasl_init,
    sasl_challenge,
    sasl_response,
    sasl_outcome,
    header = 0x70,
    delivery_annotations,
    message_annotations,
    properties,
    application_properties,
    data,
    amqp_sequence,
    amqp_value,
    footer,
};

namespace detail {
/// The code of the descriptor that `bytes` starts with.
std::optional<Descriptor> read_descriptor(Bytes bytes) noexcept;
} // namespace detail

/// The code of a value's descriptor, whether sent as a smallulong, a ulong or a known symbol.
inline std::optional<Descriptor> descriptor_of(const Value& value) noexcept {
    if (!value.described_) {
        return std::nullopt;
    }
    const std::uint8_t* descriptor = value.base_ + value.constructor_ + 1;
    Descriptor code{descriptor[1]};
    if (descriptor[0] != detail::smallulong_code) [[unlikely]] {
        // Returning this optional as it is would make the compiler keep the common one in memory too.
        const auto other = detail::read_descriptor({descriptor, value.base_ + value.end_});
        if (!other) {
            return std::nullopt;
        }
        code = *other;
    }
    return code;
}

/// The type's name, such as "sasl-init"; empty for an unknown code.
std::string_view descriptor_name(Descriptor descriptor) noexcept;

constexpr bool is_performative(Descriptor descriptor) noexcept {
    return descriptor >= Descriptor::open && descriptor <= Descriptor::close;
}

constexpr bool is_sasl_body(Descriptor descriptor) noexcept {
    return descriptor >= Descriptor::sasl_mechanisms && descriptor <= Descriptor::sasl_outcome;
}

} // namespace mqlens::amqp
