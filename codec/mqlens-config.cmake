# msgpack-c is compiled into the library, so there is no dependency to find.
include(${CMAKE_CURRENT_LIST_DIR}/mqlens-targets.cmake)
