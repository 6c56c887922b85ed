// SPDX-License-Identifier: MIT
#pragma once

#include "analysis/traffic/history.hpp"
#include "capture/feeder.hpp"
#include "cli/arguments/preferences.hpp"
#include "cli/input/key_log_files.hpp"
#include "report/totals.hpp"
#include "report/verdict.hpp"

namespace mqlens::cli {

/// The analysis of one capture, with the user's keys and preferences.
class Analyser final : private analysis::stream::Observer {
public:
    /// Only the page needs every frame. The other forms of the report need totals, which take less memory.
    enum class Keeps : std::uint8_t { totals, frames };

    /// Throws if a key log or the broker's state cannot be read.
    Analyser(Preferences preferences, Keeps keeps);

    /// Call it before the first record.
    void add_listener(analysis::Sink& listener) { analysis_.add_listener(listener); }
    void feed(const capture::Record& record) { feeder_.feed(record); }
    /// It takes the place of the one from the preferences. Call it between records.
    void set_broker_state(std::shared_ptr<const analysis::state::BrokerState> state) {
        if (state != broker_state_) {
            broker_state_ = std::move(state);
            analysis_.see_new_state();
        }
    }
    /// So many connections were left out of a recording although they may be the program's.
    void set_unknown_owners(std::uint64_t connections) { unknown_owners_ = connections; }
    /// As KeyLog::limit_growth(). What the key logs held at the start stays.
    void limit_growth_of_keys(std::size_t handshakes) { keys_.limit_growth(handshakes); }
    /// It must keep totals.
    void forget_old(analysis::Time now) { totals_.forget_old(analysis_, retention_, now); }
    [[nodiscard]] bool has_much_to_forget() const { return analysis_.has_much_to_forget(retention_); }
    /// No more records will come. `early_ends` has a sentence for each input that ended before it should.
    /// Silences last until the latest packet, or until `end` if that is later.
    void finish(std::vector<std::string> early_ends, analysis::Time end = {});

    [[nodiscard]] report::Report report(report::ReportOptions options) const;
    /// It must keep frames.
    [[nodiscard]] std::string page_of(const report::Report& report, const report::Verdict& verdict) const;

    [[nodiscard]] const analysis::diagnosis::Analysis& analysis() const { return analysis_; }
    [[nodiscard]] const capture::Feeder& feeder() const { return feeder_; }

private:
    KeyLogFiles key_log_files_;
    capture::KeyLog keys_;
    std::shared_ptr<const analysis::state::BrokerState> broker_state_;
    std::optional<analysis::traffic::History> history_;
    report::Totals totals_;
    analysis::diagnosis::Analysis analysis_;
    capture::Feeder feeder_{analysis_.table, keys_};
    analysis::diagnosis::Retention retention_;
    std::vector<std::string> early_ends_;
    std::uint64_t unknown_owners_ = 0;
    analysis::Time end_{};
};

} // namespace mqlens::cli
