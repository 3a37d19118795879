#include <stb_image.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <memory>

#include "base/error.hpp"
#include "base/files/input_file.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "labs/corners/grey_picture.hpp"

namespace embers {
namespace {

constexpr size_t max_picture_bytes = 256 * mebi;

[[noreturn]] void cut_short() { throw InputError("it is cut short. Save or download it again."); }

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
    if (bytes.empty()) cut_short();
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
  if (bytes.size() < (plain ? 2 * count : 1 + depth * count)) cut_short();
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

// stb_image would fill in what is missing. A thumbnail has an end mark of its own, so the search
// starts after the headers.
bool jpeg_is_whole(std::string_view bytes) {
  const auto byte = [&](size_t at) { return size_t{static_cast<unsigned char>(bytes[at])}; };
  size_t at = 2;
  while (at + 4 <= bytes.size() && byte(at) == 0xFF && byte(at + 1) != 0xDA)
    at += byte(at + 1) == 0xFF ? 1 : 2 + (byte(at + 2) << 8 | byte(at + 3));
  return bytes.find("\xFF\xD9", at) != std::string_view::npos;
}

GreyPicture decode(std::string_view bytes, bool jpeg) {
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto size = static_cast<int>(bytes.size());
  const auto damaged = [&] {
    return InputError("it is a damaged {}, or a kind that Embers cannot read ({}).",
                      jpeg ? "JPEG" : "PNG", one_line(stbi_failure_reason()));
  };
  int width = 0;
  int height = 0;
  int channels = 0;
  if (stbi_info_from_memory(data, size, &width, &height, &channels) != 0)
    require_picture_size(width, height);
  if (jpeg ? !jpeg_is_whole(bytes) : bytes.rfind("IEND") == std::string_view::npos) cut_short();
  // A JPEG holds its grey already.
  const int wanted = jpeg || channels <= 2 ? 1 : 3;
  const std::unique_ptr<stbi_uc, void (*)(void*)> decoded(
      stbi_load_from_memory(data, size, &width, &height, &channels, wanted), stbi_image_free);
  if (!decoded) throw damaged();

  GreyPicture picture{static_cast<size_t>(width), static_cast<size_t>(height)};
  picture.pixels.resize(picture.width * picture.height);
  const stbi_uc* from = decoded.get();
  for (uint8_t& grey : picture.pixels) {  // by the weights of ITU-R BT.601
    grey = wanted == 1
               ? from[0]
               : static_cast<uint8_t>((299 * from[0] + 587 * from[1] + 114 * from[2] + 500) / 1000);
    from += wanted;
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
    if (is_png(bytes) || bytes.starts_with("\xFF\xD8")) return decode(bytes, !is_png(bytes));
    throw InputError("it is not a PNG, JPEG or PGM. Convert it to one of these.");
  } catch (const InputError& error) {
    throw InputError("cannot use {}: {}", path.string(), error.what());
  }
}

}  // namespace embers
