// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "plugin/transport/connection.hpp"
#include "plugin/transport/records.hpp"

namespace mqlens::plugin {

/// What the taps get: one record for a packet, however many frames it completes.
struct TapRecord {
    Connection* connection = nullptr;
    std::vector<Frame> frames;
};

/// The state of the dissection in progress, across the several calls that one packet may cause.
struct Visit {
    conversation_t* conversation = nullptr;
    std::uint32_t source_port = 0;
    std::uint32_t destination_port = 0;
    /// The packet's records that have not been shown yet.
    Range unseen;
    Budget budget;
    /// A body's dissector may lead back to us, which must then decline.
    bool is_showing = false;
    bool has_written_columns = false;
    bool has_queued_taps = false;
};

/// Owns all that the plugin knows of the open capture.
class Capture {
public:
    /// Null between captures.
    static Capture* current();
    static void open();
    static void close();

    /// Starts a visit if this is the dissection's first call. Returns the packet's conversation.
    conversation_t* enter(packet_info* pinfo);
    static Connection* connection_of(const conversation_t* conversation);
    Connection& add_connection(packet_info* pinfo, Dissector& expected, std::optional<Side> sender);

    analysis::Ledger ledger;
    Records records;
    /// The time of the last packet that came to us.
    analysis::Time latest{};

    Visit visit;
    InfoColumn info;
    TapRecord tap_record;
    Harvest harvest;
    Harvest websocket_harvest; ///< In use while the frames inside are cut.

private:
    std::deque<Connection> connections_;
};

} // namespace mqlens::plugin
