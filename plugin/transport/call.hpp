// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "plugin/transport/capture.hpp"

namespace mqlens::plugin {

/// One call from a transport: a buffer of one direction of a connection.
struct Call {
    Call(tvbuff_t* tvb, packet_info* pinfo, proto_tree* tree, void* data, Carrier carrier);

    [[nodiscard]] bool is_first_visit() const { return !PINFO_FD_VISITED(pinfo); }
    /// What a dissector returns when it takes the buffer.
    [[nodiscard]] int all() const { return static_cast<int>(bytes.size()); }
    /// Asks the transport to keep the bytes from an offset on, until more have come.
    void defer(Harvest::Deferral deferral) const;

    tvbuff_t* tvb;
    packet_info* pinfo;
    proto_tree* tree;
    void* data;
    Carrier carrier;
    Bytes bytes;
    std::uint32_t missing;
    std::optional<std::uint32_t> position;
    std::optional<std::uint32_t> acknowledged;
    bool can_defer;
    bool follows_proxy_header = false;
};

/// On a later visit: the request for more bytes that followed this record on the first, so that the
/// transport shows the rest of the buffer as it did then.
std::optional<Harvest::Deferral> repeated_deferral(const Call& call, const Record& record,
                                                   const Buffer& buffer);

/// The bytes of a record, in a tvb. A copy becomes a data source of its own, under `name`.
struct Located {
    tvbuff_t* tvb;
    epan::Span span;
};
Located locate(const Call& call, const Record& record, Bytes bytes, const char* name);

} // namespace mqlens::plugin
