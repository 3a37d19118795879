#include "kernel/worker/job_runner.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "base/numbers.hpp"
#include "base/system/system.hpp"
#include "measure/device/context.hpp"
#include "measure/verdict/examination.hpp"

namespace embers {
namespace {

uint64_t local_bytes(const JobBuild& built, LocalSize size) {
  return built.limits.local_bytes + local_bytes_of(built.arguments, built.largest_group(size));
}

}  // namespace

Loss timeout_loss(double limit_s) {
  return {Failure::timeout,
          fmt::format("it did not end within the time limit of {:.3g} s, and was stopped. It may "
                      "loop for ever; if it is only slow, raise --time-limit.",
                      limit_s)};
}

// For kernels/alterations.cl. Only a kernel can tell where a buffer lies.
std::string JobRunner::address_macros() {
  const std::vector<ArgumentSpec> specs = prepare({}).memory;
  const Program probe = build_program(
      context_, "__kernel void where(__global char* p, __global ulong* to) { *to = (size_t)p; }");
  const cl::Buffer word(context_.handle, CL_MEM_READ_WRITE, sizeof(cl_ulong));
  std::string macros;
  for (const ArgumentSpec& spec : specs) {
    if (spec.kind != ArgumentSpec::Kind::buffer || spec.is_null) continue;
    context_.launch(make_kernel(probe.handle, "where", memory_->buffer(spec), word), 1, 1);
    macros += fmt::format("#define EMBERS_START_OF_{} {}ul\n", spec.name,
                          context_.read<cl_ulong>(word, 1).front());
  }
  return macros;
}

JobBuild& JobRunner::prepare(const JobLaunch& launch) {
  if (builds_.addresses.empty() && launch.version != 0 &&
      builds_.versions.at(launch.version).kernel->code.find("EMBERS_START_OF_") !=
          std::string::npos)
    builds_.addresses = address_macros();
  JobBuild& built = builds_.get(launch);
  std::string shape;  // tuned values may change it
  for (const ArgumentSpec& spec : built.memory) {
    if (spec.kind == ArgumentSpec::Kind::value || spec.kind == ArgumentSpec::Kind::local) continue;
    shape += fmt::format("{} {} {} {} {};", spec.extent.name(), spec.first, spec.value,
                         fmt::join(spec.bounds, ","), builds_.parameters[spec.place].read_only);
  }
  if (!memory_ || shape != memory_shape_)
    memory_.emplace(context_, builds_.parameters, built.memory, built.global.total());
  memory_shape_ = shape;
  return built;
}

KernelFacts JobRunner::describe(const JobLaunch& launch) {
  const JobBuild& built = prepare(launch);
  const auto required =
      built.kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(context_.device.handle);
  KernelFacts facts{.entry = built.signature.entry,
                    .preferred_multiple = built.limits.preferred_multiple,
                    .size_limit = context_.size_limit(built.kernel),
                    .required = {required[0], required[1], required[2]},
                    .memory_bytes = memory_->memory_bytes(),
                    .has_local_memory = built.has_local_memory(),
                    .warnings = type_warnings(built.signature, built.arguments),
                    .clock_scale = context_.device.facts.clock_scale,
                    .lanes = context_.lanes_of(built.kernel)};
  append(facts.warnings, builds_.warnings);
  for (const ArgumentSpec& spec : built.arguments) {
    if (!spec.parent.empty()) facts.parents[spec.name] = spec.parent;
    if (spec.kind == ArgumentSpec::Kind::buffer && !spec.is_null) {
      const size_t bytes = memory_->region(spec).bytes;
      const auto own =
          find_element_type(builds_.parameters.at(spec.place).type, built.signature.types);
      facts.buffers[spec.name] = {
          static_cast<int64_t>(bytes),
          static_cast<int64_t>(spec.parent.empty() ? bytes / spec.type.bytes : 0),
          std::ranges::all_of(spec.type.lanes,
                              [](const Lane& lane) { return lane.scalar.is_real(); }),
          own && own->bytes == spec.type.bytes};
    }
    if (spec.kind == ArgumentSpec::Kind::value && spec.type.numbers() == 1 &&
        !spec.type.is_struct) {
      const double value = spec.type.scalar().visit(
          [&](auto zero) { return static_cast<double>(number_at<decltype(zero)>(spec.value, 0)); });
      if (value == std::floor(value) && std::abs(value) < 0x1p52)
        facts.wholes[spec.name] = static_cast<int64_t>(value);
    }
    facts.arguments.push_back(argument_name(spec.text).empty() ? spec.name + "=" + spec.text
                                                               : spec.text);
    if (spec.kind == ArgumentSpec::Kind::local && !spec.per_item)
      facts.local_remedies[spec.name] = "local:" + spec.type.name;
  }
  return facts;
}

Message JobRunner::resources(const JobLaunch& launch) {
  JobBuild& built = prepare(launch);
  if (!built.registers) built.registers = register_use(context_, built.kernel);
  Message told = {{"lanes", built.limits.preferred_multiple},
                  {"local_bytes", local_bytes(built, launch.size)}};
  if (built.registers->registers) told["registers"] = *built.registers->registers;
  if (built.registers->spill_bytes) told["spill_bytes"] = *built.registers->spill_bytes;
  return told;
}

void JobRunner::bind(cl::Kernel& kernel, const JobBuild& built, LocalSize size) {
  const uint64_t needed = local_bytes(built, size);
  // NVIDIA counts a few bytes of its own, and still runs a kernel that asks for all the room.
  const uint64_t slack = context_.device.facts.unit ? 128 : 0;
  if (const uint64_t room = context_.device.facts.local_memory_bytes; needed > room + slack)
    throw Loss(Failure::refused, fmt::format("it needs {} of local memory, and the device has {}.",
                                             format_bytes(needed), format_bytes(room)));
  memory_->bind(kernel, built.arguments, built.largest_group(size));
}

bool JobRunner::takes(const JobLaunch& launch, const ArgumentSpec& argument) {
  return std::ranges::any_of(builds_.get(launch).arguments, [&](const ArgumentSpec& own) {
    return own.place == argument.place || own.parent == argument.name;
  });
}

void JobRunner::run_guarded(const JobLaunch& launch, const Contents& contents) {
  run(launch, contents);
  if (const std::string name = memory_->overrun(); !name.empty())
    throw Loss(Failure::overrun, fmt::format("it writes past the end of '{}'.", name));
}

void JobRunner::spoil_local_memory() {
  if (spoil_() == nullptr)
    spoil_ = cl::Kernel(build_program(context_, kernel_source("kernels/spoil_local.cl")).handle,
                        "spoil");
  // A GPU fits several of these groups into a compute unit, which between them cover it.
  const DeviceFacts& device = context_.device.facts;
  const auto words = static_cast<cl_uint>(
      std::min<uint64_t>(device.local_memory_bytes / 2, 64 * kibi) / sizeof(cl_uint));
  set_arguments(spoil_, cl::Local(words * sizeof(cl_uint)), words, ++spoilings_);
  const size_t size = context_.safe_local_size(spoil_, device.type == DeviceType::cpu ? 1 : 64);
  context_.launch(spoil_, 32 * size * device.compute_units, size);
}

double JobRunner::run(const JobLaunch& launch, const Contents& contents) {
  JobBuild& built = prepare(launch);
  if (launch.empty && empty_() == nullptr)
    empty_ = cl::Kernel(build_empty_kernel(context_).handle, "empty");
  bind(built.kernel, built, launch.size);
  memory_->restore(contents);
  if (!contents.empty() && built.has_local_memory()) spoil_local_memory();
  return last_ms_ = launch_ms(launch.empty ? empty_ : built.kernel, built, launch.size,
                              launch.limit_s > 0 ? launch.limit_s : job().time_limit_s());
}

double JobRunner::run_probed(const JobLaunch& launch, const Contents& contents,
                             const std::vector<cl::Buffer>& more, bool skips_barriers) {
  const JobBuild& built = prepare(launch);
  const auto run_built_for = [&](LocalSize size) {
    cl::Kernel& kernel = builds_.probed_kernel(launch, size, skips_barriers);
    bind(kernel, built, launch.size);
    for (size_t i = 0; i < more.size(); ++i)
      kernel.setArg(static_cast<cl_uint>(built.arguments.size() + i), more[i]);
    memory_->restore(contents);
    return launch_ms(kernel, built, launch.size, launch.limit_s);
  };
  try {
    return run_built_for({});
  } catch (const Loss& loss) {
    // Probes take registers, so a compiler may have to be told how large the group is.
    if (loss.failure != Failure::refused ||
        launch.size.total() > context_.device.facts.max_local_size ||
        context_.device.facts.type == DeviceType::cpu)
      throw;
    return run_built_for(launch.size);
  }
}

double JobRunner::launch_ms(const cl::Kernel& kernel, const JobBuild& built, LocalSize size,
                            double limit_s) {
  Enqueued work;
  try {
    watchdog_.arm(limit_s);
    work = enqueue_range(context_, kernel, built, size);
    if (context_.device.facts.type == DeviceType::cpu) watchdog_.arm(limit_s, &work.event);
    work.event.wait();
    watchdog_.arm(0);
  } catch (const cl::Error& error) {
    watchdog_.arm(0);
    if (std::string_view(error.what()) == "clEnqueueNDRangeKernel")
      throw Loss(
          Failure::refused,
          fmt::format(
              "the driver refuses it with {}. It promises {} work-items a group for this kernel.",
              cl_error_name(error.err()), context_.size_limit(kernel)));
    throw Loss(Failure::crash, fmt::format("it failed on the device with {}. {}",
                                           cl_error_name(error.err()), overrun_advice));
  }
  if (work.ms() > 1000 * limit_s) throw timeout_loss(limit_s);
  return work.ms();
}

}  // namespace embers
