#include <fmt/ranges.h>

#include "base/files/output_file.hpp"
#include "base/text.hpp"
#include "kernel/job/job_file.hpp"
#include "kernel/source/syntax.hpp"
#include "kernel/worker/job_builds.hpp"
#include "program/layer/debug_options.hpp"
#include "program/replay/replay.hpp"

namespace embers {
namespace {

namespace fs = std::filesystem;

// Empty for an argument that has none.
fs::path file_of(std::string_view spec) {
  const size_t at = spec.find(":@");
  return at == std::string_view::npos || spec.starts_with("bytes:") ? "" : spec.substr(at + 2);
}

// The job runs in another folder, and its experiments may well draw a warning.
std::string portable_options(std::string given, const fs::path& working_folder,
                             std::vector<fs::path>& folders) {
  std::ranges::replace_if(
      given, [](char letter) { return letter == '\n' || letter == '\t' || letter == '\r'; }, ' ');
  std::vector<std::string> words;
  for (const std::string_view word : split(given, ' ')) {
    const bool continues =
        !words.empty() && (words.back() == "-I" || std::ranges::count(words.back(), '"') % 2 == 1);
    if (continues) words.back() += fmt::format("{}{}", words.back() == "-I" ? "" : " ", word);
    if (!continues && !word.empty() && word != "-Werror") words.emplace_back(word);
  }
  for (std::string& word : words) {
    if (!word.starts_with("-I")) continue;
    std::erase(word, '"');
    folders.push_back((working_folder / word.substr(2)).lexically_normal());
    // Few drivers take a space in any form. Plain includes are expanded anyway.
    word = folders.back().string().find(' ') == std::string::npos ? "-I" + folders.back().string()
                                                                  : "";
  }
  folders.push_back(working_folder);
  return fmt::format("{}", fmt::join(words, " "));
}

// As numbers, if they give the same bytes again.
std::string value_spec(std::string_view bytes, const std::optional<ElementType>& type) {
  if (type && !type->is_struct && type->bytes == bytes.size()) {
    std::vector<std::string> numbers;
    for (const Lane& lane : type->lanes)
      numbers.push_back(lane.scalar.text_at(&bytes[lane.offset]));
    std::string spec = fmt::format("{}:{}", type->name, fmt::join(numbers, ","));
    try {
      if (parse_argument(spec).value == bytes) return spec;
    } catch (const InputError&) {
      // NaN, for one.
    }
  }
  return bytes_spec(bytes);
}

std::string argument_spec(const Capture::Argument& argument, const KernelParameter& parameter,
                          const Signature& signature) {
  const std::string& spec = argument.spec;
  using Kind = ArgumentSpec::Kind;
  const std::optional<ElementType> type = find_element_type(parameter.type, signature.types);
  if (spec.starts_with("bytes:")) {
    const std::string_view bytes = std::string_view(spec).substr(6);
    if (parameter.kind == Kind::value) return value_spec(bytes, type);
    if (bytes.find_first_not_of('\0') == std::string_view::npos) return "null";
    throw Error("'{}' is a pipe, a queue, or memory from one of the driver's extensions.",
                parameter.name);
  }
  if (spec.starts_with("sub:"))
    return "sub:" + signature.parameters.at(std::stoul(spec.substr(4))).name;
  if (spec.starts_with("local:") && parameter.kind == Kind::buffer) return "null";
  const fs::path file = file_of(spec);
  if (spec.starts_with("image:")) {
    const std::vector<std::string_view> words = split(spec, ':');
    const auto number = [&](size_t at) {
      return static_cast<uint32_t>(parse_count(words.at(at), 0, UINT32_MAX));
    };
    return fmt::format("image:{}:{}:@{}", PixelFormat{number(1), number(2)}.name(), words.at(3),
                       file.string());
  }
  if (!spec.starts_with("buffer:")) return spec;
  const size_t count = divide_up(fs::file_size(file), type ? type->bytes : 1);
  for (const fs::path& path : {file, fs::path(argument.result)}) {
    if (type && !path.empty()) fs::resize_file(path, count * type->bytes);
  }
  return fmt::format("buffer:{}:{}:@{}", !type ? "uchar" : (type->is_struct ? "auto" : type->name),
                     count, file.string());
}

Job::List results_of(const Capture& capture, std::span<const KernelParameter> parameters) {
  Job::List results;
  for (size_t i = 0; i < parameters.size() && capture.has_results; ++i) {
    const auto& [spec, result] = capture.arguments[i];
    bool is_written = !parameters[i].read_only;
    for (size_t other = 0; other < parameters.size(); ++other)
      is_written |=
          !parameters[other].read_only && capture.arguments[other].spec == fmt::format("sub:{}", i);
    if (is_written && !file_of(spec).empty())
      results.push_back(fmt::format("{}={}", parameters[i].name,
                                    result.empty() ? file_of(spec).string() : result));
  }
  return results;
}

bool defines_kernel(const Job::Unit& unit, std::string_view kernel) try {
  Source(preprocess(unit.file->source, unit.build_options, {})).kernel(kernel);
  return true;
} catch (const Error&) {
  return false;
}

// The one that defines the kernel, or else one that names it.
size_t own_unit(const Capture& capture, const std::string& kernel) {
  const auto merit = [&](const Capture::Unit& captured) {
    const Job::Unit unit = unit_from(captured, "", capture.working_folder);
    return std::pair(defines_kernel(unit, kernel), unit.file->mentions(kernel));
  };
  if (capture.units.size() == 1) return 0;
  return static_cast<size_t>(std::ranges::max_element(capture.units, {}, merit) -
                             capture.units.begin());
}

}  // namespace

Job::Unit unit_from(const Capture::Unit& unit, const std::string& name,
                    const fs::path& working_folder) {
  std::vector<fs::path> folders;
  std::string options = portable_options(unit.options, working_folder, folders);
  return {std::make_shared<KernelFile>(expand_kernel(name, unit.source, folders, unit.headers)),
          std::move(options)};
}

Replay replay_of(const Capture& capture, const std::string& kernel, const ClContext& context) {
  Job job{.entry = kernel, .global = capture.global, .local = capture.local};
  if (capture.offset.find_first_not_of("0x") != std::string::npos) job.offset = capture.offset;
  if (const double limit_s = std::ceil(capture.ms / 200); limit_s > job.time_limit_s())
    job.time_limit = fmt::format("{}", limit_s);
  const size_t own = own_unit(capture, kernel);
  for (size_t i = 0; i < capture.units.size(); ++i) {
    Job::Unit unit =
        unit_from(capture.units[i], i == own ? kernel + ".cl" : fmt::format("unit-{}.cl", i + 1),
                  capture.working_folder);
    if (i == own) std::tie(job.kernel, job.build_options) = std::tie(unit.file, unit.build_options);
    if (i != own) job.units.push_back(std::move(unit));
  }

  JobBuilds builds(context);
  builds.versions = {job};
  const Signature signature = builds.signature();
  if (signature.parameters.size() != capture.arguments.size())
    throw Error("it builds with other parameters than it had in the program.");
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const KernelParameter& parameter = signature.parameters[i];
    job.arguments.push_back(fmt::format("{}={}", parameter.name,
                                        argument_spec(capture.arguments[i], parameter, signature)));
  }
  check_job(job);
  return {job, results_of(capture, signature.parameters)};
}

Job without_debug_options(Job job) {
  const auto clear = [](std::string& options) {
    std::vector<std::string_view> words = split(options, ' ');
    std::erase_if(words, layer::turns_optimiser_off);
    options = fmt::format("{}", fmt::join(words, " "));
  };
  clear(job.build_options);
  for (Job::Unit& unit : job.units) clear(unit.build_options);
  return job;
}

// The data has a folder of its own, which is private before anything goes into it.
fs::path keep_job(Job job, const fs::path& folder) {
  if (fs::create_directories(folder)) fs::permissions(folder, fs::perms::owner_all);
  std::string name = job.entry.substr(0, 100);
  std::ranges::replace_if(name, std::not_fn(is_name_letter), '_');
  const auto is_taken = [&](const std::string& stem) {
    return fs::exists(fs::symlink_status(folder / (stem + ".json"))) ||
           fs::exists(fs::symlink_status(folder / (stem + "-data")));
  };
  std::string stem = name;
  for (int copy = 2; is_taken(stem) || !fs::create_directory(folder / (stem + "-data")); ++copy)
    stem = fmt::format("{}-{}", name, copy);
  const fs::path data = folder / (stem + "-data");
  try {
    fs::permissions(data, fs::perms::owner_all);
    for (std::string& text : job.arguments) {
      const fs::path from = file_of(text);
      if (from.empty()) continue;
      const std::string file = fmt::format("{}.bin", argument_name(text));
      fs::copy_file(from, data / file);
      text = fmt::format("{}:@{}-data/{}", text.substr(0, text.find(":@")), stem, file);
    }
    write_file(data / "job", job_text(job));
    fs::permissions(data / "job", fs::perms::owner_read | fs::perms::owner_write);
    fs::rename(data / "job", folder / (stem + ".json"));
  } catch (const std::exception&) {
    fs::remove_all(data);
    throw;
  }
  return folder / (stem + ".json");
}

void remove_files(const Capture& capture) {
  std::error_code ignored;
  for (const auto& [spec, result] : capture.arguments) {
    fs::remove(file_of(spec), ignored);
    fs::remove(result, ignored);
  }
}

}  // namespace embers
