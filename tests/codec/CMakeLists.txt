find_path(MQLENS_AMQP_SPECS transport.bare.xml PATHS /usr/share/amqp/specs/1-0 REQUIRED
    DOC "The folder of the AMQP 1.0 standard's XML")
find_library(MQLENS_PROTON_LIBRARY qpid-proton REQUIRED) # Debian's pkg-config file for it is broken.
find_package(pugixml REQUIRED)
find_package(Threads REQUIRED)

add_executable(codec_tests
    amqp091_test.cpp
    amqp_builder_test.cpp
    amqp_decoder_test.cpp
    amqp_encoder_test.cpp
    amqp_frame_test.cpp
    amqp_message_test.cpp
    amqp_schema_test.cpp
    amqp_value_test.cpp
    amqp_writer_test.cpp
    firemq_builder_test.cpp
    firemq_command_test.cpp
    firemq_frame_test.cpp
    firemq_header_test.cpp
    framer_test.cpp
    transport_test.cpp
    utf8_test.cpp)
compile_by_folder(codec_tests)
target_compile_definitions(codec_tests PRIVATE MQLENS_AMQP_SPECS="${MQLENS_AMQP_SPECS}")
target_link_libraries(codec_tests PRIVATE mqlens_framing mqlens_catch mqlens_samples pugixml::pugixml)
add_test(NAME codec COMMAND codec_tests)

add_library(mqlens_proton STATIC proton.cpp)
target_link_libraries(mqlens_proton PUBLIC mqlens_samples ${MQLENS_PROTON_LIBRARY})

add_executable(proton_tests proton_interop_test.cpp proton_live_test.cpp)
compile_by_folder(proton_tests)
target_link_libraries(proton_tests PRIVATE mqlens_catch mqlens_proton Threads::Threads)
add_test(NAME proton COMMAND proton_tests)
set_tests_properties(proton PROPERTIES TIMEOUT 600)

# Other projects' test data is not part of this one, so ctest leaves this program out.
find_package(nlohmann_json REQUIRED)
add_executable(vector_tests EXCLUDE_FROM_ALL vectors_test.cpp)
target_link_libraries(vector_tests PRIVATE mqlens_catch mqlens_proton nlohmann_json::nlohmann_json)
