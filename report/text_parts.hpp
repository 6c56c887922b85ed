// SPDX-License-Identifier: MIT
//
// What the parts of the text report share.
#pragma once

#include "analysis/model/words.hpp"
#include "report/report.hpp"
#include "report/text_layout.hpp"

namespace mqlens::report {

inline constexpr std::string_view json_lists_all = "The JSON report (--json, or -z mqlens,json) lists all.";
inline constexpr std::string_view peer_text_is_left_out =
    "Left out: the error texts of the client and the broker, and the values in filters. They can quote a "
    "message. To put them in, add --peer-text (in tshark, -z mqlens,html,peer-text).";

/// Groups items by a key, in the order of each group's first item. Up to `limit` items stay apart.
template <typename Item, typename KeyOf>
std::vector<std::vector<Item>> grouped(const std::vector<Item>& items, std::size_t limit, KeyOf key_of) {
    std::vector<std::vector<Item>> groups;
    std::map<decltype(key_of(items.front())), std::size_t> index;
    for (const Item& item : items) {
        const std::size_t at = items.size() <= limit
                                   ? groups.size()
                                   : index.try_emplace(key_of(item), groups.size()).first->second;
        groups.resize(std::max(groups.size(), at + 1));
        groups[at].push_back(item);
    }
    return groups;
}

template <typename Item>
std::vector<const Item*> pointers_to(const std::vector<Item>& items) {
    std::vector<const Item*> pointers;
    std::ranges::transform(items, std::back_inserter(pointers), [](const Item& item) { return &item; });
    return pointers;
}

inline std::string stream_text(std::optional<std::uint32_t> stream) {
    return stream ? words("stream ", *stream) : "connection";
}

inline std::string_view protocol_title(const ReportedConnection& connection) {
    return connection.protocol != nullptr ? connection.protocol->title : "an unknown protocol";
}

/// "2026-01-31", in UTC.
inline std::string date_text(Time time) {
    return iso_time(time).substr(0, std::size("2026-01-31") - 1);
}

/// "12:00:04.9", in UTC.
inline std::string clock_text(Time time) {
    return iso_time(time).substr(std::size("2026-01-31"), std::size("12:00:04.9") - 1);
}

inline std::string percentiles_text(const std::optional<Percentiles>& times, const Report& report) {
    return times && !report.lacks(log::Omission::times)
               ? words(times->p50, " / ", times->p99, " / ", times->max)
               : "-";
}

inline std::string stall_text(Time stall) {
    return words("A wait is a finding only if it lasts ", stall, ". To see shorter ones, lower --stall.");
}

/// "2 connections, 6 messages, 1.2 s from ...; 0 errors, ...".
std::string totals_text(const Report& report);
/// What it was read as, and what it does not show.
std::array<std::string, 2> log_text(const LogMark& log);

void print_findings(TextLayout& page, const Report& report);
void print_log(TextLayout& page, const LogMark& log);
void print_connections(TextLayout& page, const Report& report);

} // namespace mqlens::report
