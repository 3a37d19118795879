cmake_minimum_required(VERSION 3.24)
project(Embers VERSION 0.2.0 LANGUAGES C CXX)

# A project that fetches Embers gets the library alone, and keeps its own settings.
if(NOT PROJECT_IS_TOP_LEVEL)
  add_subdirectory(app/interop)
  return()
endif()

option(EMBERS_APP "Build the program, and not only the library embers::interop" ON)
option(EMBERS_TESTS "Build the tests" OFF)
# Nearly all of a build goes on library headers, so this is several times faster from cold.
option(EMBERS_UNITY "Compile each folder as one unit" ON)
# A third faster again from cold, but an edit then recompiles for up to a minute.
option(EMBERS_LARGE_UNITS "Compile several folders as one unit" OFF)
option(EMBERS_FETCH "Fetch the libraries even where the system has them" OFF)
option(EMBERS_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(NOT EMBERS_APP)
  add_subdirectory(app/interop)
  include(app/interop/install.cmake)
  return()
endif()

if(WIN32)
  # Else windows.h defines min, max and small, which the unity build carries into other files.
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN _CRT_SECURE_NO_WARNINGS _CRT_NONSTDC_NO_WARNINGS)
  set(CMAKE_MSVC_RUNTIME_LIBRARY "MultiThreaded$<$<CONFIG:Debug>:Debug>")
endif()
if(MINGW)
  enable_language(RC)
  add_link_options(-static)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wa,-mbig-obj>)
endif()

include(third_party/dependencies.cmake)

# In a large unit, another folder's constants are in sight too.
set(shadow_warning -Wshadow)
if(EMBERS_LARGE_UNITS AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set(shadow_warning -Wshadow=local)
endif()
add_library(embers_warnings INTERFACE)
if(MSVC)
  target_compile_options(embers_warnings INTERFACE /W4 /utf-8 /bigobj /permissive- /Zc:__cplusplus $<$<BOOL:${EMBERS_WERROR}>:/WX>)
else()
  target_compile_options(embers_warnings INTERFACE
    -Wall -Wextra -Wpedantic ${shadow_warning} -Wno-missing-field-initializers
    $<$<BOOL:${EMBERS_WERROR}>:-Werror>)
  # GCC 12 sees bad copies in "text" + std::string, and unset members in nested braces.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(embers_warnings INTERFACE -Wno-restrict -Wno-array-bounds -Wno-stringop-overflow
      -Wno-maybe-uninitialized)
  endif()
endif()

# Precompiled. Without unity they are not, so that each file must name what it uses.
if(EMBERS_UNITY)
  set(library_headers <algorithm> <chrono> <filesystem> <functional> <future> <map> <regex> <set>
    <fmt/ranges.h> <nlohmann/json.hpp> <CL/opencl.hpp>)
endif()

add_subdirectory(app)
if(NOT WIN32)  # the zip is for running
  include(app/interop/install.cmake)
endif()
include(app/install.cmake)
if(EMBERS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
