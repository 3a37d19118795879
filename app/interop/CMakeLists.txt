# The library embers::interop. It needs only OpenCL, so this folder can be copied into any project.
if(NOT TARGET OpenCL::OpenCL)
  find_package(OpenCL REQUIRED)
endif()

add_library(embers_interop STATIC context.cpp copy.cpp devices.cpp external.cpp gl_sharing.cpp mapped.cpp
  native_gl.cpp opencl.cpp opengl.cpp shared.cpp system.cpp texture.cpp trial.cpp vulkan_memory.cpp)
add_library(embers::interop ALIAS embers_interop)
target_sources(embers_interop PUBLIC FILE_SET HEADERS BASE_DIRS include FILES include/embers/interop.hpp)
target_link_libraries(embers_interop PUBLIC $<BUILD_INTERFACE:OpenCL::OpenCL> PRIVATE ${CMAKE_DL_LIBS})
target_compile_features(embers_interop PRIVATE cxx_std_20 INTERFACE cxx_std_17)
target_compile_definitions(embers_interop PRIVATE CL_TARGET_OPENCL_VERSION=120 CL_SILENCE_DEPRECATION
  $<$<BOOL:${WIN32}>:NOMINMAX _CRT_SECURE_NO_WARNINGS>)
set_target_properties(embers_interop PROPERTIES EXPORT_NAME interop POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
