// One kernel paints a texture and another moves points over it, both through embers::interop.
// docs/library.md has the CMake lines that build it. `--frames N` ends it after N frames.
#define CL_TARGET_OPENCL_VERSION 120
#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLEXT
#include <GLFW/glfw3.h>

#include <cstdio>
#include <cstdlib>
#include <embers/interop.hpp>

namespace interop = embers::interop;

constexpr size_t point_count = 1 << 14;
constexpr size_t picture_size[] = {256, 256};

const char* kernel_source = R"(
kernel void paint(write_only image2d_t picture, float time) {
  const int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  const float wave = sin(0.2f * length(convert_float2(pixel - 128)) - 2 * time);
  write_imagef(picture, pixel, (float4)(0.03f, 0.06f, 0.14f, 1) * (1.5f + wave));
}
kernel void move(global float2* points, float time) {
  const float share = (float)get_global_id(0) / get_global_size(0);
  const float angle = 2.39996f * get_global_id(0) + time * (1 - share);
  points[get_global_id(0)] = 0.9f * sqrt(share) * (float2)(cos(angle), sin(angle));
})";

void check(cl_int status) {
  if (status != CL_SUCCESS) throw interop::Error(interop::cl_error_name(status), status);
}

void run(GLFWwindow* window, long frames) {
  const interop::Context context(glfwGetProcAddress);
  std::fputs(context.report().c_str(), stdout);
  const interop::Shared picture = context.texture(picture_size[0], picture_size[1]);
  const interop::Shared points = context.buffer(point_count * sizeof(cl_float2));

  cl_program program =
      clCreateProgramWithSource(context.context(), 1, &kernel_source, nullptr, nullptr);
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  cl_kernel paint = clCreateKernel(program, "paint", nullptr);
  cl_kernel move = clCreateKernel(program, "move", nullptr);
  const auto launch = [&](cl_kernel kernel, cl_mem output, cl_uint dimensions, const size_t* size) {
    const auto time = static_cast<float>(glfwGetTime());
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &output));
    check(clSetKernelArg(kernel, 1, sizeof time, &time));
    check(clEnqueueNDRangeKernel(context.queue(), kernel, dimensions, nullptr, size, nullptr, 0,
                                 nullptr, nullptr));
  };

  // They are ordinary OpenGL objects. To stay short, this draws them without shaders.
  GLuint framebuffer = 0;
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
  glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, picture.gl(), 0);
  glBindBuffer(GL_ARRAY_BUFFER, points.gl());
  glEnableClientState(GL_VERTEX_ARRAY);
  glVertexPointer(2, GL_FLOAT, 0, nullptr);
  glColor3f(1, 0.6F, 0.2F);
  glPointSize(2);

  for (long frame = 0; frame != frames && glfwWindowShouldClose(window) == 0; ++frame) {
    {
      const interop::Turn turn{picture, points};
      launch(paint, picture.cl(), 2, picture_size);
      launch(move, points.cl(), 1, &point_count);
    }
    int width = 0;
    int height = 0;
    glfwGetFramebufferSize(window, &width, &height);
    const int side = width < height ? width : height;
    glViewport(0, 0, side, side);
    glClear(GL_COLOR_BUFFER_BIT);
    glBlitFramebuffer(0, 0, picture_size[0], picture_size[1], 0, 0, side, side, GL_COLOR_BUFFER_BIT,
                      GL_LINEAR);
    glDrawArrays(GL_POINTS, 0, point_count);
    glfwSwapBuffers(window);
    glfwPollEvents();
  }

  clReleaseKernel(paint);
  clReleaseKernel(move);
  clReleaseProgram(program);
}

int main(int argc, char** argv) try {
  const long frames = argc == 3 && std::string(argv[1]) == "--frames" ? std::atol(argv[2]) : 0;
  if (argc > 1 && frames < 1) throw interop::Error("usage: interop_library [--frames N]");
  glfwInit();
  GLFWwindow* window = glfwCreateWindow(720, 720, "embers::interop", nullptr, nullptr);
  if (window == nullptr) throw interop::Error("GLFW cannot open a window.");
  glfwMakeContextCurrent(window);
  run(window, argc > 1 ? frames : -1);
  glfwTerminate();
} catch (const interop::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
