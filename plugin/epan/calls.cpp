// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/epan/calls.hpp"

extern "C" {
#include <epan/exceptions.h>
#include <epan/show_exception.h>
}

#include <utility>

namespace mqlens::epan {
namespace {

constexpr unsigned many_layers = 64;

void drop_last_layer(packet_info* pinfo) {
    wmem_list_remove_frame(pinfo->layers, wmem_list_tail(pinfo->layers));
}

// epan reports these as bugs of the dissector, and only the text tells them from real ones.
[[gnu::noinline]] bool is_overflow(const char* text) {
    const std::string_view message = text;
    return message.find("items in the tree") != std::string_view::npos ||
           message.find("tree depth") != std::string_view::npos ||
           message.find("gui_max_tree_depth") != std::string_view::npos;
}

// Alone in its function, so that longjmp can clobber no other variables.
Contained call_and_catch(dissector_handle_t handle, tvbuff_t* tvb, packet_info* pinfo, proto_tree* tree,
                         void* data) {
    volatile int taken = 1;
    volatile bool overflowed = false;
    TRY {
        taken = call_dissector_only(handle, tvb, pinfo, tree, data);
    }
    CATCH(DissectorError) {
        overflowed = is_overflow(GET_MESSAGE);
        if (!overflowed) {
            show_exception(tvb, pinfo, tree, EXCEPT_CODE, GET_MESSAGE);
        }
    }
    CATCH_NONFATAL_ERRORS {
        show_exception(tvb, pinfo, tree, EXCEPT_CODE, GET_MESSAGE);
    }
    CATCH(BoundsError) {
        show_exception(tvb, pinfo, tree, EXCEPT_CODE, GET_MESSAGE);
    }
    ENDTRY;
    return {taken != 0, overflowed};
}

int protocol_of(const wmem_list_frame_t* layer) {
    return layer != nullptr ? GPOINTER_TO_INT(wmem_list_frame_data(layer)) : -1;
}

} // namespace

void Layers::rewind() const {
    pinfo_->curr_layer_num = number_;
    while (count_ >= many_layers && wmem_list_count(pinfo_->layers) > count_) {
        drop_last_layer(pinfo_);
    }
}

void Layers::withdraw(packet_info* pinfo, int protocol) {
    if (protocol_of(wmem_list_tail(pinfo->layers)) == protocol) {
        drop_last_layer(pinfo);
        --pinfo->curr_layer_num;
    }
}

int hand_over(dissector_handle_t handle, tvbuff_t* tvb, int offset, packet_info* pinfo, proto_tree* tree,
              void* data) {
    // Each call down takes one off this count; give back the one that the call to us took.
    if (pinfo->can_desegment > 0) {
        ++pinfo->can_desegment;
    }
    const int taken = call_dissector_only(handle, offset == 0 ? tvb : tvb_new_subset_remaining(tvb, offset),
                                          pinfo, tree, data);
    if (pinfo->desegment_len != 0) {
        pinfo->desegment_offset += offset;
    }
    return offset > 0 ? static_cast<int>(tvb_captured_length(tvb)) : taken;
}

Contained call_contained(dissector_handle_t handle, tvbuff_t* tvb, packet_info* pinfo, proto_tree* tree,
                         void* data) {
    const Layers layers(pinfo);
    const char* const protocol = pinfo->current_proto;
    const auto depth = pinfo->dissection_depth;
    const auto can_desegment = std::exchange(pinfo->can_desegment, 0);
    // It is given something whole. WebSocket would pass nothing on with this set, and leaves it set itself.
    const auto fragmented = std::exchange(pinfo->fragmented, false);
    const Contained result = call_and_catch(handle, tvb, pinfo, tree, data);
    pinfo->current_proto = protocol;
    pinfo->dissection_depth = depth;
    pinfo->fragmented = fragmented;
    pinfo->can_desegment = can_desegment;
    pinfo->desegment_offset = 0;
    pinfo->desegment_len = 0;
    layers.rewind();
    return result;
}

int layer_after(const packet_info* pinfo, int protocol) {
    const wmem_list_frame_t* layer = wmem_list_tail(pinfo->layers);
    while (layer != nullptr && protocol_of(layer) != protocol) {
        layer = wmem_list_frame_prev(layer);
    }
    return layer != nullptr ? protocol_of(wmem_list_frame_next(layer)) : -1;
}

} // namespace mqlens::epan
