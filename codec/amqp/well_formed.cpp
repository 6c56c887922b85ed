// SPDX-License-Identifier: MIT
#include "amqp/well_formed.hpp"

namespace mqlens::amqp {
namespace {

class Walk {
public:
    explicit Walk(const FrameLimits& limits)
        : max_depth_(limits.max_depth), values_left_(limits.max_values) {}

    Error value(const Value& value, unsigned depth) noexcept {
        if (values_left_ == 0) {
            return {Errc::too_many_values, value.offset()};
        }
        --values_left_;
        if (value.is_described()) {
            return described(value, depth);
        }
        return value.is_compound() ? elements(value, depth) : Error{};
    }

private:
    // The reader bounds the number of descriptors on one value, so only nesting counts as depth.
    Error described(Value inner, unsigned depth) noexcept {
        for (; inner.is_described(); inner = inner.underlying()) {
            if (depth >= max_depth_) {
                return {Errc::too_deep, inner.offset()};
            }
            if (const Error error = value(inner.descriptor(), depth + 1)) {
                return error;
            }
        }
        return inner.is_compound() ? elements(inner, depth) : Error{};
    }

    Error elements(const Value& compound, unsigned depth) noexcept {
        if (depth >= max_depth_) {
            return {Errc::too_deep, compound.offset()};
        }
        Reader reader = compound.elements();
        for (Value element; reader.next(element);) {
            if (const Error error = value(element, depth + 1)) {
                return error;
            }
        }
        return reader.error();
    }

    unsigned max_depth_;
    std::uint32_t values_left_;
};

} // namespace

Error check_encoding(const Value& performative, const FrameLimits& limits) noexcept {
    return Walk(limits).value(performative, 0);
}

} // namespace mqlens::amqp
