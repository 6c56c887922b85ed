// SPDX-License-Identifier: MIT
#pragma once

#include <mqlens/amqp/stream.hpp>

namespace mqlens::amqp {

/// The descriptor of a value that may open the body of a frame of this type.
inline std::optional<Descriptor> performative_of(const Value& value, FrameType type) noexcept {
    const auto descriptor = descriptor_of(value);
    const auto belongs = type == FrameType::sasl ? is_sasl_body : is_performative;
    return descriptor && belongs(*descriptor) && value.type() == Type::list ? descriptor : std::nullopt;
}

/// The first fault at any depth of a performative, in its encoding or against the limits.
Error check_encoding(const Value& performative, const FrameLimits& limits) noexcept;

} // namespace mqlens::amqp
