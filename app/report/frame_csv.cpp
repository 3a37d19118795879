#include "report/frame_csv.hpp"

#include <fmt/format.h>

namespace embers {
namespace {

// Scripts may count columns, so the kernels of later scenes come after `steps`.
constexpr std::string_view kernel_before_steps = "sparks";

}  // namespace

FrameCsv::FrameCsv(const std::filesystem::path& path, std::vector<std::string_view> kernels)
    : file_(path), kernels_(std::move(kernels)) {
  std::string header =
      "frame,particles,local_size,items_per_work_item,state,build,interop,renderer";
  for (const TimingInfo& timing : timing_table) header += fmt::format(",{}_ms", timing.key);
  for (const std::string_view kernel : kernels_)
    header += fmt::format(",{}_ms{}", kernel, kernel == kernel_before_steps ? ",steps" : "");
  file_.write(header + ",counted\n");
}

void FrameCsv::add(const FrameClock& frame, const Resolved& resolved, bool counts) {
  std::string row = fmt::format("{},{},{},{},{},{},{},{}", frame.sample.number, resolved.particles,
                                local_size_name(resolved.local_size), resolved.items_per_work_item,
                                name_of(resolved.state), name_of(resolved.build),
                                name_of(resolved.interop), name_of(resolved.renderer));
  for (const TimingInfo& timing : timing_table)
    row += fmt::format(",{:.5f}", frame.sample.ms[timing.id]);
  for (const std::string_view kernel : kernels_) {
    double ms = 0;
    for (const Span& span : frame.spans) ms += span.kernel == kernel ? span.ms : 0;
    row += fmt::format(",{:.5f}", ms);
    if (kernel == kernel_before_steps) row += fmt::format(",{}", frame.sample.steps);
  }
  file_.write(row + (counts ? ",1\n" : ",0\n"));
}

}  // namespace embers
