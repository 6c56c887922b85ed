option(MQLENS_BUILD_BENCHMARKS "With the tests, build the codec's benchmark" OFF)

if(MQLENS_BUILD_BENCHMARKS)
    add_subdirectory(bench)
endif()

find_package(Catch2 REQUIRED)

# Optimising the tests themselves would cost more time than it saves.
add_compile_options(-O0)

# Catch2's main(), and "catch.hpp" for either of its versions.
add_library(mqlens_catch STATIC support/catch_main.cpp)
target_include_directories(mqlens_catch PUBLIC support)
target_link_libraries(mqlens_catch PUBLIC Catch2::Catch2 mqlens::codec)

add_library(mqlens_samples STATIC support/conversations.cpp support/sample.cpp)
target_include_directories(mqlens_samples PUBLIC support)
target_link_libraries(mqlens_samples PUBLIC mqlens::codec)

add_subdirectory(codec)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/analysis/CMakeLists.txt)
    add_subdirectory(analysis)
endif()
