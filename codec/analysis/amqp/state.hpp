// SPDX-License-Identifier: MIT
//
// The live state of an AMQP connection. Each side numbers its own channels and handles, so each has its own
// half of a session or link, and a state lives for as long as either side's number refers to it.
#pragma once

#include "analysis/amqp/allowance.hpp"
#include "analysis/silences.hpp"

#include <mqlens/amqp/frame.hpp>

#include <memory>

namespace mqlens::analysis {

/// A limit that one side set for the other, and the packet that did.
struct Announced {
    std::uint64_t value = 0;
    std::uint32_t packet = 0;
};

/// The numbers that one side has in use, and where it last gave up the others.
template <typename State>
struct Numbering {
    struct Slot {
        std::shared_ptr<State> state;
        std::uint32_t packet = 0; ///< That took the number or gave it up; 0 if we met it already in use.
        Epoch epoch = 0;
    };

    std::map<std::uint32_t, Slot> slots;
    std::optional<Announced> maximum;
};

/// A delivery whose last transfer has not come yet.
struct Unfinished {
    Delivery* delivery = nullptr;
    std::optional<std::string> tag = {};
    std::optional<std::uint32_t> format = {};
    std::uint32_t losses = 0; ///< The sender's, when it began.
    bool has_start = true;    ///< False if the capture joined it midway.
    bool is_certain = true;   ///< False if it only looks like the start of a message.
    bool keeps_bytes = true;
    bool is_settled = false;
    bool is_over_announced_size = false;
};

struct LinkState {
    struct End {
        std::optional<std::uint32_t> handle;
        Facts* attach = nullptr;
        Facts* detach = nullptr;
    };

    Link* link = nullptr;
    BothSides<End> ends;
    Allowance credit;
    /// The terminus on the client's side, by which a request may name this link as its reply-to.
    const std::string* client_address = nullptr;
    std::optional<Announced> max_message_size;
    std::unique_ptr<Unfinished> unfinished;
    Waits::Ticket attach_wait = 0;
    Waits::Ticket credit_wait = 0;
    Waits::Ticket drain_wait = 0;
    Epoch epoch = 0;
    /// The side that answered the attach without a terminus, until traffic shows that it meant no refusal.
    std::optional<Side> may_refuse;
    /// The sender's losses when it was last seen between two deliveries.
    std::optional<std::uint32_t> between_deliveries_at;

    bool is_coordinator = false;
    bool is_drained = false;
    bool is_guessed = false; ///< Its ends were paired on weak evidence.
    bool closes = false;     ///< Detached for good, rather than suspended.
    bool is_stopped = false; ///< One side has detached it, or ended its session.
};

/// A link is its sender and its name.
using LinkKey = std::pair<Side, std::string>;

struct Session {
    /// One side's part, and the transfers that it sends.
    struct Half {
        std::optional<std::uint16_t> channel;
        Facts* begin = nullptr;
        Facts* end = nullptr;
        Numbering<LinkState> handles;
        Allowance window;
        Waits::Ticket window_wait = 0;
        std::uint32_t sending_links = 0;
        /// By unwrapped delivery-id: the deliveries that the other side has not yet given an outcome.
        std::map<std::int64_t, Delivery*> deliveries;
        /// A ring of the latest ids among them that were sent settled.
        std::vector<std::int64_t> presettled;
        std::size_t oldest_presettled = 0;
        std::int64_t latest_delivery_id = 0;
        bool knows_next_delivery_id = false;
        /// A disposition from the other half has fitted, so the two do belong together.
        bool has_been_settled = false;
    };

    BothSides<Half> halves;
    /// Links that one side has attached.
    std::multimap<LinkKey, std::shared_ptr<LinkState>> half_attached;
    /// Links of which only one end has been seen, in a session whose start was missed.
    std::vector<std::shared_ptr<LinkState>> unpaired;
    Waits::Ticket begin_wait = 0;
    Epoch epoch = 0;
    bool is_exact = false;  ///< Every frame since the first begin has been seen.
    bool is_paired = false; ///< A begin has said which channels belong together.
    bool is_guessed = false;
};

/// Guessing which halves belong together looks at no more than this many.
inline constexpr std::size_t max_unpaired = 64;

} // namespace mqlens::analysis
