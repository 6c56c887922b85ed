// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "analysis/stream/protocol.hpp"
#include "plugin/display/frame.hpp"
#include "plugin/epan/tree.hpp"

namespace mqlens::plugin {

/// A protocol's findings, as expert items.
class FindingFields {
public:
    void register_in(epan::Registry& registry, const analysis::stream::Protocol& protocol);

    /// Shows a frame's findings under its item. `message` has the bytes of the message that it completes.
    void show(const Frame& frame, epan::Node node, epan::Region message, Budget& budget) const;
    /// With its party, and links to its related frames and, given a diagnosis, to its cause.
    void show_one(const analysis::Finding& finding, const analysis::stream::Connection& connection,
                  const analysis::diagnosis::Diagnosis* diagnosis, epan::Node node,
                  epan::Span span = {}) const;
    /// For a limit that only building the tree runs into.
    void show_limit(epan::Node node, const char* text) const;

private:
    epan::Node add(epan::Node node, analysis::Kind kind, epan::Span span, const char* text) const;

    epan::Field any_ = nullptr;
    epan::Field continued_ = nullptr;
    epan::Field advice_ = nullptr;
    epan::Field party_ = nullptr;
    epan::Field related_ = nullptr;
    epan::Field cause_ = nullptr;
    epan::Field cause_in_ = nullptr;
    int subtree_ = -1;
    std::array<expert_field*, analysis::kind_count> experts_{};
};

} // namespace mqlens::plugin
