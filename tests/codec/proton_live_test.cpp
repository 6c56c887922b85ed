// SPDX-License-Identifier: MIT
#include "catch.hpp"
#include "conversations.hpp"
#include "hex.hpp"
#include "printing.hpp"

#include <mqlens/amqp/builder.hpp>
#include <mqlens/amqp/stream.hpp>

#include <proton/engine.h>
#include <proton/listener.h>
#include <proton/message.h>
#include <proton/netaddr.h>
#include <proton/proactor.h>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <thread>

namespace mqlens::amqp {
namespace {

using namespace test;

/// Listens on loopback, and accepts the messages of one connection.
class ProtonServer {
public:
    struct Received {
        std::string target;
        std::string reply_to;
        std::string body;
    };

    ProtonServer() {
        pn_proactor_listen(proactor_.get(), pn_listener(), "127.0.0.1:0", 1);
        while (port_ == 0 && running_) {
            handle_batch();
        }
        thread_ = std::thread([this] {
            while (running_) {
                handle_batch();
            }
        });
    }
    ~ProtonServer() { stop(); }

    [[nodiscard]] std::uint16_t port() const { return port_; }

    const Received& stop() {
        if (thread_.joinable()) {
            pn_proactor_interrupt(proactor_.get());
            thread_.join();
        }
        return received_;
    }

private:
    void handle_batch() {
        pn_event_batch_t* batch = pn_proactor_wait(proactor_.get());
        while (pn_event_t* event = pn_event_batch_next(batch)) {
            handle(event);
        }
        pn_proactor_done(proactor_.get(), batch);
    }

    void handle(pn_event_t* event) {
        switch (pn_event_type(event)) {
        case PN_LISTENER_OPEN: return note_port(pn_event_listener(event));
        case PN_LISTENER_ACCEPT: return pn_listener_accept2(pn_event_listener(event), nullptr, nullptr);
        case PN_CONNECTION_REMOTE_OPEN: return pn_connection_open(pn_event_connection(event));
        case PN_SESSION_REMOTE_OPEN: return pn_session_open(pn_event_session(event));
        case PN_LINK_REMOTE_OPEN: return open_link(pn_event_link(event));
        case PN_DELIVERY: return receive(pn_event_delivery(event));
        case PN_CONNECTION_REMOTE_CLOSE: return pn_connection_close(pn_event_connection(event));
        case PN_LISTENER_CLOSE:
        case PN_PROACTOR_INTERRUPT: running_ = false; break;
        default: break;
        }
    }

    void note_port(pn_listener_t* listener) {
        sockaddr_in address{};
        std::memcpy(&address, pn_netaddr_sockaddr(pn_listener_addr(listener)), sizeof address);
        port_ = ntohs(address.sin_port);
    }

    void open_link(pn_link_t* link) {
        received_.target = text_or_empty(pn_terminus_get_address(pn_link_remote_target(link)));
        pn_terminus_copy(pn_link_target(link), pn_link_remote_target(link));
        pn_link_open(link);
        pn_link_flow(link, 1);
    }

    void receive(pn_delivery_t* delivery) {
        if (!pn_delivery_readable(delivery) || pn_delivery_partial(delivery)) {
            return;
        }
        std::string encoded(pn_delivery_pending(delivery), '\0');
        pn_link_recv(pn_delivery_link(delivery), encoded.data(), encoded.size());
        const std::unique_ptr<pn_message_t, decltype(&pn_message_free)> message(pn_message(),
                                                                                pn_message_free);
        const bool decoded = pn_message_decode(message.get(), encoded.data(), encoded.size()) == 0;
        received_.reply_to = text_or_empty(pn_message_get_reply_to(message.get()));
        pn_data_t* body = pn_message_body(message.get());
        pn_data_rewind(body);
        if (pn_data_next(body)) {
            received_.body.assign(pn_data_get_binary(body).start, pn_data_get_binary(body).size);
        }
        pn_delivery_update(delivery, decoded ? PN_ACCEPTED : PN_REJECTED);
        pn_delivery_settle(delivery);
    }

    static std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

    std::unique_ptr<pn_proactor_t, decltype(&pn_proactor_free)> proactor_{pn_proactor(), pn_proactor_free};
    std::uint16_t port_ = 0;
    bool running_ = true;
    Received received_;
    std::thread thread_;
};

/// A socket and our codec, and nothing else.
class Client {
public:
    explicit Client(std::uint16_t port) {
        sockaddr_in address{};
        address.sin_family = AF_INET;
        address.sin_port = htons(port);
        address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        REQUIRE(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
        encoder_.encode_protocol_header();
    }
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;
    ~Client() { close(socket_); }

    void send(const Item& performative, Bytes payload = {}) {
        REQUIRE(encoder_.encode(0, performative.encode(), {payload}) == Error{});
    }

    /// The fields of the next performative, which must be of this type.
    std::vector<Value> expect(Descriptor type) {
        while (taken_ == performatives_.size()) {
            std::array<std::uint8_t, 4096> bytes{};
            const ssize_t size = recv(socket_, bytes.data(), bytes.size(), 0);
            REQUIRE(size > 0);
            decoder_.feed(Bytes(bytes).first(static_cast<std::size_t>(size)));
        }
        Value value;
        Reader(performatives_[taken_++]).next(value);
        REQUIRE(descriptor_of(value) == type);
        std::vector<Value> fields;
        for (Reader reader = value.elements(); reader.next(value);) {
            fields.push_back(value);
        }
        return fields;
    }

private:
    void write(Bytes piece, bool last) const {
        const ssize_t sent =
            ::send(socket_, piece.data(), piece.size(), MSG_NOSIGNAL | (last ? 0 : MSG_MORE));
        REQUIRE(std::cmp_equal(sent, piece.size()));
    }
    static void check_header(const ProtocolHeader& header) { REQUIRE(header == ProtocolHeader{}); }
    static void fail(Error error) { FAIL(error); }

    int socket_ = socket(AF_INET, SOCK_STREAM, 0);
    std::vector<Buffer> performatives_;
    std::size_t taken_ = 0;
    FrameEncoder encoder_{[this](Bytes piece, bool last) { write(piece, last); }};
    FrameDecoder decoder_;
    Subscription headers_ = decoder_.subscribe_to_protocol_headers(check_header);
    Subscription frames_ =
        decoder_.subscribe(FrameType::amqp, {[this](std::uint16_t, const Value& performative, Bytes) {
                                                 performatives_.push_back(join({performative.encoded()}));
                                             },
                                             [](std::uint16_t) {}, fail});
};

TEST_CASE("a Proton server accepts a message sent with our codec") {
    ProtonServer server;
    REQUIRE(server.port() != 0);
    Client client(server.port());

    client.send(composite("open", {{"container-id", "mqlens"}}));
    client.expect(Descriptor::open);
    client.send(
        composite("begin", {{"next-outgoing-id", 0}, {"incoming-window", 8}, {"outgoing-window", 8}}));
    client.expect(Descriptor::begin);
    client.send(composite("attach", {{"name", "jobs-out"},
                                     {"handle", 0},
                                     {"role", "sender"},
                                     {"source", composite("source")},
                                     {"target", composite("target", {{"address", "jobs"}})},
                                     {"initial-delivery-count", 0}}));
    constexpr std::size_t name = 0;
    CHECK(client.expect(Descriptor::attach).at(name).as_text() == "jobs-out");
    constexpr std::size_t link_credit = 6;
    REQUIRE(client.expect(Descriptor::flow).at(link_credit).as_unsigned() == 1U);

    client.send(composite("transfer",
                          {{"handle", 0}, {"delivery-id", 0}, {"delivery-tag", "t"}, {"message-format", 0}}),
                full_message());
    constexpr std::size_t state = 4;
    CHECK(descriptor_of(client.expect(Descriptor::disposition).at(state)) == Descriptor::accepted);
    client.send(composite("close"));
    CHECK(client.expect(Descriptor::close).empty());

    const ProtonServer::Received& received = server.stop();
    CHECK(received.target == "jobs");
    CHECK(received.reply_to == "replies");
    CHECK(received.body == "hello");
}

} // namespace
} // namespace mqlens::amqp
