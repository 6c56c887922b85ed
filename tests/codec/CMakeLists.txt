add_executable(codec_tests
    amqp_builder_test.cpp
    firemq_builder_test.cpp)
target_link_libraries(codec_tests PRIVATE mqlens_catch)
add_test(NAME codec COMMAND codec_tests)
