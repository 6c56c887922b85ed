// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/epan/printed_fields.hpp"

#include "plugin/epan/fields.hpp"

#include <fstream>

namespace mqlens::epan {
namespace {

// A hex dump shows every data source, a script may walk the tree, and a flag may have more options joined to
// it.
bool may_need_more(std::string_view argument) {
    constexpr std::string_view flags = "2gIlnpPqQV";
    const bool is_joined = argument.size() > 2 && argument[0] == '-' && flags.find(argument[1]) != flags.npos;
    return is_joined || argument.starts_with("-x") || argument.starts_with("--hexdump") ||
           argument.starts_with("-X");
}

// A protocol and plain text print their labels, and any dissector may add to Wireshark's own fields.
bool stands_alone(Field field) {
    return field != nullptr && field->parent != -1 && !std::string_view(field->abbrev).starts_with("_ws.");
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
    for (header_field_info* field : printed) {
        field->ref_type = HF_REF_TYPE_DIRECT;
        if (header_field_info* protocol = proto_registrar_get_nth(static_cast<unsigned>(field->parent));
            protocol->ref_type == HF_REF_TYPE_NONE) {
            protocol->ref_type = HF_REF_TYPE_INDIRECT;
        }
    }
    return !printed.empty();
}

} // namespace mqlens::epan
