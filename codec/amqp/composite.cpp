// SPDX-License-Identifier: MIT
#include "codec/amqp/composite.hpp"

#include <memory>

namespace mqlens::amqp {

// The visitor does nothing but keep each field, so that the compiler writes it straight into its slot.
[[gnu::flatten]] Error Composite::read(const schema::Definition* definition, const Value& list) noexcept {
    Reader fields = list.type() == Type::list ? list.elements() : Reader();
    Slot* next = slots_.data();
    const Error error = fields.for_each([&next, end = next + slots_.size()](const Value& field) {
        if (next != end) {
            std::construct_at(&next++->field, field);
        }
    });
    definition_ = definition;
    size_ = static_cast<std::size_t>(next - slots_.data());
    return error;
}

} // namespace mqlens::amqp
