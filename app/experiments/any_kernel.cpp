#include "experiments/any_kernel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "core/kernel_file.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "experiments/examination.hpp"
#include "experiments/kernel_arguments.hpp"
#include "platform/interrupt.hpp"

namespace embers {
namespace {

constexpr const char* overrun_advice =
    "A buffer may be too short for --global, or an index out of range.";

cl::Kernel build_entry(const ClContext& context, const Settings& settings, Build build,
                       std::string entry) {
  const KernelFile& file = *settings.kernel;
  const cl::Program program =
      build_program(context, file.source, build, "-cl-kernel-arg-info " + settings.build_options,
                    file.path.string())
          .handle;
  const std::string listed(trim(program.getInfo<CL_PROGRAM_KERNEL_NAMES>()));
  if (listed.empty())
    throw InputError("{} has no __kernel. To sweep a scene's file, leave out --entry and --global.",
                     file.path.string());
  const std::vector<std::string_view> names = split(listed, ';');
  if (entry.empty() && names.size() == 1) entry = names[0];
  if (entry.empty())
    throw InputError("--entry must name one of the kernels in {}: {}.", file.path.string(),
                     fmt::join(names, ", "));
  if (std::ranges::count(names, entry) == 0)
    throw InputError("{} has no kernel '{}'. {}", file.path.string(), one_line(entry),
                     suggest(entry, names));
  return {program, entry.c_str()};
}

cl::NDRange nd_range(size_t x, size_t y) { return y == 0 ? cl::NDRange(x) : cl::NDRange(x, y); }

double launch_ms(const ClContext& context, const cl::Kernel& kernel, Range global, LocalSize size) {
  Enqueued work;
  try {
    work = context.enqueue(kernel, nd_range(global.width, global.height),
                           size.by_driver() ? cl::NullRange : nd_range(size.x, size.y));
  } catch (const cl::Error& error) {
    throw NotTimed(CaseStatus::skipped,
                   fmt::format("the driver refuses it with {}.", cl_error_name(error.err())));
  }
  try {
    work.event.wait();
  } catch (const cl::Error& error) {
    throw Error("the kernel failed on the device with {}. {}", cl_error_name(error.err()),
                overrun_advice);
  }
  return work.ms();
}

// Not every driver checks the size of a value, and a typedef's or a struct's name does not give it.
std::vector<ArgumentSpec> checked_sizes(const ClContext& context, const Settings& settings,
                                        std::span<const KernelParameter> parameters,
                                        std::vector<ArgumentSpec> given) {
  for (size_t i = 0; i < parameters.size(); ++i) {
    const KernelParameter& parameter = parameters[i];
    if (parameter.kind != ArgumentSpec::Kind::value || find_element_type(parameter.type)) continue;
    const std::string probe =
        fmt::format("\n__kernel void embers_size(__global uint* out) {{ *out = sizeof({}); }}\n",
                    parameter.type);
    const cl::Buffer out(context.handle, CL_MEM_WRITE_ONLY, sizeof(cl_uint));
    context.launch(make_kernel(build_program(context, settings.kernel->source + probe,
                                             Build::release, settings.build_options)
                                   .handle,
                               "embers_size", out),
                   1, 1);
    if (const cl_uint bytes = context.read<cl_uint>(out, 1)[0]; bytes != given[i].value.size()) {
      throw InputError(
          "'{}' takes {} bytes, and '{}' gives {}. Give a struct's fields in order, padding too, "
          "as in 'float:1;int:2'.",
          parameter.declaration(), bytes, given[i].text, given[i].value.size());
    }
  }
  return given;
}

class Study {
 public:
  Study(const ClContext& context, const Settings& settings, const KernelLaunch& launch)
      : context_(context),
        settings_(settings),
        global_(launch.global),
        asked_(launch.local),
        kernel_(build_entry(context, settings, settings.build, launch.entry)),
        entry_(one_line(kernel_.getInfo<CL_KERNEL_FUNCTION_NAME>())),
        limits_(context.limits_of(kernel_)),
        parameters_(parameters_of(kernel_)),
        arguments_(context, parameters_,
                   checked_sizes(context, settings, parameters_,
                                 match_arguments(entry_, parameters_, launch.arguments, global_)),
                   global_) {}

  KernelSweep sweep(const SweepEffort& effort, Monitor& monitor) {
    const bool cpu = context_.device.facts.type == DeviceType::cpu;
    const std::vector<LocalSize> candidates = sizes(effort.exhaustive);
    if (asked_) {
      const Case own = unverified(kernel_, *asked_);
      own.run();
      take_reference(*asked_, own.run);
    }
    KernelSweep found =
        run_sweep({entry_, limits_.preferred_multiple, candidates,
                   [this](LocalSize size) { return verified(size); }, effort.budget(cpu ? 3 : 1)},
                  monitor);
    if (candidates.size() > 1 &&
        found.candidates.back().size.total() <
            std::min<uint64_t>(limits_.preferred_multiple, global_.total())) {
      warnings_.push_back(
          {"local-size",
           "No sensible local size divides --global. Round it up, and guard in the kernel."});
    }
    // The driver's choice is only one more size, and may be among the wrong ones.
    const auto differing =
        std::ranges::count(found.candidates, CaseStatus::failed,
                           [](const Candidate& candidate) { return candidate.result.status; });
    if (!asked_ && 2 * static_cast<size_t>(differing) > candidates.size()) {
      found.winner.reset();
      for (Candidate& candidate : found.candidates) candidate.ties = false;
    }
    return found;
  }

  Evidence examine(LocalSize size, LocalSize rival, Monitor& monitor) {
    monitor.begin_stage("Timing the other build, and an empty kernel");
    const bool debug = settings_.build == Build::debug;
    const cl::Kernel empty(build_empty_kernel(context_).handle, "empty");
    const cl::Kernel twin =
        build_entry(context_, settings_, debug ? Build::release : Build::debug, entry_);
    std::vector<Form> forms{
        {&Evidence::whole, unverified(kernel_, size)},
        {debug ? &Evidence::release : &Evidence::debug, unverified(twin, size)},
        {&Evidence::empty, {"empty", [&] { return launch_ms(context_, empty, global_, size); }}}};
    if (rival != size) forms.push_back({&Evidence::rival, unverified(kernel_, rival), rival});
    Evidence evidence{entry_, size, limits_.preferred_multiple};
    race_forms(forms, evidence, monitor);
    return evidence;
  }

  uint64_t memory_bytes() const { return arguments_.memory_bytes(); }
  const std::vector<Warning>& warnings() const { return warnings_; }

 private:
  std::vector<LocalSize> sizes(bool exhaustive) const {
    const auto required =
        kernel_.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(context_.device.handle);
    const std::optional<LocalSize> own =
        required[0] != 0 ? LocalSize{required[0], global_.height == 0 ? 0 : required[1]} : asked_;
    if (own && !own->by_driver() &&
        (global_.width % own->x != 0 || (global_.height == 0) != (own->y == 0) ||
         (own->y != 0 && global_.height % own->y != 0))) {
      throw InputError("the local size {}, from {}, must divide --global {} in each dimension.",
                       own->name(), required[0] != 0 ? "reqd_work_group_size" : "--local-size",
                       global_.name());
    }
    if (required[0] != 0) return {*own};
    std::vector<LocalSize> found = dividing_sizes(global_, context_.device.facts.max_local_size,
                                                  limits_.preferred_multiple, exhaustive);
    if (own && std::ranges::count(found, *own) == 0) found.push_back(*own);
    return found;
  }

  // The driver may choose any size up to the kernel's limit, and local memory must allow for it.
  size_t group_size(LocalSize size) const {
    return size.by_driver() ? std::min<uint64_t>(limits_.reported_limit, global_.total())
                            : size.total();
  }

  Case unverified(cl::Kernel kernel, LocalSize size) {
    return {size.name(), [this, kernel = std::move(kernel), size]() mutable {
              const uint64_t local_bytes =
                  limits_.local_bytes + arguments_.local_bytes(group_size(size));
              if (local_bytes > context_.device.facts.local_memory_bytes) {
                throw NotTimed(CaseStatus::skipped,
                               fmt::format("it needs {} of local memory, and the device has {}.",
                                           format_bytes(local_bytes),
                                           format_bytes(context_.device.facts.local_memory_bytes)));
              }
              arguments_.bind(kernel, group_size(size));
              arguments_.restore();
              return launch_ms(context_, kernel, global_, size);
            }};
  }

  Case verified(LocalSize size) {
    Case subject = unverified(kernel_, size);
    subject.verify = [this, size, run = subject.run] {
      if (!reference_size_) take_reference(size, run);
      if (const std::string name = arguments_.overrun(); !name.empty())
        throw NotTimed(CaseStatus::failed, fmt::format("it writes past the end of '{}'.", name));
      const std::string difference = arguments_.difference(reference_, arguments_.outputs());
      if (difference.empty() || varies_) return true;
      throw NotTimed(CaseStatus::failed, fmt::format("its output differs from that of {}: {}.",
                                                     reference_name(), difference));
    };
    return subject;
  }

  std::string reference_name() const {
    return reference_size_->by_driver() ? "the driver's choice"
                                        : "local size " + reference_size_->name();
  }

  void take_reference(LocalSize size, const std::function<double()>& run) {
    reference_size_ = size;
    if (const std::string name = arguments_.overrun(); !name.empty()) {
      throw InputError(
          "at {}, the kernel writes past the end of '{}'. Give it more elements; or, if the kernel "
          "is written for one local size, name that with --local-size.",
          reference_name(), name);
    }
    reference_ = arguments_.outputs();
    run();
    if (const std::string difference = arguments_.difference(reference_, arguments_.outputs());
        !difference.empty()) {
      varies_ = true;
      warnings_.push_back(
          {"output-varies",
           fmt::format("Two runs at one local size differ ({}), so the sizes' outputs were not "
                       "compared. Look for a race, or an input that is too short.",
                       difference)});
    }
  }

  const ClContext& context_;
  const Settings& settings_;
  Range global_;
  std::optional<LocalSize> asked_;
  bool varies_ = false;
  cl::Kernel kernel_;
  std::string entry_;
  KernelLimits limits_;
  std::vector<KernelParameter> parameters_;
  KernelArguments arguments_;
  std::optional<LocalSize> reference_size_;
  std::vector<std::string> reference_;
  std::vector<Warning> warnings_;
};

}  // namespace

KernelStudy study_kernel(const ClContext& context, const Settings& settings,
                         const KernelLaunch& launch, const SweepEffort& effort, Monitor& monitor) {
  Study study(context, settings, launch);
  const CrashNotice notice(fmt::format("embers: the kernel crashed. {}\n", overrun_advice));
  KernelStudy result{.sweep = study.sweep(effort, monitor)};
  result.warnings = study.warnings();
  if (const Candidate* best = result.sweep.best()) {
    const Candidate* asked = launch.local ? result.sweep.find(*launch.local) : nullptr;
    result.evidence = study.examine((asked != nullptr ? asked : best)->size, best->size, monitor);
    result.evidence.work = {launch.work.bytes, launch.work.flops, study.memory_bytes()};
  }
  return result;
}

}  // namespace embers
