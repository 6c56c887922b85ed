// SPDX-License-Identifier: MIT
#pragma once

#include "analysis/stream/protocol.hpp"
#include "analysis/traffic/connections.hpp"

namespace mqlens::analysis::traffic {

/// A connection, channel or link that a client has opened, and should one day close.
struct Resource {
    /// The outermost first.
    enum class Level : std::uint8_t { connection, channel, link };

    /// Resources with the same one could stand in for each other.
    struct Purpose {
        Level level{};
        /// The connection that it is on; for a connection, a hash of its host and broker.
        std::uint64_t owner = 0;
        std::optional<Side> sender = {};
        HeldText address = {};
        HeldText filter = {};

        // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 that the compiler writes here for a pointer.
        auto operator<=>(const Purpose&) const = default;
    };

    /// The condition of a finding about such resources. Options name it, so a link is "link" in each
    /// protocol.
    [[nodiscard]] std::string_view condition(const Connections& connections) const;
    /// What the users of its protocol call it.
    [[nodiscard]] std::string_view noun(const Connections& connections) const;
    /// Whose it is: the host of a connection, or else the client.
    [[nodiscard]] std::string owner_text(const Connections& connections) const;

    FrameRef opened = {};
    /// Itself, or else the first on it that carries work.
    HeldLink link = {};
    Resource* parent = nullptr;
    /// That of its link, or else of the message that showed the link.
    HeldText address = {};
    Time last_used = {};
    /// Its first message.
    std::optional<FrameRef> first_used = {};
    std::uint32_t messages = 0;
    std::uint32_t open_links = 0;
    /// The first error on it.
    std::optional<Kind> failure = {};
    Level level{};
    /// The check for leaks keeps these two here, so that a message costs it no lookup.
    std::optional<Purpose> purpose = {};
    bool is_abandoned = false;
    /// It is a consumer that has credit, or it has had one on it.
    bool is_listening = false;
};

LinkPurpose purpose_of_link(const Resource& resource);

} // namespace mqlens::analysis::traffic
