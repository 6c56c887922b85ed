# Builds and runs the example of docs/library.md as an outside project, with that page's own CMake lines.
cmake_minimum_required(VERSION 3.22)

function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# The first fenced block of this language that holds `word`.
function(read_block language word result)
    file(READ ${SOURCE}/docs/library.md page)
    if(NOT page MATCHES "```${language}\n([^`]*${word}[^`]*)```")
        message(FATAL_ERROR "docs/library.md has no ${language} block with ${word}")
    endif()
    set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

file(REMOVE_RECURSE ${WORK})
read_block(cmake ${WAY} lines)
read_block(cpp main example)
read_block(text transfer expected)
file(WRITE ${WORK}/project/example.cpp "${example}")
file(WRITE ${WORK}/project/CMakeLists.txt
    "cmake_minimum_required(VERSION 3.22)\nproject(example CXX)\nadd_executable(example example.cpp)\n${lines}")

if(WAY STREQUAL find_package)
    run(${CMAKE_COMMAND} --install ${BUILD} --component codec --prefix ${WORK}/prefix)
    set(location -DCMAKE_PREFIX_PATH=${WORK}/prefix)
else()
    # A repository of the files as they are now. It lacks the plugin and the tests, which must not be needed.
    file(COPY ${SOURCE}/CMakeLists.txt ${SOURCE}/codec DESTINATION ${WORK}/repository)
    foreach(variable IN ITEMS GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE) # A git hook sets them.
        unset(ENV{${variable}})
    endforeach()
    set(ENV{GIT_CONFIG_GLOBAL} /dev/null)
    set(git ${GIT} -C ${WORK}/repository -c user.name=test -c user.email=test@example.invalid)
    run(${git} init --quiet --initial-branch=main)
    run(${git} add .)
    run(${git} commit --quiet --message=snapshot)
    set(location -DMQLENS_URL=file://${WORK}/repository)
endif()

run(${CMAKE_COMMAND} -S ${WORK}/project -B ${WORK}/build -G ${GENERATOR} ${location}
    -DCMAKE_CXX_COMPILER=${COMPILER} "-DCMAKE_CXX_FLAGS=${FLAGS} -Wall -Wextra -Werror")
run(${CMAKE_COMMAND} --build ${WORK}/build)
execute_process(COMMAND ${WORK}/build/example OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
if(NOT printed STREQUAL expected)
    message(FATAL_ERROR "The example printed:\n${printed}The page says:\n${expected}")
endif()
