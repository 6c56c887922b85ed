// SPDX-License-Identifier: GPL-2.0-or-later
//
// Calls across the border between this plugin and the rest of Wireshark.
#pragma once

#include "plugin/epan/api.hpp"

#include <exception>

namespace mqlens::epan {

/// Wraps what C calls. Running out of memory is all that we expect; it must not unwind into C.
template <typename Call>
auto shielded(Call call) -> decltype(call()) {
    try {
        return call();
    } catch (const std::exception& error) {
        g_warning("mqlens: %s", error.what());
        return decltype(call())();
    }
}

/// The protocol layers of a packet at one moment.
///
/// TCP and TLS key their reassembly by layer number, so every pass must leave the same number; and epan
/// refuses a packet with 500 layers, which one segment of small messages could reach.
class Layers {
public:
    explicit Layers(packet_info* pinfo)
        : pinfo_(pinfo), count_(wmem_list_count(pinfo->layers)), number_(pinfo->curr_layer_num) {}

    /// Goes back to that number. The names added since stay, unless the packet has many.
    void rewind() const;
    /// Takes back the layer that epan added when it called us, if that is the last.
    static void withdraw(packet_info* pinfo, int protocol);

private:
    packet_info* pinfo_;
    unsigned count_;
    decltype(packet_info::curr_layer_num) number_;
};

/// Lets another dissector take our place on a stream, from `offset` on, reassembly included.
int hand_over(dissector_handle_t handle, tvbuff_t* tvb, int offset, packet_info* pinfo, proto_tree* tree,
              void* data);

struct Contained {
    bool was_taken = true;
    /// It ran into epan's own limits on the size and depth of a tree.
    bool overflowed = false;
};

/// Runs a dissector on part of a packet. What it throws is shown, and costs nothing that follows.
Contained call_contained(dissector_handle_t handle, tvbuff_t* tvb, packet_info* pinfo, proto_tree* tree,
                         void* data);

/// The protocol of the layer that follows the last layer of `protocol`; -1 if there is none.
int layer_after(const packet_info* pinfo, int protocol);

} // namespace mqlens::epan
