// SPDX-License-Identifier: GPL-2.0-or-later
//
// The report for people. It stays a few screens long by grouping what is alike, and says what it left out.
#include "analysis/words.hpp"
#include "plugin/epan/text.hpp"
#include "plugin/taps/report.hpp"

namespace mqlens::plugin {
namespace {

using analysis::counted;
using analysis::LinkSummary;
using analysis::Side;
using analysis::words;

// Past these, things are grouped; and past as many groups, left out.
constexpr std::size_t max_findings = 30;
constexpr std::size_t max_connections = 12;
constexpr std::size_t max_links = 12;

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

class Page {
public:
    explicit Page(std::FILE* out) : out_(out) {}

    /// All text passes through here, so none from the wire reaches the terminal unescaped.
    void line(std::string_view text = "") { std::fprintf(out_, "%s\n", epan::printable(text).c_str()); }

    /// The columns from `first_number` on are aligned to the right, except for the last.
    void table(std::vector<std::vector<std::string>> rows, std::size_t first_number) {
        std::vector<glong> widths(rows.front().size());
        for (auto& row : rows) {
            for (std::size_t column = 0; column < row.size(); ++column) {
                row[column] = epan::printable(row[column]);
                widths[column] = std::max(widths[column], g_utf8_strlen(row[column].c_str(), -1));
            }
        }
        for (const auto& row : rows) {
            std::string text = "  ";
            for (std::size_t column = 0; column < row.size(); ++column) {
                const std::string padding(
                    static_cast<std::size_t>(widths[column] - g_utf8_strlen(row[column].c_str(), -1)), ' ');
                const bool is_number = column >= first_number && column + 1 < row.size();
                text += "  " + (is_number ? padding + row[column] : row[column] + padding);
            }
            std::fprintf(out_, "%s\n", text.erase(text.find_last_not_of(' ') + 1).c_str());
        }
    }

private:
    std::FILE* out_;
};

std::string stream_text(const ReportedConnection& connection) {
    return connection.stream ? words("stream ", *connection.stream) : "connection";
}

void print_totals(Page& page, const Report& report, const std::vector<ReportedFinding>& findings) {
    std::uint64_t messages = 0;
    for (const ReportedConnection& connection : report) {
        for (const auto& [index, link] : connection.summary.links) {
            messages += link.messages;
        }
    }
    std::array<std::uint64_t, 3> by_severity{};
    for (const ReportedFinding& reported : findings) {
        ++by_severity[static_cast<std::size_t>(info(reported.finding->kind).severity)];
    }
    page.line(words("mqlens: ", counted(report.size(), "connection"), ", ", counted(messages, "message"),
                    "; ", counted(by_severity[0], "error"), ", ", counted(by_severity[1], "warning"), ", ",
                    counted(by_severity[2], "note")));
}

void print_finding_group(Page& page, const std::vector<ReportedFinding>& group) {
    const analysis::FindingSummary& first = *group.front().finding;
    std::uint64_t count = 0;
    for (const ReportedFinding& reported : group) {
        count += reported.finding->count;
    }
    page.line(words("  ", severity_name(info(first.kind).severity), ": ", info(first.kind).name,
                    count > 1 ? words(" ×", count) : "",
                    group.size() > 1 ? words(" in ", group.size(), " places, first") : "", " in ",
                    stream_text(*group.front().connection), ", frame ", first.packet));
    page.line("    " + first.text);
}

void print_findings(Page& page, const std::vector<ReportedFinding>& findings) {
    page.line();
    page.line(findings.empty() ? "No findings" : "Findings");
    auto groups = grouped(findings, max_findings, [](const ReportedFinding& one) {
        return std::tuple(one.finding->kind, one.finding->condition, one.finding->address);
    });
    if (groups.size() > max_findings) {
        // One group for each name: no kind of finding is ever left out.
        groups = grouped(findings, 0, [](const ReportedFinding& one) { return one.finding->kind; });
    }
    for (const auto& group : groups) {
        print_finding_group(page, group);
    }
    if (groups.size() < findings.size()) {
        page.line(words("  Left out: ", counted(findings.size() - groups.size(), "more finding"),
                        " like those above; -z mqlens,json lists all"));
    }
}

std::vector<std::string> link_row(const LinkSummary& link, const std::string& name) {
    std::string outcomes;
    for (const auto& [outcome, count] : link.outcomes) {
        outcomes += words(outcomes.empty() ? "" : ", ", count, " ", outcome_name(outcome));
    }
    const auto times = link.percentiles();
    return {std::string(link.sender ? direction_name(*link.sender) : "?"),
            link.address ? analysis::clipped(*link.address, 48) : "-",
            name,
            words(link.messages),
            analysis::size_text(link.bytes),
            words(link.unsettled),
            link.credit_left ? words(*link.credit_left) : "-",
            times ? words(times->p50, " / ", times->p99, " / ", times->max) : "-",
            link.stalled > analysis::Time{} ? words(link.stalled) : "-",
            outcomes.empty() ? "-" : outcomes};
}

void print_links(Page& page, const std::vector<const ReportedConnection*>& connections) {
    std::vector<const LinkSummary*> links;
    for (const ReportedConnection* connection : connections) {
        for (const auto& [index, link] : connection->summary.links) {
            links.push_back(&link);
        }
    }
    if (links.empty()) {
        return;
    }
    std::vector<std::pair<LinkSummary, std::size_t>> sums;
    for (const auto& group : grouped(links, max_links, [](const LinkSummary* link) {
             return std::pair(link->sender, link->address);
         })) {
        LinkSummary& sum = sums.emplace_back(*group.front(), group.size()).first;
        std::for_each(group.begin() + 1, group.end(), [&](const LinkSummary* link) { sum.absorb(*link); });
    }
    if (sums.size() > max_links) {
        const auto interest = [](const LinkSummary& link) {
            return std::tuple(link.stalled, link.unsettled, link.messages);
        };
        std::stable_sort(sums.begin(), sums.end(), [&](const auto& one, const auto& another) {
            return interest(one.first) > interest(another.first);
        });
    }
    std::vector<std::vector<std::string>> rows{{"Direction", "Address", "Link", "Messages", "Bytes",
                                                "Unsettled", "Credit", "Settle p50 / p99 / max", "Stalled",
                                                "Outcomes"}};
    for (const auto& [sum, count] : std::span(sums).first(std::min(sums.size(), max_links))) {
        rows.push_back(link_row(sum, count > 1
                                         ? counted(count, "link")
                                         : analysis::clipped(sum.name.value_or(words("#", sum.index)), 24)));
    }
    page.table(std::move(rows), 3);
    if (sums.size() > max_links) {
        page.line(words("    Left out: the links of ", sums.size() - max_links,
                        " quieter addresses; -z mqlens,json lists all"));
    }
}

void print_connection_group(Page& page, const std::vector<const ReportedConnection*>& group) {
    const ReportedConnection& first = *group.front();
    const bool is_alone = group.size() == 1;
    const bool is_one_host = std::all_of(group.begin(), group.end(), [&](const auto* one) {
        return one->host[Side::client] == first.host[Side::client];
    });
    page.line();
    page.line(words(
        "  ", is_alone ? stream_text(first) : words(group.size(), " connections like ", stream_text(first)),
        ": ", first.protocol_title, " over ", first.transport, ", ",
        is_alone      ? first.endpoint(Side::client)
        : is_one_host ? first.host[Side::client]
                      : "several hosts",
        " → ", first.endpoint(Side::server), ", ", first.ending));
    if (first.is_partly_decrypted) {
        page.line("    Partly encrypted, so not wholly checked: a packet is missing, or the key log lacks "
                  "one direction");
    } else if (first.is_encrypted) {
        page.line("    Encrypted, so not checked: capture the TLS handshake and give its key log (-o "
                  "tls.keylog_file:FILE)");
    }
    std::string details;
    for (const auto& [label, text] : {std::pair("client ", &first.product[Side::client]),
                                      {"broker ", &first.product[Side::server]},
                                      {"user ", &first.user},
                                      {"virtual host ", &first.virtual_host}}) {
        details += text->empty() ? "" : words(details.empty() ? "    " : ", ", label, *text);
    }
    if (!details.empty()) {
        page.line(details);
    }
    print_links(page, group);
}

void print_connections(Page& page, const Report& report) {
    std::vector<const ReportedConnection*> connections;
    for (const ReportedConnection& connection : report) {
        connections.push_back(&connection);
    }
    auto groups = grouped(connections, max_connections, [](const ReportedConnection* one) {
        return std::tuple(one->protocol, one->transport, one->endpoint(Side::server), one->product.sides,
                          one->user, one->virtual_host, one->ending, one->is_encrypted);
    });
    if (groups.size() > max_connections) {
        std::stable_partition(groups.begin(), groups.end(), [](const auto& group) {
            return std::any_of(group.begin(), group.end(), [](const auto* one) {
                return one->is_encrypted || !one->summary.findings.empty();
            });
        });
    }
    page.line();
    page.line("Connections");
    std::size_t shown = 0;
    for (const auto& group : std::span(groups).first(std::min(groups.size(), max_connections))) {
        print_connection_group(page, group);
        shown += group.size();
    }
    if (shown < report.size()) {
        page.line();
        page.line(words("  Left out: ", counted(report.size() - shown, "more connection"),
                        "; add a filter (-z mqlens,report,FILTER), or use -z mqlens,json"));
    }
}

} // namespace

void print_text(const Report& report, std::FILE* out) {
    Page page(out);
    if (report.empty()) {
        page.line("mqlens: no AMQP 1.0 or FireMQ traffic. If it is in TLS, give its key log (-o "
                  "tls.keylog_file:FILE);");
        page.line("if another protocol owns its port, use Decode As (-d tcp.port==PORT,amqp1).");
        return;
    }
    const std::vector<ReportedFinding> findings = findings_of(report);
    print_totals(page, report, findings);
    print_findings(page, findings);
    print_connections(page, report);
}

} // namespace mqlens::plugin
