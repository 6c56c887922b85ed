// SPDX-License-Identifier: MIT
#include "analysis/system/roster.hpp"

#include "analysis/connection/table.hpp"
#include "analysis/findings/words.hpp"
#include "analysis/hash.hpp"
#include "analysis/log/blind_spots.hpp"

namespace mqlens::analysis {

const Connection& Roster::connection(ConnectionId id) const {
    return *connections_.listed()[id];
}

const Peers& Roster::peers(ConnectionId id) const {
    static const Peers unknown;
    return connection(id).has_frames() ? connection(id).peers() : unknown;
}

const Protocol& Roster::protocol(ConnectionId id) const {
    return *connection(id).known().protocol();
}

Time Roster::stall(ConnectionId id) const {
    return connection(id).known().settings().stall;
}

Time Roster::opened_at(ConnectionId id) const {
    return connection(id).span().first;
}

Time Roster::latest_time(ConnectionId id) const {
    return connection(id).span().second;
}

std::string Roster::client(ConnectionId id) const {
    const std::string name = connection(id).cast().names[Side::client];
    return name.empty() ? words("(stream ", connection(id).stream.value_or(id), ")") : name;
}

std::string Roster::client_host(ConnectionId id) const {
    return connection(id).log() != nullptr ? client(id) : connection(id).endpoint(Side::client).host();
}

std::string Roster::position(const FrameRef& frame) const {
    return position_text(frame.packet, connection(frame.connection).log());
}

bool Roster::can_prove(const Finding& finding) const {
    const LogOrigin* log = connection(finding.frame.connection).log();
    return log == nullptr || analysis::can_prove(*log, finding);
}

std::uint64_t Roster::route_of(ConnectionId id, bool is_named) const {
    const Endpoint& server = connection(id).endpoint(Side::server);
    const std::uint64_t route =
        hash_of(connection(id).endpoint(Side::client).address, hash_of(server.address, server.port));
    return is_named ? hash_of(peers(id).user, hash_of(peers(id).telling_name(Side::client), route)) : route;
}

Time Roster::known_until(ConnectionId id, Time capture_end) const {
    return connection(id).ending(capture_end).time;
}

bool Roster::is_same_broker(ConnectionId one, ConnectionId another) const {
    return one == another ||
           (connection(one).endpoint(Side::server) == connection(another).endpoint(Side::server) &&
            peers(one).virtual_host == peers(another).virtual_host);
}

bool Roster::is_same_host(ConnectionId one, ConnectionId another) const {
    return connection(one).endpoint(Side::client).address ==
           connection(another).endpoint(Side::client).address;
}

bool Roster::is_same_client(ConnectionId one, ConnectionId another) const {
    const std::string_view name = peers(one).name[Side::client];
    return one == another ||
           (is_same_host(one, another) && !name.empty() && name == peers(another).name[Side::client]);
}

bool Roster::was_closed_by_client(ConnectionId id) const {
    return peers(id).closed_by == Side::client;
}

bool Roster::was_cut_off(ConnectionId id) const {
    const std::optional<HangUp> hang_up = connection(id).ending({}).hang_up;
    return peers(id).closed_by == Side::server ||
           (hang_up && (hang_up->is_reset || hang_up->by == Side::server));
}

bool Roster::is_whole_since(ConnectionId id, Time time) const {
    const Ending ending = connection(id).ending({});
    return states_[id].lost_at <= time && ending.two_way && !ending.tail_lost;
}

} // namespace mqlens::analysis
