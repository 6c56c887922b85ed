// SPDX-License-Identifier: MIT
//
// The work that is measured, on one order event in each protocol. A job does its work once, and returns a
// number that depends on the result. It throws if the work fails.
#pragma once

#include <cstdint>
#include <stdexcept>

namespace mqlens::bench {

std::uint64_t amqp_decode_mqlens();
std::uint64_t amqp_decode_mqlens_next();
std::uint64_t amqp_decode_proton();
std::uint64_t amqp_encode_mqlens();
std::uint64_t amqp_encode_proton();
std::uint64_t firemq_header_mqlens();
std::uint64_t firemq_header_mqlens_fresh();
std::uint64_t firemq_header_msgpack();

inline void require(bool success) {
    if (!success) {
        throw std::runtime_error("a job failed");
    }
}

} // namespace mqlens::bench
