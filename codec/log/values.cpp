// SPDX-License-Identifier: MIT
#include "codec/log/values.hpp"

#include "codec/log/field_list.hpp"
#include "codec/log/names.hpp"
#include "codec/log/stamp.hpp"

namespace mqlens::log {
namespace {

using amqp::Writer;
using amqp::schema::Holds;

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

// Python's <Role.Sender: False> stands for what follows the colon.
std::string_view without_enum(std::string_view text) {
    const std::size_t colon = text.find(": ");
    return text.starts_with('<') && text.ends_with('>') && colon != npos
               ? text.substr(colon + 2, text.size() - colon - 3)
               : text;
}

std::string text_in(std::string_view printed, const Dialect& dialect) {
    Cursor at{printed};
    if (dialect.quotes_strings) {
        at.skip(":");
        at.take(at.peek() == 'b' && is_quote(at.peek(1)) ? 1 : 0);
        if (const char quote = at.peek(); is_quote(quote)) {
            at.take(1);
            at.rest.remove_suffix(at.rest.ends_with(quote) ? 1 : 0);
        }
    }
    return dialect.prints_every_field ? std::string(at.rest) : unescaped(at.rest);
}

std::optional<std::uint64_t> unsigned_in(std::string_view text) {
    return text.starts_with("0x") ? number_in<std::uint64_t>(text.substr(2), hexadecimal)
                                  : number_in<std::uint64_t>(text);
}

std::optional<bool> truth_in(std::string_view text) {
    return text == "true" || text == "True"     ? std::optional(true)
           : text == "false" || text == "False" ? std::optional(false)
                                                : std::nullopt;
}

std::optional<std::uint64_t> number_for(const amqp::schema::Field& field, std::string_view text) {
    if (const std::optional<bool> truth = truth_in(text)) {
        return *truth ? 1 : 0;
    }
    if (const std::optional<Time> duration = duration_in(text)) {
        return std::chrono::floor<std::chrono::milliseconds>(*duration).count();
    }
    const std::optional<std::uint64_t> number = unsigned_in(text);
    return number ? number : std::optional<std::uint64_t>(choice_named(field, text));
}

Buffer bytes_in(std::string_view text, const Dialect& dialect) {
    Cursor at{text};
    Buffer bytes;
    if (at.skip(R"({"type":"Buffer","data":[)")) {
        while (const auto byte = number_in<std::uint8_t>(at.take_while(is_digit))) {
            bytes.push_back(*byte);
            at.skip(",");
        }
        return bytes;
    }
    if (dialect.has_hex_binary || (!dialect.quotes_strings && at.skip("<"))) {
        return take_hex(at);
    }
    const std::string plain = dialect.prints_every_field ? unescaped(text) : text_in(text, dialect);
    return {plain.begin(), plain.end()};
}

// Keys such as com.microsoft:timeout have a colon of their own.
std::size_t separator_in(std::string_view entry, const Dialect& dialect) {
    Cursor at{entry};
    if (const std::size_t quote = entry.substr(0, 2).find_first_of("\"'");
        quote != npos && dialect.quotes_strings) {
        at.take(entry.find(entry[quote], quote + 1));
    } else {
        for (const std::string_view space : {"com.microsoft:", "apache.org:", "amqp:", "rabbitmq:"}) {
            at.skip(space);
        }
    }
    return entry.find(dialect.map_separator, entry.size() - at.rest.size());
}

// Go has only spaces between entries, and may have them in values too.
std::vector<std::string_view> entries_of_go_map(Cursor at) {
    std::vector<std::string_view> entries;
    at.rest.remove_suffix(at.rest.ends_with(']') ? 1 : 0);
    for (; !at.at_end(); at.skip(" ")) {
        const std::string_view word = at.take_while([](char c) { return c != ' '; });
        if (entries.empty() || word.find(':') != npos) {
            entries.push_back(word);
        } else {
            entries.back() = {entries.back().data(), word.data() + word.size()};
        }
    }
    return entries;
}

// The analysis reads no deeper than this, so a compound stays as it was printed.
void write_any(Writer& writer, std::string_view text, const Dialect& dialect) {
    if (const std::size_t space = text.find(' ');
        space != npos && (text.starts_with('@') || text.starts_with('*'))) {
        text.remove_prefix(space + 1);
    }
    if (means_null(text)) {
        writer.null();
    } else if (const std::optional<bool> truth = truth_in(text)) {
        writer.boolean(*truth);
    } else if (const std::optional<std::uint64_t> number = unsigned_in(text)) {
        writer.uint64(*number);
    } else {
        writer.string(text_in(text, dialect));
    }
}

void write_entries(Writer& writer, std::string_view text, const Dialect& dialect) {
    Cursor go_map{text};
    const std::vector<std::string_view> items =
        go_map.skip("map[") ? entries_of_go_map(go_map) : items_in(text, dialect);
    const auto write = [&](std::string_view key, std::string_view value) {
        writer.symbol(text_in(trimmed(key), dialect));
        write_any(writer, trimmed(value), dialect);
    };
    // Inside another value, rhea prints keys and values in turn.
    const bool is_flat = dialect.quotes_strings && text.starts_with('[');
    for (std::size_t at = 0; is_flat && at + 1 < items.size(); at += 2) {
        write(items[at], items[at + 1]);
    }
    for (std::string_view entry : is_flat ? std::span<const std::string_view>() : items) {
        if (entry.starts_with('[') && entry.ends_with(']')) {
            entry = entry.substr(1, entry.size() - 2);
        }
        if (const std::size_t separator = separator_in(entry, dialect); separator != npos) {
            write(entry.substr(0, separator), entry.substr(separator + 1));
        }
    }
}

Buffer encoded_symbols(std::string_view text, const Dialect& dialect) {
    std::vector<std::string> symbols;
    for (const std::string_view item : items_in(text, dialect)) {
        for (Cursor at{item}; !at.at_end(); at.skip(" ")) {
            symbols.push_back(text_in(at.take_while([](char c) { return c != ' '; }), dialect));
        }
    }
    return symbols.empty() ? Buffer() : encoded([&](Writer& writer) {
        writer.array(amqp::Type::symbol, [&] {
            for (const std::string& symbol : symbols) {
                writer.symbol(symbol);
            }
        });
    });
}

} // namespace

bool means_null(std::string_view text) {
    constexpr auto nulls = std::to_array<std::string_view>(
        {"", "null", "'null'", "NULL", "None", "<nil>", "*Error(nil)", "map[]"});
    return std::ranges::count(nulls, text) > 0;
}

std::vector<std::string_view> items_in(std::string_view text, const Dialect& dialect) {
    Cursor at{text};
    at.take_while([](char c) { return !is_opener(c) && !is_quote(c); });
    if (!is_opener(at.peek())) {
        return {text};
    }
    std::vector<std::string_view> items;
    do {
        at.take(1);
        if (const std::string_view item = trimmed(take_balanced(at, dialect, [](Cursor) { return true; }));
            !item.empty()) {
            items.push_back(item);
        }
    } while (at.peek() == ',');
    return items;
}

Buffer encoded_value(std::string_view text, const amqp::schema::Field& field, const Dialect& dialect) {
    text = without_enum(trimmed(text));
    if (means_null(text)) {
        return {};
    }
    if ((field.flags & amqp::schema::multiple) != 0) {
        return encoded_symbols(text, dialect);
    }
    switch (field.holds) {
    case Holds::binary: return encoded([&](Writer& writer) { writer.binary(bytes_in(text, dialect)); });
    case Holds::string:
    case Holds::address: return encoded([&](Writer& writer) { writer.string(text_in(text, dialect)); });
    case Holds::symbol: return encoded([&](Writer& writer) { writer.symbol(text_in(text, dialect)); });
    case Holds::map:
    case Holds::annotations:
        return encoded([&](Writer& writer) { writer.map([&] { write_entries(writer, text, dialect); }); });
    default: break;
    }
    const std::optional<std::uint64_t> number = number_for(field, text);
    return number ? encoded_number(field.holds, *number) : Buffer();
}

} // namespace mqlens::log
