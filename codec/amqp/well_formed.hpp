// SPDX-License-Identifier: MIT
#pragma once

#include <mqlens/amqp/stream.hpp>

namespace mqlens::amqp {

/// Whether a value may open the body of a frame of this type.
inline bool opens_frame(const Value& value, FrameType type) noexcept {
    const Descriptor code = descriptor_of(value).value_or(Descriptor{});
    return value.type() == Type::list &&
           (type == FrameType::sasl ? is_sasl_body(code) : is_performative(code));
}

/// The first fault at any depth of a performative, in its encoding or against the limits.
Error check_encoding(const Value& performative, const FrameLimits& limits) noexcept;

} // namespace mqlens::amqp
