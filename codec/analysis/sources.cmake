# Checking, framing and tracking. They serve the plugin and the tests, and are not installed.
add_library(mqlens_analysis STATIC EXCLUDE_FROM_ALL
    core/scalar.cpp
    amqp/check.cpp
    amqp/message.cpp
    amqp/text.cpp
    firemq/command.cpp
    firemq/text.cpp)
target_include_directories(mqlens_analysis PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(mqlens_analysis PUBLIC mqlens::codec)
