find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)

# The report in all its forms. It serves the plugin, the command and the tests, and is not installed.
add_library(mqlens_report STATIC EXCLUDE_FROM_ALL
    connections_text.cpp
    finding_groups.cpp
    findings_text.cpp
    headline.cpp
    json.cpp
    junit.cpp
    log_text.cpp
    message_list.cpp
    message_printer.cpp
    message_query.cpp
    messages_text.cpp
    overview.cpp
    printable.cpp
    queue_figures.cpp
    queue_tables.cpp
    report.cpp
    reported_connection.cpp
    route_figures.cpp
    state_figures.cpp
    table.cpp
    text.cpp
    text_layout.cpp
    totals.cpp
    trees.cpp
    unchecked.cpp
    verdict.cpp
    watch.cpp
    html/address_map.cpp
    html/cause_data.cpp
    html/connection_chart.cpp
    html/frame_label.cpp
    html/html.cpp
    html/lanes.cpp
    html/page_data.cpp
    html/page_source.cpp
    html/queue_charts.cpp
    html/sequence_diagram.cpp
    html/spans.cpp
    html/timeline_data.cpp)
compile_by_folder(mqlens_report)
target_link_libraries(mqlens_report PUBLIC mqlens_analysis
    PRIVATE fmt::fmt nlohmann_json::nlohmann_json pugixml::pugixml PkgConfig::UTF8PROC)

# The files of the HTML report become strings. Its scripts share one scope, and the last starts them.
function(read_web_files variable)
    set(joined "")
    foreach(name IN LISTS ARGN)
        set(path "${CMAKE_CURRENT_SOURCE_DIR}/html/web/${name}")
        file(READ "${path}" content)
        string(APPEND joined "${content}")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
    endforeach()
    set(${variable} "${joined}" PARENT_SCOPE)
endfunction()
read_web_files(page page.html)
read_web_files(style page.css)
read_web_files(script data.js elements.js clock.js axis.js tracks.js marks.js lanes.js readout.js navigation.js
    timeline.js header.js causes.js tables.js map.js main.js)
configure_file(html/web/web_files.hpp.in generated/web_files.hpp @ONLY)
target_include_directories(mqlens_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
