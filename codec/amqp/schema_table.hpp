// SPDX-License-Identifier: MIT
//
// The rows of schema.hpp, which includes this file. Fields are in wire order.
#pragma once

namespace mqlens::amqp::schema {

/// Azure's batch: each data section holds one whole encoded message.
inline constexpr std::uint32_t batch_format = 0x80013700;

// clang-format off
inline constexpr auto roles = std::to_array<Choice>({
    {0, "sender"}, {1, "receiver"}});
inline constexpr auto sender_settle_modes = std::to_array<Choice>({
    {0, "unsettled"}, {1, "settled"}, {2, "mixed"}});
inline constexpr auto receiver_settle_modes = std::to_array<Choice>({
    {0, "first"}, {1, "second"}});
inline constexpr auto durabilities = std::to_array<Choice>({
    {0, "none"}, {1, "configuration"}, {2, "unsettled-state"}});
inline constexpr auto sasl_codes = std::to_array<Choice>({
    {0, "ok"}, {1, "auth"}, {2, "sys"}, {3, "sys-perm"}, {4, "sys-temp"}});
inline constexpr auto message_states = std::to_array<Choice>({
    {0, "active"}, {1, "deferred"}, {2, "scheduled"}});
inline constexpr auto jms_types = std::to_array<Choice>({
    {0, "message"}, {1, "object"}, {2, "map"}, {3, "bytes"}, {4, "stream"}, {5, "text"}});
inline constexpr auto message_formats = std::to_array<Choice>({
    {0, "standard"}, {batch_format, "batch"}});

inline constexpr auto open_fields = std::to_array<Field>({
    {"container-id", Holds::string, ".containerId", mandatory},
    {"hostname", Holds::string, ".hostname"},
    {"max-frame-size", Holds::uint32, ".maxFrameSize"},
    {"channel-max", Holds::uint16, ".channelMax"},
    {"idle-time-out", Holds::uint32, ".idleTimeout"},
    {"outgoing-locales", Holds::symbol, ".outgoingLocales", multiple},
    {"incoming-locales", Holds::symbol, ".incomingLocales", multiple},
    {"offered-capabilities", Holds::symbol, "arguments.offeredCapabilities", multiple},
    {"desired-capabilities", Holds::symbol, ".desiredCapabilities", multiple},
    {"properties", Holds::map, ".properties"},
});

inline constexpr auto begin_fields = std::to_array<Field>({
    {"remote-channel", Holds::uint16, ".remoteChannel"},
    {"next-outgoing-id", Holds::uint32, ".nextOutgoingId", mandatory},
    {"incoming-window", Holds::uint32, ".incomingWindow", mandatory},
    {"outgoing-window", Holds::uint32, ".outgoingWindow", mandatory},
    {"handle-max", Holds::uint32, ".handleMax"},
    {"offered-capabilities", Holds::symbol, "arguments.offeredCapabilities", multiple},
    {"desired-capabilities", Holds::symbol, ".desiredCapabilities", multiple},
    {"properties", Holds::map, ".properties"},
});

inline constexpr auto attach_fields = std::to_array<Field>({
    {"name", Holds::string, ".name", mandatory},
    {"handle", Holds::uint32, ".handle", mandatory},
    {"role", Holds::boolean, ".role", mandatory, roles},
    {"snd-settle-mode", Holds::uint8, ".sndSettleMode", optional, sender_settle_modes},
    {"rcv-settle-mode", Holds::uint8, ".rcvSettleMode", optional, receiver_settle_modes},
    {"source", Holds::source, ".source"},
    {"target", Holds::target, ".target"},
    {"unsettled", Holds::map, ".unsettled"},
    {"incomplete-unsettled", Holds::boolean, ".incompleteUnsettled"},
    {"initial-delivery-count", Holds::uint32, ".initDeliveryCount"},
    {"max-message-size", Holds::uint64, ".maxMessageSize"},
    {"offered-capabilities", Holds::symbol, "arguments.offeredCapabilities", multiple},
    {"desired-capabilities", Holds::symbol, ".desiredCapabilities", multiple},
    {"properties", Holds::map, ".properties"},
});

inline constexpr auto flow_fields = std::to_array<Field>({
    {"next-incoming-id", Holds::uint32, ".nextIncomingId"},
    {"incoming-window", Holds::uint32, ".incomingWindow", mandatory},
    {"next-outgoing-id", Holds::uint32, ".nextOutgoingId", mandatory},
    {"outgoing-window", Holds::uint32, ".outgoingWindow", mandatory},
    {"handle", Holds::uint32, ".handle"},
    {"delivery-count", Holds::uint32, ".deliveryCount"},
    {"link-credit", Holds::uint32, ".linkCredit"},
    {"available", Holds::uint32, ".available"},
    {"drain", Holds::boolean, ".drain"},
    {"echo", Holds::boolean, ".echo"},
    {"properties", Holds::map, ".properties"},
});

inline constexpr auto transfer_fields = std::to_array<Field>({
    {"handle", Holds::uint32, ".handle", mandatory},
    {"delivery-id", Holds::uint32, ".deliveryId"},
    {"delivery-tag", Holds::binary, ".deliveryTag"},
    {"message-format", Holds::uint32, ".messageFormat", optional, message_formats},
    {"settled", Holds::boolean, ".settled"},
    {"more", Holds::boolean, ".more"},
    {"rcv-settle-mode", Holds::uint8, ".rcvSettleMode", optional, receiver_settle_modes},
    {"state", Holds::delivery_state, ".state"},
    {"resume", Holds::boolean, ".resume"},
    {"aborted", Holds::boolean, ".aborted"},
    {"batchable", Holds::boolean, ".batchable"},
});

inline constexpr auto disposition_fields = std::to_array<Field>({
    {"role", Holds::boolean, ".role", mandatory, roles},
    {"first", Holds::uint32, ".first", mandatory},
    {"last", Holds::uint32, ".last"},
    {"settled", Holds::boolean, ".settled"},
    {"state", Holds::delivery_state, ".state"},
    {"batchable", Holds::boolean, ".batchable"},
});

inline constexpr auto detach_fields = std::to_array<Field>({
    {"handle", Holds::uint32, ".handle", mandatory},
    {"closed", Holds::boolean, ".closed"},
    {"error", Holds::error, ".error"},
});

inline constexpr auto only_error_fields = std::to_array<Field>({
    {"error", Holds::error, ".error"},
});

inline constexpr auto error_fields = std::to_array<Field>({
    {"condition", Holds::symbol, "error.condition", mandatory},
    {"description", Holds::string, "error.description"},
    {"info", Holds::map, "error.info"},
});

inline constexpr auto received_fields = std::to_array<Field>({
    {"section-number", Holds::uint32, "received.sectionNumber", mandatory},
    {"section-offset", Holds::uint64, "received.sectionOffset", mandatory},
});

inline constexpr auto modified_fields = std::to_array<Field>({
    {"delivery-failed", Holds::boolean, "modified.deliveryFailed"},
    {"undeliverable-here", Holds::boolean, "modified.undeliverableHere"},
    {"message-annotations", Holds::annotations, "messageAnnotations"},
});

inline constexpr auto source_fields = std::to_array<Field>({
    {"address", Holds::address, ".address"},
    {"durable", Holds::uint32, ".terminusDurable", optional, durabilities},
    {"expiry-policy", Holds::symbol, "properties.expiryPolicy"},
    {"timeout", Holds::uint32, "properties.timeout"},
    {"dynamic", Holds::boolean, "properties.dynamic"},
    {"dynamic-node-properties", Holds::map, "properties.dynamicNodeProperties"},
    {"distribution-mode", Holds::symbol, "properties.distributionMode"},
    {"filter", Holds::map, "properties.filter"},
    {"default-outcome", Holds::outcome, "properties.defaultOutcome"},
    {"outcomes", Holds::symbol, "properties.outcomes", multiple},
    {"capabilities", Holds::symbol, "properties.capabilities", multiple},
});

inline constexpr auto target_fields = std::to_array<Field>({
    {"address", Holds::address, ".address"},
    {"durable", Holds::uint32, ".terminusDurable", optional, durabilities},
    {"expiry-policy", Holds::symbol, "properties.expiryPolicy"},
    {"timeout", Holds::uint32, "properties.timeout"},
    {"dynamic", Holds::boolean, "properties.dynamic"},
    {"dynamic-node-properties", Holds::map, "properties.dynamicNodeProperties"},
    {"capabilities", Holds::symbol, "properties.capabilities", multiple},
});

inline constexpr auto coordinator_fields = std::to_array<Field>({
    {"capabilities", Holds::symbol, "properties.capabilities", multiple},
});

inline constexpr auto declare_fields = std::to_array<Field>({
    {"global-id", Holds::anything},
});

inline constexpr auto discharge_fields = std::to_array<Field>({
    {"txn-id", Holds::binary, "", mandatory},
    {"fail", Holds::boolean},
});

inline constexpr auto declared_fields = std::to_array<Field>({
    {"txn-id", Holds::binary, "", mandatory},
});

inline constexpr auto transactional_state_fields = std::to_array<Field>({
    {"txn-id", Holds::binary, "", mandatory},
    {"outcome", Holds::outcome},
});

inline constexpr auto sasl_mechanisms_fields = std::to_array<Field>({
    {"sasl-server-mechanisms", Holds::symbol, "sasl.mechanisms", mandatory | multiple},
});

inline constexpr auto sasl_init_fields = std::to_array<Field>({
    {"mechanism", Holds::symbol, "sasl.mechanism", mandatory},
    {"initial-response", Holds::binary, "sasl.initResponse"},
    {"hostname", Holds::string, ".hostname"},
});

inline constexpr auto sasl_challenge_fields = std::to_array<Field>({
    {"challenge", Holds::binary, "sasl.challenge", mandatory},
});

inline constexpr auto sasl_response_fields = std::to_array<Field>({
    {"response", Holds::binary, "sasl.response", mandatory},
});

inline constexpr auto sasl_outcome_fields = std::to_array<Field>({
    {"code", Holds::uint8, "sasl.saslCode", mandatory, sasl_codes},
    {"additional-data", Holds::binary, "sasl.addData"},
});

inline constexpr auto header_fields = std::to_array<Field>({
    {"durable", Holds::boolean, "message.durable"},
    {"priority", Holds::uint8, "message.priority"},
    {"ttl", Holds::uint32, "message.ttl"},
    {"first-acquirer", Holds::boolean, "message.firstAcquirer"},
    {"delivery-count", Holds::uint32, ".deliveryCount"},
});

inline constexpr auto properties_fields = std::to_array<Field>({
    {"message-id", Holds::message_id, "message.messageId"},
    {"user-id", Holds::binary, "message.userId"},
    {"to", Holds::address, "message.to"},
    {"subject", Holds::string, "message.subject"},
    {"reply-to", Holds::address, "message.replyTo"},
    {"correlation-id", Holds::message_id, "message.correlationId"},
    {"content-type", Holds::symbol, "message.contentType"},
    {"content-encoding", Holds::symbol, "message.contentEncoding"},
    {"absolute-expiry-time", Holds::timestamp, "message.expiryTime"},
    {"creation-time", Holds::timestamp, "message.creationTime"},
    {"group-id", Holds::string, "message.groupId"},
    {"group-sequence", Holds::uint32, "message.groupSequence"},
    {"reply-to-group-id", Holds::string, "message.replyToGroupId"},
});

inline constexpr auto rule_description_fields = std::to_array<Field>({
    {"filter", Holds::anything},
    {"action", Holds::anything},
    {"rule-name", Holds::string},
    {"created-at", Holds::timestamp},
});

inline constexpr auto sql_expression_fields = std::to_array<Field>({
    {"expression", Holds::string},
    {"compatibility-level", Holds::int64},
});

inline constexpr auto correlation_filter_fields = std::to_array<Field>({
    {"correlation-id", Holds::string},
    {"message-id", Holds::string},
    {"to", Holds::string},
    {"reply-to", Holds::string},
    {"label", Holds::string},
    {"session-id", Holds::string},
    {"reply-to-session-id", Holds::string},
    {"content-type", Holds::string},
    {"properties", Holds::map},
});

inline constexpr auto definitions = std::to_array<Definition>({
    {"open", "amqp:open:list", Descriptor::open, Role::performative, open_fields},
    {"begin", "amqp:begin:list", Descriptor::begin, Role::performative, begin_fields},
    {"attach", "amqp:attach:list", Descriptor::attach, Role::performative, attach_fields},
    {"flow", "amqp:flow:list", Descriptor::flow, Role::performative, flow_fields},
    {"transfer", "amqp:transfer:list", Descriptor::transfer, Role::performative, transfer_fields},
    {"disposition", "amqp:disposition:list", Descriptor::disposition,
     Role::performative, disposition_fields},
    {"detach", "amqp:detach:list", Descriptor::detach, Role::performative, detach_fields},
    {"end", "amqp:end:list", Descriptor::end, Role::performative, only_error_fields},
    {"close", "amqp:close:list", Descriptor::close, Role::performative, only_error_fields},
    {"error", "amqp:error:list", Descriptor::error, Role::error, error_fields},
    {"received", "amqp:received:list", Descriptor::received,
     Role::state, received_fields, "delivery-state.received"},
    {"accepted", "amqp:accepted:list", Descriptor::accepted, Role::outcome, {}, "delivery-state.accepted"},
    {"rejected", "amqp:rejected:list", Descriptor::rejected,
     Role::outcome, only_error_fields, "delivery-state.rejected"},
    {"released", "amqp:released:list", Descriptor::released, Role::outcome, {}, "delivery-state.released"},
    {"modified", "amqp:modified:list", Descriptor::modified,
     Role::outcome, modified_fields, "delivery-state.modified"},
    {"source", "amqp:source:list", Descriptor::source, Role::source, source_fields},
    {"target", "amqp:target:list", Descriptor::target, Role::target, target_fields},
    {"delete-on-close", "amqp:delete-on-close:list", Descriptor::delete_on_close, Role::value},
    {"delete-on-no-links", "amqp:delete-on-no-links:list", Descriptor::delete_on_no_links, Role::value},
    {"delete-on-no-messages", "amqp:delete-on-no-messages:list", Descriptor::delete_on_no_messages,
     Role::value},
    {"delete-on-no-links-or-messages", "amqp:delete-on-no-links-or-messages:list", Descriptor::delete_on_no_links_or_messages,
     Role::value},
    {"coordinator", "amqp:coordinator:list", Descriptor::coordinator, Role::target, coordinator_fields},
    {"declare", "amqp:declare:list", Descriptor::declare, Role::value, declare_fields},
    {"discharge", "amqp:discharge:list", Descriptor::discharge, Role::value, discharge_fields},
    {"declared", "amqp:declared:list", Descriptor::declared, Role::outcome, declared_fields},
    {"transactional-state", "amqp:transactional-state:list", Descriptor::transactional_state,
     Role::state, transactional_state_fields},
    {"sasl-mechanisms", "amqp:sasl-mechanisms:list", Descriptor::sasl_mechanisms,
     Role::sasl, sasl_mechanisms_fields},
    {"sasl-init", "amqp:sasl-init:list", Descriptor::sasl_init, Role::sasl, sasl_init_fields},
    {"sasl-challenge", "amqp:sasl-challenge:list", Descriptor::sasl_challenge,
     Role::sasl, sasl_challenge_fields},
    {"sasl-response", "amqp:sasl-response:list", Descriptor::sasl_response,
     Role::sasl, sasl_response_fields},
    {"sasl-outcome", "amqp:sasl-outcome:list", Descriptor::sasl_outcome, Role::sasl, sasl_outcome_fields},
    {"header", "amqp:header:list", Descriptor::header, Role::section, header_fields, "header"},
    {"delivery-annotations", "amqp:delivery-annotations:map", Descriptor::delivery_annotations,
     Role::section, {}, "deliveryAnnotations", Holds::annotations},
    {"message-annotations", "amqp:message-annotations:map", Descriptor::message_annotations,
     Role::section, {}, "messageAnnotations", Holds::annotations},
    {"properties", "amqp:properties:list", Descriptor::properties,
     Role::section, properties_fields, "properties"},
    {"application-properties", "amqp:application-properties:map", Descriptor::application_properties,
     Role::section, {}, "applicationProperties", Holds::application_properties},
    {"data", "amqp:data:binary", Descriptor::data, Role::section, {}, "data", Holds::binary},
    {"amqp-sequence", "amqp:amqp-sequence:list", Descriptor::amqp_sequence,
     Role::section, {}, "sequence", Holds::list},
    {"amqp-value", "amqp:amqp-value:*", Descriptor::amqp_value,
     Role::section, {}, "value", Holds::anything},
    {"footer", "amqp:footer:map", Descriptor::footer, Role::section, {}, "footer", Holds::annotations},

    // Apache's filters.
    {"direct-binding", "apache.org:legacy-amqp-direct-binding:string", Descriptor{0x468c00000000},
     Role::value, {}, "", Holds::string},
    {"topic-binding", "apache.org:legacy-amqp-topic-binding:string", Descriptor{0x468c00000001},
     Role::value, {}, "", Holds::string},
    {"headers-binding", "apache.org:legacy-amqp-headers-binding:map", Descriptor{0x468c00000002},
     Role::value, {}, "", Holds::map},
    {"no-local-filter", "apache.org:no-local-filter:list", Descriptor{0x468c00000003}, Role::value},
    {"selector-filter", "apache.org:selector-filter:string", Descriptor{0x468c00000004},
     Role::value, {}, "", Holds::string},
    {"xquery-filter", "apache.org:xquery-filter:string", Descriptor{0x468c00000005},
     Role::value, {}, "", Holds::string},

    // Azure. Its SDKs really do use both domains, 0x137 and 0x13.
    {"rule-description", "com.microsoft:rule-description:list", Descriptor{0x137'00000004},
     Role::value, rule_description_fields},
    {"empty-rule-action", "com.microsoft:empty-rule-action:list", Descriptor{0x137'00000005}, Role::value},
    {"sql-rule-action", "com.microsoft:sql-rule-action:list", Descriptor{0x137'00000006},
     Role::value, sql_expression_fields},
    {"azure-sql-filter", "com.microsoft:sql-filter:list", Descriptor{0x13'70000006},
     Role::value, sql_expression_fields},
    {"true-filter", "com.microsoft:true-filter:list", Descriptor{0x13'70000007}, Role::value},
    {"false-filter", "com.microsoft:false-filter:list", Descriptor{0x13'70000008}, Role::value},
    {"correlation-filter", "com.microsoft:correlation-filter:list", Descriptor{0x13'70000009},
     Role::value, correlation_filter_fields},
    {"session-filter", "com.microsoft:session-filter", Descriptor{0x13'7000000c},
     Role::value, {}, "", Holds::string},
    {"datetime-offset", "com.microsoft:datetime-offset", no_code, Role::value, {}, "", Holds::date_ticks},
    {"timespan", "com.microsoft:timespan", no_code, Role::value, {}, "", Holds::span_ticks},
    {"uri", "com.microsoft:uri", no_code, Role::value, {}, "", Holds::string},

    // RabbitMQ.
    {"properties-filter", "amqp:properties-filter", Descriptor{0x173}, Role::value, {}, "", Holds::map},
    {"application-properties-filter", "amqp:application-properties-filter", Descriptor{0x174},
     Role::value, {}, "", Holds::map},
    {"sql-filter", "amqp:sql-filter", Descriptor{0x120}, Role::value, {}, "", Holds::string},
    {"stream-offset-spec", "rabbitmq:stream-offset-spec", no_code, Role::value, {}, "", Holds::anything},
    {"stream-filter", "rabbitmq:stream-filter", no_code, Role::value, {}, "", Holds::anything},
    {"stream-match-unfiltered", "rabbitmq:stream-match-unfiltered", no_code,
     Role::value, {}, "", Holds::boolean},
});

/// Rows with the same field are spellings of one key.
inline constexpr auto known_keys = std::to_array<KnownKey>({
    {"x-opt-enqueued-time", "x_opt.enqueued_time", Holds::timestamp},
    {"x-opt-sequence-number", "x_opt.sequence_number", Holds::int64},
    {"x-opt-enqueue-sequence-number", "x_opt.enqueue_sequence_number", Holds::int64},
    {"x-opt-offset", "x_opt.offset", Holds::string},
    {"x-opt-partition-key", "x_opt.partition_key", Holds::string},
    {"x-opt-partition-id", "x_opt.partition_id", Holds::message_id},
    {"x-opt-via-partition-key", "x_opt.via_partition_key", Holds::string},
    {"x-opt-locked-until", "x_opt.locked_until", Holds::timestamp},
    {"x-opt-lock-token", "x_opt.lock_token", Holds::message_id},
    {"x-opt-scheduled-enqueue-time", "x_opt.scheduled_enqueue_time", Holds::timestamp},
    {"x-opt-deadletter-source", "x_opt.deadletter_source", Holds::string},
    {"x-opt-message-state", "x_opt.message_state", Holds::uint32, message_states},
    {"x-opt-publisher-name", "x_opt.publisher_name", Holds::string},
    {"x-opt-jms-msg-type", "x_opt.jms_msg_type", Holds::uint32, jms_types},
    {"x-opt-jms-dest", "x_opt.jms_dest", Holds::int64},
    {"x-opt-ORIG-ADDRESS", "x_opt.orig_address", Holds::string},
    {"x-opt-ORIG-QUEUE", "x_opt.orig_queue", Holds::string},
    {"x-opt-ORIG-MESSAGE-ID", "x_opt.orig_message_id", Holds::message_id},
    {"x-opt-ACTUAL-EXPIRY", "x_opt.actual_expiry", Holds::timestamp},
    {"x-opt-rabbitmq-received-time", "x_opt.rabbitmq_received_time", Holds::timestamp},
    {"x-stream-offset", "rabbitmq.stream_offset", Holds::int64},
    {"x-stream-filter-value", "rabbitmq.stream_filter_value", Holds::string},
    {"x-exchange", "rabbitmq.exchange", Holds::string},
    {"x-routing-key", "rabbitmq.routing_key", Holds::string},
    {"rabbitmq:active", "rabbitmq.active", Holds::boolean},
    {"DeadLetterReason", "dead_letter.reason", Holds::string},
    {"DeadLetterErrorDescription", "dead_letter.description", Holds::string},
    {"com.microsoft:tracking-id", "azure.tracking_id", Holds::string},
    {"com.microsoft:session-filter", "azure.session_id", Holds::string},
    {"com.microsoft:epoch", "azure.epoch", Holds::int64},
    {"com.microsoft:timeout", "azure.timeout", Holds::int64},
    {"com.microsoft:server-timeout", "azure.server_timeout", Holds::int64},
    {"com.microsoft:entity-type", "azure.entity_type", Holds::int64},
    {"com.microsoft:locked-until-utc", "azure.locked_until", Holds::date_ticks},
    {"solace.response_code", "solace.response_code", Holds::int64},
    {"solace.response_text", "solace.response_text", Holds::string},
});
// clang-format on

} // namespace mqlens::amqp::schema
