// SPDX-License-Identifier: MIT
//
// All that a walk of AMQP values sees, as numbers, to compare the two ways of reading them.
#pragma once

#include <mqlens/amqp/descriptor.hpp>

namespace mqlens::test {

using Trace = std::vector<std::uint64_t>;

template <bool ByNext>
class Tracer {
public:
    static Trace of(Bytes bytes) {
        Tracer tracer;
        tracer.walk(amqp::Reader(bytes), 0);
        return std::move(tracer.trace_);
    }

private:
    static constexpr unsigned max_depth = 32;
    static constexpr std::uint32_t max_count = 300;
    static constexpr std::size_t max_size = 100'000;

    void walk(amqp::Reader reader, unsigned depth) {
        if constexpr (ByNext) {
            for (amqp::Value value; reader.next(value);) {
                note(value, depth);
            }
        } else {
            reader.for_each([&](const amqp::Value& value) { note(value, depth); });
        }
        trace_.insert(trace_.end(), {static_cast<std::uint64_t>(reader.error().code), reader.error().offset,
                                     reader.offset()});
    }

    [[gnu::noinline]] void note(const amqp::Value& value, unsigned depth) {
        const auto code = descriptor_of(value).value_or(amqp::Descriptor{});
        trace_.insert(trace_.end(), {value.format_code(), static_cast<std::uint64_t>(value.type()),
                                     value.offset(), value.content_offset(), value.content().size(),
                                     value.descriptor().offset(), static_cast<std::uint64_t>(code)});
        if (value.is_compound() && depth < max_depth && value.count() <= max_count &&
            trace_.size() < max_size) {
            walk(value.elements(), depth + 1);
        }
    }

    Trace trace_;
};

inline Trace trace_next(Bytes bytes) {
    return Tracer<true>::of(bytes);
}

inline Trace trace_for_each(Bytes bytes) {
    return Tracer<false>::of(bytes);
}

} // namespace mqlens::test
