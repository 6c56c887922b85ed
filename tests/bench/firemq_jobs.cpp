// SPDX-License-Identifier: MIT
#include "jobs.hpp"

#include <mqlens/firemq/builder.hpp>

#include <msgpack.h>

namespace mqlens::bench {
namespace {

const firemq::Item publish = {
    {"seq", 70'001},
    {"exchange", "orders"},
    {"key", "order.created"},
    {"props",
     {{"message_id", "msg-0000070001"},
      {"correlation_id", "checkout-7"},
      {"reply_to", "replies"},
      {"content_type", "application/json"},
      {"priority", 4},
      {"timestamp", 1'700'000'000}}},
    {"headers", {{"region", "eu-west"}, {"attempt", 1}, {"urgent", false}, {"sequence", 70'001}}},
};

std::uint64_t parse_into(firemq::Header& header) {
    require(!header.parse(publish.encoded()));
    return header.root().count();
}

} // namespace

std::uint64_t firemq_header_mqlens() {
    static firemq::Header header;
    return parse_into(header);
}

std::uint64_t firemq_header_mqlens_fresh() {
    firemq::Header header;
    return parse_into(header);
}

std::uint64_t firemq_header_msgpack() {
    const std::string_view header = as_text(publish.encoded());
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    std::size_t offset = 0;
    require(msgpack_unpack_next(&unpacked, header.data(), header.size(), &offset) == MSGPACK_UNPACK_SUCCESS);
    const std::uint64_t count = unpacked.data.via.map.size;
    msgpack_unpacked_destroy(&unpacked);
    return count;
}

} // namespace mqlens::bench
