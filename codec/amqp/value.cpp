// SPDX-License-Identifier: MIT
#include <mqlens/amqp/value.hpp>

namespace mqlens::amqp {
namespace {

// An array's elements share one constructor, so its length multiplies the cost of walking them.
constexpr unsigned max_descriptors_in_constructor = 255;

} // namespace

std::string_view type_name(Type type) noexcept {
    static constexpr auto names = std::to_array<std::string_view>(
        {"null",      "boolean", "ubyte",  "ushort", "uint",      "ulong",     "byte",       "short",
         "int",       "long",    "float",  "double", "decimal32", "decimal64", "decimal128", "char",
         "timestamp", "uuid",    "binary", "string", "symbol",    "list",      "map",        "array"});
    return names[static_cast<std::size_t>(type)];
}

// A descriptor is a value, and may be described itself. Counting the open ones avoids recursion.
bool Reader::read_descriptors(Value& value) noexcept {
    unsigned seen = 1;
    for (unsigned open = 1;;) {
        if (at_ == end_) {
            return fail(Errc::truncated, value.constructor_);
        }
        Value part;
        part.begin_ = at_;
        part.code_ = base_[at_++];
        if (part.code_ == detail::described_code) {
            ++open;
            if (++seen > max_descriptors_in_constructor) {
                return fail(Errc::too_deep, part.begin_);
            }
        } else if (open == 0) {
            value.code_ = part.code_;
            return true;
        } else if (read_content(part)) {
            --open;
        } else {
            return false;
        }
    }
}

void Reader::enter_array() noexcept {
    // Some encoders leave the constructor out of an empty array, and every decoder accepts that.
    if (remaining_ == 0 && at_ == end_) {
        return;
    }
    Value element;
    if (!read_constructor(element)) {
        return;
    }
    if (detail::formats[element.code_].layout == detail::Format::Layout::undefined) {
        fail(Errc::bad_format_code, at_ - 1);
        return;
    }
    source_ = Source::array;
    element_constructor_ = element.constructor_;
    element_code_ = element.code_;
}

} // namespace mqlens::amqp
