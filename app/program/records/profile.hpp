// Where another program's time went, as plain data.
#pragma once

#include <map>

#include "base/files/kernel_file.hpp"
#include "kernel/explain/explanation.hpp"
#include "kernel/fix/fix_outcome.hpp"
#include "measure/device_facts.hpp"

namespace embers {

// Each moment counts as the first of these that is going on.
enum class Activity : uint8_t { kernels, transfers, builds, embers, waiting, other_calls, host };
constexpr auto names_of(Activity /*kind*/) {
  return name_list("kernels", "transfers", "builds", "embers", "waiting", "other_calls", "host");
}
using TimeSplit = std::array<double, names_of(Activity{}).size()>;

struct Amount {
  uint64_t count = 0;
  uint64_t bytes = 0;
  double ms = 0;

  void add(const Amount& more) {
    count += more.count;
    bytes += more.bytes;
    ms += more.ms;
  }
};

struct ProfiledDevice {
  std::string name;
  std::string platform;
  bool passes_over_gpu = false;
  uint64_t commands = 0;
  double ms = 0;
};

// A launch as the layer recorded it.
struct Capture {
  struct Argument {
    std::string spec;
    std::string result;  // the file with what the launch left in it, if it changed it
  };
  struct Unit {
    std::string source, options;
    Headers headers;
  };

  double ms = 0;
  std::string working_folder, global, local, offset;
  std::vector<Argument> arguments;
  std::vector<Unit> units;
  bool has_results = false;
  uint64_t values = 0;  // a hash of the arguments that are not memory
  double share = 1;     // of the kernel's time, that it stands for
};

struct ProfiledKernel {
  std::string name;
  size_t device = 0;
  Amount launches;
  Amount unoptimised;
  Stats ms;  // of those that were timed

  std::vector<Capture> captures;             // the most typical first
  std::array<uint64_t, 3> range_divisors{};  // of all its launches
  std::string not_replayed;                  // why
  std::string job;                           // its file, if it was kept
  std::optional<Explanation> explanation;
  std::optional<double> optimised_share;  // of its time, that it takes without the debug options
  std::optional<double> gpu_share;        // that it takes on the GPU

  std::optional<FixOutcome> fix;
  std::string patch;     // its file, if it was kept
  uint64_t swapped = 0;  // launches in which a fix ran in its place
  Amount unfixed;        // in the run that this fix was made from
};

struct ProfiledTransfer {
  std::string_view kind;
  Amount amount;
  double ceiling_gb_s = 0;  // 0 if it has none, or it was not measured
};

// Buffers of about one size, made where an earlier one could have served.
struct NewBuffers {
  Amount calls;  // to make and release them
  uint64_t filled = 0;
  uint64_t with_old_data = 0;
  std::optional<double> reused_ms;  // to write to one that has been written before
  double fresh_ms = 0;              // to make, write and release a new one
};

// Launches that take the device about the same time.
struct LaunchGroup {
  Amount cycles;  // from the end of the command before, without any long work of the host's
  double device_ms = 0;
};

enum Direction : uint8_t { to_device, to_host };

// What the program did that it might have spared itself.
struct Habits {
  Amount rebuilds;
  Amount variants;  // builds that differ from an earlier one only in numbers
  std::map<int, NewBuffers> buffers;
  double first_use_ms = 0;  // of the commands that were the first to use those buffers
  std::map<std::string_view, Amount> remade;  // kernels, queues and contexts
  Amount repeated_uploads;
  Amount round_trips;
  Amount small_transfers;
  std::map<int, LaunchGroup> launches;
  Amount launch_waits;
  std::array<Amount, 2> pageable;
  std::optional<double> debugger_ms;  // its own CPU time
  std::map<std::string, Amount> failures;
};

// What this device was measured to do, after the program had ended.
struct Alternatives {
  struct Rates {
    double pageable_gb_s = 0;
    double pinned_gb_s = 0;
    bool pinning_pays = false;
  };
  std::array<Rates, 2> transfers;
  double launch_ms = 0;         // for each of a stream of empty kernels
  double empty_kernel_ms = 0;   // by its event
  std::string gpu;              // that the program passed over
  double gpu_transfers_ms = 0;  // what its writes and reads would take there
};

struct Profile {
  std::string program;  // its name, never its path or arguments
  std::string ending;   // in words
  int exit_status = 0;
  double wall_ms = 0;
  TimeSplit split{};
  uint64_t calls = 0;
  size_t processes = 0;
  std::vector<ProfiledDevice> devices;
  std::optional<DeviceFacts> device;  // the busiest
  std::optional<Ceilings> ceilings;
  std::vector<ProfiledKernel> kernels;      // by falling time
  std::vector<ProfiledTransfer> transfers;  // the same
  Habits habits;
  Alternatives alternatives;
  std::vector<Finding> mistakes;
  std::string joint_patch;  // its file
  std::vector<Warning> warnings;

  // Without what Embers added.
  double own_ms() const { return wall_ms - ms_in(Activity::embers); }
  double ms_in(Activity activity) const { return split.at(static_cast<size_t>(activity)); }
};

constexpr uint64_t small_transfer_bytes = 16 * kibi;

// Whether so much of the run is worth a finding, or a measurement.
bool is_worth_telling(const Profile& profile, double ms, double share = 0.05);

// By falling cost.
std::vector<Finding> host_mistakes(const Profile& profile);

}  // namespace embers
