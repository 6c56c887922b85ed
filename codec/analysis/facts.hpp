// SPDX-License-Identifier: MIT
//
// What the trackers learn, in the same terms for both protocols. These are plain values at stable addresses,
// owned by a Ledger. A later frame may add to an earlier one (its answer, its outcome), and nothing else
// changes them. There is one Facts per frame and one Delivery per message, so both are kept small.
#pragma once

#include "analysis/finding.hpp"

#include <algorithm>
#include <optional>
#include <vector>

namespace mqlens::analysis {

enum class Side : std::uint8_t { client, server };

constexpr Side other(Side side) {
    return side == Side::client ? Side::server : Side::client;
}

template <typename T>
struct BothSides {
    std::array<T, 2> sides{};

    T& operator[](Side side) { return sides[static_cast<std::size_t>(side)]; }
    const T& operator[](Side side) const { return sides[static_cast<std::size_t>(side)]; }
};

inline constexpr std::array both_sides{Side::client, Side::server};

struct Moment {
    std::uint32_t packet = 0;
    Time time{}; ///< Since the Unix epoch.
};

struct Facts;
struct Delivery;

/// Rises each time frames may have been missed. What was learnt in an earlier epoch blames nobody.
using Epoch = std::uint32_t;

struct Connection {
    Protocol protocol{};
    BothSides<std::string> product = {};
    std::string user = {};
    std::string virtual_host = {};
    /// The first `close`, or fatal error.
    const Facts* closed_by = nullptr;
    std::string close_condition = {};
    std::vector<Link*> links = {};
};

struct SentenceCount {
    std::uint64_t total = 0;
    std::uint64_t kinds = 0; ///< One bit for each Kind.
};

/// An AMQP link; a FireMQ subscription, queue read by `get`, or exchange published to.
struct Link {
    std::uint32_t index = 0;
    std::optional<Side> sender = {};
    std::optional<std::string> name = {};
    const std::string* address = nullptr;
    /// It carries tokens, so its bodies stay out of exports.
    bool carries_secrets = false;
    /// It is to `$cbs` or `$management`.
    bool is_management = false;
    bool has_ended = false;
    /// The packet in which its sender promised to send only settled messages, or 0.
    std::uint32_t presettled_in = 0;

    /// The messages that await an outcome, as of `epoch`: a queue that keeps settled ones until they reach
    /// its front.
    Epoch epoch = 0;
    std::uint32_t awaiting = 0;
    Delivery* oldest = nullptr;
    Delivery* newest = nullptr;

    SentenceCount sentences = {};
};

enum class Outcome : std::uint8_t {
    none,
    accepted,
    rejected,
    released,
    modified,
    declared,
    confirmed,
    nacked,
    returned,
    acked,
    requeued,
};

constexpr std::string_view outcome_name(Outcome outcome) {
    constexpr auto names =
        std::to_array<std::string_view>({"", "accepted", "rejected", "released", "modified", "declared",
                                         "confirmed", "nacked", "returned", "acked", "requeued"});
    return names[static_cast<std::size_t>(outcome)];
}

struct Transaction {
    const Facts* declared_in = nullptr;
    const Delivery* discharge = nullptr;
    bool rolls_back = false;
};

/// What few messages have.
struct DeliveryDetails {
    struct Part {
        const Facts* frame = nullptr;
        std::uint32_t size = 0;
    };

    /// Of a message sent in several transfers. The bytes are kept only if all of them were captured.
    std::vector<Part> parts;
    std::vector<std::uint8_t> bytes;
    const Facts* rpc_request = nullptr;
    const Facts* rpc_response = nullptr;
    const Facts* returned_in = nullptr;
    const Transaction* transaction = nullptr;
};

struct Delivery {
    enum class State : std::uint8_t { in_progress, whole, aborted, incomplete };

    /// The frame that completes it, or the latest so far.
    Facts* sent = nullptr;
    const Facts* settled_by = nullptr;
    /// The next of the messages that the same frame settled.
    const Delivery* next_settled = nullptr;
    Delivery* next_on_link = nullptr;
    const std::string* address = nullptr;
    const std::string* content_type = nullptr;
    DeliveryDetails* details = nullptr;
    std::optional<std::uint64_t> id = {}; ///< The delivery-id, `seq` or tag.
    std::uint64_t size = 0;
    Epoch epoch = 0;
    State state = State::in_progress;
    Outcome outcome = Outcome::none;
    bool awaits_outcome : 1 = false;
    bool is_batch : 1 = false;
    bool is_opaque : 1 = false;   ///< Of a message format that we do not know.
    bool is_readable : 1 = false; ///< Not opaque, and not past the limit of reassembly.
    bool is_compressed : 1 = false;
    bool is_secret : 1 = false;
};

/// A finding on a frame, the latest first. An echo repeats on this frame what is counted on another.
struct Mark {
    const Finding* finding = nullptr;
    Mark* next = nullptr;
    bool is_echo = false;
};

struct Facts {
    enum class Role : std::uint8_t {
        other,
        request,    ///< `partner` is its answer, if one came.
        response,   ///< `partner` is its request, as it also is for a message that answers one.
        part,       ///< It carries some of `delivery`.
        message,    ///< It completes `delivery`.
        settlement, ///< `delivery` is the first that it settles.
        bounce,     ///< It hands `delivery` back.
    };

    Time time{};
    std::uint32_t packet = 0;
    Side side{};
    Role role = Role::other;
    /// The performative's code, the op, or one of the constants below.
    std::uint16_t type = no_type;
    std::optional<std::uint32_t> credit_left = {};
    std::optional<std::uint32_t> window_left = {};
    Link* link = nullptr;
    Delivery* delivery = nullptr;
    const Facts* partner = nullptr;
    Mark* marks = nullptr;

    static constexpr std::uint16_t no_type = 0x100; ///< Bytes that do not decode.
    static constexpr std::uint16_t greeting = 0x101;
    static constexpr std::uint16_t heartbeat = 0x102;

    /// The message that this frame carries all or part of.
    [[nodiscard]] const Delivery* carried() const {
        return role == Role::part || role == Role::message ? delivery : nullptr;
    }
    /// The first of the messages that this frame settles.
    [[nodiscard]] const Delivery* settled() const { return role == Role::settlement ? delivery : nullptr; }
};

/// Of a message that has been settled. A receiver may settle one before its last transfer.
inline Time settle_time(const Delivery& delivery) {
    return std::max(delivery.settled_by->time - delivery.sent->time, Time{});
}

} // namespace mqlens::analysis
