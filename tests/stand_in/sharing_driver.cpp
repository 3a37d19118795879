// A preloaded library that gives any OpenCL driver cl_khr_gl_sharing, by copying, and exits with
// status 70 when a rule of the extension is broken. GL calls are watched in GLFW windows only.
//
// STAND_IN makes it act out a bad driver: refuse (lists the extension, refuses the context); crash,
// exit or hang when a buffer is shared; silent (accepts everything, writes nothing); no-textures
// (refuses them); blank-textures (accepts them, writes nothing). counts-textures names each.
#include <CL/cl_gl.h>
#include <glad/gl.h>
#include <unistd.h>

#include <array>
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
  GLuint gl_texture = 0;
  std::array<size_t, 3> region{};
  GLenum channels = GL_RGBA;
  GLenum type = GL_FLOAT;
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
    if (shared.gl_texture == 0 && shared.gl_buffer == gl_buffer) return true;
  }
  return false;
}

Shared& shared_of(cl_mem memory) {
  const Locked driver;
  require(driver->buffers.contains(memory), "a buffer that is not shared was acquired or released");
  return driver->buffers[memory];
}

#define GL(Type, name) global_function<PFNGL##Type##PROC>(#name)

// A driver reaches GL's objects without the program's bindings and settings.
class Reaching {
 public:
  explicit Reaching(const Shared& shared) {
    for (auto& [what, value] : before_) GL(GETINTEGERV, glGetIntegerv)(what, &value);
    set({{GL_COPY_READ_BUFFER, shared.gl_buffer},
         {GL_TEXTURE_BINDING_2D, shared.gl_texture},
         {GL_UNPACK_ALIGNMENT, 4}});
  }
  ~Reaching() { set(before_); }

 private:
  static void set(std::map<GLenum, GLint> values) {
    GL(BINDBUFFER, glBindBuffer)(GL_COPY_READ_BUFFER, values[GL_COPY_READ_BUFFER]);
    GL(BINDBUFFER, glBindBuffer)(GL_PIXEL_UNPACK_BUFFER, values[GL_PIXEL_UNPACK_BUFFER_BINDING]);
    GL(BINDTEXTURE, glBindTexture)(GL_TEXTURE_2D, values[GL_TEXTURE_BINDING_2D]);
    for (const GLenum what : {GL_UNPACK_ROW_LENGTH, GL_UNPACK_ALIGNMENT})
      GL(PIXELSTOREI, glPixelStorei)(what, values[what]);
  }

  std::map<GLenum, GLint> before_{{GL_COPY_READ_BUFFER, 0},
                                  {GL_PIXEL_UNPACK_BUFFER_BINDING, 0},
                                  {GL_TEXTURE_BINDING_2D, 0},
                                  {GL_UNPACK_ROW_LENGTH, 0},
                                  {GL_UNPACK_ALIGNMENT, 0}};
};

constexpr std::array<size_t, 3> corner{};

void copy_to_cl(cl_command_queue queue, cl_mem memory, const Shared& shared) {
  const Reaching reaching(shared);
  std::vector<char> bytes(shared.bytes);
  if (shared.gl_texture != 0) {
    GL(GETTEXIMAGE, glGetTexImage)(GL_TEXTURE_2D, 0, shared.channels, shared.type, bytes.data());
    NEXT(clEnqueueWriteImage)
    (queue, memory, CL_TRUE, corner.data(), shared.region.data(), 0, 0, bytes.data(), 0, nullptr,
     nullptr);
    return;
  }
  GL(GETBUFFERSUBDATA, glGetBufferSubData)(GL_COPY_READ_BUFFER, 0, shared.bytes, bytes.data());
  NEXT(clEnqueueWriteBuffer)
  (queue, memory, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr);
}

void copy_to_gl(cl_command_queue queue, cl_mem memory, const Shared& shared) {
  const Reaching reaching(shared);
  std::vector<char> bytes(shared.bytes);
  if (shared.gl_texture != 0) {
    if (acting("blank-textures")) return;
    NEXT(clEnqueueReadImage)
    (queue, memory, CL_TRUE, corner.data(), shared.region.data(), 0, 0, bytes.data(), 0, nullptr,
     nullptr);
    GL(TEXSUBIMAGE2D, glTexSubImage2D)
    (GL_TEXTURE_2D, 0, 0, 0, shared.region[0], shared.region[1], shared.channels, shared.type,
     bytes.data());
    return;
  }
  NEXT(clEnqueueReadBuffer)
  (queue, memory, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr);
  GL(BUFFERSUBDATA, glBufferSubData)(GL_COPY_READ_BUFFER, 0, shared.bytes, bytes.data());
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
  if (target == GL_ARRAY_BUFFER) GL(GETINTEGERV, glGetIntegerv)(GL_ARRAY_BUFFER_BINDING, &bound);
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
  const Reaching reaching({gl_buffer});
  GL(GETBUFFERPARAMETERIV, glGetBufferParameteriv)(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &bytes);
  require(bytes > 0, "the GL buffer has no storage");
  cl_mem memory = NEXT(clCreateBuffer)(context, flags, bytes, nullptr, status);
  driver->buffers[memory] = {gl_buffer, static_cast<size_t>(bytes)};
  return memory;
}

cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags flags, cl_GLenum target,
                             cl_GLint level, cl_GLuint texture, cl_int* status) {
  const Locked driver;
  require(driver->gl_contexts.contains(context), "the context was made without GL properties");
  *status = CL_INVALID_GL_OBJECT;
  if (acting("no-textures")) return nullptr;
  Shared shared{.gl_texture = texture};
  const Reaching reaching(shared);
  const auto ask = [&](GLenum what) {
    GLint value = 0;
    GL(GETTEXLEVELPARAMETERIV, glGetTexLevelParameteriv)(target, level, what, &value);
    return static_cast<size_t>(value);
  };
  GLint filter = 0;
  GL(GETTEXPARAMETERIV, glGetTexParameteriv)(target, GL_TEXTURE_MIN_FILTER, &filter);
  require(filter == GL_LINEAR || filter == GL_NEAREST, "the texture is not complete");

  const size_t bits = ask(GL_TEXTURE_RED_SIZE);
  const bool is_red = ask(GL_TEXTURE_GREEN_SIZE) == 0;
  shared.region = {ask(GL_TEXTURE_WIDTH), ask(GL_TEXTURE_HEIGHT), 1};
  shared.bytes = shared.region[0] * shared.region[1] * bits / (is_red ? 8 : 2);
  shared.channels = is_red ? GL_RED : GL_RGBA;
  shared.type = bits == 8 ? GL_UNSIGNED_BYTE : (bits == 16 ? GL_HALF_FLOAT : GL_FLOAT);
  cl_image_format format{};
  format.image_channel_order = is_red ? CL_R : CL_RGBA;
  format.image_channel_data_type =
      bits == 8 ? CL_UNORM_INT8 : (bits == 16 ? CL_HALF_FLOAT : CL_FLOAT);
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, shared.region[0], shared.region[1]};
  if (acting("counts-textures"))
    std::fprintf(stderr, "wrapped a texture of %zux%zu\n", shared.region[0], shared.region[1]);
  cl_mem memory = NEXT(clCreateImage)(context, flags, &format, &shape, nullptr, status);
  driver->buffers[memory] = shared;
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

cl_int clEnqueueAcquireGLObjects(cl_command_queue queue, cl_uint count, const cl_mem* objects,
                                 cl_uint /*waits*/, const cl_event* /*wait_list*/,
                                 cl_event* /*event*/) {
  const Locked driver;
  require(!driver->gl_busy, "acquire without glFinish");
  for (cl_mem memory : std::span(objects, count)) {
    require(shared_of(memory).owner != Shared::Owner::cl, "a buffer was acquired twice");
    shared_of(memory).owner = Shared::Owner::cl;
    copy_to_cl(queue, memory, shared_of(memory));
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
    if (!acting("silent")) copy_to_gl(queue, memory, shared);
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
