// SPDX-License-Identifier: MIT
//
// The rows of the catalogue, and the notation of their texts.
#include "analysis/diagnosis/catalogue/catalogue.hpp"
#include "analysis/diagnosis/catalogue/wording.hpp"
#include "analysis/model/words.hpp"
#include "analysis/protocols/amqp/conditions.hpp"
#include "analysis/protocols/amqp091/protocol.hpp"
#include "analysis/protocols/tracking/reply_codes.hpp"
#include "catch.hpp"
#include "sentence.hpp"

namespace mqlens::analysis::test {
namespace {

std::string sentence_for(const Finding& found, Product broker = Product::any_other) {
    return diagnosis::sentence(found, {.products = {{Product::any_other, broker}}});
}

TEST_CASE("a row must use exactly the values of its id") {
    constexpr FindingId id = FindingId::bad_sequence_tag;
    CHECK(diagnosis::fits_values(id, {"{Party} sent {tag}", "{expected|none|{expected:tag}}"}));
    CHECK_FALSE(diagnosis::fits_values(id, {"{tag}"}));
    CHECK_FALSE(diagnosis::fits_values(id, {"{tag} {expected} {size}"}));
    CHECK_FALSE(diagnosis::fits_values(id, {"{tag} {expected|a|{tag}"}));
}

TEST_CASE("every row gives a sentence, even without its values") {
    for (std::size_t index = 0; index < finding_signatures.size(); ++index) {
        const std::string text = sentence_for(Finding{static_cast<FindingId>(index)});
        INFO(text);
        CHECK_FALSE(text.empty());
        CHECK(text.find_first_of("{|}") == std::string::npos);
        CHECK(text.ends_with('.'));
        CHECK(text.find(';') == std::string::npos);
    }
}

TEST_CASE("every error and warning says what to do") {
    for (std::size_t index = 0; index < finding_signatures.size(); ++index) {
        const Finding found{static_cast<FindingId>(index)};
        INFO(sentence_for(found));
        CHECK((diagnosis::info(found.kind).severity == diagnosis::Severity::note ||
               !diagnosis::advice_of(found, {}).empty()));
    }
}

TEST_CASE("a finding uses the words of its protocol") {
    const Finding held = finding(FindingId::unsettled_held_by_consumer, false, true, PacketNumber{7})
                             .lasting(std::chrono::seconds(2));
    CHECK(diagnosis::story(held, {}, false) == "Client never settled 1 message from an unknown address. It "
                                               "was sent in frame 7, 2 s before the link ended.");
    CHECK(diagnosis::story(held, {.terms = protocols::amqp091_protocol.terms}, false) ==
          "Client never acknowledged 1 message from an unknown address. It was sent in frame 7, 2 s before "
          "the consumer ended.");
}

TEST_CASE("a long time is given in hours and minutes") {
    using namespace std::chrono_literals;
    CHECK(duration_text(3599s) == "3599 s");
    CHECK(duration_text(169'200s) == "47 h");
    CHECK(duration_text(1h + 29min + 40s) == "1 h 30 min");
    CHECK(duration_text(1h + 59min + 40s) == "2 h");
}

TEST_CASE("a value is never read as notation") {
    CHECK(diagnosis::story(finding(FindingId::unexpected_frame_before_open, "{Party|}"), {}, false) ==
          "Client sent {Party|} before its open.");
}

TEST_CASE("a number chooses a text, and the last text serves for higher numbers") {
    const auto ending = [](unsigned delivered) {
        Finding found = finding(FindingId::unsettled_later_message);
        found.add(FindingId::unsettled_delivered_again, false, false, delivered, false, "worker-2");
        const std::string text = diagnosis::story(found, {}, false);
        return text.substr(text.find(". "));
    };
    CHECK(ending(1) == ". 1 of them was delivered again, to worker-2.");
    CHECK(ending(7) == ". 7 of them were delivered again, to worker-2.");
}

TEST_CASE("advice goes by the addition, then the row and the product, then the quoted error") {
    const PeerReason reason("amqp:not-found", "");
    const auto quoting = [](Finding found) {
        return std::move(found)
            .by(Side::server)
            .quoting(protocols::amqp_condition("amqp:not-found"), Side::server);
    };
    CHECK(sentence_for(quoting(finding(FindingId::rejected_outcome, SettledMessages{}, reason)))
              .ends_with("the queue or topic exists."));
    Finding found = quoting(finding(FindingId::rejected_without_condition, SettledMessages{}, reason));
    CHECK(sentence_for(found).ends_with("See whether the queue is full."));
    CHECK(sentence_for(found, Product::router).ends_with("A router passes on the consumer's outcome."));
    found.add(FindingId::connection_lost_after_credentials);
    CHECK(sentence_for(found).ends_with("Some brokers refuse a login by hanging up."));
}

TEST_CASE("each advice for an error names a condition that a tracker knows") {
    for (const diagnosis::ConditionAdvice& row : diagnosis::all_condition_advice()) {
        const std::string name(row.condition);
        INFO(name);
        CHECK((name == container_id_taken_condition || name == consumer_timeout_condition ||
               protocols::amqp_condition(name).name == name ||
               protocols::meaning_of_code(std::strtoull(name.c_str(), nullptr, 10)).name == name));
    }
}

} // namespace
} // namespace mqlens::analysis::test
