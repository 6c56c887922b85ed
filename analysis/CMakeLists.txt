find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# A check is a file, and needs no other change: see diagnosis/checks/check.hpp.
file(GLOB check_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" diagnosis/checks/*.cpp)
foreach(check_file IN LISTS check_files)
    cmake_path(GET check_file STEM name)
    if(NOT name STREQUAL check)
        string(APPEND check_declarations "std::unique_ptr<Check> new_${name}_check(const CheckContext& context);\n")
        string(APPEND check_constructions "    checks.push_back(new_${name}_check(context));\n")
    endif()
endforeach()
configure_file(diagnosis/checks/all_checks.cpp.in generated/all_checks.cpp @ONLY)

# What the bytes mean. It serves the plugin, the command and the tests, and is not installed.
add_library(mqlens_analysis STATIC EXCLUDE_FROM_ALL
    ${check_files}
    "${CMAKE_CURRENT_BINARY_DIR}/generated/all_checks.cpp"
    diagnosis/analysis.cpp
    diagnosis/attempts.cpp
    diagnosis/catalogue/rows/all_rows.cpp
    diagnosis/catalogue/value_texts.cpp
    diagnosis/cause_rules.cpp
    diagnosis/causes.cpp
    diagnosis/diagnosis.cpp
    diagnosis/forgetting.cpp
    diagnosis/kept_diagnosis.cpp
    diagnosis/log_evidence.cpp
    diagnosis/repeats.cpp
    diagnosis/sentence.cpp
    traffic/spelling.cpp
    logs/connection_inference.cpp
    logs/import.cpp
    logs/inferred_session.cpp
    logs/logged_connections.cpp
    logs/masks.cpp
    logs/payload_secrets.cpp
    logs/process_pairing.cpp
    logs/secrets.cpp
    logs/synthetic_tcp.cpp
    model/durations.cpp
    model/finding.cpp
    model/fold.cpp
    model/hash.cpp
    model/log_mark.cpp
    model/log_origin.cpp
    model/product.cpp
    model/redaction.cpp
    model/registry.cpp
    model/rpc_index.cpp
    model/unsettled.cpp
    model/url_passwords.cpp
    model/words.cpp
    protocols/protocols.cpp
    protocols/amqp/addresses.cpp
    protocols/amqp/channels.cpp
    protocols/amqp/conditions.cpp
    protocols/amqp/content.cpp
    protocols/amqp/delivery.cpp
    protocols/amqp/delivery_index.cpp
    protocols/amqp/handles.cpp
    protocols/amqp/handshake.cpp
    protocols/amqp/link.cpp
    protocols/amqp/locks.cpp
    protocols/amqp/management.cpp
    protocols/amqp/operation.cpp
    protocols/amqp/outcome.cpp
    protocols/amqp/protocol.cpp
    protocols/amqp/session.cpp
    protocols/amqp/settlements.cpp
    protocols/amqp/terms.cpp
    protocols/amqp/tokens.cpp
    protocols/amqp/topology.cpp
    protocols/amqp/tracker.cpp
    protocols/amqp/transactions.cpp
    protocols/amqp091/assembly.cpp
    protocols/amqp091/channel.cpp
    protocols/amqp091/consuming.cpp
    protocols/amqp091/content.cpp
    protocols/amqp091/login.cpp
    protocols/amqp091/protocol.cpp
    protocols/amqp091/publishing.cpp
    protocols/amqp091/topology.cpp
    protocols/amqp091/tracker.cpp
    protocols/amqp091/transaction.cpp
    protocols/firemq/consuming.cpp
    protocols/firemq/content.cpp
    protocols/firemq/protocol.cpp
    protocols/firemq/publishing.cpp
    protocols/firemq/requests.cpp
    protocols/firemq/topology.cpp
    protocols/firemq/tracker.cpp
    protocols/tracking/context.cpp
    protocols/tracking/exchanges.cpp
    protocols/tracking/hang_up.cpp
    protocols/tracking/idle_watch.cpp
    protocols/tracking/outcome_watch.cpp
    protocols/tracking/pause.cpp
    protocols/tracking/reply_codes.cpp
    protocols/tracking/series.cpp
    protocols/tracking/tracker.cpp
    protocols/tracking/wait.cpp
    protocols/tracking/waits.cpp
    state/api_meaning.cpp
    state/broker_state.cpp
    state/snapshot.cpp
    stream/connection.cpp
    stream/connection_ending.cpp
    stream/connection_reader.cpp
    stream/direction.cpp
    stream/discovery.cpp
    stream/failed_opening.cpp
    stream/layer.cpp
    stream/look_ahead.cpp
    stream/opening.cpp
    stream/tcp_health.cpp
    stream/reassembler.cpp
    stream/recognition.cpp
    stream/search.cpp
    stream/segment.cpp
    stream/sequencer.cpp
    stream/table.cpp
    stream/tls_records.cpp
    stream/visibility.cpp
    stream/websocket_payloads.cpp
    traffic/account.cpp
    traffic/bindings.cpp
    traffic/brokers.cpp
    traffic/connections.cpp
    traffic/doubts.cpp
    traffic/history.cpp
    traffic/journeys.cpp
    traffic/paces.cpp
    traffic/paths.cpp
    traffic/queue.cpp
    traffic/queues_delivery.cpp
    traffic/queues_forgetting.cpp
    traffic/queues_merging.cpp
    traffic/queues_topology.cpp
    traffic/resource.cpp
    traffic/resources.cpp
    traffic/routes.cpp
    traffic/seen_messages.cpp
    traffic/state_match.cpp
    traffic/traffic.cpp)
compile_by_folder(mqlens_analysis)
target_include_directories(mqlens_analysis SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(mqlens_analysis PUBLIC mqlens_log PRIVATE fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB)
