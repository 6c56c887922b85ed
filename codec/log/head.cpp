// SPDX-License-Identifier: MIT
#include "codec/log/head.hpp"

#include "codec/log/cursor.hpp"
#include "codec/log/names.hpp"

namespace mqlens::log {
namespace {

using Leads = Head::Leads;

constexpr std::size_t longest_part = 64;

struct WayWord {
    std::string_view text;
    Way way;
};

constexpr auto arrows = std::to_array<WayWord>({{"->", Way::sent}, {"<-", Way::received}});
constexpr auto way_words = std::to_array<WayWord>({{"SENT:", Way::sent},
                                                   {"SEND", Way::sent},
                                                   {"TX", Way::sent},
                                                   {"OUT:", Way::sent},
                                                   {"RECV:", Way::received},
                                                   {"RECV", Way::received},
                                                   {"RX", Way::received},
                                                   {"IN:", Way::received}});

bool take_way(Cursor& at, std::span<const WayWord> words, Head& head) {
    const auto word = std::ranges::find_if(words, [&](const WayWord& one) { return at.skip(one.text); });
    head.way = word != words.end() ? word->way : Way{};
    return word != words.end();
}

template <typename Number>
std::optional<Number> take_hex_number(Cursor& at) {
    return number_in<Number>(at.take_while(is_hex_digit, longest_part), hexadecimal);
}

// `next` is the pattern's character after it.
bool take_part(char part, char next, Cursor& at, Head& head) {
    const auto take = [&](const auto& belongs) { return at.take_while(belongs, longest_part); };
    switch (part) {
    case 'a': return take_way(at, arrows, head);
    case 'd': return take_way(at, way_words, head);
    case 'i':
        return !(head.connection = take([&](char c) { return c != next && c != ' ' && c != '['; })).empty();
    case 'c': head.channel = number_in<std::uint16_t>(take(is_digit)); return true;
    case 'C': return (head.channel = take_hex_number<std::uint16_t>(at)).has_value();
    case 'n': return (head.performative = performative_named(take(is_in_name))) != nullptr;
    case 'o': head.offset = take_hex_number<std::uint32_t>(at).value_or(0); return true;
    case 't': return (head.total = take_hex_number<std::uint32_t>(at)).has_value();
    case 'l': take([](char c) { return (c >= 'A' && c <= 'Z') || c == ':' || c == ' '; }); return true;
    case 'w': return !take(is_letter).empty();
    case 'x': return !take(is_hex_digit).empty();
    case 'y': return at.take_while(is_hex_digit, 2).size() == 2;
    default: take([](char c) { return c != ':' && c != '('; }); return true;
    }
}

bool take_pattern(Cursor pattern, Cursor& at, Head& head) {
    while (!pattern.at_end()) {
        if (pattern.skip(" ")) {
            at.skip_spaces();
        } else if (pattern.skip("%")) {
            const char part = pattern.take(1).front();
            if (!take_part(part, pattern.peek(), at, head)) {
                return false;
            }
        } else if (!at.skip(pattern.take(1))) {
            return false;
        }
    }
    return true;
}

std::optional<Leads> take_lead(const Format& format, Cursor& at, Head& head) {
    if (format.is_hex()) {
        Cursor ahead = at;
        const std::size_t least_bytes = head.total ? 1 : amqp::frame_header_size;
        return take_hex(ahead, least_bytes).size() == least_bytes ? std::optional(Leads::hex) : std::nullopt;
    }
    const Markers& markers = format.markers;
    for (const auto& [marker, leads] : {std::pair(markers.sasl_header, Leads::sasl_header),
                                        {markers.amqp_header, Leads::amqp_header},
                                        {markers.heartbeat, Leads::heartbeat},
                                        {markers.hang_up, Leads::hang_up}}) {
        if (at.skip(marker)) {
            return leads;
        }
    }
    return take_pattern({format.performative}, at, head) ? std::optional(Leads::performative) : std::nullopt;
}

// Cheap to look for.
std::string_view possible_starts_of(std::string_view pattern) {
    return pattern.starts_with("%a") ? "-<" : pattern.starts_with("%d") ? "STORI" : pattern.substr(0, 1);
}

} // namespace

std::optional<Head> find_head(std::string_view line, const Format& format) {
    const std::string_view starts = possible_starts_of(format.heads.front());
    for (std::size_t start = line.find_first_of(starts); start != npos;
         start = line.find_first_of(starts, start + 1)) {
        if (start > 0 && is_letter(line[start]) && is_letter(line[start - 1])) {
            continue;
        }
        for (const std::string_view pattern : format.heads) {
            Cursor at{line.substr(start)};
            Head head{line.substr(0, start)};
            if (const auto leads = !pattern.empty() && take_pattern({pattern}, at, head)
                                       ? take_lead(format, at, head)
                                       : std::nullopt) {
                head.leads = *leads;
                head.rest = at.rest;
                return head;
            }
        }
    }
    return std::nullopt;
}

} // namespace mqlens::log
