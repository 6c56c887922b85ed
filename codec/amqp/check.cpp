// SPDX-License-Identifier: MIT
#include "codec/amqp/check.hpp"

#include "codec/amqp/walk.hpp"

namespace mqlens::amqp {
namespace {

using schema::Definition;
using schema::Holds;

/// The way from the performative or section to the value in hand. It lives on the stack, and becomes text
/// only for a problem.
struct Path {
    std::string_view name;
    const Path* parent = nullptr;

    [[nodiscard]] std::string text() const {
        return parent == nullptr ? std::string(name) : parent->text().append(".").append(name);
    }
};

// The sections' codes are in their order. Brokers take the two kinds of annotations in either.
bool may_follow(Descriptor previous, Descriptor next) {
    if (previous >= Descriptor::data && next <= Descriptor::amqp_value) {
        return next == previous && next != Descriptor::amqp_value;
    }
    return next > previous ||
           (previous == Descriptor::message_annotations && next == Descriptor::delivery_annotations);
}

/// Each step returns false once the bytes stop decoding.
class Checker {
public:
    explicit Checker(const Limits& limits)
        : max_depth_(limits.max_depth), walk_(limits, Walk::Descriptors::nest) {}

    Problems take() { return std::move(problems_); }

    bool fail(Error error, const Path& path) {
        problems_.push_back({error.code, error.offset, 1, path.text(), {}});
        return false;
    }

    bool composite(const Value& list, const Definition& definition, const Path& path, unsigned depth,
                   Composite* out = nullptr) {
        if (depth >= max_depth_) {
            return fail({Errc::too_deep, list.offset()}, path);
        }
        Composite unwanted;
        Composite& values = out != nullptr ? *out : unwanted;
        const Error error = values.read(&definition, list);
        const std::span<const schema::Field> fields = definition.fields;
        const std::size_t present = std::min(values.size(), fields.size());
        for (std::size_t index = 0; index < present; ++index) {
            const schema::Field& field = fields[index];
            if (!is_plain(values.at(index), field) &&
                !field_value(values.at(index), field, {field.name, &path}, depth + 1)) [[unlikely]] {
                return false;
            }
        }
        if (values.size() > fields.size() && !later_fields(list, present, path, depth + 1)) {
            return false;
        }
        if (error) {
            const bool is_in_head = error.offset <= list.underlying().offset();
            return error.code == Errc::trailing_bytes || present == fields.size() || is_in_head
                       ? fail(error, path)
                       : fail(error, {fields[present].name, &path});
        }
        for (std::size_t index = present; index < definition.fewest_fields; ++index) {
            require(list, fields[index], {fields[index].name, &path});
        }
        return true;
    }

    bool message(Bytes bytes, std::uint32_t offset, bool is_batch, Message* out = nullptr) {
        Reader reader(bytes, offset);
        const Definition* previous = nullptr;
        for (Value value; reader.next_or_remnant(value);) {
            const Definition* definition = schema::find(value);
            if (definition == nullptr || definition->role != schema::Role::section) {
                return fail({Errc::bad_section, value.offset()}, {"message"});
            }
            if (reader.error()) {
                return fail(reader.error(), {definition->name});
            }
            if (const Definition* before = std::exchange(previous, definition);
                before != nullptr && !may_follow(before->code, definition->code)) {
                complain(value, {definition->name}, "must not come after " + std::string(before->name));
            }
            if (out != nullptr) {
                out->note(definition->code, value);
            }
            if (!section(value, *definition, out != nullptr ? out->fields_of(definition->code) : nullptr)) {
                return false;
            }
            const bool holds_message = is_batch && definition->code == Descriptor::data && value.as_binary();
            if (holds_message && !message(bytes.first(reader.offset()), value.content_offset(), false)) {
                return false;
            }
        }
        return !reader.error() || fail(reader.error(), {"message"});
    }

private:
    static bool is_a_choice(const Value& value, const schema::Field& field) {
        return !field.is_closed_set() || value.as_unsigned().value_or(0) < field.choices.size();
    }

    // A later version of the standard may add fields, so a list may be longer than its definition.
    bool later_fields(const Value& list, std::size_t known, const Path& path, unsigned depth) {
        Reader reader = list.elements();
        Value value;
        for (std::size_t index = 0; reader.next(value); ++index) {
            if (index >= known && !(count(value, path) && any(value, path, depth))) {
                return false;
            }
        }
        return true;
    }

    void require(const Value& where, const schema::Field& field, const Path& path) {
        if ((field.flags & schema::mandatory) != 0) {
            complain(where, path, "is mandatory but missing");
        }
    }

    bool section(const Value& described, const Definition& definition, Composite* out) {
        const Path path{definition.name};
        const Value value = described.underlying();
        if (!count(value, path)) {
            return false;
        }
        const Holds holds = definition.restricts.value_or(Holds::list);
        if (!value.is_null() && !schema::conforms(value, holds)) {
            complain_of_type(value, holds, path);
            if (out != nullptr) {
                out->read(value);
            }
        } else if (!definition.restricts) {
            return composite(value, definition, path, 0, out);
        }
        return any(value, path, 0);
    }

    [[gnu::noinline]] bool field_value(const Value& value, const schema::Field& field, const Path& path,
                                       unsigned depth) {
        if (value.is_null()) {
            require(value, field, path);
            return true;
        }
        Value sample = value;
        if ((field.flags & schema::multiple) != 0 && value.type() == Type::array) {
            if (!value.elements().next(sample)) {
                return any(value, path, depth);
            }
        }
        if (!schema::conforms(sample, field.holds)) {
            complain_of_type(sample, field.holds, path);
        } else if (!is_a_choice(sample, field)) {
            complain(sample, path,
                     "is " + std::to_string(sample.as_unsigned().value_or(0)) + ", which is no mode");
        } else if (const Definition* inner = is_described(field.holds) ? schema::find(value) : nullptr) {
            return composite(value, *inner, path, depth);
        }
        return any(value, path, depth);
    }

    bool any(const Value& value, const Path& path, unsigned depth) {
        const Error error = walk_.inside(value, depth);
        return !error || fail(error, path);
    }

    bool count(const Value& value, const Path& path) {
        const Error error = walk_.count(value);
        return !error || fail(error, path);
    }

    void complain_of_type(const Value& value, Holds holds, const Path& path) {
        const Definition* definition = schema::find(value);
        std::string complaint = "is ";
        complaint +=
            definition != nullptr && is_described(holds) ? definition->name : type_name(value.type());
        complain(value, path, complaint.append(", not ").append(holds_name(holds)));
    }

    void complain(const Value& value, const Path& path, std::string complaint) {
        if (problems_.size() < max_bad_fields) {
            problems_.push_back({Errc::none, value.offset(),
                                 static_cast<std::uint32_t>(value.encoded().size()), path.text(),
                                 std::move(complaint)});
        }
    }

    unsigned max_depth_;
    Walk walk_;
    Problems problems_;
};

std::string_view part_at_fault(const Frame& frame) {
    switch (frame.error.code) {
    case Errc::frame_too_short: return "size";
    case Errc::bad_data_offset: return "doff";
    case Errc::bad_frame_type: return "type";
    default: return frame.descriptor ? descriptor_name(*frame.descriptor) : "performative";
    }
}

} // namespace

Problems check_frame(const Frame& frame, const Limits& limits, Composite* fields) {
    Checker checker(limits);
    const Definition* definition = frame.descriptor ? schema::find(*frame.descriptor) : nullptr;
    if (definition != nullptr &&
        !checker.composite(frame.performative, *definition, {definition->name}, 0, fields)) {
        return checker.take();
    }
    if (frame.error) {
        checker.fail(frame.error, {part_at_fault(frame)});
    } else if (!frame.payload.empty() && frame.descriptor != Descriptor::transfer) {
        const auto payload_offset = static_cast<std::uint32_t>(frame.size - frame.payload.size());
        checker.fail({Errc::trailing_bytes, payload_offset}, {part_at_fault(frame)});
    }
    return checker.take();
}

Problems check_message(Bytes payload, bool is_batch, const Limits& limits, Message* sections) {
    if (sections != nullptr) {
        sections->payload = payload;
    }
    Checker checker(limits);
    checker.message(payload, 0, is_batch, sections);
    return checker.take();
}

} // namespace mqlens::amqp
