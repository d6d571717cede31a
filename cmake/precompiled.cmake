# Precompiled headers: the library code that many folders use is parsed, instantiated and compiled once.

# CMake would add `-Xclang -include`, whose path ccache 4.7 keeps in its keys. A plain -include, below, takes its place.
set(CMAKE_CXX_COMPILE_OPTIONS_USE_PCH -Xclang -include-pch -Xclang <PCH_FILE>)

# shakedown_precompile(NAME libraries...) makes precompiled/NAME.h available to shakedown_configure.
function(shakedown_precompile name)
  if(NOT SHAKEDOWN_PCH)
    return()
  endif()
  set(target precompiled_${name})
  set(stem "${PROJECT_SOURCE_DIR}/cmake/precompiled/${name}")
  add_library(${target} STATIC EXCLUDE_FROM_ALL "${stem}.cpp")
  target_link_libraries(${target} PUBLIC ${ARGN})
  target_precompile_headers(${target} PRIVATE "${stem}.h")
  shakedown_sanitize(${target})
  # The header's inline functions go into this library's object, and are left out of every other.
  target_compile_options(${target} PRIVATE -fpch-codegen)
  set_source_files_properties("${stem}.cpp" PROPERTIES COMPILE_OPTIONS "-Xclang;-building-pch-with-obj")
  # A compiled header holds its clone's path, so ccache is given this to hash in its place. The header's text is in
  # each key all the same, as part of the preprocessed source.
  file(CONFIGURE OUTPUT "CMakeFiles/${target}.dir/cmake_pch.hxx.pch.sum" CONTENT "${name}")
endfunction()

function(shakedown_use_precompiled target name)
  if(SHAKEDOWN_PCH)
    target_precompile_headers(${target} REUSE_FROM precompiled_${name})
    target_compile_options(${target} PRIVATE
                           "$<$<COMPILE_LANGUAGE:CXX>:-include;${PROJECT_SOURCE_DIR}/cmake/precompiled/${name}.h>")
    target_link_libraries(${target} PRIVATE precompiled_${name})
  endif()
endfunction()

shakedown_precompile(common fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
