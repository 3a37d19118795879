include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
include(${CMAKE_CURRENT_LIST_DIR}/embers-targets.cmake)
set_property(TARGET embers::interop APPEND PROPERTY INTERFACE_LINK_LIBRARIES OpenCL::OpenCL)
