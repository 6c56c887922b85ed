// SPDX-License-Identifier: MIT
#include "conversation.hpp"

#include "analysis/protocols/protocols.hpp"
#include "catch.hpp"
#include "sentence.hpp"

namespace mqlens::analysis::test {
namespace {

void append_name(std::string& names, Kind kind) {
    names.append(names.empty() ? "" : " ").append(info(kind).name);
}

} // namespace

std::shared_ptr<Capture> impatient_capture(const Settings& settings) {
    stream::Options options = protocols::default_options();
    options.waits_for_late_segments = false;
    for (stream::Candidate& candidate : options.candidates) {
        candidate.settings = settings;
    }
    return std::make_shared<Capture>(std::move(options));
}

report::Report without_notes(report::Report report) {
    std::erase_if(report.findings, [](const report::ReportedFinding& tree) {
        return info(tree.kind).severity == Severity::note &&
               std::ranges::all_of(tree.effects, &report::ReportedFinding::is_repeat);
    });
    return report;
}

Conversation::Conversation(const stream::Protocol& protocol, Setup setup)
    : protocol_(protocol), setup_(std::move(setup)),
      peers_(setup_.client_port, setup_.server_port.value_or(setup_.carriers.port(protocol))) {}

void Conversation::open() {
    Side side = Side::client;
    for (const Packet& packet : peers_.handshake()) {
        record(std::exchange(side, other(side)), packet);
    }
    side = Side::client;
    for (const Buffer& turn : setup_.carriers.opening(protocol_)) {
        record(side, peers_.send(side, turn));
        side = other(side);
    }
}

void Conversation::record(Side side, const Packet& packet) {
    if (to_miss_ > 0 || setup_.only == other(side)) {
        return;
    }
    const traffic::History& history = setup_.capture->history;
    FrameId id = history.frame_count();
    setup_.capture->read(packets_.emplace_back(packet));
    for (; id < history.frame_count(); ++id) {
        frames_.push_back(&history.frame(id));
    }
}

const traffic::FrameRecord& Conversation::send(Side side, const Buffer& bytes) {
    static const traffic::FrameRecord blank;
    if (!std::exchange(is_open_, true)) {
        open();
    }
    const std::size_t before = frames_.size();
    Packet packet = peers_.send(side, setup_.carriers.wrap(side, bytes, protocol_));
    packet.header.has_more_to_follow = std::exchange(has_more_to_follow_, false);
    record(side, packet.snapped(std::exchange(snap_, {}).value_or(packet.payload.size())));
    record(other(side), peers_.send(other(side)));
    to_miss_ -= to_miss_ > 0 ? 1 : 0;
    return frames_.size() > before ? *frames_.back() : blank;
}

void Conversation::wait(Time time) {
    peers_.now += time;
    setup_.capture->last_until(peers_.now);
}

void Conversation::hang_up(Side first, Ending::How how) {
    for (const Side side : {first, other(first)}) {
        record(side, how == Ending::How::reset ? peers_.reset(side) : peers_.finish(side));
    }
}

PeerNames Conversation::peer_names() const {
    return frames_.empty() ? PeerNames{}
                           : setup_.capture->connections()[frames_.front()->connection]->peer_names();
}

void Conversation::visit_findings(const Visit& visit) const {
    const Conclusion conclusion =
        frames_.empty() ? Conclusion{} : setup_.capture->conclusion(frames_.front()->connection);
    for (const traffic::FrameRecord* frame : frames_) {
        for_each_finding(history(), *frame, &conclusion,
                         [&](const Finding& finding, bool is_echo) { visit(*frame, finding, is_echo); });
    }
    for (auto [at, end] = conclusion.findings.equal_range(no_frame); at != end; ++at) {
        visit(traffic::FrameRecord{at->second.frame}, at->second, false);
    }
}

std::string Conversation::trees() const {
    return test::trees(report());
}

std::string Conversation::findings(Severity mildest) const {
    std::vector<std::pair<FrameId, Kind>> found;
    visit_findings([&](const traffic::FrameRecord& frame, const Finding& finding, bool is_echo) {
        if (!is_echo && info(finding.kind).severity <= mildest) {
            found.emplace_back(frame.id, finding.kind);
        }
    });
    std::ranges::sort(found);
    std::string names;
    for (const auto& [frame, kind] : found) {
        append_name(names, kind);
    }
    return names;
}

std::string Conversation::story() const {
    std::string text;
    visit_findings([&](const traffic::FrameRecord& frame, const Finding& finding, bool is_echo) {
        text += frame_of(frame) + (is_echo ? " (echo): " : ": ") +
                diagnosis::sentence(finding, peer_names()) + '\n';
    });
    return text;
}

std::string Conversation::echoes(const traffic::FrameRecord& frame) const {
    std::string names;
    visit_findings([&](const traffic::FrameRecord& on, const Finding& finding, bool is_echo) {
        if (&on == &frame && is_echo) {
            append_name(names, finding.kind);
        }
    });
    return names;
}

void Conversation::expect(Kind kind, const traffic::FrameRecord& frame,
                          const std::vector<std::string>& phrases) const {
    std::vector<std::string> sentences;
    visit_findings([&](const traffic::FrameRecord& on, const Finding& finding, bool is_echo) {
        if (&on == &frame && finding.kind == kind && !is_echo) {
            sentences.push_back(diagnosis::sentence(finding, peer_names()));
        }
    });
    INFO(info(kind).name << " on " << frame_of(frame) << ", among:\n" << story());
    REQUIRE(sentences.size() == 1);
    for (const std::string& phrase : phrases) {
        INFO(phrase);
        CHECK(sentences.front().find(phrase) != std::string::npos);
    }
}

void Conversation::expect_only(Kind kind, const traffic::FrameRecord& frame,
                               const std::vector<std::string>& phrases) const {
    expect(kind, frame, phrases);
    INFO(story());
    CHECK(alarms() == (info(kind).severity == Severity::note ? "" : std::string(info(kind).name)));
}

namespace {

std::string trees_of(const std::vector<report::ReportedFinding>& findings) {
    std::string text;
    for (const report::ReportedFinding& finding : findings) {
        append_name(text, finding.kind);
        text += finding.effects.empty() ? "" : "(" + trees_of(finding.effects) + ")";
    }
    return text;
}

} // namespace

std::string trees(const report::Report& report) {
    return trees_of(report.findings);
}

void expect_first(const report::Report& report, std::string_view expected_trees, Party party,
                  const std::vector<std::string>& phrases) {
    REQUIRE(trees(report) == expected_trees);
    const report::ReportedFinding& first = report.findings.front();
    INFO(first.text());
    CHECK(party_name(first.party) == party_name(party));
    for (const std::string& phrase : phrases) {
        INFO(phrase);
        CHECK(first.text().find(phrase) != std::string::npos);
    }
}

std::string frame_of(const traffic::FrameRecord& frame) {
    return "frame " + std::to_string(frame.packet);
}

} // namespace mqlens::analysis::test
