#include "base/files/png.hpp"

#include <png.h>
#include <zlib.h>

#include <cstring>
#include <span>

#include "base/error.hpp"
#include "base/numbers.hpp"

namespace embers {
namespace {

constexpr std::string_view report_keyword = "embers-report";
constexpr std::string_view parcel_chunk = "emBr";

// libpng reports errors by longjmp, so the functions that call setjmp own nothing to destroy.
void on_error(png_structp png, png_const_charp /*message*/) { png_longjmp(png, 1); }
void on_warning(png_structp /*png*/, png_const_charp /*message*/) {}

void append_bytes(png_structp png, png_bytep bytes, size_t count) {
  static_cast<std::string*>(png_get_io_ptr(png))->append(bytes, bytes + count);
}

void take_bytes(png_structp png, png_bytep bytes, size_t count) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (rest.size() < count) png_error(png, "truncated");
  std::memcpy(bytes, rest.data(), count);
  rest.remove_prefix(count);
}

bool write_picture(png_structp png, png_infop info, const Picture& picture, const png_text& text,
                   const std::vector<std::string>& parcels) {
  if (setjmp(png_jmpbuf(png)) != 0) return false;
  png_set_IHDR(png, info, picture.size.width, picture.size.height, 8, PNG_COLOR_TYPE_RGB,
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_compression_level(png, 3);  // the window waits for this
  png_set_text(png, info, &text, 1);
  png_write_info(png, info);
  for (size_t row = picture.size.height; row-- > 0;) {
    png_write_row(png, &picture.rgb[row * picture.size.width * 3]);
  }
  for (const std::string& parcel : parcels)
    png_write_chunk(png, reinterpret_cast<png_const_bytep>(parcel_chunk.data()),
                    reinterpret_cast<png_const_bytep>(parcel.data()), parcel.size());
  png_write_end(png, nullptr);
  return true;
}

bool read_header(png_structp png, png_infop info) {
  if (setjmp(png_jmpbuf(png)) != 0) return false;
  png_read_info(png, info);
  return true;
}

}  // namespace

std::string encode_png(const Picture& picture, std::string report,
                       const std::vector<std::string>& parcels) {
  std::string keyword(report_keyword);
  png_text text{};
  text.compression = PNG_ITXT_COMPRESSION_NONE;
  text.key = keyword.data();
  text.text = report.data();

  std::string bytes;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, on_error, on_warning);
  png_infop info = png_create_info_struct(png);
  png_set_write_fn(png, &bytes, append_bytes, [](png_structp) {});
  const bool written = info != nullptr && write_picture(png, info, picture, text, parcels);
  png_destroy_write_struct(&png, &info);
  if (!written) throw Error("libpng could not encode the screenshot.");
  return bytes;
}

// libpng would decode all the pixels on its way to them.
std::vector<std::string_view> parcels_in_png(std::string_view bytes) {
  std::vector<std::string_view> parcels;
  const auto* data = reinterpret_cast<png_const_bytep>(bytes.data());
  for (size_t at = 8; at + 12 <= bytes.size(); at += size_t{12} + png_get_uint_32(data + at)) {
    const size_t size = png_get_uint_32(data + at);
    if (bytes.substr(at + 4, 4) != parcel_chunk) continue;
    if (size > bytes.size() - at - 12 ||
        crc32_z(0, data + at + 4, size + 4) != png_get_uint_32(data + at + 8 + size))
      throw InputError("this PNG is damaged or cut short.");
    parcels.push_back(bytes.substr(at + 8, size));
  }
  return parcels;
}

bool is_png(std::string_view bytes) { return bytes.starts_with("\x89PNG"); }

std::string report_in_png(std::string_view bytes) {
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, on_error, on_warning);
  png_infop info = png_create_info_struct(png);
  png_set_read_fn(png, &bytes, take_bytes);
  png_set_chunk_malloc_max(png, mebi);
  png_set_chunk_cache_max(png, 64);
  const bool intact = info != nullptr && read_header(png, info);

  std::string report;
  png_textp texts = nullptr;
  const int count = png_get_text(png, info, &texts, nullptr);
  for (const png_text& text : std::span(texts, static_cast<size_t>(count))) {
    if (text.key == report_keyword) report = text.text;
  }
  png_destroy_read_struct(&png, &info, nullptr);

  if (!intact) throw InputError("this PNG is damaged or cut short.");
  if (report.empty()) {
    throw InputError(
        "this PNG holds no Embers report. Editors and websites often strip it: use the file that "
        "Embers saved.");
  }
  return report;
}

}  // namespace embers
