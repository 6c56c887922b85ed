add_library(mqlens_test_scripts STATIC EXCLUDE_FROM_ALL
    amqp_script.cpp
    conversation.cpp
    deployment.cpp
    lawful_traffic.cpp
    mock_broker.cpp)
compile_by_folder(mqlens_test_scripts)
target_link_libraries(mqlens_test_scripts PUBLIC mqlens_catch mqlens_test_capture mqlens_samples)

add_executable(account_tests
    account_property_test.cpp
    change_test.cpp
    complaint_test.cpp
    incident_test.cpp
    pace_test.cpp
    queue_figures_test.cpp
    message_loop_test.cpp
    undelivered_test.cpp
    worker_test.cpp)
compile_by_folder(account_tests)
target_link_libraries(account_tests PRIVATE mqlens_test_scripts)
add_test(NAME accounts COMMAND account_tests)

add_executable(analysis_tests
    amqp091_channel_test.cpp
    amqp091_message_test.cpp
    amqp_connection_test.cpp
    amqp_delivery_test.cpp
    amqp_link_test.cpp
    amqp_request_test.cpp
    catalogue_test.cpp
    client_pattern_test.cpp
    damage_test.cpp
    disorder_test.cpp
    endings_test.cpp
    explanation_test.cpp
    firemq_test.cpp
    forgetting_test.cpp
    journey_test.cpp
    kept_diagnosis_test.cpp
    late_start_test.cpp
    log_import_test.cpp
    log_secrets_test.cpp
    lost_packet_test.cpp
    message_list_test.cpp
    overview_test.cpp
    path_test.cpp
    peer_text_test.cpp
    queue_pattern_test.cpp
    recognition_test.cpp
    redaction_test.cpp
    terms_test.cpp
    timeline_test.cpp)
compile_by_folder(analysis_tests)
target_link_libraries(analysis_tests PRIVATE mqlens_test_scripts)
add_test(NAME analysis COMMAND analysis_tests)

# If this test fails, run scripts/findings-reference.
add_executable(findings_page findings_page.cpp)
target_link_libraries(findings_page PRIVATE mqlens_analysis)
add_test(NAME findings_page_is_current
    COMMAND sh -c "\"$0\" <\"$1\" | diff \"$1\" -" $<TARGET_FILE:findings_page> "${PROJECT_SOURCE_DIR}/docs/findings.md")
