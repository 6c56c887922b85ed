// SPDX-License-Identifier: GPL-2.0-or-later
//
// Follow: the messages of one link, each with a line that says what became of it.
#include "plugin/taps/follow.hpp"

#include "analysis/diagnosis/catalogue/value_texts.hpp"
#include "plugin/epan/calls.hpp"
#include "plugin/epan/follow.hpp"
#include "plugin/epan/gui.hpp"
#include "plugin/state/capture.hpp"
#include "plugin/taps/taps.hpp"
#include "report/text_parts.hpp"

#include <cstring>

namespace mqlens::plugin {
namespace {

using analysis::Side;
using analysis::words;

constexpr std::size_t most_text_in_a_window = 2U << 20U;

// Wireshark's dialog tells its tap nothing of the stream that it has just asked a filter for.
std::uint32_t latest_link = 0;

const analysis::Link* link_in(std::uint32_t packet) {
    const Capture* capture = Capture::current();
    return capture != nullptr
               ? capture->first_in(packet,
                                   [](const analysis::traffic::FrameRecord& frame) { return frame.link; })
               : nullptr;
}

std::string heading_of(const Frame& frame, const analysis::traffic::MessageRecord& message,
                       std::string_view id) {
    const std::string_view outcome = outcome_name(message.outcome);
    return epan::printable(words(
               "--- ", report::clock_text(frame.record->time), ", frame ", frame.record->packet, ": ",
               frame.record->side == Side::client ? "to " : "from ",
               message.address != nullptr
                   ? analysis::shortened(*message.address)
                   : analysis::diagnosis::link_text(frame.record->link, frame.connection->terms()),
               id.empty() ? "" : ", id ", analysis::shortened(id), outcome.empty() ? "" : ", ", outcome)) +
           "\n";
}

// Empty unless the frame completes a message on that link.
std::string messages_in(const Frame& frame, const Dissector& dissector, std::uint32_t link) {
    dissector.note_for_export(frame);
    const analysis::traffic::MessageRecord* message = frame.record->completed();
    if (message == nullptr || frame.record->link->index != link) {
        return "";
    }
    const bool is_shown = message->is_readable && !message->is_secret && !frame.is_cut;
    std::string text;
    for (const ExportedBody& body : is_shown ? dissector.bodies_of(frame) : std::vector<ExportedBody>()) {
        text += heading_of(frame, *message, body.message_id);
        for (const Bytes piece : body.pieces) {
            text += as_text(piece);
        }
        text += '\n';
    }
    return !text.empty() ? text
                         : heading_of(frame, *message, "") +
                               (message->is_secret ? "(a token)\n" : "(no body to show)\n");
}

void name_peer(const analysis::stream::Endpoint& endpoint, address& host, unsigned& port) {
    alloc_address_wmem(nullptr, &host,
                       endpoint.address_size == endpoint.address.size() ? AT_IPv6
                       : endpoint.address_size > 0                      ? AT_IPv4
                                                                        : AT_NONE,
                       endpoint.address_size, endpoint.address_size > 0 ? endpoint.address.data() : nullptr);
    port = endpoint.port;
}

void add_records(follow_info_t& stream, const TapRecord& record) {
    // tshark may follow several links at once, and keeps the filter of each.
    const char* number =
        stream.filter_out_filter != nullptr ? std::strrchr(stream.filter_out_filter, ' ') : nullptr;
    const auto link = static_cast<std::uint32_t>(number != nullptr ? std::stoul(number) : latest_link);
    for (const Frame& frame : record.frames) {
        const std::string text = messages_in(frame, *record.dissector, link);
        if (text.empty()) {
            continue;
        }
        if (stream.client_port == 0) {
            name_peer(frame.connection->endpoint(Side::client), stream.client_ip, stream.client_port);
            name_peer(frame.connection->endpoint(Side::server), stream.server_ip, stream.server_port);
        }
        auto* entry = g_new0(follow_record_t, 1);
        entry->is_server = frame.record->side == Side::server;
        entry->packet_num = frame.record->packet;
        entry->abs_ts = epan::to_nstime(frame.record->time);
        entry->data =
            g_byte_array_append(g_byte_array_new(), as_bytes(text).data(), static_cast<guint>(text.size()));
        stream.bytes_written[entry->is_server ? FROM_SERVER : FROM_CLIENT] += entry->data->len;
        stream.payload = g_list_prepend(stream.payload, entry);
    }
}

tap_packet_status tap_link(void* stream, packet_info*, epan_dissect_t*, const void* record, tap_flags_t) {
    epan::shielded(
        [&] { add_records(*static_cast<follow_info_t*>(stream), *static_cast<const TapRecord*>(record)); });
    return TAP_PACKET_DONT_REDRAW;
}

template <std::size_t Which>
char* filter_for_number(unsigned link, unsigned /*sub_stream*/) {
    latest_link = link;
    return g_strdup_printf("%s.link_index == %u", dissectors()[Which]->identity.protocol.name, link);
}

template <std::size_t Which>
char* filter_for_packet(epan_dissect_t*, packet_info* pinfo, unsigned* stream, unsigned* /*sub_stream*/) {
    const analysis::Link* link = link_in(pinfo->num);
    return link != nullptr ? filter_for_number<Which>(*stream = link->index, 0) : nullptr;
}

struct Window {
    std::uint32_t link = 0;
    std::string text = {};
};

tap_packet_status add_to_window(void* data, packet_info*, epan_dissect_t*, const void* tapped, tap_flags_t) {
    epan::shielded([&] {
        auto& [link, text] = *static_cast<Window*>(data);
        const auto& record = *static_cast<const TapRecord*>(tapped);
        for (const Frame& frame : record.frames) {
            text += text.size() < most_text_in_a_window ? messages_in(frame, *record.dissector, link) : "";
        }
    });
    return TAP_PACKET_DONT_REDRAW;
}

} // namespace

std::string follow_link_of(std::uint32_t packet) {
    const analysis::Link* link = link_in(packet);
    if (link == nullptr) {
        return "Select a packet of a link first, such as one with a message.\n";
    }
    const std::string title =
        epan::printable(words(
            "The messages of link ", link->index, ", on ",
            analysis::diagnosis::link_text(link, Capture::current()->connection(link->connection).terms()))) +
        "\n\n";
    Window window{link->index};
    // Only a filter could make it fail.
    std::ignore = register_tap_listener("mqlens", &window, nullptr, TL_REQUIRES_NOTHING, nullptr,
                                        add_to_window, nullptr, nullptr);
    epan::retap();
    remove_tap_listener(&window);
    const bool is_cut = window.text.size() >= most_text_in_a_window;
    return words(title, epan::valid_text(std::string_view(window.text).substr(0, most_text_in_a_window)),
                 is_cut ? "\n\nThe rest is left out; mqlens messages --bodies lists all.\n" : "");
}

void register_followers() {
    for_each_dissector_index([](auto which) {
        const Dissector& dissector = *dissectors()[which];
        epan::add_follower(dissector.id, dissector.identity.protocol.name, filter_for_packet<which>,
                           filter_for_number<which>, tap_link);
    });
}

} // namespace mqlens::plugin
