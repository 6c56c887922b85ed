// SPDX-License-Identifier: MIT
#include "report/html/address_map.hpp"

#include "report/queue_figures.hpp"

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

/// An address, and where it is.
using MapNode = std::pair<std::string_view, Location>;

/// For each address that is published to, the queues that got all its messages.
std::map<MapNode, std::set<MapNode>> queues_fed_in(const analysis::traffic::Queues& queues) {
    std::map<MapNode, std::set<MapNode>> fed;
    for (const analysis::traffic::Queue& queue : queues.all()) {
        for (const auto& [index, feed] : queue.feeds) {
            // It may have been bound for only part of the time.
            const analysis::traffic::Route& route = *feed.route;
            if (queue.address != nullptr && route.address != nullptr &&
                feed.published() == route.count_between(0, route.numbered)) {
                fed[{*route.address, location_of(route.virtual_host())}].emplace(
                    *queue.address, location_of(queue.virtual_host()));
            }
        }
    }
    return fed;
}

/// For each side that sends, the messages of each client.
using ClientCounts = BothSides<std::map<std::string, std::uint64_t>>;

std::map<MapNode, ClientCounts> counts_by_node(const PageSource& source) {
    const analysis::traffic::Queues& queues = source.analysis.traffic().queues();
    const std::map<MapNode, std::set<MapNode>> queues_fed = queues_fed_in(queues);
    std::map<MapNode, ClientCounts> counts;
    for (const auto& [place, messages] : messages_by_link_and_address(source)) {
        const auto [link, address] = place;
        if (address == nullptr) {
            continue;
        }
        const Side sender = link->sender.value_or(Side::client);
        std::set<MapNode> nodes{{*address, source.location_of(link->connection)}};
        if (const analysis::traffic::Consumer* consumer = queues.known_consumer(*link);
            consumer != nullptr && consumer->queue->address != nullptr) {
            nodes = {{*consumer->queue->address, location_of(consumer->queue->virtual_host())}};
        } else if (const auto fed = queues_fed.find(*nodes.begin());
                   sender == Side::client && fed != queues_fed.end()) {
            nodes = fed->second;
        }
        for (const MapNode& node : nodes) {
            counts[node][sender][source.client_of(link->connection)] += messages;
        }
    }
    return counts;
}

} // namespace

std::vector<MappedAddress> address_map_of(const PageSource& source) {
    const std::map<MapNode, ClientCounts> counts = counts_by_node(source);
    std::map<std::string_view, std::size_t> locations;
    for (const auto& [node, clients] : counts) {
        ++locations[node.first];
    }
    std::vector<MappedAddress> addresses;
    for (const auto& [node, clients] : counts) {
        const std::string name(node.first);
        MappedAddress& address = addresses.emplace_back(
            MappedAddress{.name = locations[node.first] > 1 ? located_name(name, node.second) : name,
                          .has_findings = source.addresses_with_findings.contains(name)});
        for (const Side sender : both_sides) {
            for (const auto& [client, messages] : clients[sender]) {
                address.clients[sender].push_back({client, messages});
                address.messages += messages;
            }
            std::ranges::stable_sort(address.clients[sender], std::greater(), &MappedClient::messages);
        }
    }
    std::ranges::stable_sort(addresses, std::greater(), [](const MappedAddress& address) {
        return std::pair(address.has_findings, address.messages);
    });
    return addresses;
}

} // namespace mqlens::report
