// SPDX-License-Identifier: MIT
#include "cli/reporting/analyser.hpp"

#include "capture/tls/session.hpp"
#include "cli/input/state_files.hpp"
#include "report/html/html.hpp"

namespace mqlens::cli {
namespace {

analysis::stream::Options for_command(analysis::stream::Options options, capture::KeyLog& keys,
                                      bool has_files,
                                      const std::shared_ptr<const analysis::state::BrokerState>& state) {
    options.broker_state = [&state] { return state.get(); };
    options.has_key_log = [&keys, has_files] { return has_files || !keys.is_empty(); };
    options.new_decryptor = [&keys] { return std::make_unique<capture::TlsSession>(keys); };
    options.pairs_replies = false;
    return options;
}

} // namespace

Analyser::Analyser(Preferences preferences, Keeps keeps)
    : key_log_files_(preferences.key_logs),
      analysis_(
          for_command(std::move(preferences.analysis), keys_, !preferences.key_logs.empty(), broker_state_),
          keeps == Keeps::frames ? static_cast<analysis::Sink&>(history_.emplace()) : totals_, *this) {
    key_log_files_.supply(keys_);
    if (const auto snapshot = read_state_files(preferences.broker_states)) {
        broker_state_ = std::make_shared<const analysis::state::BrokerState>(snapshot->state());
    }
}

void Analyser::finish(std::vector<std::string> early_ends, analysis::Time end) {
    early_ends_ = std::move(early_ends);
    end_ = std::max(end, feeder_.end());
    analysis_.table.flush();
    if (history_) {
        totals_ = report::totals_of(*history_, [](analysis::FrameId) { return true; });
    }
}

report::Report Analyser::report(report::ReportOptions options) const {
    report::Report report;
    totals_.add_to(report, analysis_, end_, nullptr, options);
    report.coverage.has_no_packets = feeder_.frames() == 0;
    report.coverage.dropped_packets = feeder_.dropped_packets();
    report.coverage.unreadable_packets = feeder_.unread_packets().counts();
    report.coverage.early_ends = early_ends_;
    report.coverage.with_unknown_owner = unknown_owners_;
    return report;
}

std::string Analyser::page_of(const report::Report& report, const report::Verdict& verdict) const {
    return report::html_of({report, *history_, analysis_, end_}, verdict);
}

} // namespace mqlens::cli
