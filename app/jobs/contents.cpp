#include "jobs/contents.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/error.hpp"
#include "core/input_file.hpp"
#include "core/npy.hpp"
#include "core/numbers.hpp"
#include "core/output_file.hpp"
#include "core/text.hpp"

namespace embers {
namespace {

std::string npy_type(const Scalar& scalar) {
  return fmt::format("{}{}{}", scalar.bytes == 1 ? '|' : '<',
                     "iuf"[static_cast<size_t>(scalar.kind)], scalar.bytes);
}

// By SplitMix64's finaliser, so that any number of the sequence can be had without the others.
uint64_t random_bits(uint64_t seed, uint64_t index) {
  uint64_t bits = (index + (seed << 48) + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

template <class Number>
Number filled_number(const ArgumentSpec& spec, uint64_t index) {
  const bool bounded = !spec.bounds.empty();
  if (spec.fill == ArgumentSpec::Fill::ramp) {
    const double value = bounded ? spec.bounds[0] + spec.bounds[1] * static_cast<double>(index)
                                 : static_cast<double>(index);
    if constexpr (std::is_integral_v<Number>)
      return static_cast<Number>(std::llround(value));  // it wraps round
    return static_cast<Number>(value);
  }
  const uint64_t bits = random_bits(spec.place, index);
  if constexpr (std::is_integral_v<Number>) {
    // Whole numbers are often indices, so they stay below the count.
    const uint64_t usual = sizeof(Number) == 1 ? 255 : spec.extent.total() - 1;
    const uint64_t most =
        bounded ? static_cast<uint64_t>(std::min(spec.bounds[1] - spec.bounds[0], 1.8e19))
                : std::min<uint64_t>(usual, std::numeric_limits<Number>::max());
    return static_cast<Number>((bounded ? static_cast<uint64_t>(std::llround(spec.bounds[0])) : 0) +
                               bits % (most + 1));
  } else {
    const double share = sizeof(Number) == 2 ? static_cast<double>(bits >> 53) * 0x1p-11
                                             : static_cast<double>(bits >> 40) * 0x1p-24;
    return static_cast<Number>(bounded ? std::lerp(spec.bounds[0], spec.bounds[1], share) : share);
  }
}

std::string npy_elements(std::string_view bytes, const ElementType& type) {
  const NpyArray array = parse_npy(bytes);
  if (type.is_struct) return std::string(array.data);
  const Scalar& scalar = type.scalar();
  if (array.type != npy_type(scalar) && !(array.type == "|b1" && scalar.bytes == 1)) {
    throw InputError("it holds '{}', and {} is '{}'. Save it with astype('{}').",
                     array.type.empty() ? "records" : one_line(array.type, 20), scalar.name,
                     npy_type(scalar), npy_type(scalar));
  }
  double count = 1;
  for (const uint64_t side : array.shape) count *= static_cast<double>(side);
  if (count * static_cast<double>(scalar.bytes) != static_cast<double>(array.data.size()))
    throw InputError("it is cut short, or its shape is wrong.");
  if (type.lanes.size() != 3 || array.shape.empty() || array.shape.back() != 3)
    return std::string(array.data);
  std::string padded;  // a vector of three takes the room of four
  for (size_t at = 0; at < array.data.size(); at += 3 * scalar.bytes)
    padded.append(array.data.substr(at, 3 * scalar.bytes)).append(scalar.bytes, '\0');
  return padded;
}

}  // namespace

std::string read_elements(const std::filesystem::path& path, const ElementType& type,
                          size_t limit) {
  std::string content = read_file(path, limit);
  try {
    if (is_npy(content)) return npy_elements(content, type);
    if (lower_case(path.extension().string()).starts_with(".np"))
      throw InputError("it is not one array from numpy.save().");
  } catch (const InputError& error) {
    throw InputError("cannot use {}: {}", path.string(), error.what());
  }
  return content;
}

std::string content_of(const ArgumentSpec& spec, size_t limit) {
  const ElementType& type = spec.type;
  const size_t bytes = spec.extent.total() * type.bytes;
  if (bytes > limit)
    throw InputError("it takes {}, and the device has room for {}.", format_bytes(bytes),
                     format_bytes(limit));
  if (spec.fill == ArgumentSpec::Fill::file) {
    std::string content = read_elements(spec.file, type, limit);
    if (content.empty() || (bytes != 0 && content.size() != bytes) ||
        content.size() % type.bytes != 0) {
      throw InputError(
          "{} has {} bytes of data, which is not {} of {}. A file is .npy or raw binary.",
          spec.file.string(), content.size(),
          bytes != 0 ? format_count(spec.extent.total()) : "a whole number", type.name);
    }
    return content;
  }
  std::string content(bytes, '\0');
  if (spec.fill == ArgumentSpec::Fill::constant) {
    for (size_t at = 0; at < bytes; at += type.bytes) spec.value.copy(&content[at], type.bytes);
  }
  if (spec.fill != ArgumentSpec::Fill::ramp && spec.fill != ArgumentSpec::Fill::random)
    return content;
  for (size_t lane = 0; lane < type.lanes.size(); ++lane) {
    type.lanes[lane].scalar.visit([&](auto number) {
      for (size_t i = 0, count = spec.extent.total(); i < count; ++i) {
        number = filled_number<decltype(number)>(spec, i * type.lanes.size() + lane);
        std::memcpy(&content[i * type.bytes + type.lanes[lane].offset], &number, sizeof number);
      }
    });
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
