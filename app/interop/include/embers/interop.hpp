// Buffers and textures that OpenCL and OpenGL share, by the best path that works on this machine.
//
//   embers::interop::Context context(glfwGetProcAddress);
//   const embers::interop::Shared points = context.buffer(bytes);
//   for (each frame) {
//     {
//       embers::interop::Turn turn{points};
//       // enqueue kernels with points.cl() on context.queue()
//     }
//     // draw from points.gl()
//   }
//
// It needs OpenCL 1.2 and desktop OpenGL 3.3. A Context belongs to the OpenGL context that was
// current when it was made. Calls need that one to be current, and leave its bindings as they were.
// The window, the OpenGL loader and the kernels stay yours.
#pragma once

#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif

#include <array>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace embers::interop {

class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& text, cl_int status = CL_SUCCESS)
      : std::runtime_error(text), status_(status) {}
  // OpenCL's code, where there is one.
  cl_int status() const { return status_; }

 private:
  cl_int status_;
};

enum class Path {
  gl_sharing,  // OpenCL wraps OpenGL's own object
  external,    // both import memory from Vulkan
  mapped,      // OpenCL wraps a lasting mapping of OpenGL's buffer
  copy,        // two objects, and a copy through the host in each turn
};
const char* path_name(Path path);  // such as "gl-sharing"
Path path_named(const std::string& name);

// OpenCL may always write. Letting OpenGL write too costs a copy in each turn on some paths.
enum class Writers { opencl, both };

enum class Format { rgba8, rgba16f, rgba32f, r32f };

// Made from glfwGetProcAddress, SDL_GL_GetProcAddress, eglGetProcAddress or the like.
struct GlLoader {
  template <class Find, class = std::invoke_result_t<Find, const char*>>
  GlLoader(Find find)
      : address_of([find](const char* name) { return reinterpret_cast<void*>(find(name)); }) {}
  std::function<void*(const char*)> address_of;
};

// A buffer or a 2D texture. It keeps its contents from turn to turn, and cannot be resized. Copies
// name the same one, and the last of them frees it.
class Shared {
 public:
  unsigned gl() const;  // the name of the buffer, or of the GL_TEXTURE_2D
  cl_mem cl() const;    // the buffer or the image2d_t; to be enqueued only in a Turn
  explicit operator bool() const { return parts_ != nullptr; }

  struct Parts;

 private:
  friend class Context;
  friend class Turn;
  std::shared_ptr<Parts> parts_;
};

struct Options {
  cl_device_id device = nullptr;  // null picks the GPU that drives OpenGL, or else the best device
  std::optional<Path> path;       // if this one does not work, Context throws
  cl_command_queue_properties queue_properties = 0;  // the queue must be in order
};

class Way;

class Context {
 public:
  // Takes the first path on which a kernel's output really reaches OpenGL.
  explicit Context(const GlLoader& loader, const Options& options = {});
  // With an in-order queue of your own. No trial is run, but unless you have `tried_elsewhere`, a
  // driver that may end the process is refused. gl-sharing needs a context with
  // sharing_properties().
  Context(const GlLoader& loader, cl_command_queue queue, Path path, bool tried_elsewhere = false);

  // They last as long as this, or anything that it made.
  cl_device_id device() const;
  cl_context context() const;
  cl_command_queue queue() const;

  Path path() const { return path_; }
  std::string why_not(Path other) const;  // empty for the path that was taken
  std::string report() const;             // the device, and a line for each path

  // Their first contents are undefined.
  Shared buffer(size_t bytes, Writers writers = Writers::opencl) const;
  Shared texture(size_t width, size_t height, Format format = Format::rgba8,
                 Writers writers = Writers::opencl) const;

 private:
  std::shared_ptr<Way> way_;
  Path path_ = Path::copy;
  std::array<std::string, 4> reasons_;
};

// While it lasts, these objects are OpenCL's, and OpenGL must leave them alone. It starts by
// waiting for OpenGL, and ends by waiting for the context's queue.
class Turn {
 public:
  [[nodiscard]] explicit Turn(const std::vector<Shared>& objects);
  [[nodiscard]] Turn(std::initializer_list<Shared> objects) : Turn(std::vector<Shared>(objects)) {}
  ~Turn() noexcept(false);  // it throws only if nothing else is being thrown
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  // Ends the turn early.
  void release();
  // The half of that which does not wait. Queued before you wait for a kernel, it keeps the device
  // from idling.
  void enqueue_release();

 private:
  enum class State { acquired, releasing, released };
  void abandon() noexcept;

  std::vector<std::shared_ptr<Shared::Parts>> parts_;
  State state_ = State::released;
  int exceptions_;
};

// What clCreateContext needs for gl-sharing, apart from CL_CONTEXT_PLATFORM and the closing 0.
std::vector<cl_context_properties> sharing_properties();

// Such as "CL_INVALID_WORK_GROUP_SIZE (-54)".
std::string cl_error_name(cl_int status);

}  // namespace embers::interop
