// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/transport/hooks.hpp"

#include "plugin/epan/calls.hpp"
#include "plugin/epan/ports.hpp"
#include "plugin/transport/claim.hpp"

namespace mqlens::plugin {
namespace {

epan::PortClaims port_claims;

// Wireshark's callbacks carry no context, so each protocol and carrier has its own.
template <std::size_t Which, Carrier Over>
int on_expected(tvbuff_t* tvb, packet_info* pinfo, proto_tree* tree, void* data) {
    return epan::shielded([&] {
        return dissect_expected(*dissectors()[Which], {tvb, pinfo, tree, data, Over});
    });
}

template <std::size_t Which, Carrier Over>
epan::Bool on_unexpected(tvbuff_t* tvb, packet_info* pinfo, proto_tree* tree, void* data) {
    return epan::shielded([&] {
        return dissect_unexpected(*dissectors()[Which], {tvb, pinfo, tree, data, Over});
    });
}

struct Hook {
    std::size_t dissector;
    Carrier carrier;
    dissector_t expected;
    heur_dissector_t unexpected;
};

template <std::size_t Which, Carrier Over>
constexpr Hook hook{Which, Over, on_expected<Which, Over>, on_unexpected<Which, Over>};

constexpr std::array hooks{hook<0, Carrier::tcp>, hook<0, Carrier::tls>, hook<0, Carrier::websocket>,
                           hook<1, Carrier::tcp>, hook<1, Carrier::tls>, hook<1, Carrier::websocket>};

struct CarrierNames {
    const char* title;
    const char* heuristics;
    const char* decode_as_table;
    const char* handle_suffix;
};

constexpr std::array<CarrierNames, 3> carriers{{
    {"TCP", "tcp", "tcp.port", ""},
    {"TLS", "tls", "tls.port", ".tls"},
    {"WebSocket", "ws", nullptr, ".ws"},
}};

const char* joined(const char* first, const char* second, const char* third = "") {
    return epan::permanent(std::string(first).append(second).append(third));
}

} // namespace

void register_handles() {
    for (const Hook& hook : hooks) {
        Dissector& dissector = *dissectors()[hook.dissector];
        const auto carrier = static_cast<std::size_t>(hook.carrier);
        dissector.handles[carrier] =
            register_dissector(joined(dissector.identity.filter_name, carriers[carrier].handle_suffix),
                               hook.expected, dissector.id);
    }
}

void register_hooks() {
    for (const Hook& hook : hooks) {
        const Dissector& dissector = *dissectors()[hook.dissector];
        const CarrierNames& carrier = carriers[static_cast<std::size_t>(hook.carrier)];
        dissector_handle_t handle = dissector.handles[static_cast<std::size_t>(hook.carrier)];
        if (carrier.decode_as_table != nullptr) {
            dissector_add_for_decode_as(carrier.decode_as_table, handle);
        }
        heur_dissector_add(
            carrier.heuristics, hook.unexpected, joined(dissector.identity.title, " over ", carrier.title),
            joined(dissector.identity.filter_name, "_", carrier.heuristics), dissector.id, HEURISTIC_ENABLE);
    }
    update_ports();
}

void update_ports() {
    std::vector<epan::PortClaims::Wish> wishes;
    for (const Dissector* dissector : dissectors()) {
        const auto& [tcp, tls, websocket] = dissector->handles;
        if (dissector->is_enabled()) {
            // Even a TLS port comes to us first: it may carry clear text, and undecrypted traffic is
            // reported.
            wishes.push_back({"tcp.port", dissector->preferences.tls_ports, tcp});
            wishes.push_back({"tcp.port", dissector->preferences.tcp_ports, tcp});
            wishes.push_back({"tls.port", dissector->preferences.tls_ports, tls});
        }
        // WebSocket shows nothing at all for a subprotocol whose dissector is disabled.
        for (const char* subprotocol : dissector->identity.subprotocols) {
            if (dissector->is_enabled()) {
                dissector_add_string("ws.protocol", subprotocol, websocket);
            } else {
                dissector_delete_string("ws.protocol", subprotocol, websocket);
            }
        }
    }
    port_claims.replace_with(wishes);
}

} // namespace mqlens::plugin
