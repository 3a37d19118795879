// The buffers and images of a job, which last from frame to frame.
#pragma once

#include "kernel/arguments/kernel_arguments.hpp"
#include "kernel/steps/step_program.hpp"

namespace embers {

// What the arguments that change get in one frame.
struct Feeds {
  uint64_t frame = 0;
  std::array<double, 4> mouse{};
  std::vector<double> sliders;  // if empty, each is at its start
};

class StepMemory {
 public:
  // Throws InputError.
  StepMemory(const ClContext& context, const StepProgram& program);

  // Calls `launch` for each launch of the start, or of one frame, and swaps after it. `arguments`
  // are ready for `memory.bind`.
  using Launch = std::function<void(size_t step, std::span<const ArgumentSpec> arguments)>;
  void walk(const StepProgram& program, bool is_start, const Feeds& feeds, const Launch& launch);

  // Binds and enqueues one of those. `shared` has buffers that stand in for its own, by place.
  Enqueued enqueue(const ClContext& context, const BuiltStep& step, cl::Kernel& kernel,
                   std::span<const ArgumentSpec> arguments, size_t work_items,
                   const std::map<size_t, cl::Buffer>& shared = {}) const;

  // The argument, with the place of the memory that has its name at present.
  ArgumentSpec held(ArgumentSpec spec) const;
  size_t holder(size_t place) const { return holders_.at(place); }
  std::string read(const ArgumentSpec& argument) const;

  struct Snapshot {
    Contents contents;
    std::vector<size_t> holders;
  };
  Snapshot snapshot() const;
  void restore(const Snapshot& snapshot);

  KernelArguments memory;

 private:
  std::vector<size_t> holders_;
};

}  // namespace embers
