#include "kernel/steps/step_trial.hpp"

#include "base/text.hpp"
#include "kernel/equality/yardstick.hpp"
#include "kernel/probes/probe_run.hpp"
#include "measure/stopwatch.hpp"

namespace embers {
namespace {

constexpr double trial_ms = 600;
constexpr uint64_t most_trial_frames = 600;
constexpr double probe_limit_s = 120;

// Without local memory, atomics may give another order at another size, and that is no fault.
bool may_depend_on_groups(const BuiltStep& step, const std::string& code) {
  const auto has = [&](std::string_view word) { return code.find(word) != std::string::npos; };
  return step.build->has_local_memory() ||
         (!has("atom") && std::ranges::any_of(name_list("get_local_", "get_group_id"), has));
}

class Trier {
 public:
  Trier(StepProgram& program, StepMemory& memory, const StepTrial& trial)
      : program_(program), memory_(memory), trial_(trial) {}

  // Returns the time of its launches. `moment` goes into any error.
  double run(bool is_start, const Feeds& feeds, const std::string& moment) {
    std::set<size_t> begun;
    spent_ms_ = 0;
    memory_.walk(
        program_, is_start, feeds, [&](size_t index, std::span<const ArgumentSpec> arguments) {
          const std::string subject =
              fmt::format("{} in {}", program_.steps[index].name(), program_.job.kernel->name());
          // A step that is repeated does much the same each time.
          const bool is_due = begun.insert(index).second || spent_ms_ < trial_ms;
          const Probed probed = is_due ? probe(index, arguments) : Probed();
          if (!probed.strays.empty())
            throw InputError("{} leaves its memory {}: {} {}", subject, moment,
                             probed.strays.front().text(), advice_for(index));
          if (is_due && compared_[index]++ < 2) compare_sizes(index, arguments, subject);
          launch(index, arguments, size_of(index), subject, probed.cut_loop);
          if (const std::string name = memory_.memory.overrun(); !name.empty())
            throw InputError("{} writes past the end of '{}' {}. {}", subject, name, moment,
                             advice_for(index));
        });
    return spent_ms_;
  }

 private:
  size_t size_of(size_t index) const {
    return index < trial_.sizes.size() ? trial_.sizes[index] : program_.steps[index].usual_size;
  }

  std::string advice_for(size_t index) const {
    return fmt::format(
        "That was at local size {}. Guard that access, or give the memory more elements.",
        program_.steps[index].shape(size_of(index)).name());
  }

  // A kernel may be written for one local size, and then be fast and wrong at another. So the size
  // in use must agree with the job's own, or with a larger one where Embers has chosen it.
  void compare_sizes(size_t index, std::span<const ArgumentSpec> arguments,
                     const std::string& subject) {
    const BuiltStep& step = program_.steps[index];
    const bool is_named = !program_.builds.versions[index].local.empty();
    size_t other = step.usual_size;
    if (const auto larger = step.shapes.lower_bound(2 * other);
        !is_named && other == size_of(index) && larger != step.shapes.end() &&
        larger->first <= program_.context.size_limit(step.build->kernel) &&
        !step.build->has_local_memory())
      other = larger->first;
    if (other == size_of(index) || !may_depend_on_groups(step, program_.job.kernel->code)) return;

    memory_.memory.remember();
    const StepMemory::Snapshot before = memory_.snapshot();
    const auto results_at = [&](size_t size) {
      launch(index, arguments, size, subject, {});
      Contents results = memory_.snapshot().contents;
      memory_.memory.restore();
      return results;
    };
    const Contents right = results_at(other);
    // Names the first output in which more than a few numbers are far off.
    const auto differing = [&](const Contents& found) -> std::string {
      for (const ArgumentSpec* output : memory_.memory.outputs()) {
        const size_t place = output->place;
        const Yardstick yardstick(*output, right.at(place), {before.contents.at(place)}, {0.01});
        const size_t numbers = right.at(place).size() / output->type.bytes * output->type.numbers();
        if (!output->is_scratch && yardstick.difference(found.at(place), true).count > numbers / 50)
          return output->name;
      }
      return "";
    };
    const std::string name = differing(results_at(size_of(index)));
    if (name.empty() || !differing(results_at(other)).empty()) return;  // or it varies by itself
    throw InputError(
        "{} puts other values into '{}' at local size {} than at {}. Name the size that it is "
        "written for with --local-size or // @local-size, or with local= in its step.",
        subject, name, step.shape(size_of(index)).name(), step.shape(other).name());
  }

  // It leaves the memory as it was. Without Clang, or where the driver refuses the probes, it finds
  // nothing.
  Probed probe(size_t index, std::span<const ArgumentSpec> arguments) {
    if (!trial_.has_probes || unprobed_.contains(index)) return {};
    const BuiltStep& step = program_.steps[index];
    // OpenCL does not tell which size the driver chooses.
    const size_t size = size_of(index) != driver_local_size
                            ? size_of(index)
                            : std::prev(step.shapes.upper_bound(256))->first;
    tell_parent({{"limit_s", probe_limit_s}, {"probing", true}});
    memory_.memory.remember();
    Probed found;
    try {
      const bool on_cpu = program_.context.device.facts.type == DeviceType::cpu;
      cl::Kernel& kernel =
          program_.builds.probed_kernel({index}, on_cpu ? LocalSize() : step.shape(size), false);
      const auto run = [&](const std::vector<cl::Buffer>& more) {
        memory_.memory.restore();
        for (size_t i = 0; i < more.size(); ++i)
          kernel.setArg(static_cast<cl_uint>(arguments.size() + i), more[i]);
        const Enqueued work = memory_.enqueue(program_.context, step, kernel, arguments, size);
        work.event.wait();
        return work.ms();
      };
      const Stopwatch watch;
      const bool is_first = probed_.insert(index).second;
      found = run_with_probes({program_.context, program_.builds.probed({index}), arguments,
                               memory_.memory, step.build->global, step.shape(size), run},
                              {.seconds = is_first ? 0.5 : 0.1});
      if (!is_first) spent_ms_ += watch.elapsed_ms();
    } catch (const std::exception&) {
      unprobed_.insert(index);
    }
    memory_.memory.restore();
    return found;
  }

  void launch(size_t index, std::span<const ArgumentSpec> arguments, size_t size,
              const std::string& subject, const Place& loop) {
    const BuiltStep& step = program_.steps[index];
    // A driver may compile the kernel again at its first launch.
    const double compiling_s = 2 + 4 * step.build->program.facts.ms / 1000;
    tell_parent({{"limit_s", program_.job.time_limit_s() + compiling_s},
                 {"subject", subject},
                 {"loop", loop.line > 0 ? loop.name() : ""}});
    cl::Kernel kernel = step.build->kernel;
    Enqueued work;
    try {
      work = memory_.enqueue(program_.context, step, kernel, arguments, size);
    } catch (const cl::Error& error) {
      throw InputError(
          "the driver refuses {} at local size {}, with {}. It promises {} work-items a group for "
          "it.",
          subject, step.shape(size).name(), cl_error_name(error.err()),
          program_.context.size_limit(kernel));
    }
    work.event.wait();
    spent_ms_ += work.ms() + 0.2;
  }

  StepProgram& program_;
  StepMemory& memory_;
  const StepTrial& trial_;
  std::set<size_t> probed_, unprobed_;
  std::map<size_t, int> compared_;
  double spent_ms_ = 0;
};

}  // namespace

void try_steps(StepProgram& program, StepMemory& memory, const StepTrial& trial) {
  for (size_t index = 0; index < trial.sizes.size(); ++index) {
    const BuiltStep& step = program.steps[index];
    const uint64_t needed =
        step.build->limits.local_bytes +
        local_bytes_of(step.build->arguments,
                       step.build->largest_group(step.shape(trial.sizes[index])));
    // PoCL aborts at such a launch. NVIDIA counts a few bytes of its own.
    if (const uint64_t room = program.context.device.facts.local_memory_bytes; needed > room + 128)
      throw InputError("{} needs {} of local memory at that local size, and the device has {}.",
                       step.name(), format_bytes(needed), format_bytes(room));
  }
  Trier trier(program, memory, trial);
  trier.run(true, {}, "at the start");
  Feeds feeds;
  for (double spent_ms = 0; feeds.frame < most_trial_frames && spent_ms < trial_ms; ++feeds.frame) {
    const auto phase = static_cast<double>(feeds.frame % 3);
    feeds.mouse = {trial.farthest_mouse[0] * phase / 2, trial.farthest_mouse[1] * phase / 2, 0,
                   phase == 2 ? -1 : phase};
    spent_ms += trier.run(false, feeds, fmt::format("in frame {}", feeds.frame));
  }
  const std::vector<Slider> sliders = parse_sliders(program.job.sliders);
  for (const auto end : {&Slider::min, &Slider::max}) {
    feeds.sliders.clear();
    for (const Slider& slider : sliders) feeds.sliders.push_back(slider.*end);
    if (!sliders.empty())
      trier.run(false, feeds,
                end == &Slider::min ? "with its sliders at their least"
                                    : "with its sliders at their most");
  }
}

}  // namespace embers
