find_package(benchmark REQUIRED)
find_library(MQLENS_PROTON_LIBRARY qpid-proton REQUIRED)
find_library(MQLENS_MSGPACK_C_LIBRARY NAMES msgpack-c msgpackc REQUIRED)

add_executable(codec_bench amqp_jobs.cpp firemq_jobs.cpp main.cpp)
target_link_libraries(codec_bench PRIVATE
    mqlens::codec benchmark::benchmark ${MQLENS_PROTON_LIBRARY} ${MQLENS_MSGPACK_C_LIBRARY})
