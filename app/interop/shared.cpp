// Shared objects, and the turns in which they change hands.
#include <algorithm>
#include <exception>

#include "texture.hpp"

namespace embers::interop {

struct Shared::Parts {
  explicit Parts(std::shared_ptr<Way> owner) : way(std::move(owner)) {}
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts() {
    if (way->gl.is_current()) way->let_go(object);  // else its memory may be gone
    clFinish(way->queue.get());  // OpenCL must be done with the memory before OpenGL frees it
  }

  std::shared_ptr<Way> way;
  Object object;
  std::optional<Texture> travelling;  // whose pixels go through `object`
  bool in_turn = false;
};

unsigned Shared::gl() const {
  if (!parts_) return 0;
  return parts_->travelling ? *parts_->travelling->gl() : *parts_->object.gl;
}

cl_mem Shared::cl() const {
  if (!parts_) return nullptr;
  return parts_->travelling ? parts_->travelling->image() : parts_->object.cl.get();
}

Shared Context::buffer(size_t bytes, Writers writers) const {
  if (bytes == 0 || bytes > PTRDIFF_MAX) {
    throw Error("a buffer of " + std::to_string(bytes) + " bytes cannot be shared.",
                CL_INVALID_BUFFER_SIZE);
  }
  const Gl& gl = way_->gl;
  gl.require_current();
  gl.forget_errors();
  Shared shared;
  shared.parts_ = std::make_shared<Shared::Parts>(way_);
  Object& object = shared.parts_->object;
  object = {
      .bytes = bytes, .writers = writers, .gl = gl.new_name(gl.gen_buffers, gl.delete_buffers)};
  const Bound bound(gl, gl::array_buffer, *object.gl);
  way_->allocate(object);
  return shared;
}

Shared Context::texture(size_t width, size_t height, Format format, Writers writers) const {
  Texture texture(*way_, width, height, format);
  if (wraps_textures(*way_, format)) {
    Shared shared;
    shared.parts_ = std::make_shared<Shared::Parts>(way_);
    shared.parts_->object = {.gl = texture.gl(), .cl = way_->wrap_texture(*texture.gl())};
    return shared;
  }
  texture.make_image();
  Shared shared = buffer(texture.bytes(), writers);
  shared.parts_->travelling.emplace(std::move(texture));
  return shared;
}

namespace {

using PartsList = std::vector<std::shared_ptr<Shared::Parts>>;

std::vector<Object*> objects_of(const PartsList& list) {
  std::vector<Object*> objects;
  for (const auto& parts : list) objects.push_back(&parts->object);
  return objects;
}

bool brings_pixels_back(const Shared::Parts& parts) {
  return parts.travelling && parts.object.writers == Writers::both;
}

}  // namespace

Turn::Turn(const std::vector<Shared>& objects) : exceptions_(std::uncaught_exceptions()) {
  for (const Shared& shared : objects) {
    const auto& parts = shared.parts_;
    if (!parts)
      throw Error("a turn was given an empty Shared. Make it with buffer() or texture().");
    if (parts->way != objects.front().parts_->way)
      throw Error("one turn has objects of two contexts. Give each context a turn of its own.");
    if (parts->in_turn) throw Error("an object is in another turn. Let that one end first.");
    if (std::ranges::count(parts_, parts) == 0) parts_.push_back(parts);
  }
  if (parts_.empty()) return;
  parts_.front()->way->gl.require_current();

  for (const auto& parts : parts_) {
    if (brings_pixels_back(*parts)) parts->travelling->pack_into(*parts->object.gl);
  }
  parts_.front()->way->acquire(objects_of(parts_));
  state_ = State::acquired;
  for (const auto& parts : parts_) parts->in_turn = true;
  try {
    for (const auto& parts : parts_) {
      if (brings_pixels_back(*parts)) parts->travelling->copy_from(parts->object.cl.get());
    }
  } catch (const Error&) {
    abandon();
    throw;
  }
}

void Turn::enqueue_release() {
  if (state_ != State::acquired) return;
  for (const auto& parts : parts_) {
    if (parts->travelling) parts->travelling->copy_to(parts->object.cl.get());
  }
  parts_.front()->way->enqueue_release(objects_of(parts_));
  state_ = State::releasing;
}

void Turn::release() {
  if (state_ == State::released) return;
  try {
    parts_.front()->way->gl.require_current();
    enqueue_release();
    parts_.front()->way->finish_release(objects_of(parts_));
  } catch (const Error&) {
    abandon();
    throw;
  }
  state_ = State::released;
  for (const auto& parts : parts_) {
    parts->in_turn = false;
    if (parts->travelling) parts->travelling->unpack_from(*parts->object.gl);
  }
}

// An object must not be destroyed while it is acquired, so even after a failure it is handed back.
void Turn::abandon() noexcept {
  try {
    Way& way = *parts_.front()->way;
    if (state_ == State::acquired) way.enqueue_release(objects_of(parts_));
    if (way.gl.is_current()) way.finish_release(objects_of(parts_));
  } catch (const Error&) {
    // The first error is the one to tell.
  }
  state_ = State::released;
  for (const auto& parts : parts_) parts->in_turn = false;
}

Turn::~Turn() noexcept(false) {
  const bool is_unwinding = std::uncaught_exceptions() > exceptions_;
  try {
    release();
  } catch (const Error&) {
    if (!is_unwinding) throw;
  }
}

}  // namespace embers::interop
