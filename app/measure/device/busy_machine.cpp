#include "measure/device/busy_machine.hpp"

#include <nlohmann/json.hpp>
#include <thread>

#include "base/error.hpp"
#include "base/files/input_file.hpp"
#include "base/files/json.hpp"
#include "base/files/output_file.hpp"
#include "base/numbers.hpp"
#include "base/system/system.hpp"

namespace embers {
namespace {

constexpr int record_format = 1;
constexpr double enough_share = 0.75;
constexpr double fading =
    0.97;  // with each run, so that a machine which is slower for good stops warning

std::filesystem::path record_path(const DeviceFacts& device) {
  if (user_cache_folder().empty()) throw Error("there is no home folder.");
  return user_cache_folder() / "embers" /
         fmt::format("ceiling-{:016x}.json", std::hash<std::string>()(device.identity()));
}

}  // namespace

std::string doubt_about(const DeviceFacts& device, const ArithmeticRun& run) {
  if (run.gflops < enough_share * run.record_gflops)
    return fmt::format("it gave {} GFLOP/s, and has given {} before", three_digits(run.gflops),
                       three_digits(run.record_gflops));
  const auto cores =
      std::min(device.compute_units, std::max(std::thread::hardware_concurrency(), 1U));
  if (device.type == DeviceType::cpu && run.cores < 0.65 * cores)
    return fmt::format("Embers had {:.0f}% of the CPU", 100 * run.cores / cores);
  if (run.ms.min < enough_share * run.ms.median)
    return fmt::format("one kernel took from {} to {}", format_duration(run.ms.min),
                       format_duration(run.ms.max));
  return "";
}

double best_gflops_seen(const DeviceFacts& device) try {
  return Json::parse(read_file(record_path(device), kibi)).at("gflops");
} catch (const std::exception&) {
  return 0;
}

void remember_gflops(const DeviceFacts& device, double gflops) try {
  const std::filesystem::path path = record_path(device);
  std::filesystem::create_directories(path.parent_path());
  write_file(path, Json{{"format", record_format},
                        {"gflops", std::max(gflops, fading * best_gflops_seen(device))}}
                           .dump() +
                       "\n");
} catch (const std::exception&) {
  return;  // the next run has only its own signs to go by
}

}  // namespace embers
