#include "demo/scenes/size_cache.hpp"

#include <fmt/format.h>

#include <bit>
#include <nlohmann/json.hpp>
#include <string>

#include "base/files/input_file.hpp"
#include "base/files/output_file.hpp"
#include "base/log.hpp"
#include "base/numbers.hpp"
#include "base/system/system.hpp"
#include "demo/settings/settings_fields.hpp"

namespace embers {

SizeCache::SizeCache(const DeviceFacts& device, const ProgramSpec& spec, uint64_t particles)
    : max_local_size_(device.max_local_size) {
  const std::filesystem::path folder = user_cache_folder();
  if (folder.empty()) return;
  const std::string key =
      fmt::format("{}\n{}\n{}\n{}\n{}", device.identity(), std::bit_width(particles),
                  name_of(spec.build), spec.options, source_identity(spec));
  path_ =
      folder / "embers" / fmt::format("local-sizes-{:016x}.json", std::hash<std::string>()(key));
}

TunedSizes SizeCache::load() const try {
  const Json entry = Json::parse(read_file(path_, 4 * kibi));
  TunedSizes sizes;
  for (const auto& kernel : entry.get_ref<const Json::object_t&>()) {
    const size_t size = kernel.second;
    if (size > 0 && size <= max_local_size_) sizes[kernel.first] = size;
  }
  return sizes;
} catch (const std::exception&) {
  return {};
}

void SizeCache::store(std::span<const KernelSweep> sweeps) const try {
  if (path_.empty()) throw Error("there is no home folder.");
  std::filesystem::create_directories(path_.parent_path());
  write_file(path_, Json(winners_of(sweeps)).dump() + "\n");
} catch (const std::exception& error) {
  log_message(fmt::format("the sweep's result is not cached: {}", error.what()));
}

TunedSizes winners_of(std::span<const KernelSweep> sweeps) {
  TunedSizes sizes;
  for (const KernelSweep& sweep : sweeps) {
    if (sweep.winner) sizes[sweep.kernel] = sweep.best()->size.x;
  }
  return sizes;
}

}  // namespace embers
