// SPDX-License-Identifier: MIT
#include "analysis/traffic/resource.hpp"

#include "analysis/model/words.hpp"

namespace mqlens::analysis::traffic {

std::string_view Resource::noun(const Connections& connections) const {
    const Terms& terms = connections.protocol(opened.connection).terms;
    const bool is_publisher = terms.uses_acks && link != nullptr && link->sender == Side::client;
    return std::to_array<std::string_view>(
        {"connection", terms.channel,
         is_publisher ? "publisher" : terms.link})[static_cast<std::size_t>(level)];
}

std::string Resource::owner_text(const Connections& connections) const {
    return level == Level::connection ? connections.client_host(opened.connection)
                                      : connections.client(opened.connection);
}

LinkPurpose purpose_of_link(const Resource& resource) {
    const Link* link = resource.link;
    if (link == nullptr) {
        return {};
    }
    return {link->sender, link->kind == LinkKind::temporary,
            resource.address != nullptr ? std::optional(shortened(*resource.address)) : std::nullopt};
}

} // namespace mqlens::analysis::traffic
