// The OpenGL calls that sharing needs. They are declared here, so that a program can use any loader
// and any version of OpenGL's headers beside this library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <embers/interop.hpp>
#include <string_view>

#include "native_gl.hpp"

namespace embers::interop {

namespace gl {
enum : unsigned {
  vendor = 0x1F00,
  renderer = 0x1F01,
  version = 0x1F02,
  extensions = 0x1F03,
  num_extensions = 0x821D,
  device_uuid = 0x9597,
  invalid_value = 0x0501,
  invalid_operation = 0x0502,
  out_of_memory = 0x0505,

  array_buffer = 0x8892,
  array_buffer_binding = 0x8894,
  pixel_pack_buffer = 0x88EB,
  pixel_pack_buffer_binding = 0x88ED,
  pixel_unpack_buffer = 0x88EC,
  pixel_unpack_buffer_binding = 0x88EF,
  copy_write_buffer = 0x8F37,
  stream_draw = 0x88E0,
  stream_read = 0x88E1,
  dynamic_copy = 0x88EA,
  map_read_bit = 0x1,
  map_write_bit = 0x2,
  map_invalidate_buffer_bit = 0x8,
  map_persistent_bit = 0x40,
  map_coherent_bit = 0x80,
  dynamic_storage_bit = 0x100,
  handle_type_opaque_fd = 0x9586,

  texture_2d = 0x0DE1,
  texture_binding_2d = 0x8069,
  max_texture_size = 0x0D33,
  texture_min_filter = 0x2801,
  texture_wrap_s = 0x2802,
  texture_wrap_t = 0x2803,
  clamp_to_edge = 0x812F,
  linear = 0x2601,
  red = 0x1903,
  rgba = 0x1908,
  rgba8 = 0x8058,
  rgba16f = 0x881A,
  rgba32f = 0x8814,
  r32f = 0x822E,
  unsigned_byte = 0x1401,
  half_float = 0x140B,
  single_float = 0x1406,
  // Each is followed by the lowest bit first, the row length, the skipped rows and pixels, and the
  // alignment.
  unpack_swap_bytes = 0x0CF0,
  pack_swap_bytes = 0x0D00,
};
}  // namespace gl

// OpenGL's calling convention is OpenCL's on every system.
template <class Result, class... Parameters>
using Call = Result(CL_API_CALL*)(Parameters...);

using GlName = std::shared_ptr<const unsigned>;

struct Gl {
  // Throws Error unless a context of OpenGL 3.3 is current.
  explicit Gl(const GlLoader& loader);

  // Whether the context is still the one that this was made in.
  bool is_current() const { return current_native_gl().context == context; }
  void require_current() const;

  // It is deleted with the last copy. In another context that would hit the program's own object.
  GlName new_name(Call<void, int, unsigned*> generate,
                  Call<void, int, const unsigned*> remove) const;

  int integer(unsigned what) const;
  bool has_extension(std::string_view name) const;
  // OpenGL keeps errors until they are read, and the program's own must not count as ours.
  void forget_errors() const;
  void check(const char* action) const;

  intptr_t context = current_native_gl().context;
  Call<unsigned> get_error;
  Call<void> finish;
  Call<void, unsigned, int*> get_integer;
  Call<const char*, unsigned> get_string;
  Call<const char*, unsigned, unsigned> get_string_at;
  Call<void, int, unsigned*> gen_buffers, gen_textures, create_memory_objects;
  Call<void, int, const unsigned*> delete_buffers, delete_textures, delete_memory_objects;
  Call<void, unsigned, unsigned> bind_buffer, bind_texture;
  Call<void, unsigned, ptrdiff_t, const void*, unsigned> buffer_data, buffer_storage;
  Call<void*, unsigned, ptrdiff_t, ptrdiff_t, unsigned> map_buffer_range;
  Call<uint8_t, unsigned> unmap_buffer;
  Call<void, unsigned, unsigned, ptrdiff_t, ptrdiff_t, ptrdiff_t> copy_buffer_sub_data;
  Call<void, unsigned, ptrdiff_t, ptrdiff_t, void*> get_buffer_sub_data;
  Call<void, unsigned, unsigned, int> tex_parameter;
  Call<void, unsigned, int> pixel_store;
  Call<void, unsigned, int, int, int, int, int, unsigned, unsigned, const void*> tex_image_2d;
  Call<void, unsigned, int, int, int, int, int, unsigned, unsigned, const void*> tex_sub_image_2d;
  Call<void, unsigned, int, unsigned, unsigned, void*> get_tex_image;
  Call<void, unsigned, unsigned, uint8_t*> get_bytes_at;
  Call<void, unsigned, uint64_t, unsigned, int> import_memory_fd;
  Call<void, unsigned, ptrdiff_t, unsigned, uint64_t> buffer_storage_mem;
};

// Binds a buffer or a texture, and later puts back what was bound.
class Bound {
 public:
  Bound(const Gl& gl, unsigned target, unsigned name);
  ~Bound() { bind_(target_, before_); }
  Bound(const Bound&) = delete;
  Bound& operator=(const Bound&) = delete;

 private:
  Call<void, unsigned, unsigned> bind_;
  unsigned target_;
  unsigned before_;
};

}  // namespace embers::interop
