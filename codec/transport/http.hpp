// SPDX-License-Identifier: MIT
//
// As much of HTTP/1 as opens a tunnel or a WebSocket.
#pragma once

#include "codec/framing/syntax.hpp"

#include <optional>

namespace mqlens::http {

/// Whether a request or a response starts here.
Match opens(Bytes bytes);

/// A request or status line with its header fields. It borrows the bytes that it was read from.
class Head {
public:
    /// Empty until the blank line that ends it is there.
    static std::optional<Head> read(Bytes bytes);

    [[nodiscard]] std::size_t size() const { return text_.size(); }
    /// Empty for a request.
    [[nodiscard]] std::optional<unsigned> status() const;
    /// The port that a CONNECT asks for; 0 if it names none. Empty for anything else.
    [[nodiscard]] std::optional<std::uint16_t> tunnel_port() const;
    /// What a request asks for: a path, or `host:port` in a CONNECT.
    [[nodiscard]] std::string_view target() const { return second_word(); }
    [[nodiscard]] bool upgrades_to_websocket() const;
    [[nodiscard]] std::uint32_t content_length() const;
    /// `name` is in lower case. Empty if there is no such field.
    [[nodiscard]] std::string_view field(std::string_view name) const;

private:
    explicit Head(std::string_view text) : text_(text) {}

    /// The target of a request, or the status of a response.
    [[nodiscard]] std::string_view second_word() const;

    std::string_view text_;
};

} // namespace mqlens::http
