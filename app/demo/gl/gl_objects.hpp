// Move-only owners of GL names, and the few things that every user of them needs.
#pragma once

#include <glad/gl.h>

#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

namespace embers {

// Takes the addresses of glad's function pointers, which are filled in only once a context exists.
template <auto* Generate, auto* Delete>
class GlObject {
 public:
  GlObject() { (*Generate)(1, &name_); }
  ~GlObject() {
    if (name_ != 0) (*Delete)(1, &name_);
  }
  GlObject(GlObject&& other) noexcept : name_(std::exchange(other.name_, 0)) {}
  GlObject& operator=(GlObject&& other) noexcept {
    std::swap(name_, other.name_);
    return *this;
  }
  GLuint name() const { return name_; }

 private:
  GLuint name_ = 0;
};

using GlBuffer = GlObject<&glGenBuffers, &glDeleteBuffers>;
using GlTexture = GlObject<&glGenTextures, &glDeleteTextures>;
using GlFramebuffer = GlObject<&glGenFramebuffers, &glDeleteFramebuffers>;
using GlRenderbuffer = GlObject<&glGenRenderbuffers, &glDeleteRenderbuffers>;
using GlVertexArray = GlObject<&glGenVertexArrays, &glDeleteVertexArrays>;
using GlQuery = GlObject<&glGenQueries, &glDeleteQueries>;

class GlProgram {
 public:
  // Files in shaders/. Both shaders open with `start`. The fragment shader goes on with its files,
  // and then `end`.
  GlProgram(std::string_view vertex_file, std::initializer_list<std::string_view> fragment_files,
            std::string_view start = "", std::string_view end = "");
  // Dear ImGui would restore one that is in use, after GL has let it go.
  ~GlProgram() {
    glUseProgram(0);
    glDeleteProgram(name_);
  }
  GlProgram(const GlProgram&) = delete;
  GlProgram& operator=(const GlProgram&) = delete;

  void use() const { glUseProgram(name_); }
  GLint uniform(const char* name) const { return glGetUniformLocation(name_, name); }

 private:
  GLuint name_;
};

// Throws Error if GL has recorded one.
void check_gl(std::string_view action);

}  // namespace embers
