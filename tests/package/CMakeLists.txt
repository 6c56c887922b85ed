find_package(Git REQUIRED)

foreach(way IN ITEMS find_package FetchContent)
    add_test(NAME package_${way} COMMAND ${CMAKE_COMMAND}
        -DWAY=${way}
        -DSOURCE=${PROJECT_SOURCE_DIR}
        -DBUILD=${PROJECT_BINARY_DIR}
        -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${way}
        -DGIT=${GIT_EXECUTABLE}
        -DGENERATOR=${CMAKE_GENERATOR}
        -DCOMPILER=${CMAKE_CXX_COMPILER}
        -DFLAGS=${CMAKE_CXX_FLAGS}
        -P ${CMAKE_CURRENT_SOURCE_DIR}/build_example.cmake)
endforeach()
