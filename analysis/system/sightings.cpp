// SPDX-License-Identifier: MIT
#include "analysis/system/sightings.hpp"

#include "analysis/system/queues.hpp"

namespace mqlens::analysis {
namespace {

// From the top of the key, since its bottom chooses the bucket.
std::uint32_t bits_of(std::uint64_t key) {
    return 1U << (key >> 59U) | 1U << (key >> 54U) % 32U;
}

} // namespace

bool Sightings::make_room(MessageId id) {
    if (id < first_) {
        return false;
    }
    while (!remembers(id)) {
        if (count_ == most_) {
            forget_oldest();
        }
        const MessageId next = first_ + count_++;
        slot_of(next).emplace<Sighting>().id = next;
    }
    return true;
}

void Sightings::forget_oldest() {
    Slot& oldest = slot_of(first_);
    forgotten_until_ = std::max(forgotten_until_, common(oldest).time);
    if (const auto* publish = std::get_if<SeenPublish>(&oldest);
        publish != nullptr && publish->destination->first == publish->id) {
        publish->destination->first = publish->next_to_destination;
    }
    ++first_;
    --count_;
}

void Sightings::fill(Sighting& sighting, const Message& message, MessageId carrier) {
    if (carrier != message.id) {
        SeenBatch* batch = find<SeenBatch>(carrier);
        batch = batch != nullptr ? batch : make<SeenBatch>(carrier);
        if (batch != nullptr) {
            batch->first_member = std::min(batch->first_member, message.id);
            batch->last_member = message.id;
            sighting = *batch;
        }
    }
    sighting.id = message.id;
    sighting.time = message.sent.time;
    sighting.link = message.link;
    sighting.frame = message.sent.id;
    sighting.packet = message.sent.packet;
}

MessageId* Sightings::link_to(std::uint64_t key) {
    // Only keys that were chosen to collide make a chain this long.
    constexpr unsigned longest_search = 32;
    Bucket& bucket = bucket_of(key);
    if ((bucket.key_bits & bits_of(key)) != bits_of(key)) {
        return nullptr;
    }
    MessageId* link = &bucket.latest;
    for (unsigned step = 0; step < longest_search && remembers(*link); ++step) {
        Sighting& sighting = common(slot_of(*link));
        if (sighting.key == key) {
            return link;
        }
        link = &sighting.next_in_bucket;
    }
    return nullptr;
}

Sighting* Sightings::find_by_key(std::uint64_t key) {
    const MessageId* link = link_to(key);
    return link != nullptr ? get(*link) : nullptr;
}

Sighting* Sightings::index(Sighting& sighting) {
    if (count_ > buckets_.size()) {
        grow_index();
    }
    Sighting* before = nullptr;
    if (MessageId* link = link_to(sighting.key)) {
        before = get(*link);
        before->is_indexed = false;
        *link = before->next_in_bucket;
    }
    sighting.is_indexed = true;
    add_to_chain(sighting);
    return before;
}

void Sightings::add_to_chain(Sighting& sighting) {
    Bucket& bucket = bucket_of(sighting.key);
    bucket.key_bits = (remembers(bucket.latest) ? bucket.key_bits : 0) | bits_of(sighting.key);
    sighting.next_in_bucket = std::exchange(bucket.latest, sighting.id);
}

void Sightings::grow_index() {
    constexpr std::size_t growth = 4;
    buckets_.assign(buckets_.size() * growth, {});
    for (MessageId id = first_; remembers(id); ++id) {
        if (Sighting& sighting = common(slot_of(id)); sighting.is_indexed) {
            add_to_chain(sighting);
        }
    }
}

} // namespace mqlens::analysis
