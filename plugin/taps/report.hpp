// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "analysis/summary.hpp"

#include <cstdio>

namespace mqlens::plugin {

/// Its strings hold text from the wire as it came; empty ones are unknown.
struct ReportedConnection {
    std::optional<std::uint32_t> stream;
    std::string_view protocol;
    std::string_view protocol_title;
    std::string_view transport;
    analysis::BothSides<std::string> host;
    analysis::BothSides<std::uint16_t> port;
    analysis::BothSides<std::string> product;
    std::string user;
    std::string virtual_host;
    std::string ending;
    /// Some or all of it stayed encrypted.
    bool is_encrypted = false;
    bool is_partly_decrypted = false;
    analysis::ConnectionSummary summary;

    [[nodiscard]] std::string endpoint(analysis::Side side) const {
        return host[side] + ":" + std::to_string(port[side]);
    }
};

using Report = std::vector<ReportedConnection>;

struct ReportedFinding {
    const analysis::FindingSummary* finding;
    const ReportedConnection* connection;
};

/// The gravest first, and then in the order of the capture.
std::vector<ReportedFinding> findings_of(const Report& report);
std::string_view severity_name(analysis::Severity severity);
std::string_view direction_name(analysis::Side sender);

void print_text(const Report& report, std::FILE* out);
void print_json(const Report& report, std::FILE* out);

} // namespace mqlens::plugin
