# Optimises for size the folders whose time goes on waiting for people, programs and the network. They compile in two
# thirds of the time. Each name stands for its subfolders too.
set(cold_folders
    cli github app/history app/stacks backend/gcp backend/kubernetes backend/ssh backend/transfer engine/against engine/bisect report/diff
    report/history service/http service/schedule stack/build stack/image suite/xpk)

if(NOT (CMAKE_BUILD_TYPE STREQUAL Release AND CMAKE_CXX_COMPILER_ID STREQUAL Clang AND SHAKEDOWN_UNITY))
  return()
endif()
list(JOIN cold_folders "|" cold)
string(REPLACE "/" "_" cold "unity_src_(${cold})_")

get_directory_property(libraries DIRECTORY src BUILDSYSTEM_TARGETS)
# The program holds the runner only as an embedded file.
list(REMOVE_ITEM libraries runner)
foreach(library IN LISTS libraries)
  get_target_property(type ${library} TYPE)
  if(NOT type STREQUAL STATIC_LIBRARY)
    continue()
  endif()
  get_target_property(sources ${library} SOURCES)
  foreach(source IN LISTS sources)
    get_source_file_property(group "${source}" DIRECTORY src UNITY_GROUP)
    set(unit "${PROJECT_BINARY_DIR}/src/CMakeFiles/${library}.dir/Unity/unity_${group}_cxx.cxx")
    if(unit MATCHES "${cold}")
      # Clang would refuse the precompiled header for its other -O, which does not change what the header means.
      set_source_files_properties("${unit}" DIRECTORY src PROPERTIES COMPILE_OPTIONS "-Oz;-Xclang;-fno-validate-pch")
    endif()
  endforeach()
  # The linker keeps the first copy of an inline function or a template, so the objects made for speed go first.
  target_sources(shakedown PRIVATE "$<FILTER:$<TARGET_OBJECTS:${library}>,EXCLUDE,${cold}>")
endforeach()
