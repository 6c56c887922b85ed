# Checking, framing and tracking. They serve the plugin and the tests, and are not installed.
add_library(mqlens_analysis STATIC EXCLUDE_FROM_ALL
    core/framer.cpp
    core/hunt.cpp
    core/scalar.cpp
    core/websocket.cpp
    amqp/check.cpp
    amqp/message.cpp
    amqp/syntax.cpp
    amqp/text.cpp
    firemq/command.cpp
    firemq/syntax.cpp
    firemq/text.cpp
    analysis/journal.cpp
    analysis/rpc.cpp
    analysis/silences.cpp
    analysis/summary.cpp
    analysis/tracker.cpp
    analysis/words.cpp
    analysis/amqp/connection.cpp
    analysis/amqp/disposition.cpp
    analysis/amqp/link.cpp
    analysis/amqp/management.cpp
    analysis/amqp/session.cpp
    analysis/amqp/transfer.cpp
    analysis/firemq/connection.cpp
    analysis/firemq/messages.cpp)
target_include_directories(mqlens_analysis PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(mqlens_analysis PUBLIC mqlens::codec)
