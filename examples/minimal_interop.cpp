// g++ -O2 minimal_interop.cpp -o minimal_interop -lglfw -lGL -lEGL -lOpenCL
//
// OpenCL moves a million particles in an OpenGL vertex buffer. The calls stand in the order in
// which they happen. Where the driver cannot share that buffer, it is copied in each frame.
// `--frames N` ends it after N frames.
//
// This is for Linux. Windows needs a loader for OpenGL, such as glad, and its two properties are
// CL_GL_CONTEXT_KHR with wglGetCurrentContext() and CL_WGL_HDC_KHR with wglGetCurrentDC().
#define CL_TARGET_OPENCL_VERSION 120
#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLEXT
#include <CL/cl_gl.h>
#include <EGL/egl.h>
#include <GL/glx.h>
#include <GLFW/glfw3.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

constexpr size_t particles = 1 << 20;
constexpr size_t bytes = particles * sizeof(cl_float4);

// A particle is its place and its velocity. They orbit the centre, and start in two arms.
const char* kernel_source = R"(
kernel void move(global float4* particles, int frame) {
  const uint i = get_global_id(0);
  float4 p = particles[i];
  if (frame == 0) {
    const float radius = 0.15f + 0.75f * i / get_global_size(0);
    uint bits = i * 2654435761u;
    bits = (bits ^ bits >> 15) * 2246822519u;
    const float stray = (bits >> 8) * 0x1p-23f - 1;
    const float angle = 3.1416f * (i % 2 + 0.5f * stray * stray * stray) - 4 * log(radius);
    const float2 out = (float2)(cos(angle), sin(angle));
    p = (float4)(radius * out, (float2)(-out.y, out.x) * 0.004f * rsqrt(radius));
  }
  const float nearness = rsqrt(dot(p.xy, p.xy));
  p.zw -= p.xy * (0.000016f * nearness * nearness * nearness);
  p.xy += p.zw;
  particles[i] = p;
})";

const char* vertex_source = R"(#version 330 core
layout(location = 0) in vec4 particle;
out vec3 light;
void main() {
  gl_Position = vec4(particle.xy, 0, 1);
  light = mix(vec3(0.02, 0.03, 0.09), vec3(0.05, 0.02, 0.005), 160 * length(particle.zw) - 0.65);
})";

const char* fragment_source = R"(#version 330 core
in vec3 light;
out vec4 colour;
void main() { colour = vec4(light, 1); })";

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "%s\n", what);
  std::exit(1);
}

void check(cl_int status, const char* call) {
  require(status == CL_SUCCESS, (call + (" gave " + std::to_string(status))).c_str());
}

std::string text_of(cl_device_id device, cl_device_info what) {
  size_t size = 0;
  check(clGetDeviceInfo(device, what, 0, nullptr, &size), "clGetDeviceInfo");
  std::vector<char> text(size + 1);
  check(clGetDeviceInfo(device, what, size, text.data(), nullptr), "clGetDeviceInfo");
  return text.data();
}

// The GPUs of every platform, and then all else.
std::vector<cl_device_id> all_devices() {
  cl_platform_id platforms[16];
  cl_uint platform_count = 0;
  clGetPlatformIDs(16, platforms, &platform_count);
  std::vector<cl_device_id> devices;
  for (const cl_device_type type : {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU}) {
    for (cl_uint i = 0; i < platform_count && i < 16; ++i) {
      cl_device_id found[16];
      cl_uint count = 0;
      if (clGetDeviceIDs(platforms[i], type, 16, found, &count) == CL_SUCCESS)
        devices.insert(devices.end(), found, found + (count < 16 ? count : 16));
    }
  }
  return devices;
}

// Null unless this device can share with the OpenGL context that is current.
cl_context sharing_context(cl_device_id device) {
  cl_platform_id platform = nullptr;
  clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, nullptr);
  char platform_name[256] = "";
  clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, nullptr);
  // NVIDIA's driver may share without listing the extension. PoCL lacks it, accepts the context
  // all the same, and ends the process at the first shared buffer.
  if (text_of(device, CL_DEVICE_EXTENSIONS).find("cl_khr_gl_sharing") == std::string::npos &&
      std::strstr(platform_name, "NVIDIA") == nullptr)
    return nullptr;
  // GLFW uses GLX under X11, and EGL under Wayland.
  const bool is_glx = glXGetCurrentContext() != nullptr;
  using Property = cl_context_properties;
  const Property properties[] = {
      CL_CONTEXT_PLATFORM,
      Property(platform),
      CL_GL_CONTEXT_KHR,
      is_glx ? Property(glXGetCurrentContext()) : Property(eglGetCurrentContext()),
      is_glx ? CL_GLX_DISPLAY_KHR : CL_EGL_DISPLAY_KHR,
      is_glx ? Property(glXGetCurrentDisplay()) : Property(eglGetCurrentDisplay()),
      0};
  return clCreateContext(properties, 1, &device, nullptr, nullptr, nullptr);
}

int main(int argc, char** argv) {
  const bool has_limit = argc == 3 && std::strcmp(argv[1], "--frames") == 0;
  const long frames = has_limit ? std::strtol(argv[2], nullptr, 10) : -1;
  require(argc == 1 || frames > 0, "usage: minimal_interop [--frames N]");

  // 1. OpenGL comes first: its context, and a buffer with its storage.
  require(glfwInit() == GLFW_TRUE, "GLFW found no display.");
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  GLFWwindow* window = glfwCreateWindow(720, 720, "OpenCL and OpenGL", nullptr, nullptr);
  require(window != nullptr, "There is no OpenGL 3.3.");
  glfwMakeContextCurrent(window);
  GLuint vertex_array = 0;
  GLuint vertices = 0;
  glGenVertexArrays(1, &vertex_array);
  glBindVertexArray(vertex_array);
  glGenBuffers(1, &vertices);
  glBindBuffer(GL_ARRAY_BUFFER, vertices);
  glBufferData(GL_ARRAY_BUFFER, bytes, nullptr, GL_DYNAMIC_COPY);
  glEnableVertexAttribArray(0);
  glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, nullptr);
  const GLuint shaders = glCreateProgram();
  for (const GLenum kind : {GL_VERTEX_SHADER, GL_FRAGMENT_SHADER}) {
    const GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, kind == GL_VERTEX_SHADER ? &vertex_source : &fragment_source,
                   nullptr);
    glCompileShader(shader);
    glAttachShader(shaders, shader);
  }
  glLinkProgram(shaders);
  glUseProgram(shaders);
  require(glGetError() == GL_NO_ERROR, "OpenGL refused the buffer or the shaders.");
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE);
  glFinish();  // the storage must exist before OpenCL looks at it

  // 2. OpenCL wraps that buffer. With two GPUs, only the one that draws the window can.
  const std::vector<cl_device_id> devices = all_devices();
  require(!devices.empty(), "There is no OpenCL device. Install a driver.");
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_mem buffer = nullptr;
  for (size_t i = 0; i < devices.size() && buffer == nullptr; ++i) {
    context = sharing_context(device = devices[i]);
    if (context == nullptr) continue;
    buffer = clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, vertices, nullptr);
    if (buffer == nullptr) clReleaseContext(context);
  }
  const bool is_shared = buffer != nullptr;
  cl_int status = CL_SUCCESS;
  if (!is_shared) {
    device = devices.front();
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status, "clCreateContext");
    buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
    check(status, "clCreateBuffer");
  }
  std::printf("%s: the buffer is %s.\n", text_of(device, CL_DEVICE_NAME).c_str(),
              is_shared ? "shared" : "copied");
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  check(status, "clCreateCommandQueue");
  cl_program program = clCreateProgramWithSource(context, 1, &kernel_source, nullptr, nullptr);
  check(clBuildProgram(program, 1, &device, "", nullptr, nullptr), "clBuildProgram");
  cl_kernel kernel = clCreateKernel(program, "move", &status);
  check(status, "clCreateKernel");
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer), "clSetKernelArg");

  for (cl_int frame = 0; frame != frames && glfwWindowShouldClose(window) == 0; ++frame) {
    // 3. Acquire. Only glFinish before it, and clFinish after the release, work with every driver.
    glFinish();
    if (is_shared)
      check(clEnqueueAcquireGLObjects(queue, 1, &buffer, 0, nullptr, nullptr), "the acquire");

    // 4. Run.
    check(clSetKernelArg(kernel, 1, sizeof frame, &frame), "clSetKernelArg");
    check(
        clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &particles, nullptr, 0, nullptr, nullptr),
        "the launch");

    // 5. Release, or else copy.
    if (is_shared) {
      check(clEnqueueReleaseGLObjects(queue, 1, &buffer, 0, nullptr, nullptr), "the release");
      check(clFinish(queue), "clFinish");
    } else {
      void* mapped = glMapBufferRange(GL_ARRAY_BUFFER, 0, bytes,
                                      GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
      check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, mapped, 0, nullptr, nullptr),
            "the copy");
      glUnmapBuffer(GL_ARRAY_BUFFER);
    }

    // 6. Draw. The buffer is OpenGL's again.
    int width = 0;
    int height = 0;
    glfwGetFramebufferSize(window, &width, &height);
    const int side = width < height ? width : height;
    glViewport((width - side) / 2, (height - side) / 2, side, side);
    glClear(GL_COLOR_BUFFER_BIT);
    glDrawArrays(GL_POINTS, 0, particles);
    glfwSwapBuffers(window);
    glfwPollEvents();
  }

  // 7. OpenCL lets go before OpenGL does.
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  glfwTerminate();
}
