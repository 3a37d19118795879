// What the layer tells Embers about the program that it is loaded into. The layer travels inside
// Embers, so the two always agree on these layouts.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <variant>

#include "program/layer/calls.hpp"
#include "program/layer/launch_times.hpp"

namespace embers::layer {

constexpr const char* folder_variable = "EMBERS_PROFILE_FOLDER";
constexpr const char* layers_variable = "OPENCL_LAYERS";
constexpr const char* layers_copy_variable = "EMBERS_PROFILE_LAYERS";
// Unless it is set, launches are captured only where a finding needs them.
constexpr const char* capture_variable = "EMBERS_PROFILE_CAPTURE";

// Of a clock that all processes share.
using Nanoseconds = int64_t;
inline Nanoseconds now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

struct Period {
  Nanoseconds begin = 0;
  Nanoseconds end = 0;

  Nanoseconds length() const { return end - begin; }
};

// A record may come with texts, which go before it in pieces.
struct TextPiece {
  std::array<char, 54> letters{};
  uint8_t count = 0;
  bool is_last = false;
};

// Texts: its name, and its platform's.
struct DeviceSeen {
  bool passes_over_gpu = false;  // it is a CPU, and the program could have had a GPU
};

// Text: its name. Like devices, kernels are numbered in the order of these records.
struct KernelSeen {};

// One that failed, or took long enough to matter.
struct Called {
  Period period;
  Function function{};
  uint16_t thread = 0;
  int32_t status = 0;
};

// The layer's own hashing and writing, where the program had to wait for it.
struct Worked {
  Period period;
};

struct Built {
  Period period;
  uint64_t identity = 0;  // of source, options and devices
  uint64_t family = 0;    // the same, without any digit
  bool counts = true;     // false for the steps before and after the build itself
};

enum class Thing : uint8_t { buffer, kernel, queue, context };

// Something that was made, where an earlier one could have served.
struct MadeAgain {
  enum class Step : uint8_t { made, released, proved_lasting };
  Thing thing = Thing::buffer;
  Step step = Step::made;
  bool is_filled = false;     // from the host, as it was made
  bool has_old_data = false;  // with what the last one was filled with
  Nanoseconds length = 0;
  uint64_t bytes = 0;
};

enum class Kind : uint8_t {
  kernel,
  snapshot,  // a copy of the layer's own
  write,
  read,
  write_image,
  read_image,
  copy,
  fill,
  map,
  unmap,
  migrate,
  gl_acquire,
  gl_release,
  create
};
constexpr bool is_write(Kind kind) { return kind == Kind::write || kind == Kind::write_image; }
constexpr bool is_read(Kind kind) { return kind == Kind::read || kind == Kind::read_image; }

// A buffer that was made from the host's data.
struct Filled {
  Period period;
  uint64_t bytes = 0;
};

enum class Suspicion : uint8_t { none, repeated_upload, round_trip };

struct Command {
  Period call;
  uint64_t queue = 0;
  uint64_t bytes = 0;
  uint64_t serial = 0;
  float estimate_ns = 0;  // from the timed commands that are like it
  uint32_t subject = 0;   // a kernel's number, or that of a suspicion
  uint16_t thread = 0;
  uint8_t device = 0;
  uint8_t items_step = 0;  // of a launch; see `step_of`
  Kind kind = Kind::kernel;
  Suspicion suspicion = Suspicion::none;
  bool is_timed : 1 = false;  // a `Finished` will follow
  bool blocks : 1 = false;
  bool in_order : 1 = true;
  bool is_pinned : 1 = false;
  bool is_debug : 1 = false;
  bool is_swapped : 1 = false;       // its fix ran in its place
  bool is_first_use : 1 = false;     // of some memory, which a driver may allocate only now
  bool uses_made_again : 1 = false;  // and that memory is of a `MadeAgain`
};

struct Finished {
  uint64_t queue = 0;
  uint64_t serial = 0;
  Period since_queued;  // all zero if the driver has no times
  int32_t status = 0;
};

struct Waited {
  Period period;
  uint64_t queue = 0;
  bool empties_queue = false;
};

// A suspect upload's bytes beside those that the device had.
struct Compared {
  Suspicion suspicion = Suspicion::none;
  uint32_t subject = 0;
  bool is_same = false;
};

// A launch. Its texts are the working folder, the global and local size and the offset. Then each
// argument has two: its spec, and the file with what the launch left in it, if that is something
// else. Each unit of its program has its source, its options, a count of headers, and the name and
// the text of each of those.
struct Captured {
  Specimen specimen;
  uint64_t values = 0;  // a hash of the arguments that are not memory
  uint32_t kernel = 0;
  uint16_t arguments = 0;
  uint8_t device = 0;
  bool has_results = false;
};

// The greatest common divisor of each side of a kernel's ranges, whenever it changes.
struct Ranges {
  std::array<uint64_t, 3> divisors{};
  uint32_t kernel = 0;
  uint8_t device = 0;
};

// Text: why not.
struct NotCaptured {
  uint32_t kernel = 0;
  uint8_t device = 0;
};

// A command that the layer cannot follow. Text: its function.
struct Unseen {};

using Record =
    std::variant<TextPiece, DeviceSeen, KernelSeen, Called, Worked, Built, MadeAgain, Filled,
                 Command, Finished, Waited, Compared, Captured, NotCaptured, Ranges, Unseen>;

}  // namespace embers::layer
