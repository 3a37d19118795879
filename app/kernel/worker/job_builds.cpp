#include "kernel/worker/job_builds.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "kernel/arguments/own_types.hpp"

namespace embers {
namespace {

constexpr size_t most_builds = 64;

cl::Kernel entry_of(const cl::Program& program, const std::string& file, std::string entry) {
  const std::string listed(trim(program.getInfo<CL_PROGRAM_KERNEL_NAMES>()));
  if (listed.empty())
    throw InputError("{} has no __kernel. To sweep a scene's file, leave out --entry and --global.",
                     file);
  const std::vector<std::string_view> known = split(listed, ';');
  std::vector<std::string_view> names(known.size());
  std::ranges::transform(known, names.begin(), as_written);
  entry = as_written(entry);
  if (entry.empty() && names.size() == 1) entry = names[0];
  if (entry.empty())
    throw InputError("--entry must name one of the kernels in {}: {}.", file,
                     fmt::join(names, ", "));
  if (std::ranges::count(names, entry) == 0)
    throw InputError("{} has no kernel '{}'. {}", file, one_line(entry), suggest(entry, names));
  return {program, std::string(known[std::ranges::find(names, entry) - names.begin()]).c_str()};
}

}  // namespace

JobBuild& JobBuilds::get(const JobLaunch& launch) {
  const std::tuple key(launch.version, launch.defines, launch.order);
  if (const auto found = builds_.find(key); found != builds_.end()) return found->second;
  if (builds_.size() > most_builds) builds_.clear();
  JobBuild built = compile(launch);
  if (launch.version == 0) take_arguments(built, launch);
  if (launch.version != 0) share_arguments(built, launch);
  return builds_.emplace(key, std::move(built)).first->second;
}

// In the source and not as options, where each driver has its own idea of spaces and quotes.
std::string JobBuilds::preamble(const JobLaunch& launch, const JobBuild& built) const {
  const Job& job = versions.at(launch.version);
  std::string source = launch.version == 0 || by_group_ ? "" : addresses;
  if (by_group_ || launch.order != 0)  // OpenCL C 1.1 has no static, and no linker either
    source += fmt::format("#define EMBERS_OWN {}\n", job.units.empty() ? "" : "static");
  if (by_group_) {
    source += fmt::format("#define EMBERS_GLOBAL {}\n#define EMBERS_OFFSET {}\n",
                          fmt::join(built.global.sides(), ","), fmt::join(built.offset, ",")) +
              kernel_source("kernels/one_group.cl");
  } else if (launch.order != 0) {
    const bool knows_lanes = std::ranges::any_of(
        name_list("sub_group", "work_group_scan", "work_group_broadcast", "asm"),
        [&](std::string_view word) { return job.kernel->code.find(word) != std::string::npos; });
    source += fmt::format("#define EMBERS_ORDER {}\n#define EMBERS_KEEPS_LANES {:d}\n",
                          launch.order, knows_lanes) +
              kernel_source("kernels/reordered.cl");
  }
  for (const Defines& list : {job.fixed_defines(), launch.defines}) {
    for (const auto& [name, value] : list) source += fmt::format("#define {} {}\n", name, value);
  }
  return source;
}

JobBuild JobBuilds::compile(const JobLaunch& launch) {
  const Job& job = versions.at(launch.version);
  JobBuild built{.global = job.global_size(launch.defines),
                 .offset = job.global_offset(launch.defines)};
  const std::string start = preamble(launch, built);
  const auto build_one = [&](const KernelFile& file, const std::string& options,
                             const std::string& more) {
    return build_program(context_, start + file.source + more, job.build, options, file.name(),
                         "-cl-kernel-arg-info", !job.units.empty());
  };
  const auto build = [&](const std::string& more) {
    Program program = build_one(*job.kernel, job.build_options, more);
    std::vector<cl::Program> units{program.handle};
    for (const auto& [file, options] : job.units)
      units.push_back(build_one(*file, options, "").handle);
    if (units.size() > 1) program.handle = link_units(context_, units, job.kernel->name());
    return program;
  };
  built.kernel = entry_of(build("").handle, job.kernel->name(), job.entry);
  built.limits = context_.limits_of(built.kernel);
  built.signature = {
      std::string(as_written(one_line(built.kernel.getInfo<CL_KERNEL_FUNCTION_NAME>()))),
      parameters_of(built.kernel),
      {},
      job.kernel->code};
  Signature& signature = built.signature;
  std::vector<std::string> unknown;
  for (const KernelParameter& parameter : signature.parameters) {
    const bool opaque = parameter.kind == ArgumentSpec::Kind::image ||
                        parameter.kind == ArgumentSpec::Kind::sampler || parameter.type == "void";
    if (!opaque && !find_element_type(parameter.type, types_)) unknown.push_back(parameter.type);
  }
  types_.merge(probe_types(context_, signature.code, unknown, build));
  signature.types = types_;
  return built;
}

// Arguments beyond version 0's parameters are for those that only version 1 has.
void JobBuilds::take_arguments(JobBuild& built, const JobLaunch& launch) {
  const Job& job = versions.front();
  std::vector<KernelParameter> all = built.signature.parameters;
  Signature listed = built.signature;
  if (job.arguments.size() > all.size() && versions.size() > 1) {
    const Signature old = compile({.version = 1, .defines = launch.defines}).signature;
    for (const KernelParameter& parameter : old.parameters) {
      if (std::ranges::count(all, parameter.name, &KernelParameter::name) == 0)
        all.push_back(parameter);
    }
    listed.types = old.types;
    listed.parameters = all.size() == old.parameters.size() ? old.parameters : all;
  }
  std::vector<ArgumentSpec> given;
  try {
    given = parse_arguments(listed, job.arguments, job.names(launch.defines));
    for (const KernelParameter& parameter : all) {
      built.memory.push_back(*std::ranges::find(given, parameter.name, &ArgumentSpec::name));
      built.memory.back().place = built.memory.size() - 1;
    }
    built.arguments = match_arguments(
        built.signature, std::span(built.memory).first(built.signature.parameters.size()));
  } catch (const InputError& error) {
    throw InputError("{} {}", error.what(), suggested_arguments(listed, built.global));
  }
  if (parameters.empty()) parameters = all;
  if (all.size() != parameters.size())
    throw InputError("the kernel's parameters may not depend on --tune.");
}

// By name if each has its argument, so that a version may have more parameters; else in order.
void JobBuilds::share_arguments(JobBuild& built, const JobLaunch& launch) {
  const std::vector<KernelParameter>& own = built.signature.parameters;
  built.memory = get({.defines = launch.defines}).memory;
  std::vector<ArgumentSpec> given;
  std::ranges::copy_if(built.memory, std::back_inserter(given), [&](const ArgumentSpec& spec) {
    return std::ranges::count(own, spec.name, &KernelParameter::name) > 0;
  });
  // In order only where names have changed, and not places.
  const bool keeps_places = std::ranges::all_of(given, [&](const ArgumentSpec& spec) {
    return spec.place < own.size() && own[spec.place].name == spec.name;
  });
  if (given.size() < own.size() && (keeps_places || built.memory.size() >= own.size())) {
    given = built.memory;
    given.resize(std::min(given.size(), own.size()));
    for (ArgumentSpec& spec : given) spec.name.clear();
  }
  try {
    built.arguments = match_arguments(built.signature, given);
  } catch (const InputError& error) {
    throw InputError(
        "the arguments of {} do not fit {}: {} Give each parameter that only {} has as --arg "
        "NAME=SPEC.",
        versions.front().kernel->name(), versions.at(launch.version).kernel->name(), error.what(),
        versions.at(launch.version).kernel->name());
  }
  for (size_t i = 0; i < own.size(); ++i)
    parameters[built.arguments[i].place].read_only &= own[i].read_only;
}

}  // namespace embers
