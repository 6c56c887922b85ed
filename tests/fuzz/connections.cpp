// SPDX-License-Identifier: MIT
#include "analysis/protocols/protocols.hpp"
#include "script.hpp"
#include "targets.hpp"

#include "analysis/protocols/amqp091/protocol.hpp"
#include "capture.hpp"
#include "carriers.hpp"
#include "codec/amqp091/frame.hpp"
#include "codec/amqp091/syntax.hpp"
#include "long_watch.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "sentence.hpp"

namespace mqlens::fuzz {
namespace {

using namespace analysis;
using namespace analysis::diagnosis;
using namespace analysis::protocols;
using namespace analysis::stream;
using namespace analysis::test;
using namespace analysis::traffic;
using namespace report;
using namespace std::chrono_literals;

const Protocol& protocol_of(const Script& script) {
    return *analysis::protocols::all()[script.has(firemq_syntax) ? 1 : 0];
}

Settings settings_of(const Script& script) {
    return script.has(tight_limits) ? Settings{1s, 200, 60, {3, 30}} : Settings{.limits = {16, 2'000}};
}

Options options_of(const Script& script) {
    Options options = analysis::protocols::default_options();
    options.waits_for_late_segments = script.has(waits_for_late_segments);
    for (Candidate& candidate : options.candidates) {
        candidate.settings = settings_of(script);
    }
    return options;
}

Side side_of(const Step& step) {
    return step.has(from_server) ? Side::server : Side::client;
}

Buffer bytes_of(const Step& step, const Syntax& syntax) {
    Buffer bytes = step.bytes;
    if (&syntax == &amqp091::syntax()) {
        if (!step.has(keeps_length) && bytes.size() >= amqp091::frame_overhead) {
            detail::store_big_endian(&bytes[3],
                                     static_cast<std::uint32_t>(bytes.size() - amqp091::frame_overhead));
            bytes.back() = amqp091::frame_end;
        }
    } else if (!step.has(keeps_length) && bytes.size() >= sizeof(std::uint32_t)) {
        detail::store_big_endian(bytes.data(),
                                 static_cast<std::uint32_t>(bytes.size() - syntax.uncounted_size()));
    }
    return bytes;
}

std::uint32_t snapped_size(const Step& step) {
    return step.has(snapped) ? static_cast<std::uint32_t>(step.bytes.back() % step.bytes.size()) : 0;
}

void check(const Piece& piece, Bytes fed, const Syntax& syntax) {
    const Buffer bytes(piece.bytes.begin(), piece.bytes.end());
    expect(!bytes.empty(), "a piece has bytes");
    expect(piece.kind != Piece::Kind::frame || syntax.measure(bytes).size == piece.size,
           "a frame has its declared size");
    expect(!piece.offset || (*piece.offset <= fed.size() &&
                             as_text(fed).substr(*piece.offset).starts_with(as_text(bytes))),
           "an offset points at its piece");
}

/// Reads all that the plugin would.
void review(const Capture& capture) {
    std::vector<Conclusion> conclusions;
    for (ConnectionId id = 0; id < capture.connections().size(); ++id) {
        conclusions.push_back(capture.conclusion(id));
    }
    for (FrameId id = 0; id < capture.history.frame_count(); ++id) {
        const FrameRecord& frame = capture.history.frame(id);
        for_each_finding(
            capture.history, frame, &conclusions.at(frame.connection), [&](const Finding& finding, bool) {
                expect(!sentence(finding, capture.connections()[frame.connection]->peer_names()).empty(),
                       "a finding has a sentence");
            });
        std::size_t settled = 0;
        for (const MessageRecord* message = frame.settled(); message != nullptr;
             message = message->next_settled) {
            expect(++settled <= capture.history.frame_count(),
                   "the messages that a frame settles form no loop");
            expect(message->settled_by == &frame, "a settled message points back");
        }
    }
    const Report report = capture.report();
    for (const ReportedConnection& connection : report.connections) {
        for (const ReportedLink& link : connection.links) {
            expect(link.unsettled <= link.messages, "no more messages wait than were sent");
        }
    }
    expect(json_of(report).starts_with('{'), "the report is an object");
    expect(!text_of(report, {}).empty(), "the report has text");
}

void converse(const Script& script, const Protocol& protocol) {
    const Carriers carriers{script.has(over_tls), script.has(over_websocket)};
    const Options options = options_of(script);
    Capture capture(options, options.waits_for_late_segments ? Decryption::own : Decryption::by_host);
    // What it forgets must not be used again. That is slow, so only some scripts are given to it, and only
    // their start.
    LongWatch watch({0, 0, 0}, options);
    capture.also_read = [&,
                         packets_left = script.steps.size() % 8 == 7 ? 64 : 0](const Packet& packet) mutable {
        if (packets_left-- > 0) {
            watch.read(packet);
        }
    };
    const auto read = [&](Packet packet) {
        capture.read(packet);
        if (script.has(seen_twice)) {
            packet.header.source.address[0] = packet.header.destination.address[0] = 10;
            capture.read(packet);
        }
    };
    TcpPeers peers(50'000, script.has(on_another_port) ? 9'000 : carriers.port(protocol));
    if (!script.has(late_start)) {
        std::ranges::for_each(peers.handshake(), read);
        Side side = Side::client;
        for (const Buffer& turn : carriers.opening(protocol)) {
            read(peers.send(std::exchange(side, other(side)), turn));
        }
    }
    std::optional<Packet> overtaken;
    unsigned reviews_left = 8;
    for (const Step& step : script.steps) {
        peers.now += (step.has(after_pause) ? 20s : 1ms) - (step.has(back_in_time) ? 30s : 0s);
        if (step.has(after_loss) && !step.has(late)) {
            peers.send(side_of(step), Buffer(step.bytes.back() + 1U));
        }
        Packet packet = peers.send(side_of(step),
                                   carriers.wrap(side_of(step), bytes_of(step, protocol.syntax()), protocol));
        packet = packet.snapped(packet.payload.size() - snapped_size(step));
        if (!step.has(late) || step.has(after_loss)) {
            read(packet);
        }
        if (const auto earlier =
                std::exchange(overtaken, step.has(late) ? std::optional(packet) : std::nullopt)) {
            read(*earlier);
        }
        if (step.has(then_conclude) && reviews_left > 0) {
            --reviews_left;
            review(capture);
        }
    }
    capture.last_until(peers.now += 60s);
    review(capture);
    read(peers.reset(Side::client));
    capture.flush();
    review(capture);
}

} // namespace

void framer(Bytes input) {
    const Script script(input);
    const Syntax& syntax = protocol_of(script).syntax();
    Framer framer(syntax, settings_of(script).max_frame_size,
                  {script.has(late_start) ? Gap::Cause::late_start : Gap::Cause::none});
    for (const Step& step : script.steps) {
        if (const Gap gap{Gap::Cause::loss, step.bytes.back() + 1U}; step.has(after_loss)) {
            step.has(late) ? framer.lose(gap) : framer.skip(gap);
        }
        const Buffer sent = bytes_of(step, syntax);
        const Buffer fed(sent.begin(),
                         sent.end() - snapped_size(step)); // Of the exact size, for the sanitizer.
        framer.feed(fed, snapped_size(step));
        while (const std::optional<Piece> piece = framer.next()) {
            check(*piece, fed, syntax);
        }
    }
}

void connection(Bytes input) {
    const Script script(input);
    converse(script, protocol_of(script));
}

void amqp091_connection(Bytes input) {
    converse(Script(input), amqp091_protocol);
}

} // namespace mqlens::fuzz
