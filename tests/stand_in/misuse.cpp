// Breaks the one rule of GL sharing that it is told to, to show that the stand-in notices.
#include "interop/gl/surface.hpp"
#include "interop/shared_buffers.hpp"
#include "measure/device/program.hpp"

using namespace embers;

int main(int argc, char** argv) try {
  const std::string misuse = argc > 1 ? argv[1] : "";
  auto window = open_window({16, 16}, SurfaceKind::hidden_window);
  const ClContext context = context_shared_with_gl(list_devices().at(0));
  const auto buffers = share_by_gl_sharing(context, {256});
  const GLuint name = buffers->gl()[0].name();
  const std::vector<cl::Memory> objects{buffers->cl()[0]};
  cl::Kernel kernel(build_program(context, kernel_source("kernels/trial.cl")).handle,
                    "write_pattern");
  set_arguments(kernel, buffers->cl()[0], 1U);

  if (misuse == "kernel") context.launch(kernel, 64, 1);
  glDrawArrays(GL_POINTS, 0, 0);
  if (misuse == "no-gl-finish") context.queue.enqueueAcquireGLObjects(&objects);
  buffers->acquire();
  context.launch(kernel, 64, 1);
  if (misuse == "draw") glDrawArrays(GL_POINTS, 0, 0);
  buffers->enqueue_release();
  if (misuse != "no-cl-wait") buffers->finish_release();
  glDrawArrays(GL_POINTS, 0, 0);
  if (misuse == "resize") glBufferData(GL_ARRAY_BUFFER, 512, nullptr, GL_DYNAMIC_COPY);
  if (misuse == "delete") glDeleteBuffers(1, &name);
  if (misuse == "close") window.reset();
  return 0;
} catch (const std::exception&) {
  return 1;
}
