// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "plugin/epan/api.hpp"

#include <mqlens/bytes.hpp>

namespace mqlens::plugin {

struct Inflated {
    enum class Result : std::uint8_t { whole, over_limit, damaged };
    Result result = Result::damaged;
    Bytes bytes;
};

/// Whether a content encoding is gzip or deflate.
bool can_inflate(std::string_view content_encoding);

/// Wireshark's own inflaters take no limit, so a small body could fill the memory.
Inflated inflate_body(wmem_allocator_t* pool, Bytes compressed, std::uint32_t limit);

} // namespace mqlens::plugin
