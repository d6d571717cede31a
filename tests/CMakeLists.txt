find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
shakedown_precompile(tests precompiled_common GTest::gmock ${RAPIDCHECK_LIBRARY})

# unit/LIBRARY/**.cpp becomes the program test_LIBRARY.
add_custom_target(unit_tests)
file(GLOB libraries CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/unit" unit/*)
foreach(library IN LISTS libraries)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/${library}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(test_${library} EXCLUDE_FROM_ALL ${sources})
  get_target_property(seen ${library} SHAKEDOWN_SEES)
  target_link_libraries(test_${library} PRIVATE ${library} ${seen} base GTest::gmock GTest::gtest_main ${RAPIDCHECK_LIBRARY})
  target_include_directories(test_${library} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_sources(test_${library} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/project_folder.cpp")
  shakedown_configure(test_${library} PRECOMPILED tests)
  add_dependencies(unit_tests test_${library})
  add_test(NAME ${library} COMMAND test_${library} --gtest_brief=1)
endforeach()
# Its tests write their stacks as a suite does.
target_link_libraries(test_stack PRIVATE suite)
file(CONFIGURE OUTPUT project_folder.cpp @ONLY CONTENT [[
namespace shakedown::testing { const char* project_folder_text() { return "@PROJECT_SOURCE_DIR@"; } }
]])

# fuzz/NAME.cpp becomes fuzz_NAME, and ../bench/micro/NAME.cpp becomes bench_NAME. Each links the libraries whose
# headers it includes, so that one can be built without the rest.
function(shakedown_program prefix source)
  cmake_path(GET source STEM name)
  file(STRINGS "${source}" includes REGEX "^#include \"[a-z]+/")
  list(TRANSFORM includes REPLACE "^#include \"([a-z]+)/.*" "\\1")
  list(REMOVE_ITEM includes support)
  add_executable(${prefix}_${name} EXCLUDE_FROM_ALL "${source}")
  target_include_directories(${prefix}_${name} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${prefix}_${name} PRIVATE ${includes} base protocol model evidence ${ARGN})
  shakedown_configure(${prefix}_${name})
  add_dependencies(${prefix}_programs ${prefix}_${name})
endfunction()

add_custom_target(fuzz_programs)
file(GLOB sources CONFIGURE_DEPENDS fuzz/*.cpp)
foreach(source IN LISTS sources)
  shakedown_program(fuzz "${source}" -fsanitize=fuzzer)
endforeach()

add_custom_target(bench_programs)
file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/bench/micro/*.cpp")
foreach(source IN LISTS sources)
  shakedown_program(bench "${source}" benchmark::benchmark)
endforeach()
