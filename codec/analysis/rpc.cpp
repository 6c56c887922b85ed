// SPDX-License-Identifier: MIT
#include "analysis/rpc.hpp"

#include <utility>

namespace mqlens::analysis {
namespace {

std::size_t key_of(std::string_view address, std::string_view id) {
    const std::hash<std::string_view> hash;
    return hash(address) * 31 + hash(id);
}

} // namespace

void RpcIndex::add_request(Delivery& request, std::string_view reply_to, std::string_view id) {
    if (recent_.size() == remembered) {
        recent_.swap(older_);
        recent_.clear();
    }
    recent_[key_of(reply_to, id)][request.sent->side] = &request;
}

Delivery* RpcIndex::take_request(Side replier, std::initializer_list<std::string_view> addresses,
                                 std::string_view correlation_id) {
    for (const std::string_view address : addresses) {
        if (address.empty()) {
            continue;
        }
        const std::size_t key = key_of(address, correlation_id);
        Delivery* same_way = nullptr;
        for (Generation* generation : {&recent_, &older_}) {
            if (const auto found = generation->find(key); found != generation->end()) {
                if (Delivery* request = std::exchange(found->second[other(replier)], nullptr)) {
                    return request;
                }
                same_way = same_way != nullptr ? same_way : found->second[replier];
            }
        }
        // With only one leg of each message in the capture, both travel the same way.
        if (same_way != nullptr) {
            return same_way;
        }
    }
    return nullptr;
}

} // namespace mqlens::analysis
