// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/transport/call.hpp"

namespace mqlens::plugin {

Call::Call(tvbuff_t* tvb, packet_info* pinfo, proto_tree* tree, void* data, Carrier carrier)
    : tvb(tvb), pinfo(pinfo), tree(tree), data(data), carrier(carrier),
      missing(tvb_reported_length(tvb) - tvb_captured_length(tvb)),
      can_defer(carrier != Carrier::websocket && pinfo->can_desegment > 0 && missing == 0) {
    if (const unsigned size = tvb_captured_length(tvb); size > 0) {
        bytes = {tvb_get_ptr(tvb, 0, static_cast<int>(size)), size};
    }
    if (carrier == Carrier::tcp) {
        const epan::TcpSegment segment = epan::tcp_segment(data);
        position = segment.position;
        acknowledged = segment.acknowledged;
    } else if (carrier == Carrier::tls) {
        position = epan::tls_info(data).position;
    }
}

void Call::defer(Harvest::Deferral deferral) const {
    pinfo->desegment_offset = static_cast<int>(deferral.offset);
    // The two values from this one up mean something else to TCP; a byte or two less only costs one more
    // call.
    constexpr std::uint32_t first_reserved = DESEGMENT_UNTIL_FIN;
    const bool is_reserved = deferral.needed && *deferral.needed - first_reserved <= 1;
    pinfo->desegment_len =
        is_reserved ? first_reserved - 1 : deferral.needed.value_or(DESEGMENT_ONE_MORE_SEGMENT);
}

std::optional<Harvest::Deferral> repeated_deferral(const Call& call, const Record& record,
                                                   const Buffer& buffer) {
    const std::uint32_t end = record.position - buffer.origin + record.size_or_copy;
    if (record.defers_rest && !record.is_copy && end < call.bytes.size() && call.can_defer) {
        return Harvest::Deferral{end, std::nullopt};
    }
    return std::nullopt;
}

Located locate(const Call& call, const Record& record, Bytes bytes, const char* name) {
    const auto size = static_cast<std::uint32_t>(bytes.size());
    if (!record.is_copy) {
        return {call.tvb, {static_cast<std::uint32_t>(bytes.data() - call.bytes.data()), size}};
    }
    return {epan::add_source(call.pinfo, call.tvb, bytes, name), {0, size}};
}

} // namespace mqlens::plugin
