// What each path implements, in a file of its own.
#pragma once

#include <span>

#include "opencl.hpp"
#include "opengl.hpp"

namespace embers::interop {

// One buffer or texture, as each API names it. OpenCL lets go first, and the memory goes last.
struct Object {
  size_t bytes = 0;
  Writers writers = Writers::opencl;
  std::shared_ptr<void> memory;  // where it belongs to neither
  GlName gl;
  Held<cl_mem> cl;
  void* view = nullptr;  // while OpenCL has it mapped
};
using Objects = std::span<Object* const>;

struct Link {
  Gl gl;
  cl_device_id device;
  Held<cl_context> context;
  Held<cl_command_queue> queue;
};

class Way : public Link {
 public:
  explicit Way(Link link) : Link(std::move(link)) {}
  Way(const Way&) = delete;
  Way& operator=(const Way&) = delete;
  virtual ~Way() = default;

  // Gives storage to the buffer that is bound to GL_ARRAY_BUFFER, and makes its cl_mem.
  virtual void allocate(Object& buffer) = 0;
  // OpenGL's own texture as an image. Null on a path where textures go through a buffer.
  virtual Held<cl_mem> wrap_texture(unsigned /*texture*/) { return nullptr; }
  // Before the object is destroyed.
  virtual void let_go(Object& /*object*/) noexcept {}

  virtual void acquire(Objects objects) = 0;
  virtual void enqueue_release(Objects /*objects*/) {}
  virtual void finish_release(Objects /*objects*/) { check(clFinish(queue.get()), "clFinish"); }
};

std::shared_ptr<Way> way_by_gl_sharing(Link link);
std::shared_ptr<Way> way_by_external_memory(Link link);
std::shared_ptr<Way> way_by_mapping(Link link);
std::shared_ptr<Way> way_by_copying(Link link);

// A new context and queue, with OpenGL's properties if the path needs them.
Link link_for(const GlLoader& loader, cl_device_id device, Path path,
              cl_command_queue_properties queue_properties = 0);

}  // namespace embers::interop
