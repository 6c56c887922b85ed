// SPDX-License-Identifier: MIT
#include "report/html/address_map.hpp"

namespace mqlens::report {
namespace {

using Counts = std::map<std::pair<const Link*, const std::string*>, std::uint64_t>;

// A link that has had no message is there too, with its own address.
Counts messages_by_link_and_address(const PageSource& source) {
    Counts counts;
    std::set<const Link*> busy;
    source.for_each_frame([&](const analysis::traffic::FrameRecord& frame) {
        const Link* link = frame.link;
        if (link != nullptr && link->sender && link->carries_work()) {
            const analysis::traffic::MessageRecord* message = frame.completed();
            const bool has_own_address = message != nullptr && message->address != nullptr &&
                                         (link->sender == Side::client || link->address == nullptr);
            counts[{link, has_own_address ? message->address : link->address}] += message != nullptr ? 1 : 0;
            busy.insert(message != nullptr ? link : nullptr);
        }
    });
    std::erase_if(counts,
                  [&](const auto& count) { return count.second == 0 && busy.contains(count.first.first); });
    return counts;
}

} // namespace

std::vector<MappedAddress> address_map_of(const PageSource& source) {
    std::multimap<const std::string*, const std::string*> queues_fed;
    for (const analysis::traffic::Queue& queue : source.analysis.traffic().queues().all()) {
        for (const auto& [index, feed] : queue.feeds) {
            // It may have been bound for only part of the time.
            const bool had_all = feed.published() == feed.route->count_between(0, feed.route->numbered);
            if (queue.address != nullptr && had_all) {
                queues_fed.emplace(feed.route->address, queue.address);
            }
        }
    }
    std::map<std::string_view, BothSides<std::map<std::string, std::uint64_t>>> sums;
    for (const auto& [place, messages] : messages_by_link_and_address(source)) {
        const auto [link, address] = place;
        if (address == nullptr) {
            continue;
        }
        const std::string client = source.client_of(link->connection);
        const Side sender = link->sender.value_or(Side::client);
        if (sender == Side::server || !queues_fed.contains(address)) {
            const analysis::traffic::Consumer* consumer =
                source.analysis.traffic().queues().known_consumer(*link);
            const bool has_queue = consumer != nullptr && consumer->queue->address != nullptr;
            sums[has_queue ? *consumer->queue->address : *address][sender][client] += messages;
            continue;
        }
        for (auto [fed, end] = queues_fed.equal_range(address); fed != end; ++fed) {
            sums[*fed->second][sender][client] += messages;
        }
    }
    std::vector<MappedAddress> addresses;
    for (const auto& [name, clients] : sums) {
        MappedAddress& address = addresses.emplace_back(MappedAddress{std::string(name)});
        for (const Side sender : both_sides) {
            for (const auto& [client, messages] : clients[sender]) {
                address.clients[sender].push_back({client, messages});
                address.messages += messages;
            }
            std::ranges::stable_sort(address.clients[sender], std::greater(), &MappedClient::messages);
        }
    }
    std::ranges::stable_sort(addresses, std::greater(), [&](const MappedAddress& address) {
        return std::pair(source.addresses_with_findings.contains(address.name), address.messages);
    });
    return addresses;
}

} // namespace mqlens::report
