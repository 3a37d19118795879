// What every lab works with.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "labs/outcome.hpp"
#include "measure/device/program.hpp"
#include "measure/stopwatch.hpp"

namespace embers {

struct Variant {
  std::string name;
  std::string about;
  std::string source;
  double amount = 0;  // of work in one run; per second it gives the group's unit
  // Sets the variant up, just before its first run. It must spoil any output that it shares with
  // another, so that `verify` cannot pass on that one's work.
  std::function<Case()> prepare;
  std::vector<std::pair<std::string, uint64_t>> counts;
};

class Workbench {
 public:
  Workbench(const ClContext& device_context, const LabOptions& asked, Monitor& watcher,
            LabOutcome& results)
      : context(device_context), options(asked), monitor(watcher), outcome(results) {}

  // Verifies and times the variants against each other, as a new group of the outcome.
  void time(LabGroup group, const std::vector<Variant>& variants, double usual_seconds);

  // Launches, waits, and gives the kernel's time.
  double kernel_ms(const cl::Kernel& kernel, const cl::NDRange& global,
                   const cl::NDRange& local) const;

  // The host's time for `work` and a finish.
  template <class Calls>
  double host_ms(Calls work) const {
    const Stopwatch watch;
    work();
    context.queue.finish();
    return watch.elapsed_ms();
  }

  // The size asked for, or else `usual`. Throws InputError for the wrong shape or past `most`.
  Range size(Range usual, Range most) const;

  // Throws InputError unless the device has room for `copies` buffers of `bytes`.
  void require_room(uint64_t bytes, int copies) const;

  // These throw NotTimed, to skip the variant.
  void require_image(Range extent, const cl::ImageFormat& format) const;
  void require_image_buffer(size_t pixels) const;

  // `wanted`, halved until the kernel allows it. The outcome gets a warning if it had to be.
  size_t group_size(const cl::Kernel& kernel, size_t wanted) const;

  bool has_image_format(const cl::ImageFormat& format) const;
  bool on_cpu() const { return context.device.facts.type == DeviceType::cpu; }

  const ClContext& context;
  const LabOptions& options;
  Monitor& monitor;
  LabOutcome& outcome;
};

// A function of an embedded kernel file, with the comment above it.
std::string source_of(std::string_view file, std::initializer_list<std::string_view> functions);

// "2.1 times slower than", "1.3 times faster than", or within the noise "level with".
std::string against(const LabVariant& one, const LabVariant& other);
bool slower(const LabVariant& one, const LabVariant& other);

// The timed variant of a group with the least time; null if there is none.
const LabVariant* fastest(std::span<const LabVariant> variants);

}  // namespace embers
