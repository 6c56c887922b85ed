// SPDX-License-Identifier: MIT
#include "jobs.hpp"

#include <mqlens/amqp/writer.hpp>

#include <proton/codec.h>
#include <proton/message.h>

#include <memory>

namespace mqlens::bench {
namespace {

using namespace amqp;

/// Held in variables, as a client would hold them, so that none of the encoding happens at compile time.
struct Order {
    std::uint32_t handle = 1;
    std::uint32_t number = 70'001;
    std::uint32_t format = 0;
    Buffer tag{0x00, 0x01, 0x11, 0x71};
    bool settled = false;
    bool more = false;
    bool durable = true;
    std::uint8_t priority = 4;
    std::uint32_t ttl = 60'000;
    std::string id = "msg-0000070001";
    std::string to = "orders-1";
    std::string subject = "order.created";
    std::string reply_to = "replies";
    std::string correlation_id = "checkout-7";
    std::string content_type = "application/json";
    std::int64_t created = 1'700'000'000'000;
    std::array<std::string, 4> keys{"region", "attempt", "urgent", "sequence"};
    std::string region = "eu-west";
    std::int32_t attempt = 1;
    bool urgent = false;
    Buffer body = Buffer(256, 'x');
};

void write_message(Writer& writer, const Order& order) {
    writer.composite(Descriptor::header,
                     [&] { writer.boolean(order.durable).uint8(order.priority).uint32(order.ttl); });
    writer.composite(Descriptor::properties, [&] {
        writer.string(order.id).null().string(order.to).string(order.subject).string(order.reply_to);
        writer.string(order.correlation_id).symbol(order.content_type).null().null().timestamp(order.created);
    });
    writer.descriptor(Descriptor::application_properties).map([&] {
        writer.string(order.keys[0]).string(order.region).string(order.keys[1]).int32(order.attempt);
        writer.string(order.keys[2]).boolean(order.urgent).string(order.keys[3]).uint32(order.number);
    });
    writer.descriptor(Descriptor::data).binary(order.body);
}

Bytes write_transfer(Writer& writer, const Order& order) {
    writer.clear();
    writer.frame(FrameType::amqp, 0, [&] {
        writer.composite(Descriptor::transfer, [&] {
            writer.uint32(order.handle).uint32(order.number).binary(order.tag).uint32(order.format);
            writer.boolean(order.settled).boolean(order.more);
        });
        write_message(writer, order);
    });
    return writer.bytes();
}

/// Reads every descriptor, number and extent of text, to every depth.
struct Summing {
    void operator()(const Value& value) const {
        sum += static_cast<std::uint64_t>(descriptor_of(value).value_or(Descriptor{}));
        switch (value.type()) {
        case Type::null: break;
        case Type::boolean: sum += *value.as_bool() ? 1U : 0U; break;
        case Type::uint8:
        case Type::uint16:
        case Type::uint32:
        case Type::uint64: sum += *value.as_unsigned(); break;
        case Type::int8:
        case Type::int16:
        case Type::int32:
        case Type::int64: sum += static_cast<std::uint64_t>(*value.as_signed()); break;
        case Type::timestamp: sum += static_cast<std::uint64_t>(*value.as_timestamp()); break;
        case Type::list:
        case Type::map:
        case Type::array: require(!value.elements().for_each(*this)); break;
        default: sum += value.content_offset() ^ value.content().size(); break;
        }
    }

    std::uint64_t& sum;
};

void pull_all(Reader reader, std::uint64_t& sum) {
    for (Value value; reader.next(value);) {
        if (value.is_compound()) {
            sum += static_cast<std::uint64_t>(descriptor_of(value).value_or(Descriptor{}));
            pull_all(value.elements(), sum);
        } else {
            Summing{sum}(value);
        }
    }
    require(!reader.error());
}

using Message = std::unique_ptr<pn_message_t, decltype(&pn_message_free)>;

Message proton_message(Bytes payload) {
    Message message(pn_message(), pn_message_free);
    require(pn_message_decode(message.get(), as_text(payload).data(), payload.size()) == 0);
    return message;
}

const Order order;
Writer input;
const Bytes transfer = write_transfer(input, order);

} // namespace

std::uint64_t amqp_decode_mqlens() {
    std::uint64_t sum = 0;
    const Frame frame = read_frame(transfer);
    require(!frame.error && !frame.performative.elements().for_each(Summing{sum}) &&
            !Reader(frame.payload).for_each(Summing{sum}));
    return sum;
}

std::uint64_t amqp_decode_mqlens_next() {
    std::uint64_t sum = 0;
    const Frame frame = read_frame(transfer);
    require(!frame.error);
    pull_all(frame.performative.elements(), sum);
    pull_all(Reader(frame.payload), sum);
    return sum;
}

// Proton builds its trees, but nothing visits them.
std::uint64_t amqp_decode_proton() {
    static const std::unique_ptr<pn_data_t, decltype(&pn_data_free)> performative(pn_data(0), pn_data_free);
    static const Message message(pn_message(), pn_message_free);
    std::string_view body = as_text(transfer.subspan(frame_header_size));
    pn_data_clear(performative.get());
    const ssize_t used = pn_data_decode(performative.get(), body.data(), body.size());
    require(used > 0);
    body.remove_prefix(static_cast<std::size_t>(used));
    require(pn_message_decode(message.get(), body.data(), body.size()) == 0);
    return pn_message_get_ttl(message.get());
}

std::uint64_t amqp_encode_mqlens() {
    static Writer writer;
    return write_transfer(writer, order).size();
}

// Proton encodes a message that is already filled in, and neither the frame nor the performative.
std::uint64_t amqp_encode_proton() {
    static const Message message = proton_message(read_frame(transfer).payload);
    static std::array<char, 1024> encoded;
    std::size_t size = encoded.size();
    require(pn_message_encode(message.get(), encoded.data(), &size) == 0);
    return size;
}

} // namespace mqlens::bench
