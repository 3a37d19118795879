#include "demo/run/carried_kernel.hpp"

#include "base/files/input_file.hpp"
#include "base/files/output_file.hpp"
#include "base/files/picture_file.hpp"
#include "base/files/png.hpp"
#include "demo/scenes/declarations.hpp"
#include "demo/scenes/job/job_scene.hpp"
#include "kernel/job/job_file.hpp"
#include "report/markdown.hpp"

namespace embers {
namespace {

// Nobody who posts a picture means to show their folders.
std::shared_ptr<const KernelFile> without_folders(const KernelFile& kernel) {
  std::string source;
  for (const SourceLine& line : source_lines(kernel.source)) {
    const size_t slash = line.text.rfind('/');
    source += line.is_mark && slash != std::string_view::npos
                  ? fmt::format("{}{}\n", line.text.substr(0, line.text.find('"') + 1),
                                line.text.substr(slash + 1))
                  : fmt::format("{}\n", line.text);
  }
  return std::make_shared<KernelFile>(kernel_file_of(kernel.name(), source));
}

std::filesystem::path plain_name(const std::string& text) {
  std::filesystem::path name = std::filesystem::path(text).filename();
  if (name.empty() || name == "." || name == "..")
    throw InputError("'{}' is not a file's name.", one_line(text));
  return name;
}

CarriedKernel unpack(std::span<const std::string_view> parcels) {
  const Json head = parse_json(parcels.front());
  if (head.at("format") != carried_format)
    throw InputError(
        "its kernel has format {}, and this Embers reads format {}. Use a newer Embers.",
        one_line(head["format"].dump()), carried_format);
  if (head.at("files").size() + 1 != parcels.size())
    throw InputError("this PNG is damaged or cut short.");
  const auto folder = std::make_shared<TemporaryFolder>();
  for (size_t i = 1; i < parcels.size(); ++i)
    write_file(folder->path() / plain_name(head["files"].at(i - 1)), parcels[i]);
  CarriedKernel carried;
  // Without a source of its own, a job would read one from the disk.
  if (head.contains("job") && !head["job"].contains("source"))
    throw InputError("its job has no source.");
  if (head.contains("job")) carried.job = parse_job(head["job"].dump());
  KernelFile kernel = carried.job ? *carried.job->kernel
                                  : kernel_file_of(plain_name(head.at("name")), head.at("source"));
  kernel.unpacked = folder;
  carried.kernel = std::make_shared<KernelFile>(std::move(kernel));
  if (!carried.job) return carried;
  carried.job->kernel = carried.kernel;
  carried.job->visit_files(
      [&](std::filesystem::path& path) { path = carried.kernel->data_file(path); });
  return carried;
}

}  // namespace

std::string CarriedKernel::text(std::string_view build_options) const {
  Job launch = job.value_or(Job());
  launch.visit_files([](std::filesystem::path& path) { path = path.filename(); });
  launch.build_options = trim(fmt::format("{} {}", launch.build_options, build_options));
  const std::string flags = job_flags(launch);
  std::string all =
      flags.empty() ? "" : fmt::format("// It ran with {}\n", one_line(flags, SIZE_MAX));
  const std::string_view source = kernel->source;
  all += source.starts_with("#line 1 ") ? source.substr(source.find('\n') + 1) : source;
  for (const Job::Unit& unit : launch.units)
    all += fmt::format("\n// Linked with it, and built with: {}\n{}",
                       one_line(unit.build_options, SIZE_MAX), unit.file->source);
  return all;
}

std::vector<std::string> parcels_of(const Settings& settings) {
  if (!settings.kernel) return {};
  std::vector<std::string> parcels(1);
  Json head = {{"format", carried_format}, {"files", Json::array()}};
  std::map<std::filesystem::path, std::filesystem::path> names;
  size_t room = max_carried_data_bytes;
  const auto pack = [&](std::filesystem::path& path) {
    const std::filesystem::path file = path;
    const auto [known, is_new] = names.try_emplace(file, file.filename());
    if (is_new &&
        std::ranges::count(names, file.filename(), &decltype(names)::value_type::second) > 1)
      known->second = fmt::format("{}-{}", names.size(), file.filename().string());
    path = known->second;
    if (std::error_code missing; !is_new || std::filesystem::file_size(file, missing) > room)
      return;
    room -= parcels.emplace_back(read_file(file, room)).size();
    head["files"].push_back(path.string());
  };
  if (settings.job) {
    Job job = settings.job->job;
    job.kernel = without_folders(*job.kernel);
    job.expected.clear();
    job.visit_files(pack);
    head["job"] = to_json(job);
  } else {
    head.update(
        {{"name", settings.kernel->name()}, {"source", without_folders(*settings.kernel)->source}});
    if (std::filesystem::path picture = declarations_of(settings.kernel.get()).picture;
        !picture.empty())
      pack(picture);
  }
  parcels.front() = report_text(head);
  return parcels;
}

std::optional<CarriedKernel> load_carried_kernel(const std::filesystem::path& path) try {
  if (std::error_code missing;
      !std::filesystem::is_regular_file(path, missing) || !is_png(read_start(path, 8)))
    return std::nullopt;
  const std::string bytes = read_file(path, max_picture_bytes);
  const std::vector<std::string_view> parcels = parcels_in_png(bytes);
  if (parcels.empty()) return std::nullopt;
  return unpack(parcels);
} catch (const Json::exception&) {
  throw InputError("cannot take a kernel from {}: it is damaged.", path.string());
} catch (const InputError& error) {
  throw InputError("cannot take a kernel from {}: {}", path.string(), error.what());
}

}  // namespace embers
