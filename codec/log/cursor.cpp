// SPDX-License-Identifier: MIT
#include "codec/log/cursor.hpp"

namespace mqlens::log {

std::string folded(std::string_view name) {
    std::string letters;
    for (const char c : name) {
        if (is_letter(c)) {
            letters += c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
        }
    }
    return letters;
}

std::string unescaped(std::string_view text) {
    constexpr std::string_view escapes = "nrt\\\"'";
    constexpr std::string_view meanings = "\n\r\t\\\"'";
    std::string plain;
    for (Cursor at{text}; !at.at_end();) {
        plain += at.take_while([](char c) { return c != '\\'; });
        if (!at.skip("\\") || at.at_end() || (at.peek() == 'x' && at.rest.size() < 3)) {
            break;
        }
        if (const auto byte = number_in<std::uint8_t>(at.rest.substr(1, 2), hexadecimal);
            byte && at.skip("x")) {
            plain += static_cast<char>(*byte);
            at.take(2);
        } else if (const std::size_t known = escapes.find(at.peek()); known != npos) {
            plain += meanings[known];
            at.take(1);
        } else {
            plain += '\\';
        }
    }
    return plain;
}

Buffer take_hex(Cursor& at, std::size_t limit) {
    Buffer bytes;
    while (bytes.size() < limit && is_hex_digit(at.peek()) && is_hex_digit(at.peek(1))) {
        bytes.push_back(number_in<std::uint8_t>(at.take(2), hexadecimal).value_or(0));
        at.skip(" ");
    }
    return bytes;
}

} // namespace mqlens::log
