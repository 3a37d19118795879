#include "texture.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace embers::interop {
namespace {

struct PixelFormat {
  unsigned stored;
  unsigned channels;
  unsigned type;
  cl_image_format image;
  size_t bytes;
};

const PixelFormat& pixel_format(Format format) {
  static constexpr auto formats = std::to_array<PixelFormat>({
      {gl::rgba8, gl::rgba, gl::unsigned_byte, {CL_RGBA, CL_UNORM_INT8}, 4},
      {gl::rgba16f, gl::rgba, gl::half_float, {CL_RGBA, CL_HALF_FLOAT}, 8},
      {gl::rgba32f, gl::rgba, gl::single_float, {CL_RGBA, CL_FLOAT}, 16},
      {gl::r32f, gl::red, gl::single_float, {CL_R, CL_FLOAT}, 4},
  });
  return formats.at(static_cast<size_t>(format));
}

// Rows without gaps, whatever the program has set with glPixelStore.
class TightRows {
 public:
  TightRows(const Gl& gl, unsigned first_setting) : gl_(gl), first_(first_setting) {
    for (unsigned i = 0; i < before_.size(); ++i) {
      before_[i] = gl.integer(first_ + i);
      gl.pixel_store(first_ + i, i + 1 == before_.size() ? 4 : 0);
    }
  }
  ~TightRows() {
    for (unsigned i = 0; i < before_.size(); ++i) gl_.pixel_store(first_ + i, before_[i]);
  }
  TightRows(const TightRows&) = delete;
  TightRows& operator=(const TightRows&) = delete;

 private:
  const Gl& gl_;
  unsigned first_;
  std::array<int, 6> before_{};
};

constexpr std::array<size_t, 3> corner{};

}  // namespace

Texture::Texture(Way& way, size_t width, size_t height, Format format)
    : way_(way), width_(width), height_(height), format_(format) {
  const Gl& gl = way.gl;
  gl.require_current();
  if (device_info<cl_bool>(way.device, CL_DEVICE_IMAGE_SUPPORT) == CL_FALSE)
    throw Error("this OpenCL device has no images. Share a buffer, and upload it to your texture.");
  const auto most = [&](cl_device_info what) {
    return std::min<size_t>(gl.integer(gl::max_texture_size),
                            device_info<size_t>(way.device, what));
  };
  const size_t widest = most(CL_DEVICE_IMAGE2D_MAX_WIDTH);
  const size_t tallest = most(CL_DEVICE_IMAGE2D_MAX_HEIGHT);
  if (width == 0 || height == 0 || width > widest || height > tallest) {
    const auto size = [](size_t x, size_t y) {
      return std::to_string(x) + "x" + std::to_string(y);
    };
    throw Error("a texture of " + size(width, height) + " cannot be shared. Sizes go from 1x1 to " +
                    size(widest, tallest) + " here.",
                CL_INVALID_IMAGE_SIZE);
  }

  gl.forget_errors();
  gl_ = gl.new_name(gl.gen_textures, gl.delete_textures);
  const Bound texture(gl, gl::texture_2d, *gl_);
  const Bound no_pixels(gl, gl::pixel_unpack_buffer, 0);
  // The default filter wants mipmaps. Without them the texture draws black, and cannot be wrapped.
  gl.tex_parameter(gl::texture_2d, gl::texture_min_filter, gl::linear);
  for (const unsigned axis : {gl::texture_wrap_s, gl::texture_wrap_t})
    gl.tex_parameter(gl::texture_2d, axis, gl::clamp_to_edge);
  const PixelFormat& pixel = pixel_format(format);
  gl.tex_image_2d(gl::texture_2d, 0, static_cast<int>(pixel.stored), static_cast<int>(width),
                  static_cast<int>(height), 0, pixel.channels, pixel.type, nullptr);
  gl.check("allocate the texture");
}

size_t Texture::bytes() const { return width_ * height_ * pixel_format(format_).bytes; }

void Texture::pack_into(unsigned buffer, void* or_memory) const {
  const Bound texture(way_.gl, gl::texture_2d, *gl_);
  const Bound pixels(way_.gl, gl::pixel_pack_buffer, buffer);
  const TightRows rows(way_.gl, gl::pack_swap_bytes);
  const PixelFormat& pixel = pixel_format(format_);
  way_.gl.get_tex_image(gl::texture_2d, 0, pixel.channels, pixel.type, or_memory);
}

void Texture::unpack_from(unsigned buffer) const {
  const Bound texture(way_.gl, gl::texture_2d, *gl_);
  const Bound pixels(way_.gl, gl::pixel_unpack_buffer, buffer);
  const TightRows rows(way_.gl, gl::unpack_swap_bytes);
  const PixelFormat& pixel = pixel_format(format_);
  way_.gl.tex_sub_image_2d(gl::texture_2d, 0, 0, 0, static_cast<int>(width_),
                           static_cast<int>(height_), pixel.channels, pixel.type, nullptr);
}

void Texture::make_image() {
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = width_;
  shape.image_height = height_;
  image_ = make("clCreateImage", clReleaseMemObject, clCreateImage, way_.context.get(),
                CL_MEM_READ_WRITE, &pixel_format(format_).image, &shape, nullptr);
}

void Texture::copy_from(cl_mem buffer) const {
  const std::array<size_t, 3> region{width_, height_, 1};
  check(clEnqueueCopyBufferToImage(way_.queue.get(), buffer, image(), 0, corner.data(),
                                   region.data(), 0, nullptr, nullptr),
        "clEnqueueCopyBufferToImage");
}

void Texture::copy_to(cl_mem buffer) const {
  const std::array<size_t, 3> region{width_, height_, 1};
  check(clEnqueueCopyImageToBuffer(way_.queue.get(), image(), buffer, corner.data(), region.data(),
                                   0, 0, nullptr, nullptr),
        "clEnqueueCopyImageToBuffer");
}

bool wraps_textures(Way& way, Format format) try {
  constexpr std::array<size_t, 3> region{2, 2, 1};
  const Texture texture(way, region[0], region[1], format);
  Object object{.gl = texture.gl(), .cl = way.wrap_texture(*texture.gl())};
  if (!object.cl) return false;
  // In every format, these bytes make ordinary numbers.
  std::vector<uint8_t> sent(texture.bytes());
  std::iota(sent.begin(), sent.end(), uint8_t{16});
  const std::array objects{&object};
  way.acquire(objects);
  const cl_int status =
      clEnqueueWriteImage(way.queue.get(), object.cl.get(), CL_TRUE, corner.data(), region.data(),
                          0, 0, sent.data(), 0, nullptr, nullptr);
  way.enqueue_release(objects);
  way.finish_release(objects);
  std::vector<uint8_t> seen(sent.size());
  texture.pack_into(0, seen.data());
  return status == CL_SUCCESS && seen == sent;
} catch (const Error&) {
  return false;
}

}  // namespace embers::interop
