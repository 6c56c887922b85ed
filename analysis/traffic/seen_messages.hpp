// SPDX-License-Identifier: MIT
//
// The latest messages on the wire. There are very many, so they are small, and name one another by id: one
// that has been forgotten is then simply not found.
#pragma once

#include "analysis/model/by_index.hpp"
#include "analysis/model/forgotten.hpp"
#include "analysis/model/message.hpp"

#include <functional>
#include <utility>
#include <variant>

namespace mqlens::analysis::traffic {

struct Route;
struct Queue;

/// A message on the wire. As such, it is a batch, or not yet whole.
struct SeenMessage {
    /// A hash of its id and body.
    std::uint64_t key = 0;
    Time time = {};
    HeldLink link = {};
    MessageId id = 0;
    FrameId frame = 0;
    std::uint32_t packet = 0;
    std::uint32_t journey = 0;
    /// These two are kept up only by the sighting that its key finds.
    MessageId next_in_bucket = no_message;
    MessageId latest_delivery = no_message;
    /// By how much the id of the one before it on its link is less, or 0.
    std::uint32_t since_previous = 0;
    Outcome outcome = Outcome::none;
    bool is_indexed : 1 = false;
    /// Other messages have had its key.
    bool is_repeat : 1 = false;
    bool is_settled : 1 = false;
    bool is_presettled : 1 = false;
    bool is_uncommitted : 1 = false;
    /// It was rolled back, or the broker ignored it.
    bool is_undone : 1 = false;

    [[nodiscard]] FrameRef sent() const {
        return {time, frame, packet, link->connection, unreadable_type, link->sender.value_or(Side::client)};
    }
    [[nodiscard]] bool is_refused() const {
        return is_undone || (outcome != Outcome::none && !is_success(outcome));
    }
    [[nodiscard]] bool is_accepted() const {
        return !is_refused() && !is_uncommitted && (is_presettled || outcome != Outcome::none);
    }
};

struct SeenBatch : SeenMessage {
    MessageId first_member = no_message;
    MessageId last_member = no_message;
};

struct SeenPublish : SeenMessage {
    bool is_delivered : 1 = false;
    bool is_scheduled : 1 = false;
    /// It has an ordinal, and has not been refused or passed on.
    bool is_counted : 1 = false;
    /// It came out of another queue than the one that it was sent to.
    bool was_dead_lettered : 1 = false;
    /// It was delivered by a broker or router that is known to be another.
    bool has_left_its_broker : 1 = false;
    Route* route = nullptr;
    MessageId next_on_route = no_message;
    MessageId earlier_alike = no_message;
    MessageId next_alike = no_message;
    /// Of those with its key, none before this one still waits.
    MessageId oldest_waiting = no_message;
    /// Which of its route's, from 1.
    std::uint32_t ordinal = 0;
    /// In milliseconds; 0 for none.
    std::uint32_t time_to_live = 0;
};

struct SeenDelivery : SeenMessage {
    bool is_guess = false;
    /// The time since its publish counts as a wait in its queue.
    bool is_timed = false;
    std::uint32_t attempt = 1;
    const Queue* queue = nullptr;
    MessageId publish = no_message;
    /// The delivery before it with its key, from any queue.
    MessageId earlier = no_message;
    MessageId first_attempt = no_message;
    std::uint32_t redelivery_mark = 0;
};

class SeenMessages {
public:
    explicit SeenMessages(std::uint32_t most) : most_(std::max(most, 1U)) {}

    /// Null if it has been forgotten, or is of another type.
    template <typename T>
    T* find(MessageId id) {
        return remembers(id) ? std::get_if<T>(&slot_of(id)) : nullptr;
    }
    template <typename T>
    [[nodiscard]] const T* find(MessageId id) const {
        return const_cast<SeenMessages*>(this)->find<T>(id);
    }
    /// Of any type. It makes room for a new id, which may forget the oldest. Null if it has been forgotten.
    SeenMessage* get(MessageId id) { return remembers(id) || make_room(id) ? &common(slot_of(id)) : nullptr; }
    /// For a whole message. If `carrier` is another, it is the next member of that batch, and shares its
    /// fate. Null if it has been forgotten.
    template <typename T>
    T* add(const Message& message, MessageId carrier) {
        T* seen = make<T>(message.id);
        if (seen != nullptr) {
            fill(*seen, message, carrier);
        }
        return seen;
    }

    /// The index is too large for the cache, so it helps to say early which key will be looked for.
    void prefetch(std::uint64_t key) { __builtin_prefetch(&bucket_of(key)); }
    [[nodiscard]] bool remembers(MessageId id) const { return id - first_ < count_; }
    /// Null if none has this key.
    SeenMessage* find_by_key(std::uint64_t key);
    /// From now on its key finds this one. Returns the one that it found before, or null.
    SeenMessage* index(SeenMessage& seen);

    /// Forgets all up to the latest for which `is_unwanted` holds.
    void forget_through(const std::function<bool(const SeenMessage&)>& is_unwanted);
    template <typename T>
    void for_each(const auto& visit) const {
        for (MessageId id = first_; remembers(id); ++id) {
            if (const T* seen = find<T>(id)) {
                visit(*seen);
            }
        }
    }

    /// From the latest back, for as long as `visit` returns true.
    void for_each_on(const Link& link, const auto& visit) const {
        for (MessageId id = after_latest_[link.index] - 1; remembers(id);) {
            const SeenMessage& seen = common(const_cast<SeenMessages*>(this)->slot_of(id));
            if (!visit(seen) || seen.since_previous == 0) {
                break;
            }
            id -= seen.since_previous;
        }
    }
    void forget_links(const Forgotten& forgotten) { after_latest_.erase(forgotten.links); }

    [[nodiscard]] std::uint64_t forgotten() const { return first_; }
    /// When the latest of those was sent.
    [[nodiscard]] Time forgotten_until() const { return forgotten_until_; }

private:
    using Slot = std::variant<SeenMessage, SeenBatch, SeenPublish, SeenDelivery>;

    /// Starts a chain, the latest first. A forgotten sighting ends its chain, so nothing need be removed.
    struct Bucket {
        MessageId latest = no_message;
        /// A Bloom filter of the chain's keys. Most keys are new, and each step of a chain misses the cache.
        std::uint32_t key_bits = 0;
    };

    static SeenMessage& common(Slot& slot) {
        return std::visit([](SeenMessage& seen) -> SeenMessage& { return seen; }, slot);
    }

    Slot& slot_of(MessageId id) { return slots_[(id - ring_start_) % most_]; }
    /// Gives it a type, and keeps what is known of it. A new one is blank.
    template <typename T>
    T* make(MessageId id) {
        if (remembers(id)) {
            return &slot_of(id).template emplace<T>(T{{common(slot_of(id))}});
        }
        return make_room(id) ? &slot_of(id).template emplace<T>() : nullptr;
    }
    void fill(SeenMessage& seen, const Message& message, MessageId carrier);
    /// Returns false if the id is too old.
    bool make_room(MessageId id);
    void forget_oldest();

    Bucket& bucket_of(std::uint64_t key) { return buckets_[key & (buckets_.size() - 1)]; }
    /// What points at the sighting with this key, or null.
    MessageId* link_to(std::uint64_t key);
    void add_to_chain(SeenMessage& seen);
    void grow_index();

    /// A ring of `most_`.
    ByIndex<Slot> slots_;
    /// By the link's index: the id of its latest message, plus 1.
    ByIndex<MessageId> after_latest_;
    std::vector<Bucket> buckets_ = std::vector<Bucket>(16);
    std::uint32_t count_ = 0;
    MessageId first_ = 0;
    /// An id whose place is the first slot.
    MessageId ring_start_ = 0;
    std::uint32_t most_;
    Time forgotten_until_{};
};

} // namespace mqlens::analysis::traffic
