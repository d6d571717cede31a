# One library a folder. SEES lists all the folders that it may include; docs/architecture.md draws the same graph.
shakedown_library(base USES Boost::headers OpenSSL::Crypto PkgConfig::uriparser PkgConfig::yaml ${UNICODE_LIBRARIES}
                            ${MINIZIP_LIBRARY} ZLIB::ZLIB ${CMAKE_DL_LIBS})
shakedown_library(protocol)
shakedown_library(runner SEES protocol)
shakedown_library(model SEES base protocol USES PkgConfig::re2)
shakedown_library(suite SEES base protocol model USES OpenSSL::Crypto PkgConfig::re2 ${CCTZ_LIBRARY})
shakedown_library(stack SEES base protocol model USES PkgConfig::elf PkgConfig::re2 PkgConfig::xxhash ZLIB::ZLIB)
shakedown_library(evidence SEES base protocol model
                  USES Boost::headers PkgConfig::isal PkgConfig::re2 PkgConfig::vectorscan PkgConfig::xxhash
                       PkgConfig::zstd pugixml::pugixml SQLite::SQLite3)
shakedown_library(judge SEES base protocol model evidence USES Boost::headers PkgConfig::re2 PkgConfig::xxhash)
shakedown_library(backend SEES base protocol model stack USES Boost::headers)
shakedown_library(store SEES base protocol model USES SQLite::SQLite3)
target_compile_definitions(store PRIVATE SHAKEDOWN_INSIDE_STORE)  # without it, store/database.h does not compile
shakedown_library(engine SEES base protocol model suite stack evidence judge backend store)
shakedown_library(report SEES base protocol model)
shakedown_library(app SEES base protocol model suite stack evidence judge backend store engine report)
shakedown_library(github SEES base protocol model suite store report app USES OpenSSL::Crypto)
shakedown_library(service SEES base protocol model suite store report app github USES Boost::headers OpenSSL::Crypto)
shakedown_library(cli SEES base protocol model suite store report app github service USES CLI11::CLI11)

include("${PROJECT_SOURCE_DIR}/cmake/runner.cmake")

set(embedded "")
file(GLOB_RECURSE data_files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/data" "${PROJECT_SOURCE_DIR}/data/*")
foreach(name IN LISTS data_files)
  list(APPEND embedded "${name}" "${PROJECT_SOURCE_DIR}/data/${name}")
endforeach()
# For `init --example`.
file(GLOB example_files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     "${PROJECT_SOURCE_DIR}/examples/*/*.py" "${PROJECT_SOURCE_DIR}/examples/*/*.sh" "${PROJECT_SOURCE_DIR}/examples/*/*.yaml"
     "${PROJECT_SOURCE_DIR}/examples/*/Containerfile")
foreach(name IN LISTS example_files)
  list(APPEND embedded "${name}" "${PROJECT_SOURCE_DIR}/${name}")
endforeach()
file(GLOB hook_files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     "${PROJECT_SOURCE_DIR}/python/shakedown/compile_only/*.py")
foreach(name IN LISTS hook_files)
  list(APPEND embedded "${name}" "${PROJECT_SOURCE_DIR}/${name}")
endforeach()
shakedown_embed(base shakedown_data ${embedded} web/vendor/chart.min.js "${CHART_JS}")

# Each cli/commands/NAME.cpp defines add_NAME(Command&), so a new command is one new file.
file(GLOB command_files CONFIGURE_DEPENDS cli/commands/*.cpp)
set(declarations "")
set(calls "")
foreach(file IN LISTS command_files)
  cmake_path(GET file STEM name)
  string(APPEND declarations "void add_${name}(Command& root);\n")
  string(APPEND calls "  add_${name}(root);\n")
endforeach()
file(CONFIGURE OUTPUT command_list.cpp @ONLY CONTENT [[
#include "cli/command.h"
namespace shakedown::cli {
@declarations@void add_commands(Command& root) {
@calls@}
const char* version() { return "@PROJECT_VERSION@"; }
}
]])
target_sources(cli PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/command_list.cpp")

add_executable(shakedown cli/main.cpp)
target_link_libraries(shakedown PRIVATE cli base app)
set_target_properties(shakedown PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${SHAKEDOWN_BINARY_DIR}")
shakedown_configure(shakedown)
