# Installs the component "plugin": mqlens.so, the profile, the commands and their manual pages.
#
# Wireshark searches only its own folders, so the plugin and the profile go there whatever the prefix is.

option(MQLENS_INSTALL_FOR_USER "Install the plugin for the current user, not for the system" OFF)

if(MQLENS_INSTALL_FOR_USER)
    execute_process(COMMAND tshark -G folders OUTPUT_VARIABLE folders ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX REPLACE ".*Personal Plugins:[ \t]*([^\n]+).*" "\\1" plugin_dir "${folders}")
    string(REGEX REPLACE ".*Personal configuration:[ \t]*([^\n]+).*" "\\1" configuration_dir "${folders}")
    set(command_dir "$ENV{HOME}/.local/bin")
    set(manual_dir "$ENV{HOME}/.local/share/man")
    set(licence_dir "$ENV{HOME}/.local/share/doc/mqlens")
else()
    pkg_get_variable(plugin_dir wireshark plugindir)
    pkg_get_variable(wireshark_prefix wireshark prefix)
    set(configuration_dir "${wireshark_prefix}/share/wireshark")
    set(command_dir "${CMAKE_INSTALL_BINDIR}")
    set(manual_dir "${CMAKE_INSTALL_MANDIR}")
    set(licence_dir "${CMAKE_INSTALL_DOCDIR}")
endif()

install(TARGETS mqlens LIBRARY DESTINATION "${plugin_dir}/epan" COMPONENT plugin)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/plugin/profile/"
    DESTINATION "${configuration_dir}/profiles/mqlens" COMPONENT plugin)
install(PROGRAMS "${PROJECT_SOURCE_DIR}/scripts/mqlens-check" "${PROJECT_SOURCE_DIR}/scripts/mqlens-env"
    DESTINATION "${command_dir}" COMPONENT plugin)
install(FILES "${CMAKE_CURRENT_LIST_DIR}/mqlens-check.1" "${CMAKE_CURRENT_LIST_DIR}/mqlens-env.1"
    DESTINATION "${manual_dir}/man1" COMPONENT plugin)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" "${PROJECT_SOURCE_DIR}/LICENSE-MIT"
    DESTINATION "${licence_dir}" COMPONENT plugin)

if(PROJECT_IS_TOP_LEVEL AND NOT MQLENS_INSTALL_FOR_USER)
    include("${CMAKE_CURRENT_LIST_DIR}/package.cmake")
endif()
