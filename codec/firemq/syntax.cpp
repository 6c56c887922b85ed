// SPDX-License-Identifier: MIT
#include "codec/firemq/syntax.hpp"

#include "codec/firemq/command.hpp"
#include "codec/firemq/keys.hpp"

namespace mqlens::firemq {
namespace {

using mqlens::detail::load_big_endian;

constexpr std::size_t prefixed_head_size = length_prefix_size + frame_head_size;
// Enough of a header for one known key to show.
constexpr std::size_t header_sample_size = 24;

bool is_numbered_next(std::uint64_t previous, std::uint64_t next) {
    return previous == 0 || next == 0 || next == previous + 1;
}

class FiremqSyntax final : public Syntax {
public:
    [[nodiscard]] std::size_t head_size() const override { return prefixed_head_size; }
    [[nodiscard]] std::size_t uncounted_size() const override { return length_prefix_size; }

    [[nodiscard]] Extent measure(Bytes bytes) const override {
        if (bytes.size() < length_prefix_size) {
            return {};
        }
        if (is_magic(bytes)) {
            return {Extent::Kind::sound, magic.size()};
        }
        const std::uint64_t length = load_big_endian<std::uint32_t>(bytes.data());
        const std::uint64_t size = length_prefix_size + length;
        if (length < frame_head_size) {
            return {Extent::Kind::absurd, size};
        }
        if (bytes.size() < prefixed_head_size) {
            return {};
        }
        const bool sound = load_big_endian<std::uint32_t>(&bytes[5]) <= length - frame_head_size;
        return {sound ? Extent::Kind::sound : Extent::Kind::doubtful, size};
    }

    // The server sends no magic: it opens with its answer to `hello`.
    [[nodiscard]] Match opens(Bytes bytes) const override {
        if (bytes.empty() || bytes[0] != 0) {
            return match_prefix(bytes, as_text(magic));
        }
        const Match match = recognise(bytes);
        return match == Match::yes && Op{bytes[length_prefix_size]} != Op::welcome ? Match::no : match;
    }

    [[nodiscard]] Match recognise(Bytes bytes) const override {
        const Extent extent = measure(bytes);
        if (extent.kind != Extent::Kind::sound) {
            return extent.kind == Extent::Kind::unknown ? Match::maybe : Match::no;
        }
        if (is_magic(bytes)) {
            return Match::yes;
        }
        return recognise_body(glance(bytes).subspan(length_prefix_size), extent.size - length_prefix_size);
    }

    [[nodiscard]] std::size_t skip_noise(Bytes bytes) const override {
        std::size_t at = 0;
        // A header of 16 MiB or more is lawful, but no place to resume.
        while (at + prefixed_head_size <= bytes.size() && !is_magic(bytes.subspan(at)) &&
               (bytes[at + 5] != 0 || schema::find(Op{bytes[at + 4]}) == nullptr)) {
            ++at;
        }
        return at;
    }

    [[nodiscard]] bool may_follow(Bytes previous_bytes, Bytes next_bytes) const override {
        if (is_magic(previous_bytes) || is_magic(next_bytes)) {
            return !is_magic(next_bytes) && Op{next_bytes[length_prefix_size]} == Op::hello;
        }
        Header previous_header;
        Header next_header;
        const Command previous(glance(previous_bytes), true, {}, previous_header);
        const Command next(glance(next_bytes), true, {}, next_header);
        if (previous.definition() == nullptr || next.definition() == nullptr) {
            return true;
        }
        const auto [one, another] = std::minmax(previous.definition()->from, next.definition()->from);
        if ((one == schema::From::client && another == schema::From::server) || previous.op() == Op::close ||
            next.op() == Op::hello || next.op() == Op::welcome) {
            return false;
        }
        if (previous.op() == Op::publish && next.op() == Op::publish) {
            return is_numbered_next(previous.number("seq"), next.number("seq"));
        }
        return previous.op() != Op::deliver || next.op() != Op::deliver ||
               is_numbered_next(previous.number("tag"), next.number("tag"));
    }
};

} // namespace

const Syntax& syntax() {
    static const FiremqSyntax instance;
    return instance;
}

bool is_magic(Bytes bytes) {
    return as_text(bytes).starts_with(as_text(magic));
}

Match recognise_body(Bytes bytes, std::uint64_t size) {
    const RawFrame raw = split_body(bytes);
    const schema::Definition* definition = schema::find(raw.op);
    const std::uint64_t header_end = std::uint64_t{frame_head_size} + raw.header_size;
    if (definition == nullptr || bytes.size() < frame_head_size || header_end > size ||
        (header_end < size && !definition->has_body)) {
        return Match::no;
    }
    if (raw.header_size == 0) {
        const bool may_be_bare = definition->keys == 0 || raw.op == Op::close;
        return may_be_bare ? Match::yes : Match::no;
    }
    Header header;
    const Error error = header.parse(raw.header);
    const bool is_whole = raw.header.size() == raw.header_size;
    if (is_whole ? static_cast<bool>(error) : !raw.header.empty() && error.code != Errc::truncated) {
        return Match::no;
    }
    Reader reader = header.root().elements();
    for (Value key, value; reader.next(key); reader.next(value)) {
        if (schema::find_key(key, definition->keys) != nullptr) {
            return Match::yes;
        }
    }
    if (is_whole) {
        return header.root().count() == 0 ? Match::yes : Match::no;
    }
    return raw.header.size() < header_sample_size ? Match::maybe : Match::no;
}

} // namespace mqlens::firemq
