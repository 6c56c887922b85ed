find_package(CLI11 2.1 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(pugixml REQUIRED)

add_executable(mqlens_command
    arguments.cpp
    capture_file.cpp
    checking.cpp
    junit.cpp
    key_log.cpp
    main.cpp
    option_values.cpp
    page_file.cpp
    progress.cpp
    summary.cpp
    terminal.cpp
    verdict.cpp
    live/dumpcap.cpp
    live/recording.cpp
    live/runtimes.cpp
    live/ticking_stream.cpp
    log/pcapng.cpp
    log/text_file.cpp
    system/descriptor.cpp
    system/process.cpp
    system/signals.cpp
    system/temporary_folder.cpp
    verbs/check.cpp
    verbs/import.cpp
    verbs/messages.cpp
    verbs/open.cpp
    verbs/record.cpp
    verbs/report.cpp
    verbs/watch.cpp
    wireshark/complaints.cpp
    wireshark/installation.cpp
    wireshark/launch.cpp
    wireshark/merge.cpp
    wireshark/preferences.cpp
    wireshark/tshark.cpp)
compile_by_folder(mqlens_command)
set_target_properties(mqlens_command PROPERTIES
    OUTPUT_NAME mqlens
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
target_link_libraries(mqlens_command PRIVATE mqlens_analysis CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json pugixml::pugixml)
# plugin/install/install.cmake adds the folders of Wireshark.
target_compile_definitions(mqlens_command PRIVATE MQLENS_VERSION="${PROJECT_VERSION}")

# The build folder is laid out like an install, so that the command finds the key logger and the profile in both.
add_library(mqlens_key_logger MODULE live/key_logger.cpp)
set_target_properties(mqlens_key_logger PROPERTIES
    PREFIX ""
    OUTPUT_NAME key-logger
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/mqlens")
target_compile_options(mqlens_key_logger PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(mqlens_key_logger PRIVATE -fno-sanitize=all LINKER:--as-needed)
target_link_libraries(mqlens_key_logger PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(mqlens_command mqlens_key_logger)

file(GLOB profile_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/plugin/profile/*")
foreach(profile_file IN LISTS profile_files)
    cmake_path(GET profile_file FILENAME name)
    configure_file("${profile_file}" "${PROJECT_BINARY_DIR}/share/mqlens/profile/${name}" COPYONLY)
endforeach()
