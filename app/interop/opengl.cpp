#include "opengl.hpp"

#include <cstdio>
#include <type_traits>
#include <utility>

namespace embers::interop {
namespace {

unsigned binding_of(unsigned target) {
  switch (target) {
    case gl::array_buffer:
      return gl::array_buffer_binding;
    case gl::pixel_pack_buffer:
      return gl::pixel_pack_buffer_binding;
    case gl::pixel_unpack_buffer:
      return gl::pixel_unpack_buffer_binding;
    case gl::texture_2d:
      return gl::texture_binding_2d;
    default:
      return target;  // the copy targets are their own bindings
  }
}

}  // namespace

Gl::Gl(const GlLoader& loader) {
  const auto load = [&](auto& call, const char* name) {
    call = reinterpret_cast<std::remove_reference_t<decltype(call)>>(loader.address_of(name));
  };
  load(get_string, "glGetString");
  const char* version = get_string == nullptr ? nullptr : get_string(gl::version);
  if (version == nullptr)
    throw Error("no OpenGL context is current on this thread. Make yours current first.");
  if (std::pair found(0, 0);
      std::sscanf(version, "%d.%d", &found.first, &found.second) != 2 || found < std::pair(3, 3))
    throw Error(std::string("sharing needs desktop OpenGL 3.3, and this is ") + version + ".");

  load(get_error, "glGetError");
  load(finish, "glFinish");
  load(get_integer, "glGetIntegerv");
  load(get_string_at, "glGetStringi");
  load(gen_buffers, "glGenBuffers");
  load(gen_textures, "glGenTextures");
  load(delete_buffers, "glDeleteBuffers");
  load(delete_textures, "glDeleteTextures");
  load(bind_buffer, "glBindBuffer");
  load(bind_texture, "glBindTexture");
  load(buffer_data, "glBufferData");
  load(map_buffer_range, "glMapBufferRange");
  load(unmap_buffer, "glUnmapBuffer");
  load(copy_buffer_sub_data, "glCopyBufferSubData");
  load(get_buffer_sub_data, "glGetBufferSubData");
  load(tex_parameter, "glTexParameteri");
  load(pixel_store, "glPixelStorei");
  load(tex_image_2d, "glTexImage2D");
  load(tex_sub_image_2d, "glTexSubImage2D");
  load(get_tex_image, "glGetTexImage");
  // These are called only where their extensions are listed.
  load(buffer_storage, "glBufferStorage");
  load(get_bytes_at, "glGetUnsignedBytei_vEXT");
  load(create_memory_objects, "glCreateMemoryObjectsEXT");
  load(delete_memory_objects, "glDeleteMemoryObjectsEXT");
  load(import_memory_fd, "glImportMemoryFdEXT");
  load(buffer_storage_mem, "glBufferStorageMemEXT");
}

int Gl::integer(unsigned what) const {
  int value = 0;
  get_integer(what, &value);
  return value;
}

bool Gl::has_extension(std::string_view name) const {
  for (int i = integer(gl::num_extensions); i-- > 0;) {
    if (get_string_at(gl::extensions, i) == name) return true;
  }
  return false;
}

void Gl::forget_errors() const {
  // There is a flag for each kind of error, and a lost context never runs out of them.
  for (int flag = 0; flag < 8 && get_error() != 0;) ++flag;
}

void Gl::check(const char* action) const {
  const unsigned error = get_error();
  if (error == 0) return;
  const std::string start = std::string("OpenGL cannot ") + action;
  if (error == gl::out_of_memory)
    throw Error(start + ": GL_OUT_OF_MEMORY.", CL_MEM_OBJECT_ALLOCATION_FAILURE);
  if (error == gl::invalid_value || error == gl::invalid_operation) {
    throw Error(start + ": GL_INVALID_" + (error == gl::invalid_value ? "VALUE" : "OPERATION") +
                ". A shared object must not be resized, mapped or deleted through OpenGL.");
  }
  throw Error(start + ": error " + std::to_string(error) + ".");
}

void Gl::require_current() const {
  if (!is_current())
    throw Error("the OpenGL context that this Context was made in is not current on this thread.");
}

GlName Gl::new_name(Call<void, int, unsigned*> generate,
                    Call<void, int, const unsigned*> remove) const {
  const std::shared_ptr<unsigned> name(new unsigned(0),
                                       [remove, own = context](const unsigned* last) {
                                         if (current_native_gl().context == own) remove(1, last);
                                         delete last;
                                       });
  generate(1, name.get());
  return name;
}

Bound::Bound(const Gl& gl, unsigned target, unsigned name)
    : bind_(target == gl::texture_2d ? gl.bind_texture : gl.bind_buffer),
      target_(target),
      before_(gl.integer(binding_of(target))) {
  bind_(target, name);
}

}  // namespace embers::interop
