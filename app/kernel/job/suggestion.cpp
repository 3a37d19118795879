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

// A counter that starts at random would lead out of whatever it indexes.
bool is_counter(const KernelParameter& parameter, std::string_view code) {
  for (size_t at = code.find("atom"); at != std::string_view::npos;
       at = code.find("atom", at + 1)) {
    const std::string_view call = code.substr(at, code.find_first_of(",;[", at) - at);
    if ((call.starts_with("atomic_") || call.starts_with("atom_")) &&
        call.find(parameter.name, call.find('(')) != std::string_view::npos)
      return true;
  }
  return false;
}

// N, if the code reaches the buffer through vloadN or vstoreN.
uint64_t widest_access(const KernelParameter& parameter, std::string_view code) {
  uint64_t widest = 1;
  for (const std::string_view call : name_list("vload", "vstore")) {
    for (size_t at = code.find(call); at != std::string_view::npos; at = code.find(call, at + 1)) {
      size_t end = code.find('(', at);
      const std::string_view function = code.substr(at, end - at);
      for (int depth = 1; depth > 0 && end < code.size() - 1;)
        depth += code[++end] == '(' ? 1 : (code[end] == ')' ? -1 : 0);
      const size_t digits = function.find_first_of("123456789");
      if (digits != std::string_view::npos &&
          split(code.substr(at, end - at), ',').back() == parameter.name)
        widest =
            std::max<uint64_t>(widest, std::atoi(std::string(function.substr(digits)).c_str()));
    }
  }
  return widest;
}

std::string example_for(const Signature& signature, const KernelParameter& parameter,
                        Range global) {
  const ElementType type =
      find_element_type(parameter.type, signature.types).value_or(*find_element_type("float"));
  switch (parameter.kind) {
    case ArgumentSpec::Kind::buffer:
      if (!parameter.read_only &&
          signature.code.find(parameter.name + "[get_group_id(") != std::string_view::npos)
        return fmt::format("scratch:{}:{}", type.name, global.total());
      return fmt::format(
          "buffer:{}:{}{}", type.name, global.total() * widest_access(parameter, signature.code),
          parameter.read_only || !is_counter(parameter, signature.code) ? ":random" : "");
    case ArgumentSpec::Kind::image: {
      const auto kind = pixel_kind(parameter, signature.code).value_or(Scalar::Kind::real);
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
    default:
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
