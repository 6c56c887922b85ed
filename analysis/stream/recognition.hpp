// SPDX-License-Identifier: MIT
#pragma once

#include "analysis/stream/frame_tracker.hpp"
#include "analysis/stream/options.hpp"

namespace mqlens::analysis::stream {

/// What a connection is expected and known to be. Both directions add to it. Content decides over port.
class Recognition {
public:
    /// Another protocol's connection costs a search of no more buffers than this.
    static constexpr std::uint16_t most_misses = 256;

    explicit Recognition(const Options& options) : options_(options) {}

    /// The connection is on this port, or leads to it through a tunnel or NAT.
    void see_port(std::uint16_t number);
    void expect(const Protocol& protocol);
    void see_subprotocols(std::string_view offered);
    /// A direction opens with TLS.
    void see_tls();
    void see_client_hello(const tls::ClientHello& hello);
    /// The protocol has been found in this carrier.
    void claim(const Candidate& candidate, Carrier carrier, bool in_websocket);
    /// A buffer has shown nothing of ours. Returns whether the search is over, as it is after `of` such
    /// buffers.
    bool count_miss(std::uint16_t of);

    /// The first candidate for which `matches(candidate, is_expected)` holds, of those that may be looked for
    /// in this carrier. The expected one is asked first.
    template <typename Matches>
    const Candidate* find(Carrier carrier, Matches matches) const {
        for (const bool is_expected : {true, false}) {
            for (const Candidate& candidate : options_.candidates) {
                if ((candidate.protocol == expected) == is_expected &&
                    (expected != nullptr ? is_expected || !expects_only_one
                                         : candidate.is_guessed[carrier]) &&
                    matches(candidate, is_expected)) {
                    return &candidate;
                }
            }
        }
        return nullptr;
    }

    [[nodiscard]] const Protocol* protocol() const {
        return claimed != nullptr ? claimed->protocol : expected;
    }
    /// Of the protocol that it is, or is expected to be.
    [[nodiscard]] const Settings& settings() const;
    [[nodiscard]] const WebSocketSyntax& websocket_syntax() const { return *options_.websocket_syntax; }
    /// Whether frames in mid-stream are evidence enough here.
    [[nodiscard]] bool may_search() const;
    /// The host decrypts its TLS, and can do so only with the packet in hand.
    [[nodiscard]] bool is_decrypted_by_host() const { return !options_.new_decryptor; }
    /// Its packets are ours to show: it is of one of our protocols, or we choose what its TLS is given.
    [[nodiscard]] bool is_owned() const { return claimed != nullptr || leads_tls; }

    const Protocol* expected = nullptr;
    const Candidate* claimed = nullptr;
    /// What else a carrier seems to hold.
    ByCarrier<Foreign> foreign;
    /// The client opened in another protocol, and the server has not yet answered in that one.
    ForeignOpening unanswered;
    Carrier unanswered_in = Carrier::tcp;
    /// Where the greeting was that revealed the protocol.
    Moment greeted;
    /// Where the client opened with a load balancer's header, if it did.
    Moment proxy_header;
    /// The host that such a header names, or null.
    HeldText real_client;
    /// The `host:port` that the client asked an HTTP proxy for, or null.
    HeldText connect_target;
    /// The port that the client asked a SOCKS proxy for, if that was the last proxy on its way, or 0.
    std::uint16_t socks_port = 0;
    /// The strongest of its ports.
    PortUse::Kind port = PortUse::Kind::unknown;
    bool expects_only_one : 1 = false;
    /// Only the server's name speaks for `expected`, and such a server also serves HTTPS.
    bool may_be_https : 1 = false;
    bool has_tls : 1 = false;
    /// It has gone over to TLS after a greeting that asked for that.
    bool has_tls_upgrade : 1 = false;
    /// Its start is missing, and a segment begins with an encrypted TLS record.
    bool has_stray_record : 1 = false;
    bool has_websocket : 1 = false;
    /// Its frames were found amid other bytes, and no segment has yet begun with one. A server's WebSocket
    /// looks the same, since it does not mask.
    bool may_be_websocket : 1 = false;
    /// The host has passed on a message of a WebSocket in TLS.
    bool has_websocket_message : 1 = false;
    bool has_http : 1 = false;
    /// The host decrypts the records that we give it, in place of those that it would find itself.
    bool leads_tls : 1 = false;
    /// Nothing more in it can be ours.
    bool is_dismissed : 1 = false;

private:
    /// In a WebSocket upgrade, or by ALPN.
    [[nodiscard]] const Protocol* protocol_called(std::string_view name) const;

    std::uint16_t misses_left_ = most_misses;
    const Options& options_;
};

} // namespace mqlens::analysis::stream
