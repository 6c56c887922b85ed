// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/epan/printed_fields.hpp"

#include "plugin/epan/fields.hpp"

#include <algorithm>
#include <array>
#include <fstream>

namespace mqlens::epan {
namespace {

// A hex dump, a script or a statistic may take in the whole packet, and a flag may have more options joined
// to it.
bool may_need_more(std::string_view argument) {
    constexpr std::string_view flags = "2gIlnpPqQV";
    constexpr auto options = std::to_array<std::string_view>({"-x", "--hexdump", "-X", "-z"});
    const bool is_joined = argument.size() > 2 && argument[0] == '-' && flags.find(argument[1]) != flags.npos;
    return is_joined ||
           std::ranges::any_of(options, [&](auto option) { return argument.starts_with(option); });
}

// A protocol and plain text print their labels. Any body may add to Wireshark's own fields, and any value may
// run into a limit.
bool stands_alone(Field field) {
    const std::string_view name = field != nullptr && field->parent != -1 ? field->abbrev : "";
    return !name.empty() && !name.starts_with("_ws.") && !name.ends_with(".finding") &&
           !name.ends_with(".over_limit");
}

// Such a filter can match in any body.
bool filters_on_general_fields() {
    static const std::array general{first_field_named("text"), first_field_named("_ws.expert"),
                                    first_field_named("_ws.malformed")};
    return std::ranges::any_of(general, [](Field field) { return field->ref_type != HF_REF_TYPE_NONE; });
}

std::vector<header_field_info*> find_printed_fields() {
    std::vector<header_field_info*> printed;
    std::ifstream arguments("/proc/self/cmdline");
    for (std::string argument; std::getline(arguments, argument, '\0');) {
        if (may_need_more(argument)) {
            return {};
        }
        if (!argument.starts_with("-e")) {
            continue;
        }
        std::string name = argument.substr(2);
        if (name.empty()) {
            std::getline(arguments, name, '\0');
        }
        if (const Field field = first_field_named(name); stands_alone(field)) {
            printed.push_back(proto_registrar_get_nth(static_cast<unsigned>(field->id)));
        } else if (!name.starts_with("_ws.col.")) {
            return {};
        }
    }
    return printed;
}

} // namespace

bool mark_printed_fields() {
    if (MQLENS_WIRESHARK_SINCE(4, 4)) {
        return false;
    }
    static const std::vector<header_field_info*> printed = find_printed_fields();
    if (printed.empty() || filters_on_general_fields()) {
        return false;
    }
    for (header_field_info* field : printed) {
        field->ref_type = HF_REF_TYPE_DIRECT;
        if (header_field_info* protocol = proto_registrar_get_nth(static_cast<unsigned>(field->parent));
            protocol->ref_type == HF_REF_TYPE_NONE) {
            protocol->ref_type = HF_REF_TYPE_INDIRECT;
        }
    }
    return true;
}

} // namespace mqlens::epan
