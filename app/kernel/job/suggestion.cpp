#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "kernel/job/signature.hpp"

namespace embers {
namespace {

// Only a name can hint that a whole number is a size. Left at 1, a size would idle the kernel.
uint64_t likely_whole(std::string_view typed, Range global) {
  std::string name = lower_case(typed);
  std::erase(name, '_');
  const auto is = [&](std::string_view words) {
    return std::ranges::count(split(words, ' '), name) > 0;
  };
  const auto has = [&](std::string_view words) {
    return std::ranges::any_of(split(words, ' '), [&](std::string_view word) {
      return name.find(word) != std::string::npos;
    });
  };
  const auto [width, height, depth] = global.sides();
  if (has("offset start first") || is("off offa offb offc offx offy")) return 0;
  if (has("iter step round pass radius") && !has("steps")) return 1;
  if (global.height != 0) {
    if (is("d nz dimz sizez") || has("depth")) return depth;
    if (is("h m ny dimy sizey") || has("height rows")) return height;
    if (is("w n k nx dimx sizex size dim lda ldb ldc") || has("width cols columns stride pitch"))
      return width;
  }
  const bool counts = is("n m rows cols width lda") || has("count size len total elem gid") ||
                      name.starts_with("num") ||
                      is("natoms nbodies nparticles npoints nitems nrows ncols");
  return counts ? global.total() : 1;
}

std::string example_for(const Signature& signature, const KernelParameter& parameter,
                        Range global) {
  const ElementType type =
      find_element_type(parameter.type, signature.types).value_or(*find_element_type("float"));
  switch (parameter.kind) {
    case ArgumentSpec::Kind::buffer: {
      const ParameterUse use = signature.use_of(parameter.name);
      if (use.is_by_group) return fmt::format("scratch:{}:{}", type.name, global.total());
      // A counter that starts at random would lead out of whatever it indexes.
      return fmt::format("buffer:{}:{}{}", type.name, global.total() * use.widest,
                         use.is_counter ? "" : ":random");
    }
    case ArgumentSpec::Kind::image: {
      const auto kind = pixel_kind(signature, parameter).value_or(Scalar::Kind::real);
      const auto sides = global.sides();
      return fmt::format("image:{}:{}{}",
                         name_list("int4", "uchar4", "float4").at(static_cast<size_t>(kind)),
                         fmt::join(std::span(sides).first(image_kind(parameter).dimensions), "x"),
                         parameter.read_only ? ":random" : "");
    }
    case ArgumentSpec::Kind::local:
      return fmt::format("local:{}:1/item", type.name);
    case ArgumentSpec::Kind::sampler:
      return "sampler:nearest";
    case ArgumentSpec::Kind::value:
      break;
  }
  std::vector<uint64_t> numbers;
  for (const Lane& lane : type.lanes) {
    const bool is_size = !lane.scalar.is_real() && lane.scalar.bytes >= 4;
    const bool is_shape =
        !type.is_struct && type.lanes.size() > 1 && numbers.size() < global.dimensions();
    const uint64_t whole =
        is_shape ? global.sides().at(numbers.size())
                 : likely_whole(type.is_struct ? lane.member.substr(lane.member.rfind('.') + 1)
                                               : parameter.name,
                                global);
    numbers.push_back(is_size ? whole : 1);
  }
  return fmt::format("{}:{}", type.name, fmt::join(numbers, ","));
}

}  // namespace

std::string suggested_arguments(const Signature& signature, Range global) {
  std::string lines;
  for (const KernelParameter& parameter : signature.parameters)
    lines +=
        fmt::format("\n  --arg {}={}", parameter.name, example_for(signature, parameter, global));
  return fmt::format(
      "{} takes {}{}", signature.entry,
      lines.empty() ? "no arguments." : "arguments like these, whose sizes are guesses:", lines);
}

}  // namespace embers
