// SPDX-License-Identifier: GPL-2.0-or-later
//
// Gathers the report. The tap only notes which frames pass the filter: outcomes and the lengths of silences
// come later, so the sums are made at the end.
#include "plugin/taps/report.hpp"

#include "analysis/words.hpp"
#include "plugin/epan/calls.hpp"
#include "plugin/taps/taps.hpp"
#include "plugin/transport/capture.hpp"

extern "C" {
#include <epan/stat_tap_ui.h>
#include <epan/to_str.h>
}

#include <cstdlib>
#include <list>

namespace mqlens::plugin {
namespace {

using analysis::Ending;
using analysis::words;
using Printer = void (*)(const Report&, std::FILE*);

std::string host_text(const address& host) {
    char* text = address_to_str(nullptr, &host);
    std::string copy = host.type == AT_IPv6 ? words("[", text, "]") : text;
    wmem_free(nullptr, text);
    return copy;
}

std::string ending_text(const analysis::Connection* facts, Ending::How how) {
    if (facts != nullptr && facts->closed_by != nullptr) {
        return words("closed by ", analysis::object(facts->closed_by->side),
                     facts->close_condition.empty() ? "" : ": ", facts->close_condition);
    }
    if (how == Ending::How::still_open) {
        return "still open";
    }
    return words(how == Ending::How::reset ? "TCP reset" : "TCP FIN",
                 facts != nullptr ? " without a close" : "");
}

class Gatherer {
public:
    explicit Gatherer(Printer printer) : printer_(printer) {}

    void select(const TapRecord& record) {
        const auto [at, is_new] = index_.try_emplace(record.connection, selected_.size());
        if (is_new) {
            selected_.push_back({record.connection, {}});
        }
        for (const Frame& frame : record.frames) {
            selected_[at->second].frames.push_back(frame.facts);
        }
    }

    void see_time(analysis::Time time) { capture_end_ = std::max(capture_end_, time); }

    void save() {
        for (const Selected& selected : selected_) {
            // TLS that was decrypted after all, and held something else, is none of our business.
            if (selected.connection->tracker || selected.connection->is_undecrypted()) {
                report_.push_back(sum_up(*selected.connection, selected.frames));
            }
        }
        selected_.clear();
        index_.clear();
    }

    void clear() { *this = Gatherer(printer_); }

    void print() {
        save();
        printer_(report_, stdout);
    }

private:
    struct Selected {
        const Connection* connection;
        std::vector<const analysis::Facts*> frames;
    };

    [[nodiscard]] ReportedConnection sum_up(const Connection& connection,
                                            const std::vector<const analysis::Facts*>& frames) const {
        ReportedConnection reported;
        reported.stream = connection.tcp.stream();
        reported.protocol = connection.dissector->identity.filter_name;
        reported.protocol_title = connection.dissector->identity.title;
        reported.transport = connection.transport();
        reported.is_partly_decrypted = connection.is_partly_decrypted();
        reported.is_encrypted = connection.is_undecrypted() || reported.is_partly_decrypted;
        for (const Side side : analysis::both_sides) {
            reported.host[side] = host_text(connection.endpoints[side].host);
            reported.port[side] = connection.endpoints[side].port;
        }
        const analysis::Connection* facts = connection.tracker ? &connection.tracker->connection() : nullptr;
        reported.ending =
            ending_text(connection.is_undecrypted() ? nullptr : facts, connection.tcp.how_ended());
        if (facts != nullptr) {
            reported.product = facts->product;
            reported.user = facts->user;
            reported.virtual_host = facts->virtual_host;
            const analysis::Conclusion conclusion =
                connection.tracker->conclude(connection.ending(capture_end_));
            for (const analysis::Facts* frame : frames) {
                reported.summary.add(*frame, conclusion);
            }
        }
        return reported;
    }

    Printer printer_;
    std::vector<Selected> selected_;
    std::unordered_map<const Connection*, std::size_t> index_;
    analysis::Time capture_end_{};
    Report report_;
};

std::list<Gatherer> gatherers;

Gatherer& gatherer_of(void* data) {
    return *static_cast<Gatherer*>(data);
}

tap_packet_status on_frames(void* gatherer, packet_info*, epan_dissect_t*, const void* record, tap_flags_t) {
    epan::shielded([&] { gatherer_of(gatherer).select(*static_cast<const TapRecord*>(record)); });
    return TAP_PACKET_DONT_REDRAW;
}

tap_packet_status on_any_packet(void* gatherer, packet_info* pinfo, epan_dissect_t*, const void*,
                                tap_flags_t) {
    gatherer_of(gatherer).see_time(epan::from_nstime(pinfo->abs_ts));
    return TAP_PACKET_DONT_REDRAW;
}

void exit_on_error(GString* error, std::string_view option) {
    if (error != nullptr) {
        g_printerr("tshark: Couldn't register %s: %s\n", option.data(), error->str);
        std::exit(EXIT_FAILURE);
    }
}

void start(std::string_view option, std::string_view argument, Printer printer) {
    // `argument` is the option itself, then perhaps a comma and a filter.
    const std::string_view rest = argument.substr(option.size());
    if (!rest.empty() && rest.front() != ',') {
        exit_on_error(g_string_new("only a comma and a display filter may follow"), option);
    }
    Gatherer* gatherer = &gatherers.emplace_back(printer);
    exit_on_error(register_tap_listener(
                      "mqlens", gatherer, rest.empty() ? nullptr : rest.data() + 1, TL_REQUIRES_NOTHING,
                      [](void* data) { gatherer_of(data).clear(); }, on_frames,
                      [](void* data) { epan::shielded([&] { gatherer_of(data).print(); }); }, nullptr),
                  option);
    exit_on_error(register_tap_listener("frame", gatherer, nullptr, TL_REQUIRES_NOTHING, nullptr,
                                        on_any_packet, nullptr, nullptr),
                  option);
}

template <Printer Print>
void register_option(const char* option) {
    static stat_tap_ui ui{};
    ui.group = REGISTER_STAT_GROUP_GENERIC;
    ui.cli_string = option;
    ui.tap_init_cb = [](const char* argument, void*) {
        start(ui.cli_string, argument, Print);
        return static_cast<epan::TapInitResult>(true);
    };
    register_stat_tap_ui(&ui, nullptr);
}

} // namespace

std::vector<ReportedFinding> findings_of(const Report& report) {
    std::vector<ReportedFinding> findings;
    for (const ReportedConnection& connection : report) {
        for (const analysis::FindingSummary& finding : connection.summary.findings) {
            findings.push_back({&finding, &connection});
        }
    }
    std::stable_sort(findings.begin(), findings.end(),
                     [](const ReportedFinding& one, const ReportedFinding& another) {
                         return std::pair(info(one.finding->kind).severity, one.finding->packet) <
                                std::pair(info(another.finding->kind).severity, another.finding->packet);
                     });
    return findings;
}

std::string_view severity_name(analysis::Severity severity) {
    constexpr auto names = std::to_array<std::string_view>({"error", "warning", "note"});
    return names[static_cast<std::size_t>(severity)];
}

std::string_view direction_name(Side sender) {
    return sender == Side::client ? "publish" : "consume";
}

void register_report() {
    register_option<print_text>("mqlens,report");
    register_option<print_json>("mqlens,json");
}

void save_report_data() {
    for (Gatherer& gatherer : gatherers) {
        gatherer.save();
    }
}

} // namespace mqlens::plugin
