// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "plugin/dissector.hpp"
#include "plugin/epan/tcp.hpp"

namespace mqlens::plugin {

using analysis::Side;

struct Endpoint {
    address host{};
    std::uint16_t port = 0;
};

/// Another dissector's hold on a stream that comes to us first.
struct Handover {
    Foreign protocol = Foreign::unknown;
    std::uint32_t from_packet = 0;
    Side opened_by{};
    /// It was recognised by the very first bytes of a direction.
    bool is_certain = false;
    bool is_answered = false;
};

/// Watches one direction of TCP beneath TLS, which tells nothing of a loss but just stops decrypting.
struct Underlay {
    std::uint32_t next = 0;
    std::uint32_t held_up_to = 0; ///< TCP may be keeping bytes up to here for a record in progress.
};

/// What few connections need: those in TLS or WebSocket, and those that are not ours.
struct Tunnel {
    struct Direction {
        /// The position at which TLS starts after an in-band upgrade.
        std::optional<std::uint32_t> tls_from;
        std::optional<Underlay> underlay;
        std::optional<Framer> websocket;
        /// For the next frame, where frames are messages and no framer carries it.
        Gap gap;
        /// The bytes of its TLS records of application data; since decryption began, once it has.
        std::uint64_t tls_data = 0;
        bool is_decrypted = false;
    };

    /// Of TCP, and of the stream inside TLS.
    std::array<Handover, 2> handovers;
    analysis::BothSides<Direction> directions;
    /// From here on we find the WebSocket frames ourselves, and feed them to Wireshark's dissector.
    std::uint32_t frames_websocket_from = 0;

    [[nodiscard]] bool is_decrypted() const {
        return directions[Side::client].is_decrypted || directions[Side::server].is_decrypted;
    }
};

/// One TCP connection that is, or may prove to be, of one of our protocols.
class Connection {
public:
    /// `sender` is that of the packet being dissected.
    Connection(const packet_info* pinfo, Side sender, epan::TcpState tcp, Dissector& expected);

    [[nodiscard]] Side sender_of(const packet_info* pinfo) const;
    [[nodiscard]] bool is_claimed_by(std::uint32_t packet) const { return tracker && packet >= claimed_in; }
    /// Both sides have sent AMQP's header for TLS.
    [[nodiscard]] bool has_upgraded() const;
    /// "tcp", "tls", "ws" or "wss".
    [[nodiscard]] std::string_view transport() const;
    /// TLS that we would have decoded, had there been keys.
    [[nodiscard]] bool is_undecrypted() const;
    /// TLS that was decrypted at first, or in one direction, and is not any more.
    [[nodiscard]] bool is_partly_decrypted() const;
    /// Where TLS starts in a TCP buffer at this position, if it does so after an in-band upgrade.
    [[nodiscard]] std::optional<std::uint32_t> tls_offset(Side side,
                                                          std::optional<std::uint32_t> position) const;
    Tunnel& tunnel();
    [[nodiscard]] const Tunnel* tunnel_if_any() const { return tunnel_.get(); }

    /// Bytes from this side were lost beneath its carrier.
    void lose_below(Side side, Gap gap);
    /// Tells the tracker what TCP shows of the direction that the packet does not travel in.
    void check_other_direction(Side sender, std::optional<std::uint32_t> acknowledged);

    [[nodiscard]] analysis::Ending ending(analysis::Time capture_end) const;
    /// Cached until the connection or the capture moves on.
    const analysis::Conclusion& conclusion(analysis::Time capture_end);
    void forget_conclusion() { concluded_.reset(); }

    /// Whose it is, or is expected to be.
    Dissector* dissector;
    std::unique_ptr<analysis::Tracker> tracker;
    analysis::BothSides<std::optional<Framer>> framers;
    analysis::BothSides<Endpoint> endpoints;
    epan::TcpState tcp;
    std::uint32_t first_packet;
    std::uint32_t claimed_in = 0;
    /// What carried it when it was claimed.
    Carrier carrier = Carrier::tcp;
    /// It was recognised by frames in mid-stream, so its first bytes were something else or are missing.
    bool joined_late = false;

private:
    /// How many bytes before this TCP position never came to us.
    [[nodiscard]] std::uint32_t shortfall(Side side, std::uint32_t position) const;
    [[nodiscard]] bool is_blind(Side side) const;

    std::unique_ptr<Tunnel> tunnel_;
    std::unique_ptr<std::pair<analysis::Ending, analysis::Conclusion>> concluded_;
};

} // namespace mqlens::plugin
