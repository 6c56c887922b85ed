// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "plugin/epan/api.hpp"

#include <array>
#include <charconv>

namespace mqlens::epan {

/// An item's label, put together from text and numbers. It owns no memory, so epan may jump over it.
class Label {
public:
    Label() {} // NOLINT(modernize-use-equals-default): that would clear the text.

    void append(std::string_view text) { size_ += text.copy(&text_[size_], longest - size_); }
    void append(std::uint64_t number) {
        const auto [end, error] = std::to_chars(&text_[size_], &text_[longest], number);
        size_ = error == std::errc() ? static_cast<std::size_t>(end - text_.data()) : size_;
    }

    void give_to(proto_item* item) {
        text_[size_] = '\0';
        proto_item_set_text(item, "%s", text_.data());
    }

private:
    /// More than epan keeps, so that it still marks a label that it cuts.
    static constexpr std::size_t longest = ITEM_LABEL_LENGTH + 20;

    std::array<char, longest + 1> text_;
    std::size_t size_ = 0;
};

} // namespace mqlens::epan
