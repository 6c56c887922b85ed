// SPDX-License-Identifier: MIT
#include "codec/transport/http.hpp"

#include <array>
#include <charconv>
#include <strings.h>

namespace mqlens::http {
namespace {

constexpr std::string_view line_end = "\r\n";
constexpr std::string_view response_start = "HTTP/1.";

bool starts_ignoring_case(std::string_view text, std::string_view start) {
    return text.size() >= start.size() && strncasecmp(text.data(), start.data(), start.size()) == 0;
}

template <typename Number>
Number number_or_zero(std::string_view digits) {
    Number number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return number;
}

} // namespace

Match opens(Bytes bytes) {
    static constexpr auto starts =
        std::to_array<std::string_view>({"GET ", "POST ", "PUT ", "HEAD ", "DELETE ", "OPTIONS ", "PATCH ",
                                         "CONNECT ", "PRI * ", response_start});
    Match best = Match::no;
    for (const std::string_view start : starts) {
        best = std::max(best, match_prefix(bytes, start));
    }
    return best;
}

std::optional<Head> Head::read(Bytes bytes) {
    constexpr std::string_view blank_line = "\r\n\r\n";
    const std::size_t end = as_text(bytes).find(blank_line);
    return end != std::string_view::npos ? std::optional(Head(as_text(bytes.first(end + blank_line.size()))))
                                         : std::nullopt;
}

std::string_view Head::second_word() const {
    const std::string_view rest = text_.substr(text_.find(' ') + 1);
    return rest.substr(0, rest.find_first_of(" \r"));
}

std::optional<unsigned> Head::status() const {
    return text_.starts_with(response_start) ? std::optional(number_or_zero<unsigned>(second_word()))
                                             : std::nullopt;
}

std::optional<std::uint16_t> Head::tunnel_port() const {
    if (!text_.starts_with("CONNECT ")) {
        return std::nullopt;
    }
    return number_or_zero<std::uint16_t>(target().substr(target().rfind(':') + 1));
}

bool Head::upgrades_to_websocket() const {
    return starts_ignoring_case(field("upgrade"), "websocket");
}

std::uint32_t Head::content_length() const {
    return number_or_zero<std::uint32_t>(field("content-length"));
}

std::string_view Head::field(std::string_view name) const {
    for (std::string_view rest = text_; !rest.empty();) {
        const std::string_view line = rest.substr(0, rest.find(line_end));
        rest.remove_prefix(line.size() + line_end.size());
        if (starts_ignoring_case(line, name) && line.substr(name.size()).starts_with(':')) {
            return line.substr(std::min(line.find_first_not_of(" \t", name.size() + 1), line.size()));
        }
    }
    return {};
}

} // namespace mqlens::http
