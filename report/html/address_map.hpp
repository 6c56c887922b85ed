// SPDX-License-Identifier: MIT
#pragma once

#include "report/html/page_source.hpp"

namespace mqlens::report {

struct MappedClient {
    std::string name;
    std::uint64_t messages = 0;
};

/// An address, with those who publish to it and those who consume from it. The busiest are first.
struct MappedAddress {
    std::string name;
    /// By the side that sends the messages.
    BothSides<std::vector<MappedClient>> clients = {};
    std::uint64_t messages = 0;
    bool has_findings = false;
};

/// Those with findings first, then the busiest. A publish counts for the queues that it is known to feed, or
/// else for its own address.
std::vector<MappedAddress> address_map_of(const PageSource& source);

} // namespace mqlens::report
