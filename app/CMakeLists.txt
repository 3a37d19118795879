file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/kernels/*.cl ${PROJECT_SOURCE_DIR}/shaders/*
  ${PROJECT_SOURCE_DIR}/assets/fonts/*.ttf
  ${PROJECT_SOURCE_DIR}/app/labs/fast_corners.cpp)  # its lab shows it
list(TRANSFORM embedded_files PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)
# The plugin travels inside the program, so that no installation can lose it.
if(TARGET embers_oclgrind_headers)
  file(GLOB plugin_sources CONFIGURE_DEPENDS oclgrind/*.cpp)
  add_library(embers_oclgrind MODULE ${plugin_sources})
  target_include_directories(embers_oclgrind PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(embers_oclgrind PRIVATE embers_oclgrind_headers nlohmann_json::nlohmann_json embers_warnings)
  set(uninstrumented -fno-sanitize=all
    "$<$<CXX_COMPILER_ID:Clang>:-fno-profile-instr-generate;-fno-coverage-mapping>")
  target_compile_options(embers_oclgrind PRIVATE -fno-rtti -O1 ${uninstrumented})
  target_link_options(embers_oclgrind PRIVATE -s ${uninstrumented})
  set_target_properties(embers_oclgrind PROPERTIES CXX_STANDARD 17 UNITY_BUILD ${EMBERS_UNITY})
  set(plugin $<TARGET_FILE:embers_oclgrind>)
endif()

set(embedded_source ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
add_custom_command(OUTPUT ${embedded_source}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded_files}"
    -DPLUGIN=${plugin} -DOUTPUT=${embedded_source} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${embedded_paths} ${plugin} embed.cmake
  COMMENT "Embedding kernels, shaders and fonts"
  VERBATIM)

# One library per folder. Further arguments are what it may use.
function(embers_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "_posix\\.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "_windows\\.cpp$")
  endif()
  add_library(embers_${folder} STATIC ${sources})
  target_include_directories(embers_${folder} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(embers_${folder} PUBLIC ${ARGN} PRIVATE embers_warnings)
  set_target_properties(embers_${folder} PROPERTIES UNITY_BUILD ${EMBERS_UNITY} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

embers_layer(core fmt::fmt nlohmann_json::nlohmann_json PNG::PNG ZLIB::ZLIB)
embers_layer(platform embers_core Threads::Threads ${CMAKE_DL_LIBS})
if(WIN32)
  target_link_libraries(embers_platform PUBLIC winmm)
endif()
if(MINGW)
  target_link_options(embers_platform INTERFACE -Wl,--wrap=mbrtowc,--undefined=__wrap_mbrtowc)
endif()
embers_layer(measure embers_platform)
embers_layer(diagnose embers_measure)
embers_layer(report embers_diagnose)
embers_layer(compute embers_measure embers_opencl)
embers_layer(render embers_measure embers_glad embers_imgui glm::glm)
embers_layer(ui embers_diagnose embers_imgui)
embers_layer(scenes embers_compute glm::glm)
embers_layer(experiments embers_scenes embers_diagnose)
embers_layer(jobs embers_experiments)
embers_layer(labs embers_experiments embers_stb)
embers_layer(checks embers_scenes embers_render)
embers_layer(interop embers_compute embers_diagnose embers_render)
embers_layer(frame embers_interop embers_scenes)
embers_layer(demo embers_frame embers_jobs embers_labs embers_ui embers_report)
embers_layer(cli embers_demo embers_checks CLI11::CLI11)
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
