// Uses embers::interop as another project would, and checks what OpenGL gets. Its argument names a
// path, and a second one adds a test with two windows. It prints the report, and exits with 1 at
// the first thing that is wrong.
#define CL_TARGET_OPENCL_VERSION 120
#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLEXT
#include <GLFW/glfw3.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <embers/interop.hpp>
#include <numeric>

using namespace embers::interop;

namespace {

constexpr int width = 37;  // odd, so that padded rows would show
constexpr int height = 5;

const char* kernel_source = R"(
#define PIXEL (int2)(get_global_id(0), get_global_id(1))
#define INDEX (get_global_id(1) * get_global_size(0) + get_global_id(0))
kernel void paint(write_only image2d_t out, int salt) {
  write_imagef(out, PIXEL, (float4)(INDEX + salt, PIXEL.y, salt, 255) / 255);
}
kernel void place(global float2* out, int salt) {
  const float2 size = (float2)(get_global_size(0), get_global_size(1));
  const bool is_shown = (INDEX + salt) % 3 == 0;
  out[INDEX] = is_shown ? (convert_float2(PIXEL) + 0.5f) / size * 2 - 1 : (float2)(9);
}
kernel void add(global int* values, int salt) { values[INDEX] += salt; }
kernel void slow(global float* out, int rounds) {
  for (; INDEX == 0 && rounds > 0; --rounds) *out = *out * *out * 0.01f + 0.5f;
})";

void expect(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error("wrong: " + what);
}

void expect_refusal(const std::string& words, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return expect(std::string(error.what()).find(words) != std::string::npos, error.what());
  }
  expect(false, "no refusal with: " + words);
}

class User {
 public:
  explicit User(const Context& context)
      : context_(context),
        program_(
            clCreateProgramWithSource(context.context(), 1, &kernel_source, nullptr, nullptr)) {
    expect(clBuildProgram(program_, 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS, "the build");
    GLuint target = 0;
    glGenRenderbuffers(1, &target);
    glBindRenderbuffer(GL_RENDERBUFFER, target);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, width, height);
    glGenFramebuffers(1, &target_);
    glBindFramebuffer(GL_FRAMEBUFFER, target_);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target);
    glViewport(0, 0, width, height);
  }
  ~User() { clReleaseProgram(program_); }

  // A texture fills the picture, and the buffer's points turn every third pixel white.
  void draws(Format format) const {
    const Shared picture = context_.texture(width, height, format);
    const Shared points = context_.buffer(width * height * sizeof(cl_float2));
    for (const int salt : {1, 50}) {
      {
        const Turn turn{picture, points};
        launch("paint", picture.cl(), salt);
        launch("place", points.cl(), salt);
      }
      const std::vector<GLubyte> seen = drawn(picture, points);
      for (int i = 0; i < width * height; ++i) {
        const bool has_point = (i + salt) % 3 == 0;
        const int green = format == Format::r32f ? 0 : i / width;
        expect(
            std::abs(seen[4 * i] - (has_point ? 255 : i + salt)) <= (format == Format::rgba16f) &&
                seen[4 * i + 1] == (has_point ? 255 : green),
            "pixel " + std::to_string(i) + " of format " + std::to_string(int(format)));
      }
    }
  }

  // `Writers::both` lets OpenGL start the sums, and change them in between.
  void keeps_what_each_side_wrote(Writers writers) const {
    const Shared shared = context_.buffer(width * height * sizeof(int), writers);
    std::vector<int> values(width * height);
    const auto bytes = static_cast<GLsizeiptr>(values.size() * sizeof(int));
    glBindBuffer(GL_ARRAY_BUFFER, shared.gl());
    for (const int first : {100, 7000}) {
      std::iota(values.begin(), values.end(), first);
      if (writers == Writers::both) glBufferSubData(GL_ARRAY_BUFFER, 0, bytes, values.data());
      for (const int salt : {1, 20}) {
        const Turn turn{shared, shared};
        if (writers == Writers::opencl && salt == 1) {
          clEnqueueWriteBuffer(context_.queue(), shared.cl(), CL_TRUE, 0, bytes, values.data(), 0,
                               nullptr, nullptr);
        }
        launch("add", shared.cl(), salt);
      }
      GLuint copy = 0;  // asked directly, NVIDIA answers from a stale copy of imported memory
      glGenBuffers(1, &copy);
      glBindBuffer(GL_COPY_WRITE_BUFFER, copy);
      glBufferData(GL_COPY_WRITE_BUFFER, bytes, nullptr, GL_STREAM_READ);
      glCopyBufferSubData(GL_ARRAY_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, bytes);
      glGetBufferSubData(GL_COPY_WRITE_BUFFER, 0, bytes, values.data());
      for (int i = 0; i < width * height; ++i) expect(values[i] == first + i + 21, "a sum");
    }
  }

  void reads_what_opengl_drew() const {
    const Shared picture = context_.texture(width, height, Format::rgba32f, Writers::both);
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, picture.gl(),
                           0);
    for (const float shade : {0.25F, 0.75F}) {
      glClearColor(shade, shade, shade, shade);
      glClear(GL_COLOR_BUFFER_BIT);
      const Turn turn{picture};
      std::vector<float> seen(4 * width * height);
      const size_t corner[3] = {};
      const size_t region[] = {width, height, 1};
      clEnqueueReadImage(context_.queue(), picture.cl(), CL_TRUE, corner, region, 0, 0, seen.data(),
                         0, nullptr, nullptr);
      expect(seen == std::vector(seen.size(), shade), "what OpenGL drew");
    }
    glDeleteFramebuffers(1, &framebuffer);
  }

  void leaves_opengl_as_it_was() const {
    GLuint buffer = 0;
    GLuint texture = 0;
    glGenBuffers(1, &buffer);
    glGenTextures(1, &texture);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
    glBindTexture(GL_TEXTURE_2D, texture);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 100);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 8);
    glEnable(0);  // an error of the program's own
    const Turn turn{context_.buffer(64), context_.texture(3, 3, Format::rgba8, Writers::both)};
    for (const auto& [what, value] : {std::pair<GLenum, GLuint>{GL_ARRAY_BUFFER_BINDING, buffer},
                                      {GL_PIXEL_UNPACK_BUFFER_BINDING, buffer},
                                      {GL_PIXEL_PACK_BUFFER_BINDING, 0},
                                      {GL_TEXTURE_BINDING_2D, texture},
                                      {GL_UNPACK_ROW_LENGTH, 100}}) {
      GLint found = 0;
      glGetIntegerv(what, &found);
      expect(GLuint(found) == value, "OpenGL's setting " + std::to_string(what));
    }
  }

  void outlasts_its_kernel() const {
    cl_event event = nullptr;
    try {
      const Shared shared = context_.buffer(64);
      const Turn turn{shared};
      launch("slow", shared.cl(), 3000000, &event);
      throw 0;
    } catch (int) {
      cl_int status = CL_QUEUED;
      clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
      clReleaseEvent(event);
      expect(status == CL_COMPLETE, "a buffer went before its kernel had ended");
    }
  }

  void refuses_mistakes() const {
    expect_refusal("0 bytes", [&] { context_.buffer(0); });
    expect_refusal("Sizes go from 1x1 to", [&] { context_.texture(1 << 20, 1); });
    expect_refusal("empty Shared", [] { const Turn turn{Shared()}; });
    const Shared shared = context_.buffer(64);
    const Context other(glfwGetProcAddress, context_.queue(), Path::copy);
    expect_refusal("two contexts", [&] { const Turn turn{shared, other.buffer(64)}; });
    if (context_.why_not(Path::gl_sharing).find("lacks") != std::string::npos)
      expect_refusal("cannot work",
                     [&] { Context(glfwGetProcAddress, context_.queue(), Path::gl_sharing); });
    expect_refusal("Choose gl-sharing", [] { path_named("zero-copy"); });
    Turn first{shared};
    expect_refusal("another turn", [&] { const Turn second{shared}; });
    first.release();
    const Turn second{shared};
  }

 private:
  void launch(const char* name, cl_mem output, int salt, cl_event* event = nullptr) const {
    cl_kernel kernel = clCreateKernel(program_, name, nullptr);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &output);
    clSetKernelArg(kernel, 1, sizeof salt, &salt);
    const size_t size[] = {width, height};
    expect(clEnqueueNDRangeKernel(context_.queue(), kernel, 2, nullptr, size, nullptr, 0, nullptr,
                                  event) == CL_SUCCESS,
           name);
    clReleaseKernel(kernel);
  }

  std::vector<GLubyte> drawn(const Shared& picture, const Shared& points) const {
    glBindFramebuffer(GL_FRAMEBUFFER, target_);
    glBindTexture(GL_TEXTURE_2D, picture.gl());
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_REPLACE);
    glEnable(GL_TEXTURE_2D);
    glColor3f(0, 0, 0);
    glBegin(GL_TRIANGLES);
    for (const auto& [x, y] : {std::pair(0, 0), {2, 0}, {0, 2}}) {
      glTexCoord2i(x, y);
      glVertex2i(2 * x - 1, 2 * y - 1);
    }
    glEnd();
    glDisable(GL_TEXTURE_2D);
    glColor3f(1, 1, 1);
    glBindBuffer(GL_ARRAY_BUFFER, points.gl());
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(2, GL_FLOAT, 0, nullptr);
    glDrawArrays(GL_POINTS, 0, width * height);
    std::vector<GLubyte> pixels(4 * width * height);
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    return pixels;
  }

  const Context& context_;
  cl_program program_;
  GLuint target_ = 0;
};

// As in a program with two windows, or one that closes its window first.
void outlives_its_opengl() {
  GLFWwindow* own = glfwGetCurrentContext();
  Options options;
  options.path = Path::mapped;
  const Context context([](const char* name) { return glfwGetProcAddress(name); }, options);
  const Shared picture = context.texture(8, 8);
  Shared shared = context.buffer(64);
  const GLuint name = shared.gl();

  glfwMakeContextCurrent(glfwCreateWindow(16, 16, "", nullptr, nullptr));
  glBindBuffer(GL_ARRAY_BUFFER, name);
  expect_refusal("not current", [&] { const Turn turn{shared}; });
  expect_refusal("not current", [&] { context.buffer(4); });
  expect_refusal("not current", [&] { context.texture(4, 4); });
  shared = {};
  expect(glIsBuffer(name) == GL_TRUE, "another context's buffer was deleted");
  glfwDestroyWindow(own);
  glfwTerminate();
}

void use(const std::string& wanted) {
  Options options;
  if (!wanted.empty()) options.path = path_named(wanted);
  const Context context(glfwGetProcAddress, options);
  std::fputs(context.report().c_str(), stdout);
  const User user(context);
  user.leaves_opengl_as_it_was();  // its odd settings stay for the rest
  for (const Format format : {Format::rgba8, Format::rgba16f, Format::rgba32f, Format::r32f})
    user.draws(format);
  user.keeps_what_each_side_wrote(Writers::opencl);
  user.keeps_what_each_side_wrote(Writers::both);
  user.reads_what_opengl_drew();
  user.outlasts_its_kernel();
  user.refuses_mistakes();
  expect(glGetError() == GL_NO_ERROR, "OpenGL has an error");
}

}  // namespace

int main(int argc, char** argv) try {
  expect(glfwInit() == GLFW_TRUE, "there is no display");
  expect_refusal("no OpenGL context", [] { const Context context(glfwGetProcAddress); });
  glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
  GLFWwindow* window = glfwCreateWindow(16, 16, "", nullptr, nullptr);
  glfwMakeContextCurrent(window);
  use(argc > 1 ? argv[1] : "");
  if (argc > 2) {
    outlives_its_opengl();
    return 0;
  }
  glfwDestroyWindow(window);
  glfwTerminate();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
