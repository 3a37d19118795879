
#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>

#include "base/error.hpp"
#include "base/files/input_file.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "labs/corners/grey_picture.hpp"

namespace embers {
namespace {

// stb_image reads neither plain PGM nor a maximum other than 255, and accepts a truncated one.
GreyPicture read_pgm(std::string_view bytes) {
  const bool plain = bytes[1] == '2';
  bytes.remove_prefix(2);
  const auto number = [&] {
    while (!bytes.empty() &&
           (bytes[0] == '#' || std::isspace(static_cast<unsigned char>(bytes[0])) != 0)) {
      bytes.remove_prefix(bytes[0] == '#' ? std::min(bytes.find_first_of("\r\n"), bytes.size())
                                          : 1);
    }
    if (bytes.empty()) refuse_cut_picture();
    uint32_t value = 0;
    const auto [end, error] = std::from_chars(bytes.data(), bytes.data() + bytes.size(), value);
    if (error != std::errc())
      throw InputError("'{}' stands where a PGM has a number.", one_line(bytes, 12));
    bytes.remove_prefix(end - bytes.data());
    return value;
  };
  GreyPicture picture{number(), number()};
  require_picture_size(picture.width, picture.height);
  const uint32_t white = number();
  const size_t count = picture.width * picture.height;
  if (count == 0 || white == 0 || white > 65535)
    throw InputError("its header gives no pixels, or a maximum that is not 1 to 65535.");
  const size_t depth = white > 255 ? 2 : 1;
  if (bytes.size() < (plain ? 2 * count : 1 + depth * count)) refuse_cut_picture();
  if (!plain)
    bytes.remove_prefix(bytes.starts_with("\r\n") && bytes.size() == 2 + depth * count ? 2 : 1);

  picture.pixels.resize(count);
  const auto byte = [&](size_t at) { return uint32_t{static_cast<unsigned char>(bytes[at])}; };
  for (size_t i = 0; i < count; ++i) {
    const uint32_t value = std::min(
        plain ? number() : (depth == 1 ? byte(i) : byte(2 * i) << 8 | byte(2 * i + 1)), white);
    // 16 bits keep their high byte, as in a PNG.
    picture.pixels[i] =
        static_cast<uint8_t>(white == 65535 ? value >> 8 : (value * 255 + white / 2) / white);
  }
  return picture;
}

}  // namespace

GreyPicture load_grey_picture(const std::filesystem::path& path) {
  const std::string file = read_file(path, max_picture_bytes);
  std::string_view bytes = file;
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);  // a plain PGM, from an editor
  try {
    if (bytes.starts_with("P5") || bytes.starts_with("P2")) return read_pgm(bytes);
    if (is_png(bytes) || is_jpeg(bytes)) return decode_grey(bytes);
    throw InputError("it is not a PNG, JPEG or PGM. Convert it to one of these.");
  } catch (const InputError& error) {
    throw InputError("cannot use {}: {}", path.string(), error.what());
  }
}

}  // namespace embers
