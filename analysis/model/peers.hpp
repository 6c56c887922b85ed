// SPDX-License-Identifier: MIT
#pragma once

#include "analysis/model/frame.hpp"
#include "analysis/model/log_origin.hpp"
#include "analysis/model/product.hpp"
#include "analysis/model/terms.hpp"

#include <memory>
#include <set>
#include <tuple>

namespace mqlens::analysis::inline model {

/// What the peers of a connection say of themselves, and who closed it. Each text is a redacted excerpt.
struct Peers {
    BothSides<std::string> product = {};
    /// A container-id, or the name of a connection or a node.
    BothSides<std::string> name = {};
    std::string user = {};
    /// What the client asked for. Only some brokers take it for a virtual host.
    std::string hostname = {};
    std::string virtual_host = {};
    BothSides<Product> known_as = {};
    /// Who sent the first `close`, or fatal error.
    std::optional<Side> closed_by = {};
    std::string close_condition = {};

    /// Empty for a name that no operator would know: most libraries make up a long one.
    [[nodiscard]] std::string_view telling_name(Side side) const {
        constexpr std::size_t longest = 35;
        return name[side].size() <= longest ? std::string_view(name[side]) : "";
    }
};

/// One copy of what the peers of closed connections said. A client that connects again and again mostly says
/// the same each time.
class SharedPeers {
public:
    std::shared_ptr<const Peers> share(const Peers& peers) {
        return *all_.insert(std::make_shared<const Peers>(peers)).first;
    }
    void drop_unused() {
        std::erase_if(all_, [](const auto& peers) { return peers.use_count() == 1; });
    }

private:
    struct ByContent {
        // The binding stops compiling if Peers gets a member that is not compared.
        static auto content(const Peers& peers) {
            const auto& [product, name, user, hostname, virtual_host, known_as, closed_by, condition] = peers;
            return std::tie(name.sides, product.sides, user, hostname, virtual_host, known_as.sides,
                            closed_by, condition);
        }
        bool operator()(const auto& one, const auto& another) const {
            return content(*one) < content(*another);
        }
    };

    std::set<std::shared_ptr<const Peers>, ByContent> all_;
};

/// Who the two sides of a connection are.
struct PeerNames {
    /// As an operator knows each: "worker-1 (192.0.2.7:51234)".
    BothSides<std::string> of = {};
    BothSides<Product> products = {};
    Terms terms = {};
    /// Where a frame log stands in for a capture of them.
    const LogOrigin* log = nullptr;
    /// Whether to quote each PeerReason and PeerText, which may hold parts of a message.
    bool is_quoted = true;
};

} // namespace mqlens::analysis::inline model
