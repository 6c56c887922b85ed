// SPDX-License-Identifier: MIT
#pragma once

#include <mqlens/bytes.hpp>

#include <string>

namespace mqlens::test {

/// Pairs of hex digits and 'quoted text', with any spaces between them: "a1 02 'hi'".
inline Buffer from_hex(std::string_view text) {
    Buffer bytes;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '\'') {
            const Bytes quoted = as_bytes(text.substr(at + 1, text.find('\'', at + 1) - at - 1));
            bytes.insert(bytes.end(), quoted.begin(), quoted.end());
            at += quoted.size() + 1;
        } else if (text[at] != ' ') {
            bytes.push_back(
                static_cast<std::uint8_t>(std::stoi(std::string(text.substr(at++, 2)), nullptr, 16)));
        }
    }
    return bytes;
}

inline std::string to_hex(Bytes bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (const std::uint8_t byte : bytes) {
        text += digits[byte >> 4U];
        text += digits[byte & 15U];
    }
    return text;
}

/// Spells hex as to_hex() does, so that a failed comparison shows two like strings.
inline std::string hex(std::string_view text) {
    return to_hex(from_hex(text));
}

inline Buffer join(std::initializer_list<Bytes> pieces) {
    Buffer bytes;
    for (const Bytes piece : pieces) {
        bytes.insert(bytes.end(), piece.begin(), piece.end());
    }
    return bytes;
}

} // namespace mqlens::test
