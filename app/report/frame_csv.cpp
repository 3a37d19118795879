#include "report/frame_csv.hpp"

#include <fmt/format.h>

namespace embers {

FrameCsv::FrameCsv(const std::filesystem::path& path) : file_(path) {
  std::string header =
      "frame,particles,local_size,items_per_work_item,state,build,interop,renderer";
  for (const TimingInfo& timing : timing_table) header += fmt::format(",{}_ms", timing.key);
  file_.write(header + "\n");
}

void FrameCsv::add(const FrameSample& sample, const Resolved& resolved) {
  std::string row = fmt::format("{},{},{},{},{},{},{},{}", sample.number, resolved.particles,
                                local_size_name(resolved.local_size), resolved.items_per_work_item,
                                name_of(resolved.state), name_of(resolved.build),
                                name_of(resolved.interop), name_of(resolved.renderer));
  for (const double ms : sample.ms.values) row += fmt::format(",{:.5f}", ms);
  file_.write(row + "\n");
}

}  // namespace embers
