#include "jobs/worker/job_builds.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"
#include "jobs/own_types.hpp"
#include "jobs/suggestion.hpp"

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
  const std::pair key(launch.version, launch.defines);
  if (const auto found = builds_.find(key); found != builds_.end()) return found->second;
  if (builds_.size() > most_builds) builds_.clear();
  JobBuild built = compile(launch);
  if (launch.version == 0) take_arguments(built, launch);
  if (launch.version != 0) share_arguments(built, launch);
  return builds_.emplace(key, std::move(built)).first->second;
}

JobBuild JobBuilds::compile(const JobLaunch& launch) {
  const Job& job = versions.at(launch.version);
  JobBuild built{.global = job.global_size(launch.defines),
                 .offset = job.global_offset(launch.defines)};
  // In the source and not as options, where each driver has its own idea of spaces and quotes.
  std::string source = launch.version == 0 ? "" : addresses;
  if (by_group_) {
    source = fmt::format("#define EMBERS_GLOBAL {}\n#define EMBERS_OFFSET {}\n",
                         fmt::join(built.global.sides(), ","), fmt::join(built.offset, ",")) +
             kernel_source("kernels/one_group.cl");
  }
  for (const Defines& list : {job.fixed_defines(), launch.defines}) {
    for (const auto& [name, value] : list) source += fmt::format("#define {} {}\n", name, value);
  }
  source += job.kernel->source;
  const auto build = [&](const std::string& more) {
    return build_program(context_, source + more, job.build, job.build_options, job.kernel->name(),
                         "-cl-kernel-arg-info");
  };
  built.kernel = entry_of(build("").handle, job.kernel->name(), job.entry);
  built.limits = context_.limits_of(built.kernel);
  built.signature = {
      std::string(as_written(one_line(built.kernel.getInfo<CL_KERNEL_FUNCTION_NAME>()))),
      parameters_of(built.kernel),
      {},
      job.kernel->code};
  if (launch.version != 0) return built;
  Signature& signature = built.signature;
  if (!types_) {
    std::vector<std::string> unknown;
    for (const KernelParameter& parameter : signature.parameters) {
      const bool opaque = parameter.kind == ArgumentSpec::Kind::image ||
                          parameter.kind == ArgumentSpec::Kind::sampler || parameter.type == "void";
      if (!opaque && !find_element_type(parameter.type)) unknown.push_back(parameter.type);
    }
    types_ = probe_types(context_, signature.code, unknown, build);
    parameters = signature.parameters;
  }
  signature.types = *types_;
  return built;
}

void JobBuilds::take_arguments(JobBuild& built, const JobLaunch& launch) {
  const Job& job = versions.front();
  const Signature& signature = built.signature;
  const Names names = job.names(launch.defines);
  try {
    built.arguments = parse_arguments(signature, job.arguments, names);
  } catch (const InputError& error) {
    throw InputError("{} {}", error.what(), suggested_arguments(signature, built.global));
  }
  if (built.arguments.size() != parameters.size())
    throw InputError("the kernel's parameters may not depend on --tune.");
  for (size_t i = 0; i < parameters.size(); ++i) built.arguments[i].place = i;
  built.memory = built.arguments;
}

// By name if version 0 has every name, so that a version may have more parameters; else in order.
void JobBuilds::share_arguments(JobBuild& built, const JobLaunch& launch) {
  const std::vector<KernelParameter>& own = built.signature.parameters;
  built.memory = get({.defines = launch.defines}).memory;
  built.signature.types = *types_;
  std::vector<ArgumentSpec> given;
  std::ranges::copy_if(built.memory, std::back_inserter(given), [&](const ArgumentSpec& spec) {
    return std::ranges::count(own, spec.name, &KernelParameter::name) > 0;
  });
  if (given.size() < own.size()) {
    given = built.memory;
    given.resize(std::min(given.size(), own.size()));
    for (ArgumentSpec& spec : given) spec.name.clear();
  }
  try {
    built.arguments = match_arguments(built.signature, given);
  } catch (const InputError& error) {
    throw InputError("{} must take the arguments that {} takes, or some of them: {}",
                     versions.at(launch.version).kernel->name(), versions.front().kernel->name(),
                     error.what());
  }
  for (size_t i = 0; i < own.size(); ++i)
    parameters[built.arguments[i].place].read_only &= own[i].read_only;
}

}  // namespace embers
