// Breaks the one rule of GL sharing that it is told to, to show that the stand-in notices.
#include "demo/gl/gl_objects.hpp"
#include "demo/sharing/shared_buffers.hpp"
#include "measure/device/program.hpp"

using namespace embers;

int main(int argc, char** argv) try {
  const std::string misuse = argc > 1 ? argv[1] : "";
  auto window = open_window({16, 16}, SurfaceKind::hidden_window);
  const ClContext context(list_devices().at(0), interop::sharing_properties());
  const SharedBuffers buffers(context, Interop::gl_sharing, {256});
  const GLuint name = buffers.gl()[0];
  const std::vector<cl::Memory> objects{buffers.cl()[0]};
  const Program program = build_program(context, "kernel void mark(global int* out) { *out = 1; }");
  const cl::Kernel kernel = make_kernel(program.handle, "mark", buffers.cl()[0]);

  if (misuse == "kernel") context.launch(kernel, 1, 1);
  glDrawArrays(GL_POINTS, 0, 0);
  if (misuse == "no-gl-finish") context.queue.enqueueAcquireGLObjects(&objects);
  interop::Turn turn = buffers.acquire();
  context.launch(kernel, 1, 1);
  if (misuse == "draw") glDrawArrays(GL_POINTS, 0, 0);
  turn.enqueue_release();
  if (misuse != "no-cl-wait") turn.release();
  glDrawArrays(GL_POINTS, 0, 0);
  glBindBuffer(GL_ARRAY_BUFFER, name);
  if (misuse == "resize") glBufferData(GL_ARRAY_BUFFER, 512, nullptr, GL_DYNAMIC_COPY);
  if (misuse == "delete") glDeleteBuffers(1, &name);
  if (misuse == "close") window.reset();
  return 0;
} catch (const std::exception&) {
  return 1;
}
