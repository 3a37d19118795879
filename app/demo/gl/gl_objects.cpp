#include "demo/gl/gl_objects.hpp"

#include <fmt/ranges.h>

#include <array>
#include <span>
#include <string>

#include "base/embedded.hpp"
#include "base/error.hpp"

namespace embers {
namespace {

using Log = std::array<char, 4096>;

void attach_shader(GLuint program, GLenum stage, std::initializer_list<std::string_view> files,
                   std::string_view start, std::string_view end = "") {
  std::string source = fmt::format("#version 330 core\n{}", start);
  for (const std::string_view file : files)
    source += embedded_file(fmt::format("shaders/{}", file));
  source += end;
  const char* text = source.c_str();
  const GLuint shader = glCreateShader(stage);
  glShaderSource(shader, 1, &text, nullptr);
  glCompileShader(shader);
  GLint compiled = GL_FALSE;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  Log log{};
  glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
  glAttachShader(program, shader);
  glDeleteShader(shader);
  if (compiled != GL_TRUE)
    throw Error("OpenGL cannot compile a shader ({}):\n{}", fmt::join(std::span(files), ", "),
                log.data());
}

}  // namespace

GlProgram::GlProgram(std::string_view vertex_file,
                     std::initializer_list<std::string_view> fragment_files, std::string_view start,
                     std::string_view end)
    : name_(glCreateProgram()) {
  attach_shader(name_, GL_VERTEX_SHADER, {vertex_file}, start);
  attach_shader(name_, GL_FRAGMENT_SHADER, fragment_files, start, end);
  glLinkProgram(name_);
  GLint linked = GL_FALSE;
  glGetProgramiv(name_, GL_LINK_STATUS, &linked);
  if (linked != GL_TRUE) {
    Log log{};
    glGetProgramInfoLog(name_, log.size(), nullptr, log.data());
    throw Error("OpenGL cannot link a shader ({}):\n{}", fmt::join(std::span(fragment_files), ", "),
                log.data());
  }
}

void check_gl(std::string_view action) {
  const GLenum error = glGetError();
  if (error == GL_OUT_OF_MEMORY) {
    throw Error(
        "OpenGL cannot {}: GL_OUT_OF_MEMORY. Try fewer particles, a smaller size or --renderer "
        "splat.",
        action);
  }
  if (error != GL_NO_ERROR) throw Error("OpenGL cannot {}: error {:#06x}.", action, error);
}

}  // namespace embers
