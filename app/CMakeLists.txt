file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/kernels/*.cl ${PROJECT_SOURCE_DIR}/shaders/*
  ${PROJECT_SOURCE_DIR}/assets/fonts/*.ttf
  ${PROJECT_SOURCE_DIR}/app/labs/fast_corners.cpp)  # its lab shows it
list(TRANSFORM embedded_files PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)

function(embers_sources folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${ARGN})
  list(FILTER sources EXCLUDE REGEX "_${other_system}\\.cpp$")
  set(sources ${sources} PARENT_SCOPE)
endfunction()
if(WIN32)
  set(other_system posix)
else()
  set(other_system windows)
endif()

# A library that another program loads. It travels inside Embers, so that no installation can lose it.
function(embers_guest folder)
  embers_sources(${folder} ${ARGN})
  add_library(embers_${folder} MODULE ${sources})
  target_include_directories(embers_${folder} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(embers_${folder} PRIVATE embers_warnings)
  set_target_properties(embers_${folder} PROPERTIES UNITY_BUILD ${EMBERS_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  if(NOT MSVC)
    set(uninstrumented -fno-sanitize=all
      "$<$<CXX_COMPILER_ID:Clang>:-fno-profile-instr-generate;-fno-coverage-mapping>")
    target_compile_options(embers_${folder} PRIVATE ${uninstrumented})
    target_link_options(embers_${folder} PRIVATE -s ${uninstrumented})
  endif()
  set(guests ${guests} $<TARGET_FILE:embers_${folder}> PARENT_SCOPE)
endfunction()

if(TARGET embers_oclgrind_headers)
  embers_guest(oclgrind)
  target_link_libraries(embers_oclgrind PRIVATE embers_oclgrind_headers nlohmann_json::nlohmann_json)
  target_compile_options(embers_oclgrind PRIVATE -fno-rtti -O1)
  set_target_properties(embers_oclgrind PROPERTIES CXX_STANDARD 17)
endif()
if(NOT APPLE)
  embers_guest(layer platform/shared_file_*.cpp)
  # It has the headers but not the loader, which calls it.
  target_include_directories(embers_layer SYSTEM PRIVATE $<TARGET_PROPERTY:OpenCL::OpenCL,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(embers_layer PRIVATE CL_TARGET_OPENCL_VERSION=300)
  target_link_libraries(embers_layer PRIVATE Threads::Threads)
  set_target_properties(embers_layer PROPERTIES CXX_VISIBILITY_PRESET hidden)
  # The profiled program may bring an older C++ runtime of its own, as conda's Python does.
  include(CheckLinkerFlag)
  check_linker_flag(CXX -static-libstdc++ EMBERS_HAS_STATIC_RUNTIME)
  if(EMBERS_HAS_STATIC_RUNTIME AND NOT WIN32)
    target_link_options(embers_layer PRIVATE -static-libstdc++ LINKER:--gc-sections,-z,nodelete,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/layer/exports.map)
  endif()
endif()

set(embedded_source ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
add_custom_command(OUTPUT ${embedded_source}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded_files}"
    "-DGUESTS=${guests}" -DOUTPUT=${embedded_source} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${embedded_paths} ${guests} embed.cmake
  COMMENT "Embedding kernels, shaders and fonts"
  VERBATIM)

# One library per folder. Further arguments are what it may use.
function(embers_folder folder)
  embers_sources(${folder})
  add_library(embers_${folder} STATIC ${sources})
  target_include_directories(embers_${folder} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(embers_${folder} PUBLIC ${ARGN} PRIVATE embers_warnings)
  set_target_properties(embers_${folder} PROPERTIES UNITY_BUILD ${EMBERS_UNITY} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

embers_folder(core fmt::fmt nlohmann_json::nlohmann_json PNG::PNG ZLIB::ZLIB)
embers_folder(platform embers_core Threads::Threads ${CMAKE_DL_LIBS})
if(WIN32)
  target_link_libraries(embers_platform PUBLIC winmm)
endif()
if(MINGW)
  target_link_options(embers_platform INTERFACE -Wl,--wrap=mbrtowc,--undefined=__wrap_mbrtowc)
endif()
embers_folder(measure embers_platform)
embers_folder(diagnose embers_measure)
embers_folder(report embers_diagnose)
embers_folder(compute embers_measure embers_opencl)
embers_folder(render embers_measure embers_glad embers_imgui glm::glm)
embers_folder(ui embers_diagnose embers_imgui)
embers_folder(scenes embers_compute glm::glm)
embers_folder(experiments embers_scenes embers_diagnose)
embers_folder(jobs embers_experiments)
embers_folder(labs embers_experiments embers_stb)
embers_folder(checks embers_scenes embers_render)
embers_folder(interop embers_compute embers_diagnose embers_render)
embers_folder(frame embers_interop embers_scenes)
embers_folder(demo embers_frame embers_jobs embers_labs embers_ui embers_report)
embers_folder(profile embers_jobs embers_labs embers_report)
embers_folder(cli embers_demo embers_profile embers_checks CLI11::CLI11)
target_sources(embers_core PRIVATE ${embedded_source})
set_source_files_properties(${embedded_source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(core/version.cpp PROPERTIES
  COMPILE_DEFINITIONS EMBERS_VERSION="${PROJECT_VERSION}")

add_executable(embers main.cpp)
target_link_libraries(embers PRIVATE embers_cli embers_warnings)
if(WIN32)
  target_sources(embers PRIVATE ${PROJECT_SOURCE_DIR}/assets/embers.$<IF:$<BOOL:${MSVC}>,manifest,rc>)
endif()
set_target_properties(embers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
