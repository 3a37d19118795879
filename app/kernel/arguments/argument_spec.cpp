#include "kernel/arguments/argument_spec.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

using Kind = ArgumentSpec::Kind;
using Fill = ArgumentSpec::Fill;
using SpecWords = std::span<const std::string_view>;

constexpr auto feed_names = name_list("time", "frame", "turn", "mouse");

struct SpecReader {
  ArgumentSpec& spec;
  const Names& names;
  const OwnTypes& types;

  ElementType type_named(std::string_view name) const {
    if (const auto type = find_element_type(name, types)) return *type;
    throw InputError(
        "'{}' is not a type such as int, half or float4, nor that of one of the kernel's "
        "parameters. An argument is "
        "TYPE:VALUE or null, or starts with buffer:, scratch:, sub:, image:, local: or sampler:.",
        one_line(name));
  }

  // A vector may be given one number for all its lanes, but only as a fill.
  void add_element(std::string_view list, bool is_fill) {
    std::vector<std::string_view> numbers = split(list, ',');
    const size_t lanes = spec.type.lanes.size();
    if (is_fill && numbers.size() == 1) numbers.resize(lanes, numbers[0]);
    if (numbers.size() != lanes || list.empty()) {
      throw InputError("{} takes {}, as in {}:{}.", spec.type.name,
                       lanes == 1 ? "one number" : fmt::format("{} numbers", lanes), spec.type.name,
                       fmt::join(std::vector<int>(std::min<size_t>(lanes, 64), 1), ","));
    }
    const size_t start = spec.value.size();
    spec.value.resize(start + spec.type.bytes);
    for (size_t i = 0; i < lanes; ++i) {
      const Lane& lane = spec.type.lanes[i];
      const bool computed =
          is_expression(numbers[i]) && numbers[i].find('.') == std::string_view::npos;
      if (computed && lane.scalar.is_real() && numbers[i].find('/') != std::string_view::npos)
        throw InputError("'{}' would be a division of whole numbers. Give the result.",
                         one_line(numbers[i]));
      const std::string number =
          computed ? std::to_string(evaluate(numbers[i], names)) : std::string(numbers[i]);
      for (size_t n = 0; n < lane.repeats; ++n)
        lane.scalar.parse(number, &spec.value[start + lane.offset + n * lane.step]);
    }
  }

  void value(SpecWords words) {
    spec.type = type_named(words[0]);
    add_element(words.size() == 2 ? words[1] : "", false);
  }

  void feed(std::string_view name) {
    using enum ArgumentSpec::Feed;
    spec.feed = static_cast<ArgumentSpec::Feed>(1 + place_of_name(name, feed_names));
    spec.type = type_named("auto");
    spec.value.assign(spec.type.bytes, '\0');
    const size_t numbers = spec.type.is_struct ? 0 : spec.type.numbers();
    if (spec.feed == mouse && (numbers < 2 || numbers > 4))
      throw InputError("the mouse goes to a vector of 2, 3 or 4 numbers, such as a float4.");
    if (spec.feed == time && (numbers != 1 || !spec.type.has_reals()))
      throw InputError("the time goes to a float or a double. For a whole number, give frame.");
    if (spec.feed != mouse && numbers != 1) throw InputError("it goes to a single number.");
  }

  void bytes(std::string_view digits) {
    if (digits.empty() || digits.size() % 2 != 0 ||
        digits.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos)
      throw InputError("give two hexadecimal digits for each byte, as in bytes:0000803f.");
    for (size_t at = 0; at < digits.size(); at += 2)
      spec.value += static_cast<char>(std::stoi(std::string(digits.substr(at, 2)), nullptr, 16));
  }

  void local(SpecWords words) {
    if (words.size() != 2)
      throw InputError("give local:TYPE:COUNT, or local:TYPE:COUNT/item for each work-item.");
    spec.type = lower_case(words[0]) == "bytes" ? ElementType{"bytes", 1} : type_named(words[0]);
    const size_t slash = words[1].rfind('/');
    spec.per_item =
        slash != std::string_view::npos && canonical_name(words[1].substr(slash + 1)) == "item";
    spec.extent = {
        evaluate_count(spec.per_item ? words[1].substr(0, slash) : words[1], names, 1, gibi)};
  }

  void fill(std::string_view text) {
    const auto parts = split(text, '=');
    const std::string word = lower_case(parts[0]);
    if (word == "zero" && parts.size() == 1) return fill("0");
    if (word != "random" && word != "ramp") {
      if (is_expression(text) && !names.contains(text) &&
          text.find_first_of("*/%(+") == std::string_view::npos)
        throw InputError(
            "'{}' is not zero, a number, ramp, ramp=START,STEP, random, random=LOW,HIGH or @FILE.",
            one_line(text));
      spec.fill = Fill::constant;
      return add_element(text, true);
    }
    spec.fill = word == "ramp" ? Fill::ramp : Fill::random;
    if (parts.size() == 1) return;
    for (const std::string_view number : split(parts[1], ','))
      spec.bounds.push_back(is_expression(number) ? static_cast<double>(evaluate(number, names))
                                                  : parse_real(number, -1e300, 1e300));
    if (parts.size() > 2 || spec.bounds.size() != 2 ||
        (spec.fill == Fill::random && spec.bounds[0] > spec.bounds[1]))
      throw InputError("give ramp=START,STEP, or random=LOW,HIGH with the lower first.");
    for (const double bound :
         spec.fill == Fill::random ? spec.bounds : std::vector{spec.bounds[0]}) {
      std::array<char, 8> unused{};
      if (!spec.type.is_struct)
        spec.type.scalar().parse(fmt::format("{}", bound), unused.data());  // to check its range
    }
  }

  void memory(SpecWords words) {
    const bool image = spec.kind == Kind::image;
    const bool from_file = spec.fill == Fill::file;
    const bool sized = words.size() >= 2;
    if (words.empty() || words.size() > (from_file ? 2 : 3) || (!sized && (image || !from_file)))
      throw InputError("give {}, then a fill such as :random or :@FILE.",
                       image ? "image:TYPE:WxH" : "buffer:TYPE:COUNT");
    if (image) {
      const std::string type = lower_case(words[0]);
      const bool is_plain = type.find('/') == std::string::npos && !type.starts_with("unorm");
      spec.format = is_plain ? PixelFormat::of(type_named(words[0])) : PixelFormat::named(type);
    }
    spec.type = image ? spec.format.storage() : type_named(words[0]);
    spec.extent = sized ? evaluate_range(words[1], names) : Range{0};
    if (words.size() == 3) fill(words[2]);
  }

  void sub_buffer(SpecWords words) {
    if (words.empty() || words.size() > 3 || words[0].empty())
      throw InputError(
          "give sub:NAME for all of another argument's buffer, or sub:NAME:FIRST:COUNT for a "
          "part.");
    spec.parent = words[0];
    spec.first = words.size() > 1 ? evaluate_count(words[1], names, 0, 64 * gibi) : 0;
    spec.extent = {words.size() > 2 ? evaluate_count(words[2], names, 1, 64 * gibi) : 0};
  }

  void sampler(SpecWords words) {
    bool known = !words.empty();
    for (size_t i = 0; i < words.size(); ++i) {
      const std::string word = lower_case(words[i]);
      const bool addresses =
          word == "edge" || word == "border" || word == "repeat" || word == "mirror";
      spec.linear |= word == "linear";
      spec.normalised |= word == "normalized" || word == "normalised";
      if (addresses) spec.addressing = word;
      known &=
          i == 0 ? word == "nearest" || word == "linear" : addresses || word.starts_with("normali");
    }
    if (!known)
      throw InputError(
          "give sampler:nearest or sampler:linear, then any of :normalized, and :border, :repeat "
          "or :mirror.");
  }
};

}  // namespace

std::string bytes_spec(std::string_view bytes) {
  return fmt::format("bytes:{:02x}",
                     fmt::join(std::vector<uint8_t>(bytes.begin(), bytes.end()), ""));
}

std::string_view argument_name(std::string_view text) {
  const size_t equals = text.find('=');
  return equals < text.find(':') ? trim(text.substr(0, equals)) : "";
}

ArgumentSpec parse_argument(std::string_view text, const Names& names, const OwnTypes& types) {
  ArgumentSpec spec{std::string(trim(text)), std::string(argument_name(text))};
  if (const size_t equals = text.find('='); equals < text.find(':')) text.remove_prefix(equals + 1);
  if (const size_t at = text.find(":@"); at != std::string_view::npos) {  // a path may hold colons
    spec.fill = Fill::file;
    spec.file = trim(text.substr(at + 2));
    text = text.substr(0, at);
  }
  const std::vector<std::string_view> words = split(text, ':');
  const std::string kind = lower_case(words[0]);
  const SpecWords rest = SpecWords(words).subspan(1);
  SpecReader read{spec, names, types};
  try {
    if (kind == "buffer" || kind == "scratch" || kind == "image") {
      spec.kind = kind == "image" ? Kind::image : Kind::buffer;
      spec.is_scratch = kind == "scratch";
      read.memory(rest);
    } else if (spec.fill == Fill::file) {
      throw InputError("only a buffer or an image is read from a file.");
    } else if (kind == "null" && rest.empty()) {
      spec.kind = Kind::buffer;
      spec.is_null = true;
    } else if (kind == "sub") {
      spec.kind = Kind::buffer;
      read.sub_buffer(rest);
    } else if (kind == "local") {
      spec.kind = Kind::local;
      read.local(rest);
    } else if (kind == "bytes" && rest.size() == 1) {
      read.bytes(rest[0]);
    } else if (words.size() == 1 && types.contains("auto") && !names.contains(words[0]) &&
               std::ranges::count(feed_names, kind) > 0) {
      read.feed(kind);
    } else if (words.size() == 1 && types.contains("auto") && !kind.empty() &&
               !find_element_type(words[0], types) &&
               (!is_expression(kind) || !std::ranges::all_of(kind, is_name_letter) ||
                names.contains(words[0]))) {
      read.value(std::array<std::string_view, 2>{"auto", words[0]});
    } else if (kind == "sampler") {
      spec.kind = Kind::sampler;
      read.sampler(rest);
    } else {
      for (const std::string_view field : split(text, ';')) read.value(split(field, ':'));
    }
  } catch (const InputError& error) {
    throw InputError("--arg '{}': {}", one_line(spec.text), error.what());
  }
  return spec;
}

}  // namespace embers
