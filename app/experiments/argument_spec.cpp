#include "experiments/argument_spec.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>
#include <vector>

#include "core/numbers.hpp"
#include "core/text.hpp"

namespace embers {
namespace {

using Kind = ArgumentSpec::Kind;
using Fill = ArgumentSpec::Fill;
using Words = std::span<const std::string_view>;

ElementType parse_type(std::string_view name) {
  if (const auto type = find_element_type(name)) return *type;
  throw InputError(
      "'{}' is not a type such as int, uchar or float4. An argument is TYPE:VALUE, or starts with "
      "buffer:, scratch:, image:, local: or sampler:.",
      one_line(name));
}

void parse_value(ArgumentSpec& spec, Words words) {
  spec.type = parse_type(words[0]);
  const auto lanes = words.size() == 2 ? split(words[1], ',') : std::vector<std::string_view>();
  if (lanes.size() != spec.type.lanes) {
    throw InputError(
        "{} takes {}, as in {}:{}.", spec.type.name(),
        spec.type.lanes == 1 ? "one number" : fmt::format("{} numbers", spec.type.lanes),
        spec.type.name(), fmt::join(std::vector<int>(spec.type.lanes, 1), ","));
  }
  const size_t start = spec.value.size();
  spec.value.resize(start + spec.type.bytes());
  for (size_t i = 0; i < lanes.size(); ++i)
    spec.type.parse(lanes[i], &spec.value[start + i * spec.type.scalar_bytes]);
}

void parse_local(ArgumentSpec& spec, Words words) {
  if (words.size() != 2)
    throw InputError("give local:TYPE:COUNT, or local:TYPE:COUNT/item for each work-item.");
  spec.type = parse_type(words[0]);
  const auto count = split(words[1], '/');
  spec.per_item = count.size() == 2 && lower_case(count[1]) == "item";
  spec.extent = {parse_count(spec.per_item ? count[0] : words[1], 1, gibi)};
}

void parse_memory(ArgumentSpec& spec, Words words) {
  const bool image = spec.kind == Kind::image;
  const bool from_file = spec.fill == Fill::file;
  const bool sized = words.size() >= 2;
  if (words.empty() || words.size() > (from_file ? 2 : 3) || (!sized && (image || !from_file))) {
    throw InputError("give {}, then :zero, :random or :@FILE.",
                     image ? "image:TYPE:WxH" : "buffer:TYPE:COUNT");
  }
  const std::string type = lower_case(words[0]);
  spec.normalised = image && type.starts_with("unorm");
  spec.type = parse_type(spec.normalised ? "uchar" + type.substr(5) : type);
  spec.extent = sized ? parse_range(words[1]) : Range{0};
  if (image && (spec.extent.height == 0 || spec.type.scalar_bytes > 4 || spec.type.lanes == 3 ||
                spec.type.lanes > 4)) {
    throw InputError(
        "an image is WxH, with 1, 2 or 4 channels of up to 32 bits, as in image:float4:1920x1080.");
  }
  if (words.size() < 3) return;
  const std::string fill = lower_case(words[2]);
  if (fill != "zero" && fill != "random")
    throw InputError("'{}' is not zero, random or @FILE.", one_line(words[2]));
  spec.fill = fill == "zero" ? Fill::zero : Fill::random;
}

void parse_sampler(ArgumentSpec& spec, Words words) {
  const std::string filter = words.size() == 1 ? lower_case(words[0]) : "";
  if (filter != "nearest" && filter != "linear")
    throw InputError("give sampler:nearest or sampler:linear.");
  spec.linear = filter == "linear";
}

}  // namespace

ArgumentSpec parse_argument(std::string_view text) {
  ArgumentSpec spec{std::string(trim(text))};
  if (const size_t equals = text.find('='); equals < text.find(':')) {
    spec.name = trim(text.substr(0, equals));
    text.remove_prefix(equals + 1);
  }
  if (const size_t at = text.find(":@"); at != std::string_view::npos) {  // a path may hold colons
    spec.fill = Fill::file;
    spec.file = text.substr(at + 2);
    text = text.substr(0, at);
  }
  const std::vector<std::string_view> words = split(text, ':');
  const std::string kind = lower_case(words[0]);
  const Words rest = Words(words).subspan(1);
  try {
    if (kind == "buffer" || kind == "scratch" || kind == "image") {
      spec.kind = kind == "image" ? Kind::image : Kind::buffer;
      spec.compared = kind != "scratch";
      parse_memory(spec, rest);
    } else if (spec.fill == Fill::file) {
      throw InputError("only a buffer or an image is read from a file.");
    } else if (kind == "local") {
      spec.kind = Kind::local;
      parse_local(spec, rest);
    } else if (kind == "sampler") {
      spec.kind = Kind::sampler;
      parse_sampler(spec, rest);
    } else {
      for (const std::string_view field : split(text, ';')) parse_value(spec, split(field, ':'));
    }
  } catch (const InputError& error) {
    throw InputError("'{}': {}", one_line(spec.text), error.what());
  }
  return spec;
}

}  // namespace embers
