// SPDX-License-Identifier: MIT
//
// The diagnosis of a live capture in Wireshark, which shows old packets between new ones.
#include "analysis/diagnosis/kept_diagnosis.hpp"

#include "amqp_script.hpp"
#include "catch.hpp"
#include "scripted_analysis.hpp"

namespace mqlens::analysis::test {
namespace {

TEST_CASE_METHOD(AmqpScript, "a growing capture is diagnosed again only after nine times what that took") {
    using Clock = diagnosis::KeptDiagnosis::Clock;
    ScriptedAnalysis live;
    Clock::time_point now;
    // Each look at the clock takes a millisecond, and so does a diagnosis.
    diagnosis::KeptDiagnosis kept(live.history, live.analysis, [&] { return now += 1ms; });
    const auto capture = [&](const traffic::FrameRecord& frame) {
        live.read(packets());
        kept.see_packet({frame.packet, frame.time});
        kept.refresh();
        return frame.packet;
    };
    const auto has_rejection = [&](std::uint32_t packet) {
        REQUIRE(kept.covering(packet) != nullptr);
        return std::ranges::count(kept.covering(packet)->findings(), Kind::rejected, &Finding::kind) == 1;
    };
    start();
    publish_to("jobs", 5);
    const std::uint32_t message = capture(client.transfer());
    const std::uint32_t rejection = capture(broker.settle(0, composite("rejected")));
    const stream::Connection& connection = live.analysis.table.connection(0);

    CHECK_FALSE(has_rejection(message));
    CHECK(kept.conclusion_covering(message, connection) != nullptr);
    CHECK(kept.covering(rejection) == nullptr);
    CHECK(kept.conclusion_covering(rejection, connection) == nullptr);

    SECTION("in time") {
        now += 9ms;
    }
    SECTION("or at once when the capture is whole") {
        kept.discard();
    }
    kept.refresh();
    CHECK(has_rejection(rejection));

    // Without new packets it is kept for good, and no time is spent.
    const Clock::time_point later = now += 1h;
    kept.refresh();
    CHECK(now == later);
}

} // namespace
} // namespace mqlens::analysis::test
