// A preloaded library that gives any OpenCL driver cl_khr_gl_sharing, by copying, and exits with
// status 70 when a rule of the extension is broken. GL calls are watched in GLFW windows only.
//
// STAND_IN makes it act out a bad driver: refuse (lists the extension, refuses the context); crash,
// exit or hang when a buffer is shared; silent (accepts everything, writes nothing).
#include <CL/cl_gl.h>
#include <glad/gl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "preloaded.hpp"

namespace {

struct Shared {
  enum class Owner { gl, cl, releasing };
  GLuint gl_buffer = 0;
  size_t bytes = 0;
  int references = 1;
  Owner owner = Owner::gl;
  cl_command_queue released_on = nullptr;
};

struct Driver {
  std::map<cl_context, int> gl_contexts;  // with the application's references
  std::map<cl_mem, Shared> buffers;
  std::map<cl_kernel, std::map<cl_uint, cl_mem>> shared_arguments;
  bool gl_busy = false;
};

// The driver's state, locked for as long as this lives: experiments call from threads of their own.
class Locked {
 public:
  Driver* operator->() const {
    static auto* const state = new Driver;  // never destroyed: CL objects are released during exit
    return state;
  }

 private:
  static std::recursive_mutex& mutex() {
    static auto* const one = new std::recursive_mutex;
    return *one;
  }

  std::lock_guard<std::recursive_mutex> lock_{mutex()};
};

void require(bool kept, const char* broken_rule) {
  if (kept) return;
  std::fprintf(stderr, "stand-in: %s\n", broken_rule);
  std::_Exit(70);
}

// As rusticl and Intel's driver do, this finds GL only among the process's global symbols.
template <class Function>
Function global_function(const char* name) {
  void* function = dlsym(RTLD_DEFAULT, name);
  require(function != nullptr, "GL is not visible among the global symbols");
  return reinterpret_cast<Function>(function);
}

bool is_current(const char* getter, cl_context_properties handle) {
  return handle != 0 && global_function<cl_context_properties (*)()>(getter)() == handle;
}

bool shares(GLuint gl_buffer) {
  const Locked driver;
  for (const auto& [memory, shared] : driver->buffers) {
    if (shared.gl_buffer == gl_buffer) return true;
  }
  return false;
}

Shared& shared_of(cl_mem memory) {
  const Locked driver;
  require(driver->buffers.contains(memory), "a buffer that is not shared was acquired or released");
  return driver->buffers[memory];
}

void bind_for_copy(GLuint buffer) {
  global_function<PFNGLBINDBUFFERPROC>("glBindBuffer")(GL_COPY_READ_BUFFER, buffer);
}

PFNGLDRAWARRAYSPROC real_draw_arrays;
PFNGLFINISHPROC real_finish;
PFNGLBUFFERDATAPROC real_buffer_data;
PFNGLDELETEBUFFERSPROC real_delete_buffers;

void draw_arrays(GLenum mode, GLint first, GLsizei count) {
  const Locked driver;
  for (const auto& [memory, shared] : driver->buffers) {
    require(shared.owner == Shared::Owner::gl,
            "GL drew before OpenCL had released a buffer and finished");
  }
  driver->gl_busy = true;
  real_draw_arrays(mode, first, count);
}

void finish() {
  const Locked driver;
  real_finish();
  driver->gl_busy = false;
}

void buffer_data(GLenum target, GLsizeiptr bytes, const void* data, GLenum usage) {
  const Locked driver;
  GLint bound = 0;
  if (target == GL_ARRAY_BUFFER)
    global_function<PFNGLGETINTEGERVPROC>("glGetIntegerv")(GL_ARRAY_BUFFER_BINDING, &bound);
  require(driver->buffers.empty() || !shares(bound), "glBufferData on a shared buffer");
  real_buffer_data(target, bytes, data, usage);
}

void delete_buffers(GLsizei count, const GLuint* names) {
  for (const GLuint name : std::span(names, count))
    require(!shares(name), "a GL buffer was deleted before its cl_mem");
  real_delete_buffers(count, names);
}

template <class Function>
GLADapiproc watch(GLADapiproc real, Function& kept, Function watcher) {
  kept = reinterpret_cast<Function>(real);
  return reinterpret_cast<GLADapiproc>(watcher);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

GLADapiproc glfwGetProcAddress(const char* function) {
  const GLADapiproc real = NEXT(glfwGetProcAddress)(function);
  const std::string_view name = function;
  if (name == "glDrawArrays") return watch(real, real_draw_arrays, draw_arrays);
  if (name == "glFinish") return watch(real, real_finish, finish);
  if (name == "glDeleteBuffers") return watch(real, real_delete_buffers, delete_buffers);
  if (name == "glBufferData") return watch(real, real_buffer_data, buffer_data);
  return real;
}

void glfwDestroyWindow(void* window) {
  const Locked driver;
  require(driver->buffers.empty() && driver->gl_contexts.empty(),
          "an OpenCL object outlives the GL context");
  NEXT(glfwDestroyWindow)(window);
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
  const Locked driver;
  std::map<cl_context_properties, cl_context_properties> given;
  for (; properties != nullptr && *properties != 0; properties += 2)
    given[properties[0]] = properties[1];
  const bool with_gl = given.contains(CL_GL_CONTEXT_KHR);
  if (with_gl && acting("refuse")) {
    *status = CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR;
    return nullptr;
  }
  if (with_gl && given.contains(CL_EGL_DISPLAY_KHR)) {
    require(is_current("eglGetCurrentContext", given[CL_GL_CONTEXT_KHR]) &&
                is_current("eglGetCurrentDisplay", given[CL_EGL_DISPLAY_KHR]),
            "wrong EGL properties");
  } else if (with_gl) {
    require(is_current("glXGetCurrentContext", given[CL_GL_CONTEXT_KHR]) &&
                is_current("glXGetCurrentDisplay", given[CL_GLX_DISPLAY_KHR]),
            "wrong GLX properties");
  }
  const std::vector<cl_context_properties> plain{CL_CONTEXT_PLATFORM, given[CL_CONTEXT_PLATFORM],
                                                 0};
  cl_context context = NEXT(clCreateContext)(plain.data(), count, devices, notify, data, status);
  if (with_gl) driver->gl_contexts[context] = 1;
  return context;
}

cl_int clRetainContext(cl_context context) {
  const Locked driver;
  if (driver->gl_contexts.contains(context)) ++driver->gl_contexts[context];
  return NEXT(clRetainContext)(context);
}

cl_int clReleaseContext(cl_context context) {
  const Locked driver;
  auto& contexts = driver->gl_contexts;
  if (contexts.contains(context) && --contexts[context] == 0) contexts.erase(context);
  return NEXT(clReleaseContext)(context);
}

cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags flags, cl_GLuint gl_buffer,
                            cl_int* status) {
  const Locked driver;
  if (acting("crash")) {
    std::signal(SIGSEGV, SIG_DFL);
    std::raise(SIGSEGV);
  }
  if (acting("exit")) std::exit(0);
  while (acting("hang")) pause();
  require(driver->gl_contexts.contains(context), "the context was made without GL properties");
  GLint bytes = 0;
  bind_for_copy(gl_buffer);
  global_function<PFNGLGETBUFFERPARAMETERIVPROC>("glGetBufferParameteriv")(GL_COPY_READ_BUFFER,
                                                                           GL_BUFFER_SIZE, &bytes);
  require(bytes > 0, "the GL buffer has no storage");
  cl_mem memory = NEXT(clCreateBuffer)(context, flags, bytes, nullptr, status);
  driver->buffers[memory] = {gl_buffer, static_cast<size_t>(bytes)};
  return memory;
}

cl_int clRetainMemObject(cl_mem memory) {
  const Locked driver;
  if (driver->buffers.contains(memory)) ++shared_of(memory).references;
  return NEXT(clRetainMemObject)(memory);
}

cl_int clReleaseMemObject(cl_mem memory) {
  const Locked driver;
  if (driver->buffers.contains(memory) && --shared_of(memory).references == 0) {
    require(shared_of(memory).owner == Shared::Owner::gl, "a buffer was dropped while acquired");
    driver->buffers.erase(memory);
  }
  return NEXT(clReleaseMemObject)(memory);
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue /*queue*/, cl_uint count, const cl_mem* objects,
                                 cl_uint /*waits*/, const cl_event* /*wait_list*/,
                                 cl_event* /*event*/) {
  const Locked driver;
  require(!driver->gl_busy, "acquire without glFinish");
  for (cl_mem memory : std::span(objects, count)) {
    require(shared_of(memory).owner != Shared::Owner::cl, "a buffer was acquired twice");
    shared_of(memory).owner = Shared::Owner::cl;
  }
  return CL_SUCCESS;
}

cl_int clEnqueueReleaseGLObjects(cl_command_queue queue, cl_uint count, const cl_mem* objects,
                                 cl_uint /*waits*/, const cl_event* /*wait_list*/,
                                 cl_event* /*event*/) {
  for (cl_mem memory : std::span(objects, count)) {
    require(shared_of(memory).owner == Shared::Owner::cl, "release without acquire");
    shared_of(memory).owner = Shared::Owner::releasing;
    shared_of(memory).released_on = queue;
  }
  return CL_SUCCESS;
}

// GL gets the data only now, so a missing wait also shows in the picture.
cl_int clFinish(cl_command_queue queue) {
  const cl_int status = NEXT(clFinish)(queue);
  const Locked driver;
  for (auto& [memory, shared] : driver->buffers) {
    if (shared.owner != Shared::Owner::releasing || shared.released_on != queue) continue;
    shared.owner = Shared::Owner::gl;
    if (acting("silent")) continue;
    std::vector<char> bytes(shared.bytes);
    NEXT(clEnqueueReadBuffer)
    (queue, memory, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr);
    bind_for_copy(shared.gl_buffer);
    global_function<PFNGLBUFFERSUBDATAPROC>("glBufferSubData")(
        GL_COPY_READ_BUFFER, 0, static_cast<GLsizeiptr>(bytes.size()), bytes.data());
  }
  return status;
}

// A new kernel may get the address of one that has gone, and must not get its arguments.
cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  cl_kernel kernel = NEXT(clCreateKernel)(program, name, status);
  const Locked driver;
  driver->shared_arguments.erase(kernel);
  return kernel;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  const Locked driver;
  cl_mem memory = nullptr;
  if (size == sizeof(cl_mem) && value != nullptr) std::memcpy(&memory, value, size);
  driver->shared_arguments[kernel][index] = driver->buffers.contains(memory) ? memory : nullptr;
  return NEXT(clSetKernelArg)(kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint waits, const cl_event* wait_list, cl_event* event) {
  const Locked driver;
  for (const auto& [index, memory] : driver->shared_arguments[kernel]) {
    require(!driver->buffers.contains(memory) || shared_of(memory).owner == Shared::Owner::cl,
            "a kernel used a shared buffer outside acquire and release");
  }
  return NEXT(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits,
                                      wait_list, event);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size, void* value,
                       size_t* size_returned) {
  if (what != CL_DEVICE_EXTENSIONS)
    return NEXT(clGetDeviceInfo)(device, what, size, value, size_returned);
  std::vector<char> real(1 << 16);
  const cl_int status = NEXT(clGetDeviceInfo)(device, what, real.size(), real.data(), nullptr);
  const std::string listed = std::string("cl_khr_gl_sharing ") + real.data();
  if (size > listed.size()) std::memcpy(value, listed.c_str(), listed.size() + 1);
  if (size_returned != nullptr) *size_returned = listed.size() + 1;
  return status;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
