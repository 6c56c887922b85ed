// SPDX-License-Identifier: MIT
#include "conversation.hpp"

#include "analysis/findings/sentence.hpp"
#include "catch.hpp"

namespace mqlens::analysis::test {
namespace {

void append_name(std::string& names, Kind kind) {
    names.append(names.empty() ? "" : " ").append(info(kind).name);
}

} // namespace

std::shared_ptr<Capture> impatient_capture(const Settings& settings) {
    Options options = Options::defaults();
    options.waits_for_late_segments = false;
    for (Candidate& candidate : options.candidates) {
        candidate.settings = settings;
    }
    return std::make_shared<Capture>(std::move(options));
}

Conversation::Conversation(const Protocol& protocol, Setup setup)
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
    const History& history = setup_.capture->history;
    FrameId id = history.frame_count();
    setup_.capture->read(packets_.emplace_back(packet));
    for (; id < history.frame_count(); ++id) {
        frames_.push_back(&history.frame(id));
    }
}

const FrameRecord& Conversation::send(Side side, const Buffer& bytes) {
    static const FrameRecord blank;
    if (!std::exchange(is_open_, true)) {
        open();
    }
    const std::size_t before = frames_.size();
    const Packet packet = peers_.send(side, setup_.carriers.wrap(side, bytes, protocol_));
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

Cast Conversation::cast() const {
    return frames_.empty() ? Cast{} : setup_.capture->connections()[frames_.front()->connection]->cast();
}

void Conversation::visit_findings(const Visit& visit) const {
    const Conclusion conclusion =
        frames_.empty() ? Conclusion{} : setup_.capture->conclusion(frames_.front()->connection);
    for (const FrameRecord* frame : frames_) {
        for_each_finding(history(), *frame, &conclusion,
                         [&](const Finding& finding, bool is_echo) { visit(*frame, finding, is_echo); });
    }
    for (auto [at, end] = conclusion.findings.equal_range(no_frame); at != end; ++at) {
        visit(FrameRecord{at->second.frame}, at->second, false);
    }
}

std::string Conversation::trees() const {
    return test::trees(report());
}

std::string Conversation::findings(Severity mildest) const {
    std::vector<std::pair<FrameId, Kind>> found;
    visit_findings([&](const FrameRecord& frame, const Finding& finding, bool is_echo) {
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
    visit_findings([&](const FrameRecord& frame, const Finding& finding, bool is_echo) {
        text += frame_of(frame) + (is_echo ? " (echo): " : ": ") + sentence(finding, cast()) + '\n';
    });
    return text;
}

std::string Conversation::echoes(const FrameRecord& frame) const {
    std::string names;
    visit_findings([&](const FrameRecord& on, const Finding& finding, bool is_echo) {
        if (&on == &frame && is_echo) {
            append_name(names, finding.kind);
        }
    });
    return names;
}

void Conversation::expect(Kind kind, const FrameRecord& frame,
                          const std::vector<std::string>& phrases) const {
    std::vector<std::string> sentences;
    visit_findings([&](const FrameRecord& on, const Finding& finding, bool is_echo) {
        if (&on == &frame && finding.kind == kind && !is_echo) {
            sentences.push_back(sentence(finding, cast()));
        }
    });
    INFO(info(kind).name << " on " << frame_of(frame) << ", among:\n" << story());
    REQUIRE(sentences.size() == 1);
    for (const std::string& phrase : phrases) {
        INFO(phrase);
        CHECK(sentences.front().find(phrase) != std::string::npos);
    }
}

void Conversation::expect_only(Kind kind, const FrameRecord& frame,
                               const std::vector<std::string>& phrases) const {
    expect(kind, frame, phrases);
    INFO(story());
    CHECK(alarms() == (info(kind).severity == Severity::note ? "" : std::string(info(kind).name)));
}

namespace {

std::string trees_of(const std::vector<ReportedFinding>& findings) {
    std::string text;
    for (const ReportedFinding& finding : findings) {
        append_name(text, finding.kind);
        text += finding.effects.empty() ? "" : "(" + trees_of(finding.effects) + ")";
    }
    return text;
}

} // namespace

std::string trees(const Report& report) {
    return trees_of(report.findings);
}

void expect_first(const Report& report, std::string_view expected_trees, Party party,
                  const std::vector<std::string>& phrases) {
    REQUIRE(trees(report) == expected_trees);
    const ReportedFinding& first = report.findings.front();
    INFO(first.text());
    CHECK(party_name(first.party) == party_name(party));
    for (const std::string& phrase : phrases) {
        INFO(phrase);
        CHECK(first.text().find(phrase) != std::string::npos);
    }
}

std::string frame_of(const FrameRecord& frame) {
    return "frame " + std::to_string(frame.packet);
}

} // namespace mqlens::analysis::test
