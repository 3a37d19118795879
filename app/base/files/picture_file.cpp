#include "base/files/picture_file.hpp"

#include <stb_image.h>

#include <cmath>
#include <memory>

#include "base/error.hpp"
#include "base/files/png.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

// stb_image would fill in what is missing. A thumbnail has an end mark of its own, so the search
// starts after the headers.
bool jpeg_is_whole(std::string_view bytes) {
  const auto byte = [&](size_t at) { return size_t{static_cast<unsigned char>(bytes[at])}; };
  size_t at = 2;
  while (at + 4 <= bytes.size() && byte(at) == 0xFF && byte(at + 1) != 0xDA)
    at += byte(at + 1) == 0xFF ? 1 : 2 + (byte(at + 2) << 8 | byte(at + 3));
  return bytes.find("\xFF\xD9", at) != std::string_view::npos;
}

DecodedPicture decode(std::string_view bytes, int channels) {
  if (!is_png(bytes) && !is_jpeg(bytes))
    throw InputError("it is not a PNG or a JPEG. Convert it to one of these.");
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto size = static_cast<int>(bytes.size());
  int width = 0;
  int height = 0;
  int stored = 0;
  if (stbi_info_from_memory(data, size, &width, &height, &stored) != 0)
    require_picture_size(width, height);
  if (is_jpeg(bytes) ? !jpeg_is_whole(bytes) : bytes.rfind("IEND") == std::string_view::npos)
    refuse_cut_picture();
  const std::unique_ptr<stbi_uc, void (*)(void*)> decoded(
      stbi_load_from_memory(data, size, &width, &height, &stored, channels), stbi_image_free);
  if (!decoded)
    throw InputError("it is a damaged {}, or a kind that Embers cannot read ({}).",
                     is_jpeg(bytes) ? "JPEG" : "PNG", one_line(stbi_failure_reason()));
  DecodedPicture picture{static_cast<size_t>(width), static_cast<size_t>(height)};
  picture.pixels.assign(decoded.get(), decoded.get() + picture.width * picture.height * channels);
  return picture;
}

}  // namespace

bool is_jpeg(std::string_view bytes) { return bytes.starts_with("\xFF\xD8"); }

void require_picture_size(uint64_t width, uint64_t height) {
  if (width > largest_picture.width || height > largest_picture.height ||
      width * height > most_picture_pixels) {
    throw InputError(
        "a picture of {}x{} is past the limit of {} a side and {} pixels. Shrink or crop it.",
        width, height, largest_picture.width, format_count(most_picture_pixels));
  }
}

void refuse_cut_picture() { throw InputError("it is cut short. Save or download it again."); }

DecodedPicture decode_rgba(std::string_view bytes) { return decode(bytes, 4); }

DecodedPicture decode_grey(std::string_view bytes) {
  if (is_jpeg(bytes)) return decode(bytes, 1);  // it holds its grey already
  DecodedPicture picture = decode(bytes, 3);
  std::vector<uint8_t>& pixels = picture.pixels;
  for (size_t i = 0; i < picture.width * picture.height; ++i)  // by the weights of ITU-R BT.601
    pixels[i] = static_cast<uint8_t>(
        (299 * pixels[3 * i] + 587 * pixels[3 * i + 1] + 114 * pixels[3 * i + 2] + 500) / 1000);
  pixels.resize(picture.width * picture.height);
  return picture;
}

// Each pixel is the mean of those that it covers.
DecodedPicture fitted_rgba(const DecodedPicture& picture, size_t width, size_t height) {
  const bool is_wider = picture.width * height > picture.height * width;
  const size_t across =
      is_wider ? width : std::max<size_t>(picture.width * height / picture.height, 1);
  const size_t down =
      is_wider ? std::max<size_t>(picture.height * width / picture.width, 1) : height;
  const auto covered = [](size_t place, size_t side, size_t stored) {
    return std::pair(place * stored / side,
                     std::max((place + 1) * stored / side, place * stored / side + 1));
  };
  DecodedPicture fitted{width, height, std::vector<uint8_t>(4 * width * height)};
  for (size_t at = 0; at < across * down; ++at) {
    const auto [left, right] = covered(at % across, across, picture.width);
    const auto [top, bottom] = covered(at / across, down, picture.height);
    std::array<uint64_t, 4> sums{};
    for (size_t row = top; row < bottom; ++row) {
      for (size_t byte = 4 * left; byte < 4 * right; ++byte)
        sums.at(byte % 4) += picture.pixels[4 * row * picture.width + byte];
    }
    const size_t count = (right - left) * (bottom - top);
    const size_t pixel =
        (at / across + (height - down) / 2) * width + at % across + (width - across) / 2;
    for (size_t channel = 0; channel < 4; ++channel)
      fitted.pixels[4 * pixel + channel] =
          static_cast<uint8_t>((sums.at(channel) + count / 2) / count);
  }
  return fitted;
}

}  // namespace embers
