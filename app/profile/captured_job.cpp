#include "profile/captured_job.hpp"

#include <fmt/ranges.h>

#include "core/output_file.hpp"
#include "core/text.hpp"
#include "jobs/job_file.hpp"
#include "jobs/worker/job_builds.hpp"
#include "layer/debug_options.hpp"
#include "layer/records.hpp"

namespace embers {
namespace {

namespace fs = std::filesystem;

std::span<const std::string> specs_of(const Capture& capture) {
  return std::span(capture.texts).subspan(layer::first_argument);
}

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

std::string argument_spec(const std::string& spec, const KernelParameter& parameter,
                          const Signature& signature) {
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
  if (!spec.starts_with("buffer:")) return spec;
  const fs::path file = file_of(spec);
  if (type) fs::resize_file(file, round_up(fs::file_size(file), type->bytes));
  return fmt::format("buffer:{}:@{}", !type ? "uchar" : (type->is_struct ? "auto" : type->name),
                     file.string());
}

}  // namespace

Job job_from(const Capture& capture, const std::string& kernel, const ClContext& context) {
  const std::vector<std::string>& texts = capture.texts;
  std::vector<fs::path> folders;
  Job job{.build_options =
              portable_options(texts[layer::options], texts[layer::working_folder], folders),
          .entry = kernel,
          .global = texts[layer::global],
          .local = texts[layer::local]};
  if (texts[layer::offset].find_first_not_of("0x") != std::string::npos)
    job.offset = texts[layer::offset];
  if (const double limit_s = std::ceil(capture.ms / 200); limit_s > job.time_limit_s())
    job.time_limit = fmt::format("{}", limit_s);
  job.kernel =
      std::make_shared<KernelFile>(expand_kernel(kernel + ".cl", texts[layer::source], folders));

  JobBuilds builds(context, false);
  builds.versions = {job};
  const Signature signature = builds.signature();
  if (signature.parameters.size() != specs_of(capture).size())
    throw Error("it builds with other parameters than it had in the program.");
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const KernelParameter& parameter = signature.parameters[i];
    job.arguments.push_back(fmt::format("{}={}", parameter.name,
                                        argument_spec(specs_of(capture)[i], parameter, signature)));
  }
  check_job(job);
  return job;
}

Job without_debug_options(Job job) {
  std::vector<std::string_view> words = split(job.build_options, ' ');
  std::erase_if(words, layer::turns_optimiser_off);
  job.build_options = fmt::format("{}", fmt::join(words, " "));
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
  for (const std::string& spec : specs_of(capture)) fs::remove(file_of(spec), ignored);
}

}  // namespace embers
