cmake_minimum_required(VERSION 3.25)
# Unless told otherwise, the compiler that the tests use; only Clang can also build the other architecture's runner.
# scikit-build-core sets CXX to Python's own compiler, so pyproject.toml passes on the user's.
if(SKBUILD OR NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER NAMES clang++-19 clang++ c++)
endif()
project(shakedown VERSION 0.1.0 LANGUAGES CXX ASM)

option(SHAKEDOWN_TESTS "Define the unit tests and benchmarks" ON)
option(SHAKEDOWN_WERROR "Treat warnings as errors" OFF)
option(SHAKEDOWN_UNITY "Compile each folder as one file: quicker from cold, slower after an edit" ON)
option(SHAKEDOWN_CROSS_RUNNER "Also embed the host runner for the other of x86-64 and Arm" OFF)
set(SHAKEDOWN_SANITIZE "" CACHE STRING "Value for -fsanitize")
set(SHAKEDOWN_BINARY_DIR "${CMAKE_BINARY_DIR}" CACHE PATH "Where the shakedown program goes")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Paths are left out of its keys, so that clones and the wheel's build share objects. With time_macros it caches what
# uses a precompiled header; without pch_defines it does not cache the header itself, which holds its clone's path.
find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1
                                  CCACHE_SLOPPINESS=time_macros CCACHE_PCH_EXTSUM=1 "${CCACHE}")
endif()

include(cmake/dependencies.cmake)
# The precompiled header takes Clang's flags, and names members of this version of nlohmann-json.
include(CMakeDependentOption)
cmake_dependent_option(SHAKEDOWN_PCH "Precompile the libraries' headers" ON
                       "CMAKE_CXX_COMPILER_ID STREQUAL Clang;nlohmann_json_VERSION MATCHES ^3.11" OFF)
include(cmake/library.cmake)
include(cmake/precompiled.cmake)
include(cmake/embed.cmake)

add_subdirectory(src)
include(cmake/cold_code.cmake)
include(cmake/install.cmake)
if(SHAKEDOWN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
