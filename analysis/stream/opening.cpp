// SPDX-License-Identifier: MIT
#include "analysis/stream/opening.hpp"

#include "analysis/model/words.hpp"
#include "analysis/stream/search.hpp"
#include "analysis/stream/segment.hpp"

namespace mqlens::analysis::stream {
namespace {

using Is = Opening::Step::Kind;

// No proxy or broker takes a longer head.
constexpr std::size_t longest_preamble = 8'192;
constexpr unsigned switching_protocols = 101;

} // namespace

Opening::Step Opening::read(Bytes bytes, Side side, Recognition& known) {
    if (body_left_ > 0) {
        const std::size_t size = std::min<std::size_t>(body_left_, bytes.size());
        body_left_ -= static_cast<std::uint32_t>(size);
        return {Is::preamble, size};
    }
    std::optional<Step> step = carrier_ != Carrier::websocket ? read_http(bytes, known) : std::nullopt;
    if (!step && has_upgraded_) {
        return {Is::websocket};
    }
    if (!step && carrier_ == Carrier::tcp) {
        step = read_proxy(bytes, side, known);
        step = step ? step : read_tls(bytes, known);
    }
    if (!step) {
        step = {may_become_greeting(bytes, known) ? Is::unfinished : Is::other};
    }
    is_certain_ = is_certain_ || step->size > 0;
    return step->kind == Is::unfinished && bytes.size() > longest_preamble ? Step{Is::other} : *step;
}

std::optional<Opening::Step> Opening::read_proxy(Bytes bytes, Side side, Recognition& known) {
    proxy::Preamble preamble = proxy::read_header(bytes);
    const Is kind = preamble.match == Match::yes ? Is::proxy_header : Is::preamble;
    // One byte tells SOCKS, which is too little to go by in mid-stream.
    if (preamble.match == Match::no && is_certain_) {
        preamble = side == Side::client ? socks_.read_from_client(bytes) : socks_.read_from_server(bytes);
    }
    if (!preamble.source_address.empty()) {
        known.real_client = HeldText::make(Endpoint(preamble.source_address, 0).host());
    } else if (const std::string_view host = preamble.source_text; !host.empty()) {
        known.real_client =
            HeldText::make(host.find(':') != host.npos ? words("[", host, "]") : std::string(host));
    }
    if (preamble.port != 0) {
        known.see_port(preamble.port);
        known.socks_port = kind == Is::preamble ? preamble.port : known.socks_port;
    }
    if (preamble.match == Match::no) {
        return std::nullopt;
    }
    return Step{preamble.match == Match::yes ? kind : Is::unfinished, preamble.size};
}

std::optional<Opening::Step> Opening::read_http(Bytes bytes, Recognition& known) {
    const Match opens = http::opens(bytes);
    // Where the peer has greeted in one of our protocols, HTTP is a mistake and no envelope.
    if (opens == Match::no || (known.claimed != nullptr && !known.has_http && !known.has_websocket)) {
        return std::nullopt;
    }
    if (const auto head = opens == Match::yes ? http::Head::read(bytes) : std::nullopt) {
        return read_head(*head, known);
    }
    // After a late start it may be part of a message body, which has no blank line to wait for.
    const bool is_worth_waiting = opens == Match::maybe || (is_certain_ && bytes.size() <= longest_preamble);
    return Step{is_worth_waiting ? Is::unfinished : Is::http};
}

Opening::Step Opening::read_head(const http::Head& head, Recognition& known) {
    const std::optional<unsigned> status = head.status();
    const std::optional<std::uint16_t> tunnel_port = head.tunnel_port();
    has_upgraded_ =
        head.upgrades_to_websocket() && status.value_or(switching_protocols) == switching_protocols;
    if (!has_upgraded_ && !tunnel_port && (!status || (!is_certain_ && !known.has_http))) {
        return {Is::http};
    }
    known.has_http = true;
    if (tunnel_port) {
        known.see_port(*tunnel_port);
        known.connect_target = HeldText::make(std::string(head.target()));
        known.socks_port = 0;
    }
    if (has_upgraded_) {
        known.has_websocket = true;
        known.see_subprotocols(head.field("sec-websocket-protocol"));
    }
    body_left_ = head.content_length();
    return {Is::http_head, head.size(), status ? Side::server : Side::client};
}

std::optional<Opening::Step> Opening::read_tls(Bytes bytes, const Recognition& known) const {
    const Match match = tls::syntax().opens(bytes);
    if (match == Match::no || (known.claimed != nullptr && !known.has_tls)) {
        return std::nullopt;
    }
    if (match == Match::maybe) {
        return Step{Is::unfinished};
    }
    // Without its hello, TLS cannot be decrypted, and may be no TLS at all.
    if (tls::read_client_hello(bytes)) {
        return Step{Is::tls, 0, Side::client};
    }
    return Step{is_certain_ || known.has_tls ? Is::tls : Is::other};
}

bool Opening::may_become_greeting(Bytes bytes, const Recognition& known) const {
    const bool is_expected_frame =
        known.expected != nullptr && known.expected->syntax().recognise(bytes) == Match::yes;
    return known.claimed == nullptr && !is_expected_frame &&
           known.find(carrier_, [&](const Candidate& candidate, bool /*is_expected*/) {
               return !is_bare(*candidate.protocol, carrier_) &&
                      candidate.protocol->syntax().opens(bytes) == Match::maybe;
           }) != nullptr;
}

} // namespace mqlens::analysis::stream
