#pragma once

#include <array>
#include <optional>

#include "demo/gl/gl_objects.hpp"

namespace embers {

// A ring of GL_TIME_ELAPSED queries (GL_TIMESTAMP fails on macOS), read oldest first.
class GlTimer {
 public:
  static constexpr size_t capacity = 4;

  // Fewer than `capacity` results may be outstanding.
  void begin() { glBeginQuery(GL_TIME_ELAPSED, queries_.at(begun_++ % capacity).name()); }
  static void end() { glEndQuery(GL_TIME_ELAPSED); }

  // The oldest outstanding result; empty if it is not there yet and `wait` is false.
  std::optional<double> take_ms(bool wait) {
    const GLuint query = queries_.at(taken_ % capacity).name();
    GLint available = GL_FALSE;
    glGetQueryObjectiv(query, GL_QUERY_RESULT_AVAILABLE, &available);
    if (available != GL_TRUE && !wait) return std::nullopt;
    GLuint64 ns = 0;
    glGetQueryObjectui64v(query, GL_QUERY_RESULT, &ns);
    ++taken_;
    return static_cast<double>(ns) / 1e6;
  }

 private:
  std::array<GlQuery, capacity> queries_;
  size_t begun_ = 0;
  size_t taken_ = 0;
};

}  // namespace embers
