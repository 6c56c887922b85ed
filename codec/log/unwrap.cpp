// SPDX-License-Identifier: MIT
#include "codec/log/unwrap.hpp"

#include "codec/core/utf8.hpp"
#include "codec/log/cursor.hpp"

#include <nlohmann/json.hpp>

namespace mqlens::log {
namespace {

std::string without_colours(std::string_view line) {
    std::string plain;
    for (Cursor at{line}; !at.at_end(); at.take(1)) {
        plain += at.take_while([](char c) { return c != '\x1b'; });
        if (at.skip("\x1b[")) {
            at.take_while([](char c) { return is_digit(c) || c == ';'; });
        }
    }
    return plain;
}

std::string first_of(const nlohmann::json& record, std::initializer_list<const char*> keys) {
    for (const char* key : keys) {
        const auto value = record.find(key);
        if (value != record.end() && (value->is_string() || value->is_number())) {
            return value->is_string() ? value->get<std::string>() : value->dump();
        }
        // journald gives text with colour codes as its bytes.
        if (value != record.end() && value->is_array() &&
            std::ranges::all_of(*value, &nlohmann::json::is_number_unsigned)) {
            return std::string(as_text(value->get<Buffer>()));
        }
    }
    return "";
}

std::string unwrapped(std::string line) {
    const std::size_t start = line.find("{\"");
    // kubectl's prefixes may stand before a record, but a frame's own JSON is none.
    if (start == npos || line.rfind("rhea:", start) != npos) {
        return line;
    }
    const auto record = nlohmann::json::parse(std::string_view(line).substr(start), nullptr, false);
    const std::string message =
        first_of(record, {"log", "MESSAGE", "message", "Message", "msg", "textPayload", "@m", "@mt",
                          "@message", "RenderedMessage", "body", "line", "text", "event"});
    if (message.empty()) {
        return line;
    }
    const std::string time = first_of(
        record, {"time", "timestamp", "@timestamp", "Timestamp", "ts", "@t", "__REALTIME_TIMESTAMP"});
    return line.substr(0, start) + time + (time.empty() ? "" : " ") + message;
}

std::size_t width_of(std::string_view line) {
    return characters_in(line) - static_cast<std::size_t>(std::ranges::count(line, '\r'));
}

// A console or PowerShell breaks every long line at one column, so that many are as wide as the widest.
std::optional<std::size_t> wrapping_width(std::string_view log, char line_end) {
    constexpr std::size_t narrowest = 72;
    constexpr std::size_t widest = 300;
    constexpr std::size_t fewest_lines = 3;
    std::size_t width = 0;
    std::size_t lines = 0;
    for (Cursor at{log}; !at.at_end() && width <= widest; at.take(1)) {
        const std::size_t own = width_of(at.take(at.rest.find(line_end)));
        lines = own > width ? 1 : lines + (own == width ? 1 : 0);
        width = std::max(width, own);
    }
    return width >= narrowest && width <= widest && lines >= fewest_lines ? std::optional(width)
                                                                          : std::nullopt;
}

} // namespace

void for_each_line(std::string_view log, bool (*stands_alone)(std::string_view),
                   const std::function<void(std::string_view, std::uint32_t)>& visit) {
    std::uint32_t number = 0;
    // Beside line feeds a carriage return ends no line, so that the numbers are those of other tools.
    const char line_end = log.find('\n') != npos ? '\n' : '\r';
    const std::optional<std::size_t> width = wrapping_width(log, line_end);
    for (Cursor at{log}; !at.at_end();) {
        const std::uint32_t first = number + 1;
        std::string line;
        for (bool goes_on = true; goes_on;) {
            const std::string_view part = at.take(at.rest.find(line_end));
            at.take(1);
            ++number;
            line += part.substr(0, part.size() - (part.ends_with('\r') ? 1 : 0));
            const std::string_view next = width ? at.rest.substr(0, at.rest.find(line_end)) : "";
            goes_on = !next.empty() && width_of(part) == width && !stands_alone(next);
        }
        visit(line, first);
    }
}

std::string plain_line(std::string_view line) {
    // Docker wraps the program's own record once more.
    std::string plain = without_colours(unwrapped(unwrapped(without_colours(line))));
    plain.erase(plain.find_last_not_of(" \t\r\n") + 1);
    return plain;
}

std::optional<std::string> unquoted(std::string_view line, std::size_t inside) {
    char opener = '\0';
    bool is_quoted = false;
    for (std::size_t at = line.find('"'); at < inside; at = line.find('"', at + 1)) {
        const char before = at > 0 ? line[at - 1] : ',';
        is_quoted = is_quoted == (before == '\\');
        opener = is_quoted && before != '"' && before != '\\' ? before : opener;
    }
    if (!is_quoted || std::string_view(",;\t=").find(opener) == npos) {
        return std::nullopt;
    }
    std::string plain(line.substr(0, inside));
    Cursor at{line.substr(inside)};
    while (!at.at_end()) {
        const bool is_escape = opener == '=' ? at.peek() == '\\' && (at.peek(1) == '"' || at.peek(1) == '\\')
                                             : at.rest.starts_with("\"\"");
        if (!is_escape && at.peek() == '"') {
            break;
        }
        plain += at.take(is_escape ? 2 : 1).back();
    }
    return plain;
}

bool is_elision(std::string_view line) {
    constexpr std::size_t longest = 40;
    if (line.size() > longest) {
        return false;
    }
    const std::string letters = folded(line);
    return letters == "snip" || letters.ends_with("omitted") || letters.ends_with("skipped") ||
           (letters.empty() && (std::ranges::count(line, '.') > 1 || line.find("…") != npos));
}

std::string_view writer_in(std::string_view prefix) {
    // kubectl logs --prefix
    if (prefix.starts_with("[pod/")) {
        return prefix.substr(0, prefix.find(']'));
    }
    // docker compose logs
    Cursor at{prefix};
    const std::string_view service = at.take_while([](char c) { return c != ' '; });
    at.take_while([](char c) { return c == ' '; });
    if (at.skip("| ") && !service.empty() && is_letter(service.front())) {
        return service;
    }
    // journald and syslog: "shop[4711]: ".
    const std::size_t end = prefix.find("]: ");
    const std::size_t start = end != npos ? prefix.rfind('[', end) : npos;
    const std::string_view process = start != npos ? prefix.substr(start + 1, end - start - 1) : "";
    return number_in<std::uint32_t>(process) && start > 0 && prefix[start - 1] != ' ' ? process : "";
}

} // namespace mqlens::log
