// What the layer knows of the program's OpenCL objects.
#pragma once

// The program may call any of them.
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>

#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <shared_mutex>
#include <unordered_map>
#include <utility>

#include "program/layer/chores.hpp"
#include "program/layer/journal.hpp"

namespace embers::layer {

// The next layer, or the driver.
extern cl_icd_dispatch next;

// Each takes over the functions of its file.
void hook_queues(cl_icd_dispatch& hooks);
void hook_memory(cl_icd_dispatch& hooks);
void hook_transfers(cl_icd_dispatch& hooks);
void hook_programs(cl_icd_dispatch& hooks);
void hook_launches(cl_icd_dispatch& hooks);
void hook_extensions(cl_icd_dispatch& hooks);

// One kernel on one device, whichever program it comes from.
struct KernelHistory {
  LaunchTimes times;
  std::array<uint64_t, 3> divisors{};
  Nanoseconds captured_at = 0;
  double ns_since_capture = 0;
  std::vector<Specimen> unsaved;  // its captures that are still on the device
  std::vector<uint64_t> chores;   // that will save them
};

// Commands that should take about the same time.
struct Series {
  uint64_t count = 0;
  uint64_t timed = 0;
  double mean_ns = 0;  // of the latest, as is the spread
  double spread_ns = 0;
  uint64_t count_when_timed = 0;
  KernelHistory* kernel = nullptr;
  uint64_t count_when_captured = 0;  // with that launch; 0 if none has been
  uint64_t captured_launch = 0;      // a hash of its range and its values
};

// A command whose event the layer holds.
struct Pending {
  cl_event event = nullptr;
  uint64_t serial = 0;
  Series* series = nullptr;
  std::function<void(Nanoseconds)> then;  // gets its length, if it succeeds
  uint64_t stands_for = 1;                // commands of its series
  uint8_t items_step = 0;
};

struct Queue {
  uint8_t device = 0;
  bool passes_over_gpu = false;
  bool is_on_cpu = false;
  bool in_order = true;
  bool is_profiled = false;
  bool hides_profiling = false;
  bool is_switched = false;  // see profiling_switch.hpp
  std::atomic<bool> is_switched_on = true;
  std::shared_mutex switching;
  std::vector<cl_queue_properties> properties;  // as the program gave them
  std::deque<Pending> pending;
};

// Counts chances, and picks the 1st, the 8th, the 64th and so on.
struct Checks {
  uint64_t chances = 0;
  uint64_t due = 1;
  bool is_wanted = false;  // of the next read

  bool is_due() const { return chances + 1 >= due; }
  bool take_chance() {
    if (++chances < due) return false;
    due *= 8;
    return true;
  }
};

// Decides when the host's data is worth hashing whole: always, until it has proved to change nearly
// every time, or has long stayed the same.
struct Watch {
  bool is_suspect = false;
  uint64_t same = 0, changed = 0;
  uint64_t same_in_a_row = 0;

  bool is_open() const { return is_suspect && changed < 8 * same + 4; }
  bool takes_on_trust() const { return same_in_a_row >= 64 && same_in_a_row % 7 != 0; }
  void add(bool is_same) {
    ++(is_same ? same : changed);
    same_in_a_row = is_same ? same_in_a_row + 1 : 0;
  }
};

// The last write to one place in a buffer or an image.
struct Upload {
  uint64_t fingerprint = 0;
  std::optional<uint64_t> hash;
  uint64_t users = 0;  // a bit for each kernel or kind of command that has had the memory since
  Watch watch;
};

// Buffers of about one size. A round ends with a launch or a release.
struct SizeClass {
  uint64_t round = 0;
  uint64_t launches_seen = 0;
  bool has_release = false;
  std::deque<uint64_t> fingerprints;  // of the latest that were filled
};

struct Memory {
  uint32_t number = 0;
  cl_mem_flags flags = 0;
  size_t bytes = 0;
  size_t pixel_bytes = 0;  // 0 for a buffer
  bool is_untouched = true;
  SizeClass* size_class = nullptr;
  uint64_t round = 0;
  std::optional<MadeAgain> made_again;
  std::map<size_t, Upload> uploads;   // by a hash of the place
  std::map<uint32_t, Checks> checks;  // by the subject of their suspicion
};

// What was compiled in one piece.
struct Unit {
  std::string source;
  std::string options;
  std::vector<std::pair<std::string, std::string>> headers;  // by name, as they were handed over
};

struct Program {
  std::shared_ptr<const std::vector<Unit>> units;  // null if its source was never seen
  bool is_from_source = false;
  uint64_t content = 0;
  uint64_t digitless_content = 0;
  uint64_t identity = 0;  // these two are those of its last `Built`
  uint64_t family = 0;
  Period creation;
  bool is_debug = false;
  std::set<uint32_t> kernels_made;
};

struct Argument {
  enum class Form : uint8_t { unset, bytes, no_value, shared_pointer };
  Form form = Form::unset;
  size_t size = 0;
  std::string bytes;
  std::shared_ptr<Memory> memory;

  // Null if it has another size.
  template <class Handle>
  Handle as() const {
    Handle handle = nullptr;
    if (bytes.size() == sizeof(void*))
      std::memcpy(static_cast<void*>(&handle), bytes.data(), bytes.size());
    return handle;
  }
};

struct Swap;
struct Twin;

struct Kernel {
  uint32_t number = 0;
  std::shared_ptr<Program> program;
  std::vector<Argument> arguments;
  bool reaches_shared_memory = false;
  std::shared_ptr<Twin> twin;
};

// The objects that the program holds a reference to.
template <class Handle, class Object>
class Held {
 public:
  void add(Handle handle, std::shared_ptr<Object> object) {
    table_[handle] = {std::move(object), 1};
  }

  // Null for one that the layer did not see being made.
  std::shared_ptr<Object> find(Handle handle) const {
    const auto found = table_.find(handle);
    return found == table_.end() ? nullptr : found->second.object;
  }

  void retain(Handle handle) {
    if (const auto found = table_.find(handle); found != table_.end()) ++found->second.references;
  }

  // The object, if that was its last reference.
  std::shared_ptr<Object> release(Handle handle) {
    const auto found = table_.find(handle);
    if (found == table_.end() || --found->second.references > 0) return nullptr;
    return std::move(table_.extract(found).mapped().object);
  }

 private:
  struct Entry {
    std::shared_ptr<Object> object;
    size_t references = 0;
  };
  std::unordered_map<Handle, Entry> table_;
};

// Two hashes that arrive in any order.
struct Comparison {
  Compared result;
  std::optional<uint64_t> first;
};

struct ReadBack {
  const void* destination = nullptr;
  size_t bytes = 0;
  std::optional<uint64_t> fingerprint;  // unless it did not block
  std::optional<uint64_t> hash;         // if it is watched too
  uint64_t waits = 0;                   // before it
  std::shared_ptr<Comparison> check;
};

struct State {
  std::mutex mutex;
  Journal journal;
  Nanoseconds start = now();

  std::vector<cl_device_id> devices;
  std::map<cl_device_id, bool> can_switch;
  // A queue stays after its release, as its events may.
  std::unordered_map<cl_command_queue, Queue> queues;
  std::unordered_map<cl_context, size_t> context_references;  // the program's own
  Held<cl_mem, Memory> memories;
  Held<cl_program, Program> programs;
  std::unordered_map<uint64_t, Program> binaries;  // that the program has asked for, by their hash
  Held<cl_kernel, Kernel> kernels;
  std::unordered_map<cl_sampler, std::string> samplers;  // as a job spells them
  std::unordered_map<std::string, uint32_t> kernel_numbers;
  std::unordered_map<uint64_t, Series> series;
  std::unordered_map<uint64_t, SizeClass> size_classes;
  std::map<const char*, size_t> pinned;  // mapped ranges
  std::deque<ReadBack> read_backs;
  std::unordered_map<uint32_t, std::pair<Checks, Watch>> round_trips;
  std::unordered_map<uint64_t, KernelHistory> histories;
  std::map<std::pair<cl_context, const Swap*>, std::shared_ptr<Twin>> twins;
  Chores chores;

  uint64_t commands = 0;
  uint64_t launches = 0;
  uint64_t waits = 0;  // chances for the host to learn that a command has ended
  uint32_t memories_made = 0;
  size_t pending = 0;
  bool has_user_events = false;
  std::array<uint64_t, 4> spares{};  // by `Thing`: released, and not yet made again
  uint64_t random = 1;
  double kernel_ns = 0;  // so far, as estimated
  bool captures_all = !variable_in_utf8(capture_variable).empty();
  std::set<uint32_t> captured_kernels;
  Nanoseconds capture_ns = 0;  // as estimated when each began
  uint64_t captured_bytes = 0;
  std::atomic<uint64_t> snapshot_bytes = 0;  // that are held now
};

// It is never destroyed, as other threads may call OpenCL while the process exits.
State& state();

// Never call the driver while one exists: the driver's callbacks may come back into the layer.
class Locked {
 public:
  State* operator->() const { return &state_; }
  State& operator*() const { return state_; }

 private:
  State& state_ = state();
  std::lock_guard<std::mutex> lock_{state_.mutex};
};

inline uint64_t mixed(uint64_t one, uint64_t other) {
  one = (one ^ other) * 0x9e3779b97f4a7c15;
  return one ^ (one >> 29);
}

inline uint64_t hash_of(const void* data, size_t bytes) {
  return std::hash<std::string_view>()({static_cast<const char*>(data), bytes});
}

// Of every byte, on several threads.
uint64_t whole_hash(const void* data, size_t bytes);

// A hash of a few samples: the same data has the same one, and other data may.
uint64_t fingerprint_of(const void* data, size_t bytes);

// One of the clGet...Info functions. Zero if it fails.
template <class Value, class Getter, class... Subject>
Value info(Getter get, Subject... subject) {
  Value value{};
  get(subject..., sizeof value, &value, nullptr);  // NOLINT(bugprone-sizeof-expression)
  return value;
}

template <class Getter, class... Subject>
std::string text_info(Getter get, Subject... subject) {
  size_t size = 0;
  get(subject..., 0, nullptr, &size);
  std::string text(size, '\0');
  get(subject..., size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

}  // namespace embers::layer
