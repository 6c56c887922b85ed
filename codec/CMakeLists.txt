find_path(MQLENS_MSGPACK_INCLUDE_DIR msgpack.hpp REQUIRED)

add_library(mqlens_codec STATIC
    core/error.cpp
    amqp/builder.cpp
    amqp/decimal.cpp
    amqp/frame.cpp
    amqp/frame_decoder.cpp
    amqp/frame_encoder.cpp
    amqp/schema.cpp
    amqp/value.cpp
    amqp/well_formed.cpp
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
set_target_properties(mqlens_codec PROPERTIES EXPORT_NAME codec)

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/mqlens)
write_basic_package_version_file(mqlens-config-version.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS mqlens_codec EXPORT mqlens
    ARCHIVE COMPONENT codec
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/mqlens TYPE INCLUDE COMPONENT codec)
install(EXPORT mqlens NAMESPACE mqlens:: FILE mqlens-targets.cmake DESTINATION ${package_dir} COMPONENT codec)
install(FILES mqlens-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/mqlens-config-version.cmake
    DESTINATION ${package_dir} COMPONENT codec)

include(analysis/sources.cmake)
