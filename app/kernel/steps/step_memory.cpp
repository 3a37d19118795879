#include "kernel/steps/step_memory.hpp"

#include <cmath>
#include <numeric>

namespace embers {
namespace {

constexpr double frames_each_second = 60;

void put_value(ArgumentSpec& spec, std::span<const double> numbers) {
  spec.type.for_each_number(
      spec.value.size(), [&](const Lane& /*lane*/, auto zero, size_t at, size_t index) {
        using Number = decltype(zero);
        if constexpr (std::is_integral_v<Number>) {
          put_number(spec.value, at, static_cast<Number>(std::llround(numbers[index])));
        } else {
          put_number(spec.value, at, static_cast<Number>(numbers[index]));
        }
      });
}

void feed(ArgumentSpec& spec, const Feeds& feeds, uint64_t turn) {
  const auto frame = static_cast<double>(feeds.frame);
  switch (spec.feed) {
    case ArgumentSpec::Feed::none:
      return;
    case ArgumentSpec::Feed::time:
      return put_value(spec, std::array{frame / frames_each_second});
    case ArgumentSpec::Feed::frame:
      return put_value(spec, std::array{frame});
    case ArgumentSpec::Feed::turn:
      return put_value(spec, std::array{static_cast<double>(turn)});
    case ArgumentSpec::Feed::mouse:
      return put_value(spec, feeds.mouse);
  }
}

uint64_t most_work_items(const StepProgram& program) {
  uint64_t most = 0;
  for (const BuiltStep& step : program.steps) most = std::max(most, step.build->global.total());
  return most;
}

}  // namespace

StepMemory::StepMemory(const ClContext& context, const StepProgram& program)
    : memory(context, program.signature.parameters, program.arguments, most_work_items(program)),
      holders_(program.arguments.size()) {
  std::iota(holders_.begin(), holders_.end(), 0);
  for (const BuiltStep& step : program.steps) {
    for (const auto& [first, second] : step.swapped) {
      const ArgumentSpec& one = program.arguments[first];
      const ArgumentSpec& other = program.arguments[second];
      if (memory.region(one).bytes != memory.region(other).bytes)
        throw InputError("'{}' and '{}' cannot be swapped, as their sizes differ.", one.name,
                         other.name);
    }
  }
}

void StepMemory::walk(const StepProgram& program, bool is_start, const Feeds& feeds,
                      const Launch& launch) {
  for (uint64_t round = 0; round < (is_start ? 1 : program.repeats); ++round) {
    for (size_t index = 0; index < program.steps.size(); ++index) {
      const BuiltStep& step = program.steps[index];
      if (step.is_start != is_start) continue;
      std::vector<ArgumentSpec> arguments = step.build->arguments;
      for (const auto& [parameter, slider] : step.sliders) {
        if (!feeds.sliders.empty()) put_value(arguments[parameter], {&feeds.sliders.at(slider), 1});
      }
      for (uint64_t time = 0; time < step.times; ++time) {
        for (size_t i = 0; i < arguments.size(); ++i) {
          arguments[i].place = holders_[step.build->arguments[i].place];
          feed(arguments[i], feeds, round * step.times + time);
        }
        launch(index, arguments);
        for (const auto& [one, other] : step.swapped) std::swap(holders_[one], holders_[other]);
      }
    }
  }
}

Enqueued StepMemory::enqueue(const ClContext& context, const BuiltStep& step, cl::Kernel& kernel,
                             std::span<const ArgumentSpec> arguments, size_t work_items,
                             const std::map<size_t, cl::Buffer>& shared) const {
  const LocalSize size = step.shape(work_items);
  memory.bind(kernel, arguments, step.build->largest_group(size));
  for (cl_uint i = 0; i < arguments.size(); ++i) {
    if (const auto buffer = shared.find(arguments[i].place); buffer != shared.end())
      kernel.setArg(i, buffer->second);
  }
  return enqueue_range(context, kernel, *step.build, size);
}

ArgumentSpec StepMemory::held(ArgumentSpec spec) const {
  spec.place = holder(spec.place);
  return spec;
}

std::string StepMemory::read(const ArgumentSpec& argument) const {
  return memory.read(held(argument));
}

StepMemory::Snapshot StepMemory::snapshot() const {
  Snapshot taken{{}, holders_};
  for (const ArgumentSpec* output : memory.outputs())
    taken.contents[output->place] = memory.read(*output);
  return taken;
}

void StepMemory::restore(const Snapshot& snapshot) {
  memory.restore(snapshot.contents);
  holders_ = snapshot.holders;
}

}  // namespace embers
