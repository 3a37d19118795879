#include "kernel/worker/job_builds.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "kernel/arguments/own_types.hpp"

namespace embers {
namespace {

constexpr size_t most_builds = 64;

bool names_local_memory(std::string_view code) {
  for (auto word = code.begin(); word != code.end();) {
    const auto end = std::find_if_not(word, code.end(), is_name_letter);
    if (const std::string_view name(word, end); name == "local" || name == "__local") return true;
    word = std::find_if(end, code.end(), is_name_letter);
  }
  return false;
}

cl::Kernel entry_of(const cl::Program& program, const std::string& file, std::string entry) {
  const std::string listed(trim(program.getInfo<CL_PROGRAM_KERNEL_NAMES>()));
  if (listed.empty())
    throw InputError("{} has no __kernel. For a scene's file, leave out --entry and --global.",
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

Enqueued enqueue_range(const ClContext& context, const cl::Kernel& kernel, const JobBuild& built,
                       LocalSize size) {
  const auto& [global, offset] = std::tie(built.global, built.offset);
  const auto range = [dimensions = global.dimensions()](std::array<size_t, 3> sides) {
    if (dimensions == 1) return cl::NDRange(sides[0]);
    return dimensions == 2 ? cl::NDRange(sides[0], sides[1])
                           : cl::NDRange(sides[0], sides[1], sides[2]);
  };
  std::array<size_t, 3> sides = global.sides();
  const std::array<size_t, 3> local = size.range().sides();
  for (size_t d = 0; d < 3 && !size.by_driver() && built.pads; ++d)
    sides.at(d) = round_up(sides.at(d), local.at(d));
  Enqueued work =
      context.enqueue(kernel, range(sides), size.by_driver() ? cl::NullRange : range(local),
                      offset == std::array<size_t, 3>{} ? cl::NullRange : range(offset));
  work.work_items = global.total();
  return work;
}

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
std::string JobBuilds::preamble(const JobLaunch& launch) const {
  const Job& job = versions.at(launch.version);
  std::string source = launch.version == 0 ? "" : addresses;
  if (launch.order != 0) {
    // OpenCL C 1.1 has no static, and no linker either.
    source += fmt::format("#define EMBERS_OWN {}\n", job.units.empty() ? "" : "static");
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

Program JobBuilds::build(const JobLaunch& launch, const std::string& text,
                         const std::string& options) const {
  const Job& job = versions.at(launch.version);
  const auto build_one = [&](const std::string& source, const std::string& own_options,
                             const KernelFile& file) {
    return build_program(context_, source, job.build, own_options, file.name(),
                         "-cl-kernel-arg-info", !job.units.empty());
  };
  Program program = build_one(text, options, *job.kernel);
  std::vector<cl::Program> units{program.handle};
  for (const auto& [file, own_options] : job.units)
    units.push_back(build_one(preamble(launch) + file->source, own_options, *file).handle);
  if (units.size() > 1) program.handle = link_units(context_, units, job.kernel->name());
  return program;
}

std::shared_ptr<const Source> JobBuilds::source(const JobLaunch& launch) {
  const std::pair key(launch.version, launch.defines);
  if (sources_.contains(key)) return sources_.at(key);
  if (sources_.size() > most_builds) sources_.clear();
  const Job& job = versions.at(launch.version);
  auto read = std::make_shared<Source>(preprocess(
      preamble({.version = launch.version, .defines = launch.defines}) + job.kernel->source,
      job.build_options, macros_.under(job.build_options),
      context_.device.has_extension("cl_khr_fp64")));
  return sources_[key] = std::move(read);
}

std::shared_ptr<const Source> JobBuilds::source_or_null(const JobLaunch& launch) try {
  return source(launch);
} catch (const Error& error) {
  if (warnings.empty())
    warnings.push_back(
        {"source-unread", fmt::format("Any struct among the arguments is taken as plain bytes, and "
                                      "the kind of an image's pixels is not checked: {}",
                                      error.what())});
  return nullptr;
}

const std::shared_ptr<ProbedBuild>& JobBuilds::probed(const JobLaunch& launch) {
  JobBuild& built = get(launch);
  if (built.probed) return built.probed;
  const std::shared_ptr<const Source> read = source(launch);
  const Node& kernel = read->kernel(built.signature.entry);
  if (kernel.parameters().size() != built.arguments.size())
    throw Error("Clang and the driver see different parameters in {}.", built.signature.entry);
  return built.probed = std::make_shared<ProbedBuild>(ProbedBuild{
             read, &kernel, add_probes(*read, kernel, !versions.at(launch.version).units.empty())});
}

cl::Kernel& JobBuilds::probed_kernel(const JobLaunch& launch, LocalSize size, bool skips_barriers) {
  ProbedBuild& own = *probed(launch);
  const std::string attribute = size.by_driver() || own.plan.has_own_size
                                    ? ""
                                    : fmt::format("__attribute__((reqd_work_group_size({})))",
                                                  fmt::join(size.range().sides(), ", "));
  // PoCL puts work-items on the wrong branch when its optimiser has moved probes across a barrier.
  const bool is_plain = context_.device.facts.type == DeviceType::cpu && !own.plan.barriers.empty();
  // PoCL 6 can abort on a loop that ends with a barrier, so an idle probe follows each.
  const std::string_view wait = is_plain ? "(call, embers_add(embers, 0, 0))" : "call";
  const std::string macros = fmt::format("#define EMBERS_SIZE {}\n#define EMBERS_WAIT(call) {}\n",
                                         attribute, skips_barriers ? "(void)0" : wait);
  cl::Kernel& kernel = own.kernels[macros];
  if (kernel() != nullptr) return kernel;
  const Program program = build(launch, macros + own.plan.text,
                                options_without_macros(versions.at(launch.version).build_options) +
                                    (is_plain ? " -w -cl-opt-disable" : " -w"));
  return kernel = cl::Kernel(program.handle, "embers_probed");
}

// PoCL 6 gives 0 for the local arrays of every kernel.
bool JobBuilds::driver_reports_tiles() {
  constexpr const char* source = R"(kernel void tiled(global int* p) {
    local int tile[64];
    tile[p[0]] = p[1];
    barrier(CLK_LOCAL_MEM_FENCE);
    p[2] = tile[p[3]];
  })";
  if (!reports_tiles_) {
    const cl::Kernel tiled(build_program(context_, source).handle, "tiled");
    reports_tiles_ = context_.limits_of(tiled).local_bytes > 0;
  }
  return *reports_tiles_;
}

JobBuild::Unreported JobBuilds::unreported_memory(const JobLaunch& launch,
                                                  const std::string& entry) try {
  auto found = JobBuild::Unreported::none;
  const std::shared_ptr<const Source> read = source(launch);
  for (const Node* function : reached_from(read->kernel(entry))) {
    for (const Node& node : function->all()) {
      if (!node.is(Node::Kind::variable) || node.type->space != Space::local ||
          node.type->is_pointer)
        continue;
      if (node.type->is_array) return JobBuild::Unreported::array;
      found = JobBuild::Unreported::some;
    }
  }
  return found;
} catch (const Error&) {
  return JobBuild::Unreported::some;
}

JobBuild JobBuilds::compile(const JobLaunch& launch) {
  const Job& job = versions.at(launch.version);
  JobBuild built{.global = job.global_size(launch.defines),
                 .offset = job.global_offset(launch.defines),
                 .pads = job.pads() || !job.allows_smaller_groups()};
  const auto with = [&](const std::string& more) {
    return build(launch, preamble(launch) + job.kernel->source + more, job.build_options);
  };
  if (std::tuple wanted(preamble(launch) + job.kernel->source, job.build_options, job.build);
      wanted != last_built_) {
    last_program_ = with("");
    last_built_ = std::move(wanted);
  }
  // If a retain fails in an assignment, CLHPP releases what it never held.
  built.program = Program(last_program_);
  built.kernel = entry_of(built.program.handle, job.kernel->name(), job.entry);
  built.limits = context_.limits_of(built.kernel);
  const std::string entry(as_written(one_line(built.kernel.getInfo<CL_KERNEL_FUNCTION_NAME>())));
  if (built.limits.local_bytes == 0 && names_local_memory(job.kernel->code) &&
      !driver_reports_tiles())
    built.unreported = unreported_memory(launch, entry);
  built.signature = {
      entry, parameters_of(built.kernel), {}, [this, launch, entry](std::string_view parameter) {
        const auto read = source_or_null(launch);
        return read ? use_of(*read, entry, parameter) : ParameterUse();
      }};

  Signature& signature = built.signature;
  std::vector<std::string> unknown;
  for (const KernelParameter& parameter : signature.parameters) {
    const bool opaque = parameter.kind == ArgumentSpec::Kind::image ||
                        parameter.kind == ArgumentSpec::Kind::sampler || parameter.type == "void";
    if (!opaque && !find_element_type(parameter.type, types_)) unknown.push_back(parameter.type);
  }
  if (!unknown.empty())
    types_.merge(probe_types(context_, source_or_null(launch).get(), unknown, with));
  if (std::ranges::none_of(types_, [](const auto& type) { return type.second.is_struct; }))
    warnings.clear();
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
    given = parse_arguments(listed, job.all_arguments(), job.names(launch.defines));
    for (const KernelParameter& parameter : all) {
      built.memory.push_back(*std::ranges::find(given, parameter.name, &ArgumentSpec::name));
      built.memory.back().place = built.memory.size() - 1;
    }
    built.arguments = match_arguments(
        built.signature, std::span(built.memory).first(built.signature.parameters.size()));
  } catch (const InputError& error) {
    const std::string unread = warnings.empty() ? "" : " " + warnings.front().text;
    throw InputError("{}{} {}", error.what(), unread, suggested_arguments(listed, built.global));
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
