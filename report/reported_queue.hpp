// SPDX-License-Identifier: MIT
#pragma once

#include "analysis/model/durations.hpp"
#include "analysis/state/broker_state.hpp"
#include "report/model_names.hpp"

#include <string>

namespace mqlens::report {

/// Where a queue or a route is. Empty text is unknown.
struct Location {
    /// The broker's name, or else its address.
    std::string broker = {};
    std::string virtual_host = {};

    auto operator<=>(const Location&) const = default; // NOLINT(modernize-use-nullptr): a false alarm.
};

struct ReportedConsumer {
    std::optional<std::uint32_t> stream;
    std::uint32_t link = 0;
    std::string client;
    std::string client_name;
    std::uint64_t delivered = 0;
};

/// Each figure is empty where it cannot be known.
struct ReportedQueue {
    /// Empty if the capture does not show it. The row is then of one consumer's queue.
    std::optional<std::string> address = {};
    /// Its address, or else words that tell it from others.
    std::string title = {};
    Location location = {};
    std::optional<std::uint64_t> published = {};
    std::optional<std::uint64_t> delivered = {};
    std::optional<std::uint64_t> redelivered = {};
    std::uint32_t most_attempts = 0;
    std::optional<std::uint64_t> waiting = {};
    std::optional<Time> oldest_waiting = {};
    /// Of the messages that could be timed.
    Durations waits = {};
    /// The highest figures if the guesses are right. They are not shown, but a gate below them cannot pass.
    Time longest_wait_with_guesses = {};
    std::uint32_t most_attempts_with_guesses = 0;
    std::vector<ReportedConsumer> consumers = {};
    /// No publish in the capture is known to have gone into it.
    bool lacks_publisher = false;
    bool gets_dead_letters = false;
    /// Its figures at the moment of the broker's state.
    std::optional<analysis::state::Queue> at_broker = {};

    /// To the consumers that are listed.
    [[nodiscard]] std::uint64_t seen_deliveries() const;
    /// Empty if a message that could not be timed seems to have waited longer than all that were.
    [[nodiscard]] std::optional<Percentiles> wait_percentiles() const;
};

struct ReportedRoute {
    /// Empty for the links whose attach is not in the capture.
    std::optional<std::string> address = {};
    Location location = {};
    std::vector<std::string> publishers = {};
    std::uint64_t published = 0;
    std::uint64_t refused = 0;
    /// Of those publishes, the ones that were seen delivered.
    std::uint64_t delivered = 0;
    /// The titles of those that it is known to lead to.
    std::vector<std::string> queues = {};
    /// None of those has a consumer in the capture.
    bool lacks_consumer = true;
    /// By the broker's state, its messages reach no queue, or only queues without a consumer.
    enum class Lack : std::uint8_t { nothing, queue, consumer };
    Lack lack_by_state = Lack::nothing;

    [[nodiscard]] std::uint64_t undelivered() const { return published - refused - delivered; }
    /// Where there is no room for all, those with the highest are shown.
    [[nodiscard]] auto weight() const { return std::pair(published - delivered, published); }
};

} // namespace mqlens::report
