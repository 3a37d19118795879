#include "demo/scenes/job/drawing.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"

namespace embers {
namespace {

constexpr size_t most_sources = 4;

std::vector<Lane> lanes_under(const ElementType& type, const std::string& path) {
  std::vector<Lane> lanes;
  for (const Lane& lane : type.lanes) {
    if (lane.repeats == 1 && lane.member.starts_with(path) &&
        (lane.member.size() == path.size() || !is_name_letter(lane.member[path.size()])))
      lanes.push_back(lane);
  }
  return lanes;
}

std::vector<std::string> members_of(const ElementType& type) {
  std::vector<std::string> members;
  for (const Lane& lane : type.lanes) {
    const std::string member = lane.member.substr(0, lane.member.find_first_of(".[", 1));
    if (std::ranges::count(members, member) == 0) members.push_back(member);
  }
  return members;
}

// `path` is such as ".position", ".position.xz" or ".w".
std::vector<Lane> lanes_at(const ElementType& type, const std::string& path) {
  if (std::vector<Lane> lanes = lanes_under(type, path); !lanes.empty()) return lanes;
  const size_t dot = path.rfind('.');
  const std::vector<Lane> all = lanes_under(type, path.substr(0, dot));
  std::vector<Lane> lanes;
  for (const char letter : path.substr(dot + 1)) {
    const size_t place = std::string_view("xyzw").find(letter);
    if (place >= all.size() || (dot == 0 && type.is_struct)) return {};
    lanes.push_back(all[place]);
  }
  return lanes;
}

// A struct's x, y and z, or else its first vector of reals.
std::vector<Lane> likely_position(const ElementType& type) {
  std::vector<Lane> lanes;
  for (const char* axis : {".x", ".y", ".z"})
    std::ranges::copy(lanes_under(type, axis), std::back_inserter(lanes));
  for (const std::string& member : members_of(type)) {
    if (lanes.size() >= 2 && lanes.size() <= 4 && lanes.front().scalar.is_real()) break;
    lanes = lanes_under(type, member);
  }
  return lanes;
}

// NAME[.MEMBER][,...][:OPTION]...
class Selection {
 public:
  Selection(const StepProgram& program, const KernelArguments& memory, std::string_view text)
      : program_(program), memory_(memory) {
    const std::vector<std::string_view> words = split(text, ':');
    for (const std::string_view word : std::span(words).subspan(1)) read_option(word);
    for (const std::string_view part : split(words.front(), ',')) add(part);
  }

  DrawnNumbers numbers;
  uint64_t count = UINT64_MAX;
  std::optional<std::array<double, 2>> range;
  std::optional<Range> size;  // if it is a picture
  bool is_points = false;
  const ArgumentSpec* whole_struct = nullptr;  // that was named without a member
  ElementType struct_type;

  void pick(std::span<const Lane> lanes) {
    const DrawnNumber first = numbers.front();
    numbers.clear();
    for (const Lane& lane : lanes)
      numbers.push_back({first.place, lane.offset, first.stride, lane.scalar});
  }

 private:
  void read_option(std::string_view text) {
    const std::string word = lower_case(text);
    if (const auto ends = split(text, ','); ends.size() == 2) {
      range = {parse_real(ends[0], -1e30, 1e30), parse_real(ends[1], -1e30, 1e30)};
      if ((*range)[0] == (*range)[1]) throw InputError("the two ends of its range are equal.");
    } else if (word == "2" || word == "3" || word == "4") {
      group_ = static_cast<size_t>(word[0] - '0');
    } else if (word == "rgba" || word == "bgra") {
      order_ = word;
    } else if (word == "points") {
      is_points = true;
    } else if (word.find('x') != std::string::npos) {
      size = evaluate_range(text, program_.job.names());
    } else {
      throw InputError(
          "'{}' is not a range LOW,HIGH, a picture's size WxH, the 2, 3 or 4 numbers of an "
          "element, rgba, bgra or points.",
          one_line(text));
    }
  }

  // As the kernel takes it, which may be as vectors where --arg gives plain numbers.
  ElementType type_of(const ArgumentSpec& spec) {
    ElementType type = program_.arguments[memory_.region(spec).owner].type;
    if (spec.kind == ArgumentSpec::Kind::image) {
      const std::string format = spec.format.name();
      if (format.find("short_5") != std::string::npos || format.find("int_10") != std::string::npos)
        throw InputError("an image of {} is packed, and cannot be drawn.", format);
      if (type.lanes.size() == 4) order_ = format.substr(format.find('/') - 4, 4);
      return type;
    }
    const auto own =
        find_element_type(program_.signature.parameters[spec.place].type, program_.signature.types);
    if (own && !own->lanes.empty()) type = *own;
    if (!order_.empty() && type.bytes == 4) return find_element_type("uchar4").value_or(type);
    if (group_ == 0) return type;
    if (type.lanes.size() != 1)
      throw InputError("only a buffer of plain numbers is taken {} at a time.", group_);
    ElementType grouped =
        find_element_type(fmt::format("{}{}", type.scalar().name, group_)).value_or(type);
    grouped.bytes = group_ * type.bytes;
    return grouped;
  }

  void add(std::string_view text) {
    const size_t dot = std::min(text.find('.'), text.size());
    const ArgumentSpec& spec = program_.argument(text.substr(0, dot));
    if (!spec.has_memory() && spec.parent.empty())
      throw InputError("'{}' is not a buffer or an image.", spec.name);
    const ElementType type = type_of(spec);
    const std::string path(text.substr(dot));
    std::vector<Lane> lanes = lanes_at(type, path);
    if (lanes.empty())
      throw InputError("{} has no '{}'. It has {}.", type.name, one_line(path),
                       type.is_struct ? fmt::format("{}", fmt::join(members_of(type), ", "))
                                      : counted(type.lanes.size(), "number"));
    if (path.empty() && lanes.size() == 4 && order_.find('r') != std::string::npos)
      lanes = {lanes[order_.find('r')], lanes[order_.find('g')], lanes[order_.find('b')]};
    if (path.empty() && type.is_struct)
      std::tie(whole_struct, struct_type) = std::pair(&spec, type);
    for (const Lane& lane : lanes)
      numbers.push_back({spec.place, lane.offset, type.bytes, lane.scalar});
    count = std::min(count, memory_.region(spec).bytes / type.bytes);
    if (!size && spec.extent.height != 0 && spec.extent.total() == count) size = spec.extent;
  }

  const StepProgram& program_;
  const KernelArguments& memory_;
  size_t group_ = 0;
  std::string order_;
};

void require_member(const Selection& chosen) {
  if (chosen.whole_struct != nullptr)
    throw InputError("name a member of {}, as in {}{}. It has {}.", chosen.struct_type.name,
                     chosen.whole_struct->name, members_of(chosen.struct_type).back(),
                     fmt::join(members_of(chosen.struct_type), ", "));
}

void take_tint(Drawing& drawing, const Selection& chosen, bool is_coloured) {
  require_member(chosen);
  if (chosen.count < drawing.count)
    throw InputError("it has {}, and {} are drawn.", counted(chosen.count, "element"),
                     format_whole(drawing.count));
  if (chosen.numbers.size() > 4 || (is_coloured && chosen.numbers.size() < 3))
    throw InputError(
        "it has {} in an element, and must have {} to 4.{}",
        counted(chosen.numbers.size(), "number"), is_coloured ? 3 : 1,
        is_coloured ? " Add :3 to take plain numbers three at a time, or :rgba for packed bytes."
                    : "");
  drawing.tint = chosen.numbers;
  drawing.tint.resize(std::min<size_t>(drawing.tint.size(), 3));
  drawing.is_coloured = is_coloured;
  drawing.range = chosen.range;
  const Scalar& scalar = drawing.tint.front().scalar;
  if (is_coloured && !drawing.range)
    drawing.range = {0, scalar.is_real() ? 1.0 : (scalar.bytes == 2 ? 65535.0 : 255.0)};
}

Drawing drawing_named(const StepProgram& program, const KernelArguments& memory,
                      const std::string& text) {
  Selection chosen(program, memory, text);
  Drawing drawing{.count = chosen.count, .name = std::string(split(text, ':').front())};
  const bool looks_like_pixels =
      chosen.whole_struct == nullptr &&
      (chosen.numbers.size() == 1 || chosen.numbers.front().scalar.bytes == 1);
  for (const BuiltStep& step : program.frame_steps()) {
    const Range global = step.build->global;
    if (!chosen.size && looks_like_pixels && global.dimensions() == 2 &&
        global.total() == chosen.count)
      chosen.size = global;
  }
  if (chosen.count == 0 || chosen.count > gibi)
    throw InputError("it must have from 1 to 1Gi elements.");
  if (chosen.size && !chosen.is_points) {
    if (chosen.size->dimensions() != 2 || chosen.size->total() > chosen.count)
      throw InputError("its {} make no picture of {}. Give a size such as NAME:512x512.",
                       counted(chosen.count, "element"), chosen.size->name());
    drawing.picture = {static_cast<int>(chosen.size->width), static_cast<int>(chosen.size->height)};
    drawing.count = chosen.size->total();
    take_tint(drawing, chosen, chosen.numbers.size() > 2);
    return drawing;
  }
  if (chosen.whole_struct != nullptr) chosen.pick(likely_position(chosen.struct_type));
  if (chosen.numbers.size() < 2 || chosen.numbers.size() > 4) {
    require_member(chosen);
    throw InputError(
        "it has {0} in an element, and a position has 2 to 4. Give {1}:3 to take them three at a "
        "time, X,Y,Z for "
        "a buffer on each axis, or {1}:WxH for a picture.",
        counted(chosen.numbers.size(), "number"), one_line(drawing.name));
  }
  if (chosen.range) throw InputError("a range is for a picture, or for --heat.");
  drawing.position = chosen.numbers;
  drawing.position.resize(std::min<size_t>(drawing.position.size(), 3));
  return drawing;
}

// The first that can be drawn: of those that are written before the others, and by their names.
Drawing likely_drawing(const StepProgram& program, const KernelArguments& memory) {
  std::vector<ArgumentSpec> specs = program.arguments;
  std::ranges::stable_sort(specs, {}, [&](const ArgumentSpec& spec) {
    return std::pair(program.signature.parameters[spec.place].read_only,
                     !contains_any_case(spec.name, "pos"));
  });
  for (const ArgumentSpec& spec : specs) {
    try {
      return drawing_named(program, memory, spec.name);
    } catch (const InputError&) {
      continue;
    }
  }
  throw InputError(
      "no argument is plainly a list of points or a picture. Name one with --draw: as NAME:3 for "
      "points "
      "of three plain numbers, as X,Y,Z for a buffer on each axis, or as NAME:WxH for a picture.");
}

std::string reading_of(const DrawnNumber& number, size_t source) {
  const std::string address = fmt::format("(__global const {}*)(from{} + (size_t)i * {} + {})",
                                          number.scalar.name, source, number.stride, number.offset);
  return number.scalar.name == "half" ? fmt::format("vload_half(0, {})", address)
                                      : fmt::format("((float)*{})", address);
}

}  // namespace

std::vector<size_t> Drawing::places() const {
  std::vector<size_t> found;
  for (const DrawnNumbers* numbers : {&position, &tint}) {
    for (const DrawnNumber& number : *numbers) {
      if (std::ranges::count(found, number.place) == 0) found.push_back(number.place);
    }
  }
  return found;
}

Defines Drawing::macros() const {
  const std::vector<size_t> sources = places();
  const auto reading = [&](const DrawnNumbers& numbers, size_t index) {
    if (index >= numbers.size()) return std::string("0.0f");
    return reading_of(numbers[index],
                      std::ranges::find(sources, numbers[index].place) - sources.begin());
  };
  Defines list{{"TINTS", std::to_string(tint.size())}, {"COLOURED", is_coloured ? "1" : "0"}};
  for (size_t axis = 0; axis < 3; ++axis) {
    list.emplace_back(fmt::format("DRAWN_{}", "XYZ"[axis]), reading(position, axis));
    list.emplace_back(fmt::format("TINT_{}", axis), reading(tint, axis));
  }
  return list;
}

Drawing drawing_of(const StepProgram& program, const KernelArguments& memory) {
  const Job& job = program.job;
  const auto blamed = [](std::string_view flag, const std::string& text, const auto& work) {
    try {
      work();
    } catch (const InputError& error) {
      throw InputError("{} {}: {}", flag, one_line(text), error.what());
    }
  };
  Drawing drawing;
  if (job.draw.empty()) drawing = likely_drawing(program, memory);
  if (!job.draw.empty())
    blamed("--draw", job.draw, [&] { drawing = drawing_named(program, memory, job.draw); });
  const std::string tint = job.heat + job.colour;
  if (tint.empty()) return drawing;
  blamed(job.heat.empty() ? "--colour" : "--heat", tint, [&] {
    if (drawing.is_picture())
      throw InputError(
          "'{0}' is drawn as a picture, which has its own colours. For points, give --draw "
          "{0}:points.",
          drawing.name);
    take_tint(drawing, Selection(program, memory, tint), job.heat.empty());
    if (drawing.places().size() > most_sources)
      throw InputError("at most {} buffers can be drawn from.", most_sources);
  });
  return drawing;
}

}  // namespace embers
