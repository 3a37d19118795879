#include "program/replay/fix_folder.hpp"

#include "base/files/input_file.hpp"
#include "base/files/output_file.hpp"
#include "kernel/job/job_file.hpp"
#include "program/replay/replay.hpp"

namespace embers {
namespace {

constexpr size_t most_files_seen = 5000;
constexpr int most_depth_searched = 3;

std::filesystem::path write_new(const std::filesystem::path& path, std::string_view bytes) {
  OutputFile file(path, OutputFile::IfTaken::renumber);
  file.write(bytes);
  return file.commit();
}

std::string digest_now(const layer::Swap& swap) {
  return unit_from({swap.source, swap.options}, "", swap.working_folder).file->digest();
}

}  // namespace

Job with_users_file(Job job, const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  std::error_code error;
  size_t seen = 0;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       !error && entry != end && ++seen < most_files_seen; entry.increment(error)) {
    if (entry.depth() >= most_depth_searched || entry->path().filename().string().starts_with('.'))
      entry.disable_recursion_pending();
    const std::string extension = lower_case(entry->path().extension().string());
    if (std::error_code unread;
        (extension != ".cl" && extension != ".ocl" && extension != ".clc") ||
        !entry->is_regular_file(unread))
      continue;
    try {
      KernelFile file = load_kernel_file(entry->path().lexically_proximate(fs::current_path()),
                                         job.kernel->folders);
      if (file.code != job.kernel->code) continue;
      job.kernel = std::make_shared<KernelFile>(std::move(file));
      break;
    } catch (const InputError&) {
      continue;
    }
  }
  return job;
}

std::filesystem::path keep_fix(const ProfiledKernel& kernel, const Job& original,
                               const std::string& device, const std::filesystem::path& folder) {
  const Fix& fix = kernel.fix.value().fix.value();
  std::filesystem::path path = keep_job(fix.job, folder);
  const Capture& capture = kernel.captures.front();
  if (capture.units.size() == 1 && capture.units.front().headers.empty()) {
    layer::Swap swap{kernel.name,
                     device,
                     capture.units.front().source,
                     capture.units.front().options,
                     fix.job.kernel->source,
                     {},
                     fix.plan,
                     capture.working_folder};
    for (const std::string& text : original.arguments) {
      const auto [name, spec] = split_assignment(text, "");
      swap.parameters.push_back({name, std::ranges::count(name_list("char", "short", "int", "long"),
                                                          spec.substr(0, spec.find(':'))) > 0});
    }
    std::tie(swap.digest, swap.launches, swap.total_ns) =
        std::tuple(digest_now(swap), static_cast<int64_t>(kernel.launches.count),
                   std::llround(kernel.launches.ms * 1e6));
    write_new(path.replace_extension(".swap"), swaps_text({swap}));
  }
  if (!fix.patch.is_for_files())
    write_new(path.replace_extension(".cl"), plain_source(fix.job.kernel->source));
  return write_new(path.replace_extension(".patch"), fix.patch.diff());
}

std::filesystem::path keep_joint_patch(const Profile& profile,
                                       const std::filesystem::path& folder) {
  Patch all;
  size_t count = 0;
  for (const ProfiledKernel& kernel : profile.kernels) {
    if (!kernel.fix || !kernel.fix->fix || !kernel.fix->fix->patch.is_for_files()) continue;
    all.add(kernel.fix->fix->patch);
    ++count;
  }
  return count < 2 ? "" : write_new(folder / "all.patch", all.diff());
}

std::vector<layer::Swap> load_swaps(const std::filesystem::path& folder,
                                    std::vector<Warning>& warnings) {
  namespace fs = std::filesystem;
  std::multimap<fs::file_time_type, fs::path, std::greater<>> files;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    if (entry.path().extension() == ".swap")
      files.emplace(entry.last_write_time(missing), entry.path());
  }
  if (files.empty())
    throw InputError("--with: {} {}. Make fixes with 'embers profile --fix DIR -- COMMAND...'.",
                     folder.string(),
                     fs::is_directory(folder, missing) ? "has no .swap file" : "is not a folder");
  std::vector<layer::Swap> swaps;
  for (const auto& [time, path] : files) {
    const std::string text = read_file(path, max_job_bytes);
    layer::SwapText reader(text);
    layer::Swap swap;
    reader.exchange(swap);
    if (reader.format > layer::swap_format)
      throw InputError(
          "--with: {} has format {}, and this Embers reads format {}. Use a newer Embers.",
          path.string(), reader.format, layer::swap_format);
    if (!reader.is_sound || !reader.is_at_end())
      throw InputError(
          "--with: {} is damaged, or an editor has changed it. Make it again with --fix.",
          path.string());
    if (digest_now(swap) == swap.digest) {
      swaps.push_back(std::move(swap));
    } else {
      warnings.push_back(
          {"fix-unused", fmt::format("The fix of {} was not used, as a file that its source "
                                     "includes has changed or moved. Make it again with --fix.",
                                     one_line(swap.kernel))});
    }
  }
  return swaps;
}

std::string swaps_text(std::vector<layer::Swap> swaps) {
  layer::SwapText writer;
  for (layer::Swap& swap : swaps) writer.exchange(swap);
  return writer.written;
}

void tell_of_swaps(std::span<const layer::Swap> swaps, Profile& profile) {
  std::set<std::string> told;
  for (const layer::Swap& swap : swaps) {
    if (!told.insert(swap.kernel).second) continue;
    const auto kernel = std::ranges::find_if(profile.kernels, [&](const ProfiledKernel& own) {
      return own.name == swap.kernel && own.swapped > 0;
    });
    if (kernel != profile.kernels.end()) {
      kernel->unfixed = {static_cast<uint64_t>(swap.launches), 0,
                         static_cast<double>(swap.total_ns) / 1e6};
      continue;
    }
    const bool has_run =
        std::ranges::count(profile.kernels, swap.kernel, &ProfiledKernel::name) > 0;
    profile.warnings.push_back(
        {"fix-unused",
         fmt::format("The fix of {} was not used: {}.", one_line(swap.kernel),
                     has_run ? "its source, its build options or the device is another now, or the "
                               "fix's assumptions held in no launch"
                             : "the program launched no such kernel")});
  }
}

}  // namespace embers
