#include "kernel/job/job_file.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/files/input_file.hpp"
#include "base/files/output_file.hpp"
#include "base/text.hpp"
#include "kernel/arguments/element_type.hpp"

namespace embers {
namespace {

std::string scalar_text(const Json& value) {
  if (value.is_structured()) throw InputError("it takes text or a number.");
  return as_flag_text(value);
}

Job::List list_of(const Json& value) {
  Job::List list;
  for (const Json& entry : value.is_array() ? value : Json::array({value}))
    list.push_back(scalar_text(entry));
  return list;
}

Json lines_of(std::string_view source) {
  Json lines = Json::array();
  while (!source.empty()) {
    const std::string_view line = source.substr(0, source.find('\n'));
    lines.push_back(line);
    source.remove_prefix(std::min(line.size() + 1, source.size()));
  }
  return lines;
}

std::string source_of(const Json& lines) {
  std::string source;
  for (const std::string& line : list_of(lines)) source += line + "\n";
  return source;
}

Job::Unit unit_of(const Json& entry) {
  if (!entry.is_object() || !entry.contains("source"))
    throw InputError("each has a 'source', and may have a 'name' and 'build_options'.");
  return {std::make_shared<KernelFile>(kernel_file_of(
              scalar_text(entry.value("name", Json("unit.cl"))), source_of(entry["source"]))),
          scalar_text(entry.value("build_options", Json("")))};
}

// A captured buffer of float3 and the like has its padding, but was once saved without a count.
void count_captured_triples(Job& job) {
  for (std::string& text : job.arguments) {
    const size_t at = text.find("3:@");
    const size_t start = text.find("=buffer:");
    if (at == std::string::npos || start > at || text.find("-data/", at) == std::string::npos ||
        !text.ends_with(".bin"))
      continue;
    const auto type = find_element_type(text.substr(start + 8, at - start - 7));
    std::error_code missing;
    const uintmax_t bytes = std::filesystem::file_size(text.substr(at + 3), missing);
    if (type && !missing) text.insert(at + 1, fmt::format(":{}", bytes / type->bytes));
  }
}

void read_field(Job& job, const std::string& key, const Json& value) {
  std::vector<std::string_view> keys{"format", "kernel",        "source",
                                     "build",  "build_options", "units"};
  if (key == "units") {
    for (const Json& entry : value) job.units.push_back(unit_of(entry));
    return;
  }
  if (key == "build" || key == "build_options") {
    if (key == "build") job.build = parse_name<Build>(scalar_text(value));
    if (key != "build") job.build_options = trim(scalar_text(value));
    return;
  }
  for (const JobField& field : job_fields()) {
    keys.emplace_back(field.key);
    if (key != field.key) continue;
    if (field.one != nullptr) job.*field.one = trim(scalar_text(value));
    if (field.many != nullptr) job.*field.many = list_of(value);
    return;
  }
  throw InputError("a job has no such key. {}", suggest(key, keys));
}

}  // namespace

Json to_json(const Job& job) {
  Json object = {
      {"format", job_format}, {"kernel", job.kernel->name()}, {"build", name_of(job.build)}};
  if (!job.build_options.empty()) object["build_options"] = job.build_options;
  for (const JobField& field : job_fields()) {
    if (field.one != nullptr && !(job.*field.one).empty()) object[field.key] = job.*field.one;
    if (field.many != nullptr && !(job.*field.many).empty()) object[field.key] = job.*field.many;
  }
  object["source"] = lines_of(job.kernel->source);
  for (const auto& [file, options] : job.units)
    object["units"].push_back(
        {{"name", file->name()}, {"build_options", options}, {"source", lines_of(file->source)}});
  return object;
}

std::string job_text(const Job& job) {
  return to_json(job).dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Job parse_job(std::string_view text, const std::filesystem::path& folder) {
  const Json object = parse_json(text);
  if (!object.is_object()) throw InputError("a job is one JSON object, as --save-job writes it.");
  Job job;
  std::string format;
  std::string kernel;
  std::optional<std::string> source;
  for (const auto& entry : object.items()) {
    if (canonical_name(entry.key()) == "format") format = trim(scalar_text(entry.value()));
  }
  if (format.empty() || object.contains("device"))
    throw InputError("it is not a job. Make one with --save-job.");
  if (format != std::to_string(job_format))
    throw InputError("it has format {}, and this Embers reads format {}. Use a newer Embers.",
                     one_line(format, 20), job_format);
  for (const auto& entry : object.items()) {
    const std::string key = canonical_name(entry.key());
    try {
      if (key == "kernel") {
        kernel = trim(scalar_text(entry.value()));
      } else if (key == "source") {
        source = source_of(entry.value());
      } else if (key != "format") {
        read_field(job, key, entry.value());
      }
    } catch (const InputError& error) {
      throw InputError("{}: {}", one_line(entry.key(), 40), error.what());
    }
  }
  if (kernel.empty() || (job.global.empty() && job.steps.empty()))
    throw InputError("a job needs the keys 'kernel' and 'global'.");
  job.kernel = std::make_shared<KernelFile>(source ? kernel_file_of(kernel, *source)
                                                   : load_kernel_file(folder / kernel));
  job.visit_files([&](std::filesystem::path& path) { path = folder / path; });
  count_captured_triples(job);
  return job;
}

Job load_job(const std::filesystem::path& path) {
  const std::string text = read_file(path, max_job_bytes);
  try {
    return parse_job(text, path.parent_path());
  } catch (const InputError& error) {
    throw InputError("cannot take a job from {}: {}", path.string(), error.what());
  }
}

std::vector<std::string> save_job(Job job, const std::filesystem::path& path) {
  std::vector<std::string> files;
  job.visit_files([&](std::filesystem::path& file) {
    file = std::filesystem::absolute(file).lexically_normal().lexically_proximate(
        std::filesystem::absolute(path).lexically_normal().parent_path());
    files.push_back(file.generic_string());
  });
  write_file(path, job_text(job));
  return files;
}

}  // namespace embers
