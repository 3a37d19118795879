#include "kernel/arguments/data_file.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "base/error.hpp"
#include "base/files/input_file.hpp"
#include "base/files/npy.hpp"
#include "base/files/output_file.hpp"
#include "base/files/picture_file.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

std::string npy_type(const Scalar& scalar) {
  return fmt::format("{}{}{}", scalar.bytes == 1 ? '|' : '<',
                     "iuf"[static_cast<size_t>(scalar.kind)], scalar.bytes);
}

bool holds(const NpyField& field, const Scalar& scalar) {
  return field.type == npy_type(scalar) ||
         (scalar.bytes == 1 && (field.type == "|b1" || field.type[1] == 'S'));
}

// Such a lane also stands for a member whose type could not be found.
bool is_raw(const ElementType& type, const Lane& lane) {
  return type.is_struct && lane.scalar.name == "uchar";
}

std::string_view outer_member(std::string_view path) {
  return path.substr(0, path.find_first_of(".[", 1));
}

void require_layout(const NpyArray& array, const ElementType& type) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(
        "{}. Give its dtype the members of {}, with their types and in their order, and "
        "align=True.",
        cause, type.name);
  };
  const bool is_whole =
      array.item_bytes == type.bytes || (!type.is_struct && array.item_bytes % type.bytes == 0);
  if (!is_whole)
    refuse(fmt::format("its records take {} bytes, and {} takes {}", array.item_bytes, type.name,
                       type.bytes));
  type.for_each_number(
      array.item_bytes, [&](const Lane& lane, auto /*zero*/, size_t at, size_t /*index*/) {
        if (is_raw(type, lane)) return;
        const auto after = std::ranges::upper_bound(array.fields, at, {}, &NpyField::offset);
        const NpyField* field = after == array.fields.begin() ? nullptr : &*std::prev(after);
        if (field == nullptr || at >= field->offset + field->count * field->bytes ||
            !holds(*field, lane.scalar))
          refuse(fmt::format("its records have no '{}' at byte {}, where {}{} is",
                             npy_type(lane.scalar), at, type.name, lane.member));
        const std::string_view member = outer_member(lane.member);
        if (type.is_struct && outer_member(field->name) != member &&
            std::ranges::any_of(array.fields, [&](const NpyField& other) {
              return outer_member(other.name) == member;
            }))
          refuse(fmt::format("its records have {} where {}{} is", one_line(field->name), type.name,
                             member));
      });
}

void require_numbers(const NpyArray& array, const ElementType& type) {
  if (type.is_struct && (array.type == "|u1" || array.fields.empty())) return;  // its raw bytes
  for (const Lane& lane : type.lanes) {
    if (is_raw(type, lane) || (!array.fields.empty() && holds(array.fields.front(), lane.scalar)))
      continue;
    if (type.is_struct)
      throw InputError("it holds '{}', and {}{} is '{}'. Save it as records with the same members.",
                       array.type, type.name, lane.member, npy_type(lane.scalar));
    const bool stays_complex =
        array.type[1] == 'c' && lane.scalar.is_real() && lane.scalar.bytes > 2;
    if (array.type[1] == 'c' && !stays_complex)
      throw InputError("it holds complex numbers, which are float2 or double2, and not {}.",
                       type.name);
    throw InputError(
        "it holds '{}', and {} is '{}'. Save it with astype('{}').", array.type, lane.scalar.name,
        npy_type(lane.scalar),
        stays_complex ? fmt::format("<c{}", 2 * lane.scalar.bytes) : npy_type(lane.scalar));
  }
}

// The array's axes may join the argument's, or split them, but not cut across them.
void require_shape(const NpyArray& array, const ArgumentSpec& spec, size_t element_bytes) {
  std::vector<uint64_t> wanted{element_bytes};  // strides in bytes, from the innermost
  for (size_t d = 0; d + 1 < spec.extent.dimensions(); ++d)
    wanted.push_back(wanted.back() * spec.extent.sides().at(d));
  uint64_t stride = array.item_bytes;
  for (size_t axis = array.shape.size(); axis-- > 1 && stride > 0;) {
    stride *= array.shape[axis];
    const bool joins = std::ranges::count(wanted, stride) > 0 || stride == array.data.size();
    const bool fits = spec.extent.dimensions() > 1
                          ? joins
                          : stride % element_bytes == 0 || element_bytes % stride == 0;
    const bool is_planar = axis == 1 && !joins && spec.type.lanes.size() > 1 &&
                           array.shape[0] == spec.type.lanes.size();
    if (fits && !is_planar) continue;
    std::vector<std::string> shape{spec.extent.height == 0 ? "N"
                                                           : std::to_string(spec.extent.width)};
    for (const size_t side : {spec.extent.height, spec.extent.depth}) {
      if (side != 0) shape.insert(shape.begin(), std::to_string(side));
    }
    if (element_bytes > array.item_bytes)
      shape.push_back(std::to_string(element_bytes / array.item_bytes));
    throw InputError(
        "its shape is ({}), and this argument takes ({}). Transpose it, or flatten it if its order "
        "is right.",
        fmt::join(array.shape, ", "), fmt::join(shape, ", "));
  }
}

std::string padded_triples(std::string_view data, size_t scalar_bytes) {
  std::string padded;
  for (size_t at = 0; at < data.size(); at += 3 * scalar_bytes)
    padded.append(data.substr(at, 3 * scalar_bytes)).append(scalar_bytes, '\0');
  return padded;
}

// A vector of three takes the room of four, and a file may have it either way. `last_axis` is 0
// if the file does not say.
bool lacks_padding(std::string_view data, const ArgumentSpec& spec, uint64_t last_axis) {
  const size_t each = spec.type.scalar().bytes;
  const size_t numbers = data.size() / each;
  if (!(spec.type.is_padded_triple() || spec.stands_for_triples) || last_axis == 4 ||
      numbers % 3 != 0)
    return false;
  // Padding is most often all alike.
  bool looks_padded = last_axis != 3 && numbers % 4 == 0;
  for (size_t at = 7 * each; looks_padded && at < data.size(); at += 4 * each)
    looks_padded = data.substr(at, each) == data.substr(3 * each, each);
  if (spec.stands_for_triples && !looks_padded)
    throw InputError(
        "the kernel takes vectors of three, which have padding. Give it as buffer:{}3.",
        spec.type.scalar().name);
  if (spec.stands_for_triples) return false;
  if (last_axis == 3) return true;
  if (spec.extent.width != 0) return numbers == 3 * spec.extent.total();
  if (looks_padded || numbers % 4 != 0) return !looks_padded;
  throw InputError(
      "its {0} numbers may be {1} of {3} without padding, or {2} with it. Give the count, as in "
      "buffer:{3}:{1}:@FILE.",
      numbers, numbers / 3, numbers / 4, spec.type.name);
}

void require_raw(const std::filesystem::path& path, std::string_view content,
                 const ElementType& type) {
  const std::string extension = lower_case(path.extension().string());
  const auto is = [&](std::string_view list) {
    return std::ranges::count(split(list, ' '), extension) > 0;
  };
  if (extension.starts_with(".np")) throw InputError("it is not one array from numpy.save().");
  const std::string_view start = content.substr(0, 4096);
  const bool is_table =
      start.find_first_not_of("0123456789+-.eE,; \t\r\n") == std::string_view::npos &&
      start.find_first_of(",; \t\n") != std::string_view::npos &&
      start.find_first_of("0123456789") != std::string_view::npos;
  const bool takes_text = type.bytes == 1 || (is(".bin .raw") && !type.has_reals());
  if (is(".csv .tsv") || (!takes_text && (is_table || is(".txt .json"))))
    throw InputError(
        "it is text. Save its numbers with numpy.save(), or call it .bin if the kernel reads the "
        "letters.");
  if (is(".bmp .pgm .ppm .tif .tiff .wav .mat .h5 .pt .gz .zip"))
    throw InputError(
        "Embers does not decode {} files. Save its numbers with numpy.save(), or call it .bin if "
        "the kernel reads its bytes.",
        extension);
}

// Bytes go from 0 to 255, and reals from 0 to 1.
std::string pixels_in(std::string_view file, const ArgumentSpec& spec, size_t limit) {
  const ElementType& type = spec.type;
  const size_t lanes = type.is_struct ? 0 : type.lanes.size();
  const std::string format = spec.kind == ArgumentSpec::Kind::image ? spec.format.name() : "rgba/";
  std::string order = format.substr(0, format.find('/'));
  if (order.starts_with('s')) order.erase(0, 1);
  if ((lanes != 1 && lanes != 3 && lanes != 4) || spec.extent.depth != 0 ||
      (!type.has_reals() && type.scalar().name != "uchar"))
    throw InputError(
        "a picture fills bytes or reals with 1, 3 or 4 channels, such as uchar4 or float, and not "
        "{}. Call it .bin if the kernel reads its bytes.",
        type.name);
  DecodedPicture picture = decode_rgba(file);
  if (spec.extent.height != 0)
    picture = fitted_rgba(picture, spec.extent.width, spec.extent.height);
  const size_t count = picture.width * picture.height;
  if (count * type.bytes > limit || (spec.extent.width != 0 && spec.extent.total() != count))
    throw InputError(
        "it has {0}x{1} pixels. Give a size such as {0}x{1}, or another that it is to be fitted "
        "to.",
        picture.width, picture.height);
  std::string content(count * type.bytes, '\0');
  type.for_each_number(content.size(), [&](const Lane& /*lane*/, auto zero, size_t at,
                                           size_t index) {
    const uint8_t* pixel = &picture.pixels[4 * (index / lanes)];
    const double value =
        lanes == 1
            ? std::round(0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2])
            : pixel[std::min<size_t>(std::string_view("rgba").find(order.at(index % lanes)), 3)];
    put_number(content, at, static_cast<decltype(zero)>(type.has_reals() ? value / 255 : value));
  });
  return content;
}

std::string elements_in(const std::filesystem::path& path, std::string content,
                        const ArgumentSpec& spec) {
  const ElementType& type = spec.type;
  if (!is_npy(content)) {
    require_raw(path, content, type);
    if (lacks_padding(content, spec, 0)) return padded_triples(content, type.scalar().bytes);
    return content;
  }
  const NpyArray array = parse_npy(content);
  const bool has_records = array.type.empty();
  if (has_records) require_layout(array, type);
  if (!has_records) require_numbers(array, type);
  // Three rows are taken for triples on their side, which the check of the shape then refuses.
  const bool has_three_rows = array.shape.size() == 2 && array.shape[0] == 3 && array.shape[1] > 4;
  const uint64_t last_axis = has_three_rows ? 3 : (array.shape.size() > 1 ? array.shape.back() : 0);
  const bool pads = !has_records && lacks_padding(array.data, spec, last_axis);
  require_shape(array, spec, pads ? type.bytes / 4 * 3 : type.bytes);
  if (pads) return padded_triples(array.data, type.scalar().bytes);
  content.erase(0, content.size() - array.data.size());
  return content;
}

}  // namespace

std::string read_elements(const std::filesystem::path& path, const ArgumentSpec& spec,
                          size_t limit) {
  // Each worker reads it anew, and a device may never end.
  if (std::error_code missing; std::filesystem::is_other(path, missing))
    throw InputError("{} is a device or a pipe. Give a file.", path.string());
  std::string content = read_file(path, limit);
  try {
    const std::string extension = lower_case(path.extension().string());
    content = extension == ".png" || extension == ".jpg" || extension == ".jpeg"
                  ? pixels_in(content, spec, limit)
                  : elements_in(path, std::move(content), spec);
  } catch (const InputError& error) {
    throw InputError("cannot use {}: {}", path.string(), error.what());
  }
  const size_t bytes = spec.extent.total() * spec.type.bytes;
  if (content.empty() || (bytes != 0 && content.size() != bytes) ||
      content.size() % spec.type.bytes != 0) {
    throw InputError(
        "{} has {} bytes of data, which is not {} of {}. A file is .npy or raw binary.",
        path.string(), content.size(),
        bytes != 0 ? format_count(spec.extent.total()) : "a whole number", spec.type.name);
  }
  return content;
}

void save_npy(const std::filesystem::path& path, const ArgumentSpec& spec,
              std::string_view content) {
  const ElementType& type = spec.type;
  const Scalar scalar = type.is_struct ? find_element_type("uchar")->scalar() : type.scalar();
  NpyArray array{npy_type(scalar)};
  for (const size_t side : {spec.extent.depth, spec.extent.height}) {
    if (side != 0) array.shape.push_back(side);
  }
  array.shape.push_back(spec.extent.height != 0 ? spec.extent.width : content.size() / type.bytes);
  if (type.bytes > scalar.bytes) array.shape.push_back(type.bytes / scalar.bytes);
  OutputFile file(path);
  file.write(npy_header(array));
  file.write(content);
  file.commit();
}

}  // namespace embers
