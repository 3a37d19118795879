#pragma once

#include <cstring>
#include <map>
#include <optional>

#include "measure/device/program.hpp"

namespace embers {

struct LaunchShape {
  std::string_view function;
  size_t work_items;
  size_t local_size;
  // Pieces differ by their global offset, so a kernel that uses get_group_id or get_global_size
  // must be launched whole.
  bool splits = true;
};

// One argument of a launch, for whoever would repeat it.
struct PassedArgument {
  PassedArgument(cl::Buffer memory) : buffer(std::move(memory)) {}
  PassedArgument(cl::LocalSpaceArg room) : local_bytes(room.size_) {}
  template <class Value>
  requires std::is_trivially_copyable_v<Value> PassedArgument(const Value& value)
      : bytes(sizeof value) {
    std::memcpy(bytes.data(), &value, sizeof value);
  }

  cl::Buffer buffer;
  size_t local_bytes = 0;
  std::vector<uint8_t> bytes;
};

// Launches the kernels of one program: padded to whole work-groups, timed, and on a GPU split into
// pieces. A GPU that drives a display draws nothing during a launch, and its driver resets it after
// a few seconds. No cost is assumed: the first pieces are small, and they grow with their measured
// speed until, usually within one frame, a piece is the whole.
//
// Kernel objects hold their arguments, so each thread needs a launcher of its own.
class Launcher {
 public:
  explicit Launcher(Program built) : program(std::move(built)) {}

  cl::Kernel& kernel(std::string_view function);

  // It waits for each piece except the last.
  template <class... Arguments>
  Enqueued launch(const ClContext& context, const LaunchShape& shape,
                  const Arguments&... arguments) {
    set_arguments(kernel(shape.function), arguments...);
    return enqueue(context, shape);
  }

  // Of the launch that was made last with `function`. The first call for each is slow.
  Resources resources(const ClContext& context, std::string_view function, size_t local_size,
                      size_t work_items);
  // For a kernel that is about to do far more for each work-item than it has so far.
  void forget_speeds() { speeds_.clear(); }

  const Program program;

 private:
  struct Speed {
    void learn(size_t work_items, double ms);

    size_t piece_items = 0;
    std::optional<Enqueued> running;
  };

  Enqueued enqueue(const ClContext& context, const LaunchShape& shape);

  std::map<std::string, cl::Kernel, std::less<>> kernels_;
  std::map<cl_kernel, RegisterUse> registers_;
  std::map<std::pair<cl_kernel, size_t>, Speed> speeds_;  // by kernel and local size
};

}  // namespace embers
