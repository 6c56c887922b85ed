// SPDX-License-Identifier: GPL-2.0-or-later
//
// The entry under Conversation Filter that shows one link or subscription.
#include "analysis/words.hpp"
#include "plugin/taps/taps.hpp"
#include "plugin/transport/capture.hpp"

namespace mqlens::plugin {
namespace {

// That of the packet's first frame to have one.
const analysis::Link* link_in(const Dissector& dissector, packet_info* pinfo) {
    const Capture* capture = Capture::current();
    if (capture == nullptr || !proto_is_frame_protocol(pinfo->layers, dissector.identity.filter_name)) {
        return nullptr;
    }
    const Range range = capture->records.of_packet(pinfo->num);
    for (std::size_t index = range.first; index < range.end; ++index) {
        if (const analysis::Facts* facts = capture->records[index].facts;
            facts != nullptr && facts->link != nullptr) {
            return facts->link;
        }
    }
    return nullptr;
}

template <std::size_t Which>
bool applies(packet_info* pinfo) {
    return link_in(*dissectors()[Which], pinfo) != nullptr;
}

template <std::size_t Which>
char* build(packet_info* pinfo) {
    const Dissector& dissector = *dissectors()[Which];
    const analysis::Link* link = link_in(dissector, pinfo);
    return link != nullptr
               ? g_strdup_printf("%s.link_index == %u", dissector.identity.filter_name, link->index)
               : nullptr;
}

template <std::size_t Which>
void register_link_filter() {
    const Dissector::Identity& identity = dissectors()[Which]->identity;
    epan::add_conversation_filter<applies<Which>, build<Which>>(
        identity.filter_name, epan::permanent(analysis::words(identity.title, " ", identity.link_noun)));
}

} // namespace

void register_link_filters() {
    register_link_filter<0>();
    register_link_filter<1>();
}

} // namespace mqlens::plugin
