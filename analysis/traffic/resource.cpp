// SPDX-License-Identifier: MIT
#include "analysis/traffic/resource.hpp"

#include "analysis/model/words.hpp"

namespace mqlens::analysis::traffic {

std::string_view Resource::condition(const Connections& connections) const {
    return level == Level::link ? "link" : noun(connections);
}

std::string_view Resource::noun(const Connections& connections) const {
    const Terms& terms = connections.protocol(opened.connection).terms;
    switch (level) {
    case Level::connection: return "connection";
    case Level::channel: return terms.channel;
    case Level::link: return terms.link_from(link != nullptr ? link->sender : std::nullopt);
    }
    return "";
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
