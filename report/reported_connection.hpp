// SPDX-License-Identifier: MIT
//
// A report's rows for connections and links.
#pragma once

#include "analysis/model/durations.hpp"
#include "analysis/model/message.hpp"
#include "analysis/stream/protocol.hpp"
#include "report/model_names.hpp"

namespace mqlens::report {

/// How often each outcome was given. It lists only those that were, in their order: most links see just one.
class OutcomeCounts {
public:
    void add(Outcome outcome, std::uint64_t count = 1);

    [[nodiscard]] std::uint64_t at(Outcome outcome) const;
    [[nodiscard]] auto begin() const { return counts_.begin(); }
    [[nodiscard]] auto end() const { return counts_.end(); }

private:
    using Count = std::pair<Outcome, std::uint64_t>;

    std::vector<Count> counts_;
};

/// What adds up over the messages of a link, or of several.
struct LinkFigures {
    std::uint64_t messages = 0;
    std::uint64_t bytes = 0;
    /// Messages whose outcome did not hold: undone with a transaction, refused by the sender, or not settled
    /// in time.
    std::uint64_t rolled_back = 0;
    std::uint64_t refused = 0;
    std::uint64_t unconfirmed = 0;
    OutcomeCounts outcomes = {};
    Durations settle_times = {};
    Time stalled{};
    /// As of its last frame that knew; of several links, the least.
    std::optional<std::uint32_t> credit_left = {};

    void absorb(const LinkFigures& another);
};

struct ReportedLink : LinkFigures {
    std::uint32_t index = 0;
    std::optional<std::string> name = {};
    std::optional<std::string> address = {};
    std::optional<Side> sender = {};
    LinkKind kind = LinkKind::plain;
    std::optional<std::string> filter = {};
    /// It has none of its own, and its messages went to several.
    bool has_many_addresses = false;
    /// It consumes, and the address is at best where its messages were sent to.
    bool is_queue_unknown = false;
    /// Like the times to settle, but a message that is still unsettled counts with the time that it has
    /// waited.
    std::optional<Percentiles> waits = {};
    std::uint64_t unsettled = 0;
    /// The capture may lack the outcomes of further messages, or does not show whether they get any.
    bool may_have_more_unsettled = false;
    /// Of several links, that of the first busy one.
    std::optional<Limit> limited_by = {};
    std::uint64_t empty_polls = 0;
};

/// What the broker's state says of a connection.
struct ConnectionAtBroker {
    struct Consumer {
        std::string queue;
        std::uint64_t channel = 0;
        /// 0 for no limit.
        std::uint64_t prefetch = 0;
        bool acknowledges = false;
    };

    std::vector<Consumer> consumers = {};
    /// On all its channels.
    std::optional<std::uint64_t> unacknowledged = {};
    bool is_blocked = false;
};

struct ReportedConnection {
    ConnectionId id = 0;
    std::optional<std::uint32_t> stream;
    /// Null if none of its frames could be read.
    const analysis::stream::Protocol* protocol = nullptr;
    std::string_view transport;
    BothSides<std::string> host;
    BothSides<std::uint16_t> port;
    BothSides<std::string> product;
    std::string client_name;
    std::string user;
    std::string hostname;
    std::string virtual_host;
    Time started{};
    Time lasted{};
    std::string ending;
    std::optional<Side> ended_by;
    /// Some or all of it stayed encrypted.
    bool is_encrypted = false;
    bool has_findings = false;
    bool has_late_start = false;
    /// It then has no addresses.
    bool is_from_log = false;
    /// Unknown if none could be read.
    std::optional<std::uint64_t> frames;
    std::vector<ReportedLink> links;
    /// Null unless the broker's state has it.
    std::shared_ptr<const ConnectionAtBroker> at_broker;

    [[nodiscard]] Terms terms() const { return protocol != nullptr ? protocol->terms : Terms{}; }
    [[nodiscard]] std::string endpoint(Side side) const {
        return is_from_log ? "" : host[side] + ":" + std::to_string(port[side]);
    }
};

} // namespace mqlens::report
