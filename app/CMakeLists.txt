file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/kernels/*.cl ${PROJECT_SOURCE_DIR}/shaders/*
  ${PROJECT_SOURCE_DIR}/assets/fonts/*.ttf
  ${PROJECT_SOURCE_DIR}/app/labs/fast_corners.cpp)  # its lab shows it
list(TRANSFORM embedded_files PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)

if(WIN32)
  set(other_system posix)
else()
  set(other_system windows)
endif()

# A library that another program loads. It travels inside Embers, so that no installation can lose it.
function(embers_guest name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  list(FILTER sources EXCLUDE REGEX "_${other_system}\\.cpp$")
  add_library(embers_${name} MODULE ${sources})
  target_include_directories(embers_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(embers_${name} PRIVATE embers_warnings)
  set_target_properties(embers_${name} PROPERTIES UNITY_BUILD ${EMBERS_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  if(NOT MSVC)
    set(uninstrumented -fno-sanitize=all
      "$<$<CXX_COMPILER_ID:Clang>:-fno-profile-instr-generate;-fno-coverage-mapping>")
    target_compile_options(embers_${name} PRIVATE ${uninstrumented})
    target_link_options(embers_${name} PRIVATE -s ${uninstrumented})
  endif()
  set(guests ${guests} $<TARGET_FILE:embers_${name}> PARENT_SCOPE)
endfunction()

if(NOT APPLE)
  embers_guest(layer program/layer/*.cpp base/system/shared_file_*.cpp)
  # It has the headers but not the loader, which calls it.
  target_include_directories(embers_layer SYSTEM PRIVATE $<TARGET_PROPERTY:OpenCL::OpenCL,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(embers_layer PRIVATE CL_TARGET_OPENCL_VERSION=300)
  target_link_libraries(embers_layer PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(embers_layer PROPERTIES CXX_VISIBILITY_PRESET hidden)
  # The profiled program may bring an older C++ runtime of its own, as conda's Python does.
  include(CheckLinkerFlag)
  check_linker_flag(CXX -static-libstdc++ EMBERS_HAS_STATIC_RUNTIME)
  if(EMBERS_HAS_STATIC_RUNTIME AND NOT WIN32)
    target_link_options(embers_layer PRIVATE -static-libstdc++ LINKER:--gc-sections,-z,nodelete,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/program/layer/exports.map)
  endif()
endif()

add_subdirectory(interop)
target_link_libraries(embers_interop PRIVATE $<BUILD_INTERFACE:embers_warnings>)
set_target_properties(embers_interop PROPERTIES UNITY_BUILD ${EMBERS_UNITY} UNITY_BUILD_BATCH_SIZE 0)

set(embedded_source ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
add_custom_command(OUTPUT ${embedded_source}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded_files}"
    "-DGUESTS=${guests}" -DOUTPUT=${embedded_source} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${embedded_paths} ${guests} embed.cmake
  COMMENT "Embedding kernels, shaders and fonts"
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "_${other_system}\\.cpp$|^main.cpp|/layer/|^interop/")
add_library(embers_libraries INTERFACE)
target_include_directories(embers_libraries INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(embers_libraries INTERFACE embers::interop embers_opencl embers_glad embers_imgui glm::glm fmt::fmt
  nlohmann_json::nlohmann_json PNG::PNG ZLIB::ZLIB Threads::Threads ${CMAKE_DL_LIBS} $<$<BOOL:${WIN32}>:winmm>)
if(MINGW)
  target_link_options(embers_libraries INTERFACE -Wl,--wrap=mbrtowc,--undefined=__wrap_mbrtowc)
endif()

# These folders have no hot loop, and compile far faster with less optimisation.
set(cool "^(cli|report|demo/(run|experiments|settings)|kernel/(job|steps|worker|source|probes|counting|sweep|causes|explain|nest|rewrites|fix)|program/(replay|mistakes)|measure/verdict)/")
set(cool_sources ${sources})
list(FILTER cool_sources INCLUDE REGEX ${cool})
list(REMOVE_ITEM sources ${cool_sources})
add_library(embers_cool OBJECT ${cool_sources})
add_library(embers_app STATIC ${sources} ${embedded_source} $<TARGET_OBJECTS:embers_cool>)
target_compile_options(embers_cool PRIVATE $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${MSVC}>>>:-O1>)
target_compile_definitions(embers_app PRIVATE EMBERS_VERSION="${PROJECT_VERSION}")

# Each folder, without those inside it, compiles as one unit.
foreach(source IN LISTS sources cool_sources)
  cmake_path(GET source PARENT_PATH folder)
  if(EMBERS_LARGE_UNITS AND NOT folder MATCHES "/gl$")
    string(REGEX REPLACE "^kernel/(nest|rewrites|fix)" "fix" folder ${folder})
    string(REGEX REPLACE "^(report|cli)" "program" folder ${folder})
    string(REGEX REPLACE "^(measure|labs)" "base" folder ${folder})
    string(REGEX REPLACE "/.*" "" folder ${folder})
  endif()
  string(MAKE_C_IDENTIFIER ${folder} unit)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
endforeach()
foreach(target embers_app embers_cool)
  target_link_libraries(${target} PUBLIC embers_libraries PRIVATE embers_warnings embers_stb CLI11::CLI11)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${EMBERS_UNITY} UNITY_BUILD_MODE GROUP)
  target_precompile_headers(${target} PRIVATE ${library_headers})
endforeach()

add_executable(embers main.cpp)
target_link_libraries(embers PRIVATE embers_app embers_warnings)
if(WIN32)
  target_sources(embers PRIVATE ${PROJECT_SOURCE_DIR}/assets/embers.$<IF:$<BOOL:${MSVC}>,manifest,rc>)
endif()
set_target_properties(embers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
