// SPDX-License-Identifier: MIT
//
// Each secret begins with "ZZ", and has a name that no list of secret names would have.
#include "amqp_script.hpp"
#include "analysis/logs/import.hpp"
#include "catch.hpp"
#include "codec/amqp/message.hpp"

#include <fmt/format.h>

namespace mqlens::analysis::test {
namespace {

/// Writes a log in the format of Qpid Proton.
struct ProtonLog {
    void line(std::string_view frame) { text += fmt::format("[0x1]: AMQP:FRAME:0 -> {}\n", frame); }
    void attach(int handle, std::string_view address) {
        line(fmt::format(
            R"(@attach(18) [name="l{0}", handle={0}, role=false, target=@target(41) [address="{1}"]])",
            handle, address));
    }
    void transfer(int handle, Bytes part, bool has_more) {
        std::string spelled;
        for (const std::uint8_t byte : part) {
            spelled += std::isalnum(byte) != 0 ? std::string(1, static_cast<char>(byte))
                                               : fmt::format("\\x{:02x}", byte);
        }
        line(fmt::format(R"(@transfer(20) [handle={}, delivery-id={}, delivery-tag=b"1", message-format=0, )"
                         R"(more={}] ({}) {})",
                         handle, next_id, has_more, part.size(), spelled));
        next_id += has_more ? 0 : 1;
    }
    /// In two transfers, unless `split` is 0.
    void send(int handle, Bytes message, std::size_t split = 0) {
        if (split > 0) {
            transfer(handle, message.first(split), true);
        }
        transfer(handle, message.subspan(split), false);
    }

    /// The comments, and then all the payloads without anything between them.
    std::string imported() {
        constexpr std::size_t headers_size = 60;
        std::string frames;
        std::string joined;
        payloads.clear();
        logs::import_log(log::read_log(text), masking, [&](const logs::ImportedPacket& packet) {
            frames.append(packet.comment).append(as_text(packet.bytes));
            if (const amqp::Frame frame = amqp::read_frame(packet.bytes.subspan(headers_size));
                frame.descriptor == amqp::Descriptor::transfer) {
                joined += payloads.emplace_back(as_text(frame.payload));
            }
        });
        REQUIRE_FALSE(frames.empty());
        return frames + joined;
    }

    logs::Masking masking{.keeps_peer_text = true, .keeps_bodies = true};
    std::string text;
    int next_id = 0;
    std::vector<std::string> payloads;
};

Buffer message_with_secrets() {
    amqp::Item deep = "ZZdeep";
    for (int depth = 0; depth < 40; depth += 2) {
        deep = amqp::map({{"a", amqp::list({deep})}});
    }
    return amqp::message(
        {section("delivery-annotations", {{"a", "ZZdelivery"}}),
         section("message-annotations", {{"b", deep}}),
         composite("properties",
                   {{"message-id", "order-1"}, {"subject", "ZZsubject"}, {"reply-to", "amqp://a:ZZ ZZ@h"}}),
         section("application-properties", {{"c", "ZZproperty"}, {"d", amqp::binary("ZZbinary")}}),
         section("amqp-value", {{"e", amqp::array(amqp::Type::string, {"ZZarray"})}}),
         section("footer", {{"f", "ZZfooter"}})});
}

TEST_CASE_METHOD(ProtonLog, "an import keeps no secret, wherever a message is split") {
    const Buffer message = message_with_secrets();
    attach(0, "orders");
    for (std::size_t split = 0; split < message.size(); ++split) {
        send(0, message, split);
    }
    CHECK(imported().find("ZZ") == std::string::npos);
    CHECK_THAT(payloads.front(), containing("order-1"));
    CHECK(payloads.at(1) + payloads.at(2) == payloads.front());
}

TEST_CASE_METHOD(ProtonLog, "an import keeps nothing of a message whose start it lacks") {
    const Buffer message = message_with_secrets();
    const bool is_late = GENERATE(false, true);
    for (std::size_t split = 1; split < message.size(); ++split) {
        if (!is_late) {
            attach(0, "orders");
            transfer(0, Bytes(message).first(split / 2), true);
            text += "...\n";
        }
        transfer(0, Bytes(message).subspan(split), false);
    }
    CHECK(imported().find("ZZ") == std::string::npos);
}

TEST_CASE_METHOD(ProtonLog, "an import keeps a body only where it is known to be no token") {
    const Buffer message = amqp::message({section("amqp-value", "ZZopaque")});
    SECTION("on an ordinary link") {
        attach(0, "orders");
        send(0, message);
        CHECK_THAT(imported(), containing("ZZopaque"));
        return;
    }
    SECTION("to $cbs") {
        attach(0, "$cbs");
        send(0, message);
    }
    SECTION("on an unknown link") {
        send(0, message);
    }
    SECTION("after a gap") {
        attach(0, "orders");
        text += "...\n";
        send(0, message);
    }
    SECTION("in a later transfer") {
        attach(0, "orders");
        send(0, message, 4);
    }
    SECTION("beside a word that suggests a secret") {
        attach(0, "orders");
        send(0, test::text("myKey: ZZbody"));
    }
    CHECK(imported().find("ZZ") == std::string::npos);
}

TEST_CASE_METHOD(ProtonLog, "masked bodies are equal exactly where the bodies were") {
    attach(0, "orders");
    send(0, test::text("first"));
    send(1, test::text("first"));
    send(1, test::text("other"));
    CHECK_THAT(imported(), !containing("first") && !containing("other"));
    CHECK(payloads.at(0) == payloads.at(1));
    CHECK(payloads.at(1) != payloads.at(2));
}

TEST_CASE_METHOD(ProtonLog, "an import keeps only the listed properties of connections and links") {
    line(R"(@open(16) [container-id="app", hostname="ann:ZZhost@h", )"
         R"(properties={:product="shop", :a="ZZopen"}])");
    line(R"(@begin(17) [next-outgoing-id=0, incoming-window=1, outgoing-window=1, )"
         R"(properties={:a="ZZbegin"}])");
    line(R"(@attach(18) [name="l", handle=0, role=true, source=@source(40) [address="q", )"
         R"(filter={:f={:a="ZZfilter"}}], properties={:a={:b="ZZlink"}}])");
    line(R"(@detach(22) [handle=0, error=@error(29) [condition=:"amqp:not-found", )"
         R"(description="no queue", info={:a={:b="ZZinfo"}}]])");
    CHECK_THAT(imported(), !containing("ZZ") && containing("shop") && containing("no queue"));
}

TEST_CASE_METHOD(ProtonLog, "an import keeps bodies and free text only if they are asked for") {
    masking = {.keeps_peer_text = GENERATE(false, true), .keeps_bodies = GENERATE(false, true)};
    attach(0, "orders");
    send(0, test::text("ZZbody"));
    send(0, amqp::message({section("amqp-value", {{"ZZname", "ZZnever"}})}));
    send(0,
         amqp::message({section("application-properties", {{"name", "ZZnever"}, {"product", "ZZnever"}})}));
    send(0, amqp::message({section("application-properties", {{"status-code", 404}}),
                           section("amqp-value", "ZZreply")}));
    send(0, amqp::message({section("application-properties", {{"statusDescription", "ZZstatus"}})}));
    line(
        R"(@attach(18) [name="l", handle=1, role=true, source=@source(40) [address="q", filter={:f="ZZfilter"}]])");
    line(R"(@detach(22) [handle=1, error=@error(29) [condition=:"no ZZcondition", )"
         R"(description="Connection forced ZZdescription", info={:a="ZZinfo"}]])");
    text += "ZZprefix ";
    line(R"(@close(24) [error=@error(29) [condition=:"amqp:not-found"]])");

    const std::string all = imported();
    for (const char* word :
         {"ZZreply", "ZZstatus", "ZZfilter", "ZZcondition", "ZZdescription", "ZZinfo", "ZZprefix"}) {
        CAPTURE(word);
        CHECK((all.find(word) != std::string::npos) == masking.keeps_peer_text);
    }
    for (const char* word : {"ZZbody", "ZZname"}) {
        CAPTURE(word);
        CHECK((all.find(word) != std::string::npos) == masking.keeps_bodies);
    }
    CHECK_THAT(all,
               !containing("ZZnever") && containing("amqp:not-found") && containing("Connection forced"));
}

} // namespace
} // namespace mqlens::analysis::test
