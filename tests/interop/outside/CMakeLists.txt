# A project that knows Embers only as a library. It fetches it from EMBERS_URL, if that is set.
cmake_minimum_required(VERSION 3.24)
project(Outside LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)

if(EMBERS_URL)
  include(FetchContent)
  FetchContent_Declare(embers GIT_REPOSITORY ${EMBERS_URL} GIT_TAG ${EMBERS_TAG})
  FetchContent_MakeAvailable(embers)
else()
  find_package(embers 0.2 REQUIRED)
endif()
find_package(glfw3 REQUIRED)
find_package(OpenGL REQUIRED)

foreach(program library_user interop_library)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE embers::interop glfw OpenGL::GL)
endforeach()
