// SPDX-License-Identifier: MIT
#include "report/table.hpp"
#include "report/text_parts.hpp"

namespace mqlens::report {
namespace {

// Further groups are left out.
constexpr std::size_t max_connections = 12;
constexpr std::size_t max_links = 12;

std::string address_text(const ReportedLink& link) {
    if (link.is_queue_unknown) {
        return unknown_queue_title(link.address);
    }
    return link.address.value_or(link.has_many_addresses ? "(several)" : "-");
}

std::string direction_text(const ReportedLink& link, const Terms& terms) {
    const std::string_view direction = link.sender ? direction_name(*link.sender) : "?";
    if (link.kind == LinkKind::presettled && terms.uses_acks) {
        return words(direction, link.sender == Side::client ? " (no confirms)" : " (no-ack)");
    }
    return link.kind == LinkKind::plain ? std::string(direction)
                                        : words(direction, " (", link_kind_name(link.kind), ")");
}

TableRow link_row(const LinkGroup& group, const Terms& terms, const Report& report) {
    const ReportedLink& link = group.sum;
    std::string outcomes;
    std::uint64_t stated = 0;
    for (const auto& [outcome, count] : link.outcomes) {
        outcomes += words(outcomes.empty() ? "" : ", ", count, " ", outcome_name(outcome));
        stated += count;
    }
    for (const auto& [count, what] :
         {std::pair<std::uint64_t, const char*>(link.rolled_back, " rolled back"),
          {link.refused, " refused"},
          {link.unconfirmed, " unconfirmed"},
          {link.empty_polls, link.empty_polls == 1 ? " empty poll" : " empty polls"}}) {
        outcomes += count > 0 ? words(outcomes.empty() ? "" : "; ", count, what) : "";
    }
    if (report.lacks(log::Omission::outcomes) && link.settle_times.size() > stated) {
        outcomes +=
            words(outcomes.empty() ? "" : ", ", link.settle_times.size() - stated, " accepted or released");
    }
    const auto times = link.settle_times.percentiles();
    return {direction_text(link, terms),
            address_text(link),
            group.count > 1 ? counted(group.count, terms.link_from(link.sender))
                            : shortened(link.name.value_or(words("#", link.index)), 27),
            words(link.messages),
            report.lacks(log::Omission::sizes) ? "-" : size_text(link.bytes),
            link.may_have_more_unsettled ? "?" : words(link.unsettled),
            link.credit_left ? words(*link.credit_left) : "-",
            percentiles_text(times, report),
            link.stalled > Time{} ? words(link.stalled) : "-",
            link.limited_by ? std::string(limit_name(*link.limited_by)) : "-",
            outcomes.empty() ? "-" : outcomes};
}

void print_links(TextLayout& page, const Groups<LinkGroup>& links, const Terms& terms, const Report& report) {
    std::vector<const LinkGroup*> groups = pointers_to(links.all());
    if (groups.empty()) {
        return;
    }
    const std::size_t omitted = keep_heaviest(groups, max_links, [](const LinkGroup* group) {
        return std::tuple(group->sum.stalled, group->sum.unsettled, group->sum.messages);
    });
    std::vector<TableRow> rows;
    rows.reserve(groups.size());
    for (const LinkGroup* group : groups) {
        rows.push_back(link_row(*group, terms, report));
    }
    shorten_names(rows, 1, 48);
    page.table({{"Direction"},
                {"Address"},
                {terms.uses_acks ? "Name" : "Link", false, 2},
                {"Messages", true},
                {"Bytes", true, 1},
                {terms.uses_acks ? "Unacked" : "Unsettled", true},
                {terms.uses_prefetch ? "Prefetch left" : "Credit", true, 4},
                {terms.uses_acks ? "Ack p50 / p99 / max" : "Settle p50 / p99 / max", true, 3},
                {"Stalled", true, 6},
                {"Limited by", false, 7},
                {"Outcomes", false, 5}},
               std::move(rows));
    for (const LinkGroup* group : groups) {
        if (const ReportedLink& sum = group->sum; sum.filter) {
            page.line(words("    Filter on ", shortened(sum.address.value_or("-"), 48), ": ",
                            redacted_excerpt(*sum.filter, preview_size)));
        }
    }
    if (omitted > 0) {
        page.line(words("    Left out: ", omitted,
                        omitted == 1 ? " quieter address. " : " quieter addresses. ", json_lists_all));
    }
}

std::string route_text(const ConnectionGroup& group) {
    const ReportedConnection& first = group.first;
    if (first.is_from_log) {
        return first.hostname.empty() ? "" : " to " + first.hostname;
    }
    return words(" over ", first.transport, ", ",
                 group.count == 1            ? first.endpoint(Side::client)
                 : group.has_one_client_host ? first.host[Side::client]
                                             : "several hosts",
                 " → ", first.endpoint(Side::server));
}

// "blocked by an alarm; consumes orders (prefetch 5); 5 unacknowledged".
std::string text_of(const ConnectionAtBroker& connection) {
    constexpr std::size_t most_named = 3;
    const std::size_t count = connection.consumers.size();
    std::string text = connection.is_blocked ? "blocked by an alarm" : "";
    // The broker does not tie an AMQP 1.0 consumer to its connection, so there may be some all the same.
    if (count == 0) {
        return text;
    }
    text += text.empty() ? "" : "; ";
    for (std::size_t at = 0; at < std::min(count, most_named); ++at) {
        const ConnectionAtBroker::Consumer& consumer = connection.consumers[at];
        text += words(at == 0 ? "consumes " : ", ", shortened(consumer.queue, 48), " (",
                      !consumer.acknowledges   ? "no acks"
                      : consumer.prefetch == 0 ? "no prefetch"
                                               : words("prefetch ", consumer.prefetch),
                      ")");
    }
    return words(text, count > most_named ? words(" and ", count - most_named, " more") : "",
                 connection.unacknowledged ? words("; ", *connection.unacknowledged, " unacknowledged") : "");
}

void print_connection_group(TextLayout& page, const ConnectionGroup& group, const Report& report) {
    const ReportedConnection& first = group.first;
    const bool is_alone = group.count == 1;
    const bool has_span = is_alone && !report.lacks(log::Omission::times);
    page.line();
    page.line(words("  ",
                    is_alone ? stream_text(first.stream)
                             : words(group.count, " connections like ", stream_text(first.stream)),
                    ": ", protocol_title(first), route_text(group), ", ",
                    has_span ? words("from ", clock_text(first.started),
                                     first.ended_by ? " for " : ", with packets for ", first.lasted, ", ")
                             : "",
                    first.ending));
    if (first.is_encrypted) {
        page.line(group.first_has_links ? "    Partly encrypted, so not wholly checked"
                                        : "    Encrypted, so not checked");
    }
    const std::string name = is_alone ? shortened(first.client_name, 40) : "";
    const std::string& product = first.product[Side::client];
    const std::string client =
        name.empty() || product.empty() ? name + product : words(name, " (", product, ")");
    std::string details;
    for (const auto& [label, text] : {std::pair("client ", &client),
                                      {"broker ", &first.product[Side::server]},
                                      {"user ", &first.user},
                                      {"virtual host ", &first.virtual_host}}) {
        details += text->empty() ? "" : words(details.empty() ? "    " : ", ", label, *text);
    }
    if (!details.empty()) {
        page.line(details);
    }
    const bool needs_state = is_alone && first.at_broker && (first.is_encrypted || first.has_late_start);
    if (const std::string known = needs_state ? text_of(*first.at_broker) : ""; !known.empty()) {
        page.line("    By the broker's state: " + known);
    }
    print_links(page, group.links, first.terms(), report);
}

} // namespace

void print_connections(TextLayout& page, const Report& report) {
    std::vector<const ConnectionGroup*> groups = pointers_to(report.overview.groups.all());
    if (groups.size() > max_connections) {
        std::stable_partition(groups.begin(), groups.end(), [](const ConnectionGroup* group) {
            return group->first.is_encrypted || group->has_findings;
        });
        groups.resize(max_connections);
    }
    page.line();
    page.heading("Connections");
    std::size_t omitted = report.overview.connections();
    for (const ConnectionGroup* group : groups) {
        print_connection_group(page, *group, report);
        omitted -= group->count;
    }
    if (omitted > 0) {
        page.line();
        page.line(words("  Left out: ", counted(omitted, "more connection"),
                        ". In tshark, a filter (-z mqlens,report,FILTER) chooses others. ", json_lists_all));
    }
}

} // namespace mqlens::report
