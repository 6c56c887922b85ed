// SPDX-License-Identifier: MIT
#include "report/text.hpp"

#include "analysis/protocols/protocols.hpp"
#include "report/finding_groups.hpp"
#include "report/headline.hpp"
#include "report/queue_tables.hpp"
#include "report/text_parts.hpp"

namespace mqlens::report {
namespace {

constexpr TableSize table_size{.rows = 12, .longest_address = 48};

std::string span_text(const Report& report) {
    if (report.overview.connections() == 0 || report.lacks(log::Omission::times)) {
        return "";
    }
    const Time start = report.overview.start;
    const std::string date = date_text(start) + " ";
    return words(", ", report.overview.end - start, " from ", report.lacks(log::Omission::dates) ? "" : date,
                 clock_text(start).substr(0, std::size("12:00:00") - 1),
                 report.lacks(log::Omission::time_zone) ? "" : " UTC");
}

std::string messages_text(const Overview& overview) {
    const std::uint64_t messages = overview.messages;
    if (!overview.has_unread_connection) {
        return counted(messages, "message");
    }
    return messages > 0 ? "at least " + counted(messages, "message") : "an unknown number of messages";
}

void print_no_traffic(TextLayout& page, const Coverage& coverage) {
    if (coverage.has_no_packets) {
        page.line("mqlens: the capture is empty: it holds no packets.");
        return;
    }
    std::string titles;
    for (const analysis::stream::Protocol* protocol : analysis::protocols::all()) {
        const bool is_last = protocol == analysis::protocols::all().back();
        titles += words(titles.empty() ? "" : is_last ? " or " : ", ", protocol->title);
    }
    // What is known to be missing is the likelier reason.
    if (!unchecked_in(coverage).empty()) {
        page.line(words("mqlens: no ", titles, " traffic in what could be read."));
        return;
    }
    page.line(words("mqlens: no ", titles, " traffic."));
    page.line(
        "If it is on another port and the capture starts late, name the port (-d tcp.port==PORT,amqp1).");
}

void print_unchecked(TextLayout& page, const Coverage& coverage) {
    const std::vector<Unchecked> all = unchecked_in(coverage);
    if (!all.empty()) {
        page.line();
        page.heading("Not checked");
    }
    for (const Unchecked& one : all) {
        page.line("  " + one.text);
    }
}

void print_table(TextLayout& page, std::string_view heading, Table table) {
    if (table.rows.empty() && table.notes.empty()) {
        return;
    }
    page.line();
    page.heading(heading);
    page.line();
    if (!table.rows.empty()) {
        page.table(std::move(table.columns), std::move(table.rows), 2);
    }
    for (const std::string& note : table.notes) {
        page.line("  " + note);
    }
}

void print_earlier(TextLayout& page, const Earlier& earlier) {
    std::string findings;
    for (const auto& [name, count] : earlier.findings) {
        findings += words(findings.empty() ? "; findings: " : ", ", name, " ×", count);
    }
    page.line(words("Earlier, and not listed: ", counted(earlier.connections, "connection"), " and ",
                    counted(earlier.links, "link"), " with ", counted(earlier.messages, "message"),
                    findings));
}

} // namespace

std::string totals_text(const Report& report) {
    std::array<std::uint64_t, 3> by_severity{};
    for_each_in_trees(report.findings,
                      [&](const ReportedFinding& finding, std::optional<std::size_t> /*cause*/) {
                          by_severity[static_cast<std::size_t>(info(finding.kind).severity)] +=
                              finding.is_about_capture() ? 0 : 1;
                      });
    return words(counted(report.overview.connections(), "connection"), ", ", messages_text(report.overview),
                 span_text(report), "; ", counted(by_severity[0], "error"), ", ",
                 counted(by_severity[1], "warning"), ", ", counted(by_severity[2], "note"),
                 report.log && report.log->unread > 0 ? "; " + counted(report.log->unread, "line") + " unread"
                                                      : "");
}

std::string text_of(const Report& report, TextStyle style) {
    TextLayout page(style);
    if (report.overview.connections() == 0 && report.findings.empty()) {
        print_no_traffic(page, report.coverage);
        print_unchecked(page, report.coverage);
    } else {
        page.heading("mqlens: " + totals_text(report));
        const Headline headline = headline_of(report);
        if (headline.severity) {
            page.alert(*headline.severity, headline.text);
        } else {
            page.line(headline.text);
        }
        // A shorter stall may be what the reader is looking for.
        if (!headline.is_error_or_warning() && report.stall) {
            page.line(stall_text(*report.stall));
        }
        if (report.earlier) {
            print_earlier(page, *report.earlier);
        }
        print_unchecked(page, report.coverage);
        print_findings(page, report);
        if (report.omits_peer_text) {
            page.line();
            page.line(peer_text_is_left_out);
        }
        if (report.log) {
            print_log(page, *report.log);
        }
        print_table(page, "Queues", queue_table_of(report, table_size));
        print_table(page, "Routes", route_table_of(report, table_size));
    }
    if (report.overview.connections() > 0) {
        print_connections(page, report);
    }
    return page.text();
}

std::string text_of(const News& news, TextStyle style) {
    TextLayout page(style);
    print_findings(page, news.report);
    for (const EndedStall& stall : news.ended) {
        page.line();
        page.line(words("ended: ", info(stall.kind).name, " at ", clock_text(stall.episode.end), ", ",
                        stream_text(stall.stream), stall.address ? " on " + shortened(*stall.address) : "",
                        ", after ", stall.episode.length()));
    }
    for (const std::optional<std::uint32_t> stream : news.encrypted) {
        page.line();
        page.line(words("encrypted: ", stream_text(stream),
                        " is not checked. Start to watch before its TLS handshake, and give a key log that "
                        "has its keys (--keylog FILE, or -o tls.keylog_file:FILE)."));
    }
    if (!news.with_losses.empty()) {
        page.line();
        page.line(words("dropped: the capture has missed packets of ",
                        counted(news.with_losses.size(), "connection"), ", first ",
                        stream_text(news.with_losses.front()), ". Capture less with -f."));
    }
    if (news.dropped_packets > 0) {
        page.line();
        page.line(words("dropped: the capturing program has dropped ",
                        counted(news.dropped_packets, "packet"), ". Capture less with -f."));
    }
    // The blank line comes after, so that the first line is the cause.
    return page.text().empty() ? "" : page.text().substr(1) + "\n";
}

} // namespace mqlens::report
