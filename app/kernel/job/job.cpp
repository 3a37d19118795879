#include "kernel/job/job.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/text.hpp"
#include "kernel/arguments/argument_spec.hpp"
#include "kernel/job/declared.hpp"
#include "kernel/job/step.hpp"
#include "kernel/job/tuning_space.hpp"

namespace embers {
namespace {

constexpr size_t most_entries = 256;
constexpr size_t most_letters = 4096;

using FieldUse = JobField::Use;

constexpr auto job_table = std::to_array<JobField>({
    {"entry", "--entry", "NAME", "The __kernel to run, if the --kernel file has several",
     &Job::entry},
    {"global", "--global", "X[xY[xZ]]", "Its global size; with this, no scene is run",
     &Job::global},
    {"local_size", "--local-size", "", "", &Job::local},
    {"offset", "--offset", "X[xY[xZ]]", "Its global offset", &Job::offset},
    {"pad", "--pad", "", "Round the global size up to each local size; the kernel must guard",
     &Job::pad},
    {"arguments", "--arg", "[NAME=]SPEC",
     "Each argument, such as int:5 or buffer:float:1Mi:random. Give none to see a list", nullptr,
     &Job::arguments},
    {"defines", "-D", "NAME[=VALUE]", "A macro; sizes and arguments may use its name too", nullptr,
     &Job::defines},
    {"tune", "--tune", "NAME=V1,V2,...", "Also search these values of a macro", nullptr,
     &Job::tuned, FieldUse::tuning},
    {"restrict", "--restrict", "CONDITION",
     "Tune only where this holds, such as 'TILE % EACH == 0'", nullptr, &Job::restrictions,
     FieldUse::tuning},
    {"expect", "--expect", "NAME=F.npy", "Check an output against this file", nullptr,
     &Job::expected, FieldUse::measuring},
    {"tolerance", "--tolerance", "SHARE",
     "By which two reals may differ and count as the same (0.0001 for floats)", &Job::tolerance},
    {"time_limit", "--time-limit", "SECONDS", "For one run of the kernel (10)", &Job::time_limit},
    {"bytes", "--bytes", "N", "Bytes that one launch reads and writes, for the roofline",
     &Job::bytes},
    {"flops", "--flops", "N", "Its floating-point operations", &Job::flops},
    {"start", "--start", "STEP", "A kernel to run once, before the first frame", nullptr,
     &Job::starts},
    {"steps", "--step", "STEP", "Each kernel of a frame in turn, such as 'blur times=2 swap=a,b'",
     nullptr, &Job::steps},
    {"repeat", "--repeat", "N", "Run all the steps this many times in each frame (1)", &Job::repeat,
     nullptr, FieldUse::watching},
    {"sliders", "--slider", "'NAME VALUE LEAST MOST'", "Give that argument a slider", nullptr,
     &Job::sliders, FieldUse::watching},
    {"draw", "--draw", "NAME", "The argument to draw, as points or as a picture", &Job::draw,
     nullptr, FieldUse::watching},
    {"heat", "--heat", "NAME[:LOW,HIGH]",
     "The argument that picks each point's colour from the palette", &Job::heat, nullptr,
     FieldUse::watching},
    {"colour", "--colour", "NAME", "The argument that has each point's red, green and blue",
     &Job::colour, nullptr, FieldUse::watching},
});

}  // namespace

std::span<const JobField> job_fields() { return job_table; }

std::pair<std::string, std::string> split_assignment(std::string_view text, std::string_view form) {
  const size_t equals = text.find('=');
  const std::string_view name = trim(text.substr(0, equals));
  if (equals == std::string_view::npos || name.empty() ||
      !std::ranges::all_of(name, is_name_letter) ||
      std::isdigit(static_cast<unsigned char>(name[0])) != 0 ||
      text.find_first_of("\r\n") != std::string_view::npos)
    throw InputError("'{}' is not {}.", one_line(text), form);
  return {std::string(name), std::string(trim(text.substr(equals + 1)))};
}

void override_list(Job::List& list, const Job::List& values) {
  const auto key = [](std::string_view text) {
    const std::string_view name = trim(text.substr(0, text.find('=')));
    return std::ranges::all_of(name, is_name_letter) && text.find("==") == std::string_view::npos
               ? name
               : "";
  };
  std::erase_if(list, [&](const std::string& entry) {
    return std::ranges::any_of(values, [&](const std::string& value) {
      return key(value).empty() || key(value) == key(entry);
    });
  });
  list.insert(list.end(), values.begin(), values.end());
}

void override_job(Job& job, const Job& flags) {
  const auto first_word = [](std::string_view text) { return take_word(text); };
  if (!flags.starts.empty()) job.starts.clear();
  if (!flags.steps.empty()) job.steps.clear();
  if (!(flags.heat + flags.colour).empty()) job.heat = job.colour = "";
  std::erase_if(job.sliders, [&](const std::string& slider) {
    const std::string_view name = first_word(slider);
    return std::ranges::count(flags.sliders, name, first_word) > 0 ||
           std::ranges::count(flags.arguments, name, argument_name) > 0;
  });
  for (const JobField& field : job_table) {
    if (field.one != nullptr && !(flags.*field.one).empty()) job.*field.one = flags.*field.one;
    if (field.many != nullptr && field.many != &Job::sliders)
      override_list(job.*field.many, flags.*field.many);
  }
  job.sliders.insert(job.sliders.end(), flags.sliders.begin(), flags.sliders.end());
}

Job::List Job::all_arguments() const {
  List all = arguments;
  for (const Slider& slider : parse_sliders(sliders)) {
    std::erase_if(all, [&](const std::string& text) { return argument_name(text) == slider.name; });
    all.push_back(fmt::format("{}={}", slider.name, slider.initial));
  }
  return all;
}

Defines Job::fixed_defines() const {
  Defines list;
  for (const std::string& define : defines)
    list.push_back(split_assignment(define.find('=') == std::string::npos ? define + "=1" : define,
                                    "NAME or NAME=VALUE"));
  return list;
}

Names Job::names(const Defines& tuning) const {
  Names known;
  const auto add = [&](std::string_view name, std::string_view value) {
    int64_t number = 0;
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
    if (error == std::errc() && end == value.data() + value.size() && number != INT64_MIN)
      known[std::string(name)] = number;
  };
  for (std::string_view word : split(build_options, ' ')) {
    if (word.starts_with("-D")) word.remove_prefix(2);
    if (const auto parts = split(word, '='); parts.size() == 2) add(parts[0], parts[1]);
  }
  for (const auto& [name, value] : fixed_defines()) add(name, value);
  for (const auto& [name, value] : tuning) add(name, value);
  return known;
}

std::optional<LocalSize> Job::local_size(const Defines& tuning) const {
  if (local.empty() || canonical_name(local) == "auto") return std::nullopt;
  if (canonical_name(local) == "driver") return LocalSize{};
  const Range shape = evaluate_range(local, names(tuning));
  return LocalSize{shape.width, shape.height, shape.depth};
}

std::array<size_t, 3> Job::global_offset(const Defines& tuning) const {
  if (offset.empty()) return {};
  std::vector<size_t> sides = evaluate_sides(offset, names(tuning), 0);
  if (sides.size() != global_size(tuning).dimensions())
    throw InputError("'{}' must have as many dimensions as --global {}.", one_line(offset),
                     one_line(global));
  sides.resize(3);
  return {sides[0], sides[1], sides[2]};
}

Work Job::work() const {
  const auto count = [&](const std::string& text) {
    return text.empty() ? std::nullopt
                        : std::optional(evaluate_count(text, names(), 0, uint64_t{1} << 53));
  };
  return {count(bytes), count(flops)};
}

void Job::visit_files(const std::function<void(std::filesystem::path&)>& change) {
  for (const auto& [list, marker] :
       {std::pair{&arguments, std::string_view(":@")}, {&expected, "="}}) {
    for (std::string& text : *list) {
      const size_t at = text.find(marker);
      if (at == std::string::npos) continue;
      std::filesystem::path path = trim(text.substr(at + marker.size()));
      change(path);
      text = text.substr(0, at + marker.size()) + path.generic_string();
    }
  }
}

void check_job(const Job& job) {
  if (!job.kernel || (job.global.empty() && job.steps.empty())) {
    throw InputError(
        "to run any kernel, give --kernel F.cl and --global X, XxY or XxYxZ, with --entry and an "
        "--arg for each parameter; or give --job F.");
  }
  for (const JobField& field : job_table) {
    const Job::List values = field.one != nullptr ? Job::List{job.*field.one} : job.*field.many;
    if (values.size() > most_entries || std::ranges::any_of(values, [](const std::string& text) {
          return text.size() > most_letters;
        }))
      throw InputError("{}: the limit is {} values of {} letters.", field.flag, most_entries,
                       most_letters);
  }
  const auto check = [](std::string_view flag, const auto& read) {
    try {
      read();
    } catch (const InputError& error) {
      throw InputError("{}: {}", flag, error.what());
    }
  };
  check("-D", [&] { job.fixed_defines(); });
  const TuningSpace space(job);
  const Defines first = space.defines(space.points.front());
  if (!job.global.empty()) check("--global", [&] { job.global_size(first); });
  check("--local-size", [&] { job.local_size(first); });
  if (!job.global.empty()) check("--offset", [&] { job.global_offset(first); });
  check("--slider", [&] { parse_sliders(job.sliders); });
  steps_of(job, first);
  if (!job.heat.empty() && !job.colour.empty())
    throw InputError("--heat and --colour both give the colour. Keep one.");
  check("--pad", [&] { job.pads(); });
  check("--time-limit", [&] { job.time_limit_s(); });
  check("--tolerance", [&] { job.relative_tolerance(); });
  check("--bytes or --flops", [&] { job.work(); });
  for (const std::string& text : job.expected)
    check("--expect", [&] { split_assignment(text, "NAME=FILE"); });
}

}  // namespace embers
