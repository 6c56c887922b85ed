// SPDX-License-Identifier: MIT
#include "report/unchecked.hpp"

#include "analysis/model/words.hpp"
#include "analysis/stream/connection.hpp"

namespace mqlens::report {
namespace {

constexpr std::string_view key_log_options = "(--keylog FILE, or -o tls.keylog_file:FILE)";
constexpr std::string_view port_options = "(--port PORT, or -o amqp1.tls.port:PORT)";

std::string remedy_for(analysis::stream::TlsObstacle obstacle, bool has_key_log) {
    switch (obstacle) {
    case analysis::stream::TlsObstacle::no_handshake:
        return words("the capture lacks the TLS handshake. Start the capture before the client connects",
                     has_key_log ? "" : words(", and give its key log ", key_log_options), ".");
    case analysis::stream::TlsObstacle::wrong_keys:
        return "the keys in the key log do not fit. See whether its lines were cut or changed.";
    case analysis::stream::TlsObstacle::unsupported_cipher:
        return "mqlens does not know the TLS cipher or version. Have the peers use AES or ChaCha20 in TLS "
               "1.2 or 1.3.";
    case analysis::stream::TlsObstacle::out_of_order:
        return words("Wireshark does not decrypt past a packet that is late or missing. Name the port ",
                     port_options, ", so that mqlens puts the packets in order.");
    default:
        if (has_key_log) {
            return "the key log has no usable keys for the TLS handshake. See whether that client writes to "
                   "it. Only Wireshark can use a premaster secret (a line RSA or PMS_CLIENT_RANDOM).";
        }
        return words(
            "mqlens has no keys for the TLS handshake. Have the client write a key log, and give it ",
            key_log_options, ".");
    }
}

std::string listed(const std::vector<std::string>& names) {
    constexpr std::size_t most_named = 3;
    std::string text;
    for (std::size_t at = 0; at < std::min(names.size(), most_named); ++at) {
        text += words(at == 0 ? "" : at + 1 == names.size() ? " and " : ", ", shortened(names[at]));
    }
    return names.size() > most_named ? words(text, " and ", names.size() - most_named, " more") : text;
}

Unchecked other_tls_in(const Coverage& coverage) {
    constexpr std::size_t most_ports_named = 10;
    std::uint64_t connections = 0;
    std::size_t port_count = 0;
    std::string ports;
    for (const auto& [port, count] : coverage.other_tls) {
        connections += count;
        if (++port_count <= most_ports_named) {
            ports += words(ports.empty() ? "" : ", ", port);
        }
    }
    if (port_count > most_ports_named) {
        ports += words(" and ", port_count - most_ports_named, " more");
    }
    // The plugin cannot tell which it is, and the command must give the same report.
    const std::string_view cause =
        coverage.has_key_log
            ? " The key log has no usable keys for that TLS, or its first packets are missing "
              "or out of order."
            : "";
    return {Unchecked::Reason::other_tls, connections,
            words(counted(connections, "other TLS connection"), " could not be read, to ",
                  port_count == 1 ? "port " : "ports ", ports, ".", cause,
                  " If a broker listens there, name its port ", port_options,
                  coverage.has_key_log ? "" : words(" and give its client's key log ", key_log_options),
                  ".")};
}

std::string text_of(Coverage::StateFault fault) {
    switch (fault) {
    case Coverage::StateFault::empty: return "The broker's state lists no connection, queue or binding.";
    case Coverage::StateFault::other_time:
        return "The broker's state was read long before or after the capture, so its counters and alarms may "
               "not be those of that time. Save it while you capture.";
    default:
        return "The broker's state was not used, because none of its connections is in the capture. It "
               "may be of another broker, or its clients were elsewhere or idle. An idle client sends only a "
               "heartbeat, often every 30 s, so capture for a minute.";
    }
}

std::string after_late_start(const Coverage& coverage) {
    if (coverage.named_by_state > 0) {
        return words(" is missing, so messages from before it are unknown. The broker's state names ",
                     coverage.named_by_state, " of these connections.");
    }
    const bool may_be_rabbitmq =
        coverage.may_use_state && (coverage.names_rabbitmq || !coverage.names_other_broker);
    return words(
        " is missing, so the names, settings and messages from before it are unknown. To get them, have the "
        "clients connect again while you record.",
        may_be_rabbitmq && !coverage.has_broker_state
            ? " Or, on RabbitMQ, save its state (mqlens snapshot) and give that (--broker-state FILE, "
              "or -o mqlens.broker_state:FILE)."
            : "");
}

} // namespace

void Coverage::add(const analysis::stream::Connection& connection) {
    const analysis::stream::Visibility visibility = connection.visibility();
    // A log's packets are made up, and its payloads are cut on purpose.
    if (const LogOrigin* log = connection.log()) {
        with_lost_lines += log->lacks(log::Omission::lines) && visibility.has_lost_bytes ? 1 : 0;
        with_one_direction += log->lacks(log::Omission::one_direction) ? 1 : 0;
        return;
    }
    if (const Peers& peers = connection.peers(); !peers.product[Side::server].empty()) {
        (peers.known_as[Side::server] == Product::rabbitmq ? names_rabbitmq : names_other_broker) = true;
    }
    if (visibility.is_undecrypted) {
        ++encrypted[visibility.tls_obstacle];
    }
    partly_encrypted += visibility.is_partly_decrypted ? 1 : 0;
    encrypted_by_sasl += visibility.is_sealed ? 1 : 0;
    with_lost_bytes += visibility.has_lost_bytes ? 1 : 0;
    with_cut_bytes += visibility.has_cut_bytes ? 1 : 0;
    with_one_direction += connection.has_frames() && visibility.lacks_a_direction ? 1 : 0;
}

void Coverage::add_other_tls(const analysis::stream::SharedState& capture) {
    has_key_log = capture.options.has_key_log();
    for (const auto& [port, count] : capture.other_tls) {
        other_tls[port] += count;
    }
}

std::string_view reason_name(Unchecked::Reason reason) {
    constexpr auto names = std::to_array<std::string_view>(
        {"broke_off", "dropped", "unreadable", "encrypted", "gap", "truncated", "one_direction", "over_limit",
         "decode_as", "unknown_owner", "encrypted", "broker_state", "late_start", "no_consumer",
         "no_publisher"});
    return names[static_cast<std::size_t>(reason)];
}

std::vector<Unchecked> unchecked_in(const Coverage& coverage) {
    using enum Unchecked::Reason;
    std::vector<Unchecked> all;
    for (const std::string& text : coverage.early_ends) {
        all.push_back(
            {broke_off, std::nullopt, words("Part of the traffic is missing, because ", text, ".")});
    }
    if (coverage.dropped_packets > 0) {
        all.push_back({dropped, std::nullopt,
                       words("The capturing program dropped ", counted(coverage.dropped_packets, "packet"),
                             ". Capture less with a filter (-f), or give dumpcap a larger buffer (-B).")});
    }
    for (const auto& [reason, count] : coverage.unreadable_packets) {
        all.push_back(
            {unreadable, std::nullopt, words(counted(count, "packet"), " could not be read: ", reason, ".")});
    }
    if (coverage.lacks_tcp_headers) {
        all.push_back(
            {decode_as, std::nullopt,
             "Decode As has taken IP's protocol 6 from mqlens, so it saw no TCP headers. Lost packets, "
             "failed connects and endings are unknown. Remove that entry (-d ip.proto==6)."});
    }
    const auto add = [&](Unchecked::Reason reason, std::uint64_t count, std::string_view before,
                         std::string_view after) {
        if (count > 0) {
            all.push_back({reason, count, words(before, counted(count, "connection"), after)});
        }
    };
    for (const auto& [obstacle, count] : coverage.encrypted) {
        add(encrypted, count, "",
            words(" could not be decrypted, because ", remedy_for(obstacle, coverage.has_key_log)));
    }
    add(encrypted, coverage.partly_encrypted, "Parts of ",
        " could not be decrypted. A packet is missing or late, or the key log lacks one direction.");
    add(encrypted, coverage.encrypted_by_sasl, "SASL encrypts ",
        " after the login. Use TLS with a key log, or a mechanism without a security layer.");
    add(gap, coverage.with_lost_bytes, "Bytes of ",
        " are missing from the capture. See whether it dropped packets, or a filter left some out.");
    add(gap, coverage.with_lost_lines, "Frames of ",
        " are missing, because lines of the log are cut or left out. Save it with all its lines whole.");
    add(truncated, coverage.with_cut_bytes, "The snap length cut packets of ", ". Capture with -s 0.");
    add(one_direction, coverage.with_one_direction, "Only one direction of ",
        " was recorded, so the other side's answers are unknown. Record both.");
    add(over_limit, coverage.over_limit, "Frames or messages of ",
        " were not decoded, because they are past a limit. The finding over_limit names it.");
    add(unknown_owner, coverage.with_unknown_owner, "The recording lacks ",
        " whose owner could not be told, so some of the program's traffic may be missing. Record with -i "
        "any.");
    if (!coverage.other_tls.empty()) {
        all.push_back(other_tls_in(coverage));
    }
    if (coverage.state_fault != Coverage::StateFault::none) {
        all.push_back({broker_state, std::nullopt, text_of(coverage.state_fault)});
    }
    add(late_start, coverage.with_late_start, "The start of ", after_late_start(coverage));
    if (!coverage.without_queue_by_state.empty()) {
        all.push_back(
            {no_consumer, std::nullopt,
             words("By the broker's state, the messages to ", listed(coverage.without_queue_by_state),
                   " reach no queue. They are lost, unless an alternate exchange took them, or a queue that "
                   "is gone now.")});
    }
    if (!coverage.without_consumer_by_state.empty()) {
        all.push_back(
            {no_consumer, std::nullopt,
             words("By the broker's state, the messages to ", listed(coverage.without_consumer_by_state),
                   " wait in a queue that has no consumer. It is unknown whether that is intended, as for a "
                   "delay.")});
    }
    if (!coverage.without_consumer.empty()) {
        all.push_back({no_consumer, std::nullopt,
                       words("No consumer is seen for ", listed(coverage.without_consumer),
                             ", so it is unknown what became of those messages. Capture on the broker, to "
                             "see all its clients.")});
    }
    if (!coverage.without_publisher.empty()) {
        all.push_back({no_publisher, std::nullopt,
                       words("No publisher is seen for ", listed(coverage.without_publisher),
                             ", so it is unknown how many messages wait there, and for how long.")});
    }
    return all;
}

} // namespace mqlens::report
