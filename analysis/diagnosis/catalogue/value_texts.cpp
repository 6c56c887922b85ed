// SPDX-License-Identifier: MIT
#include "analysis/diagnosis/catalogue/value_texts.hpp"

#include "analysis/model/words.hpp"

namespace mqlens::analysis::diagnosis {
namespace {

std::string place_of(const Finding& finding, const PeerNames& names) {
    return finding.address != nullptr ? shortened(*finding.address) : link_text(finding.link, names.terms);
}

std::string input_of(const PeerNames& names) {
    return names.log != nullptr ? "log" : "capture";
}

// The reason for dead-lettering is the application's own text.
bool is_free_condition(const PeerReason& why, const Finding& finding) {
    return !why.condition.empty() && (finding.kind == Kind::dead_lettered || !is_symbolic(why.condition));
}

bool has_free_text(const PeerReason& why, const Finding& finding) {
    return !why.description.empty() || !why.info.empty() || is_free_condition(why, finding);
}

struct ValueText {
    const Finding& finding;
    const PeerNames& names;

    [[nodiscard]] std::string at(std::uint32_t packet) const { return position_text(packet, names.log); }

    std::string operator()(const auto& plain) const { return words(plain); }
    std::string operator()(std::monostate /*absent*/) const { return ""; }
    std::string operator()(PacketNumber number) const { return at(number.packet); }
    std::string operator()(Rate rate) const { return rate_text(rate.count, rate.time); }

    std::string operator()(SettledMessages messages) const {
        if (messages.first_packet == 0) {
            return words("a message that is not in the ", input_of(names));
        }
        return words(finding.count == 1 ? "a message" : counted(finding.count, "message"), " on ",
                     place_of(finding, names), finding.count == 1 ? " (sent in " : " (the first sent in ",
                     at(messages.first_packet), ")");
    }

    std::string operator()(const OpenRequest& request) const {
        const bool has_place = finding.address != nullptr || finding.link != nullptr;
        return words("the ", request.name, has_place ? " for " + place_of(finding, names) : "", " in ",
                     at(request.packet));
    }

    std::string operator()(PrecedingFrame frame) const {
        if (frame.packet == 0) {
            return "";
        }
        return words(", just after ", side_text(frame.sender), "'s ", frame.name, " in ", at(frame.packet));
    }

    std::string operator()(const PeerReason& why) const {
        if (!names.is_quoted && has_free_text(why, finding)) {
            const bool is_named = !why.condition.empty() && !is_free_condition(why, finding);
            return words(is_named ? why.condition + " " : "", left_out);
        }
        return reason_text(why.condition, why.description, whole_text) +
               (why.info.empty() ? "" : " (" + why.info + ")");
    }

    std::string operator()(const PeerText& quote) const {
        return names.is_quoted ? quote.text : std::string(left_out);
    }

    std::string operator()(const MessageName& message) const {
        return message.id ? words("message \"", *message.id, "\"") : "the message in " + at(message.seen_in);
    }

    std::string operator()(const LinkPurpose& purpose) const {
        if (!purpose.sender) {
            return "";
        }
        if (purpose.is_temporary) {
            return " for a temporary queue";
        }
        if (purpose.sender == Side::client) {
            return purpose.address ? " to publish to " + *purpose.address : " to publish";
        }
        return purpose.address ? " to consume from " + *purpose.address : " to consume";
    }

    std::string operator()(NoCreditSince since) const {
        switch (since) {
        case NoCreditSince::link_opened: return words("the ", names.terms.link, " opened");
        case NoCreditSince::used_up: return "the credit ran out";
        case NoCreditSince::set_to_zero: return "the credit was set to 0";
        }
        return "";
    }

    std::string operator()(RollbackReason reason) const {
        switch (reason) {
        case RollbackReason::requested: return "rolled back a transaction";
        case RollbackReason::refuses_commit: return "refused a commit";
        case RollbackReason::commit_was_refused: return "had a commit refused";
        case RollbackReason::never_committed: return "never committed a transaction";
        }
        return "";
    }

    std::string operator()(ContentPart part) const {
        switch (part) {
        case ContentPart::header: return "a content header";
        case ContentPart::body: return "a content body";
        case ContentPart::excess_body: return "more than the announced body";
        }
        return "";
    }

    std::string operator()(Foreign protocol) const {
        switch (protocol) {
        case Foreign::http: return "HTTP";
        case Foreign::tls: return "TLS";
        case Foreign::older_amqp: return "an AMQP older than 1.0";
        case Foreign::unknown: return "another protocol";
        }
        return "";
    }
};

} // namespace

std::string_view side_text(Side side) {
    return side == Side::client ? "the client" : "the broker";
}

std::string link_text(const Link* link, const Terms& terms) {
    if (link == nullptr) {
        return "an unknown address";
    }
    if (link->address != nullptr) {
        return shortened(*link->address);
    }
    if (link->seen_address != nullptr) {
        const std::string sent_to = shortened(*link->seen_address);
        return link->sender == Side::server ? words("the queue that gets ", sent_to) : sent_to;
    }
    if (terms.uses_acks && link->sender == Side::client) {
        return link->name ? words("the exchange ", shortened(*link->name)) : "an unknown exchange";
    }
    if (terms.uses_acks) {
        return link->name ? words("the queue of ", terms.link, " \"", shortened(*link->name), "\"")
                          : "an unknown queue";
    }
    return link->name ? words("link \"", shortened(*link->name), "\"")
                      : "a link that was opened before the capture";
}

std::string reason_text(std::string_view condition, std::string_view description, std::size_t longest) {
    if (description.empty()) {
        return condition.empty() ? "no reason given" : redacted_excerpt(condition);
    }
    return words(redacted_excerpt(condition), condition.empty() ? "\"" : " \"",
                 redacted_excerpt(description, longest), "\"");
}

std::string value_text(const Detail& value, const Finding& finding, const PeerNames& names) {
    return std::visit(ValueText{finding, names}, value);
}

Detail common_value(std::string_view name, const Finding& finding, const PeerNames& names, bool has_cause) {
    // An effect stands beneath its cause, which has named the peers.
    const auto known_as = [&](Side side) {
        return has_cause || names.of[side].empty() ? "" : " " + names.of[side];
    };
    const Side side = finding.subject();
    if (name == "Party") {
        const std::string_view server = names.products[Side::server] == Product::router ? "Router" : "Broker";
        return words(side == Side::client ? "Client" : server, known_as(side));
    }
    if (name == "party") {
        return std::string(side_text(side));
    }
    if (name == "name") {
        return known_as(side);
    }
    if (name == "peer") {
        return words(side_text(other(side)), finding.party() != party_of(side) ? known_as(other(side)) : "");
    }
    if (name == "place") {
        return place_of(finding, names);
    }
    if (name == "uses_acks" || name == "uses_prefetch") {
        return detail_of(name == "uses_acks" ? names.terms.uses_acks : names.terms.uses_prefetch);
    }
    if (name == "duration") {
        const bool is_timed = names.log == nullptr || !names.log->lacks(log::Omission::times);
        return is_timed ? duration_text(finding.duration) : "an unknown time";
    }
    return name == "count" ? Detail(finding.count) : Detail(input_of(names));
}

bool is_quotation(const Detail& value, const Finding& finding) {
    const auto* why = std::get_if<PeerReason>(&value);
    return why != nullptr ? has_free_text(*why, finding) : std::holds_alternative<PeerText>(value);
}

} // namespace mqlens::analysis::diagnosis
