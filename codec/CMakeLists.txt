find_path(MQLENS_MSGPACK_INCLUDE_DIR msgpack.hpp REQUIRED)

add_library(mqlens_codec STATIC
    core/error.cpp
    amqp/builder.cpp
    amqp/decimal.cpp
    amqp/frame.cpp
    amqp/schema.cpp
    amqp/value.cpp
    amqp/writer.cpp
    firemq/builder.cpp
    firemq/frame.cpp
    firemq/header.cpp
    firemq/schema.cpp)
add_library(mqlens::codec ALIAS mqlens_codec)
target_compile_features(mqlens_codec PUBLIC cxx_std_20)
target_compile_definitions(mqlens_codec PRIVATE MSGPACK_NO_BOOST)
target_include_directories(mqlens_codec
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(mqlens_codec SYSTEM PRIVATE ${MQLENS_MSGPACK_INCLUDE_DIR})

include(analysis/sources.cmake)
