// SPDX-License-Identifier: MIT
//
// The notation of a row's wording and advice:
//
//     {size}             the value of that name, as value_texts.cpp words it
//     {held:message}     a number with its noun: "1 message", "2 messages"
//     {is_reset|no|yes}  a choice: the first text for false, 0, or a value that is empty or absent, and
//                        otherwise the second. An unsigned number can choose among more. A signed number
//                        always counts as present. The texts may hold braces too
//
// The names are those that finding_ids.def gives the variant, and these, which every finding has:
//
//     {Party}     "Client worker-1": the side that it is about
//     {party}     "the client"
//     {name}      " worker-1"
//     {peer}      the other side
//     {place}     its address or link
//     {duration}  how long it held
//     {count}     how many it stands for
//     {capture}   that word, or "log"
//     {uses_acks|settled|acknowledged}, {uses_prefetch|credit|room}
//                 choose the words that the users of its protocol know
//
// A row does not compile if it uses another name, or leaves one of its values unused.
#pragma once

#include "analysis/model/finding_id.hpp"

#include <optional>

namespace mqlens::analysis::diagnosis {

inline constexpr std::string_view common_value_names =
    "Party party name peer place duration count capture uses_acks uses_prefetch";

/// Where the name stands among names that are separated by spaces.
constexpr std::optional<std::size_t> index_among(std::string_view names, std::string_view name) {
    for (std::size_t index = 0; !names.empty(); ++index) {
        const std::string_view first = names.substr(0, names.find(' '));
        if (first == name) {
            return index;
        }
        names.remove_prefix(std::min(first.size() + 1, names.size()));
    }
    return std::nullopt;
}

/// The text up to the first `end` that is not inside braces, or else all of it.
constexpr std::string_view text_before(char end, std::string_view text) {
    std::size_t size = 0;
    for (int depth = 0; size < text.size() && (depth > 0 || text[size] != end); ++size) {
        if (text[size] == '{') {
            ++depth;
        } else if (text[size] == '}') {
            --depth;
        }
    }
    return text.substr(0, size);
}

/// `placeholder` starts after its opening brace.
constexpr std::string_view name_in(std::string_view placeholder) {
    return placeholder.substr(0, placeholder.find_first_of("|:}"));
}

/// Whether each brace is closed, and the texts together use all values of the id and no unknown name.
constexpr bool fits_values(FindingId id, std::initializer_list<std::string_view> texts) {
    std::uint32_t used = 0;
    for (std::string_view rest : texts) {
        while (rest.find('{') != std::string_view::npos) {
            rest.remove_prefix(rest.find('{') + 1);
            const std::optional<std::size_t> own = index_among(value_names(id), name_in(rest));
            const bool is_common = index_among(common_value_names, name_in(rest)).has_value();
            if (own.has_value() == is_common || text_before('}', rest).size() == rest.size()) {
                return false;
            }
            used |= own ? 1U << *own : 0U;
        }
    }
    return used == (1U << value_count(id)) - 1;
}

} // namespace mqlens::analysis::diagnosis
