#include "kernel/steps/step_program.hpp"

#include <bit>
#include <cmath>

#include "base/text.hpp"
#include "kernel/arguments/kernel_arguments.hpp"
#include "kernel/sweep/study.hpp"

namespace embers {
namespace {

constexpr size_t usual_work_items = 128;

double octaves_apart(size_t one, size_t other) {
  return std::abs(std::log2(static_cast<double>(one) / static_cast<double>(other)));
}

// Rows of 32 suit both a warp and a vector unit, so of two shapes the one nearer to that is taken.
double awkwardness(LocalSize shape) {
  return octaves_apart(shape.x, 32) + 0.1 * octaves_apart(shape.range().sides()[2], 1);
}

// A counter or two is no tile, and NVIDIA counts a few bytes of its own.
bool has_fixed_tile(const JobBuild& built) {
  return built.limits.local_bytes + local_bytes_of(built.arguments, 0) > 16 ||
         built.unreported == JobBuild::Unreported::array;
}

}  // namespace

LocalSize BuiltStep::shape(size_t work_items) const {
  if (const auto found = shapes.find(work_items); found != shapes.end()) return found->second;
  if (shapes.size() == 1)
    throw InputError("{} needs work-groups of {}, by its reqd_work_group_size.", name(),
                     shapes.begin()->second.name());
  const auto above = shapes.lower_bound(work_items);
  throw InputError(
      "{} cannot have {} work-items in a group: the size must fit the device, and divide {} unless "
      "there is --pad. The nearest that would work: {}{}.",
      name(), work_items, build->global.name(), std::prev(above)->first,
      above == shapes.end() ? "" : fmt::format(" or {}", above->first));
}

StepProgram::StepProgram(ClContext on, Job given) : context(std::move(on)), job(std::move(given)) {
  for (const Step& step : steps_of(job)) {
    steps.push_back({step});
    builds.versions.push_back(launch_of(job, step));
  }
  Job::List texts = job.all_arguments();
  std::vector<std::vector<std::string>> names;
  for (size_t index = 0; index < steps.size(); ++index)
    names.push_back(add_parameters(index, texts));
  signature.entry = steps.size() == 1 ? steps.front().name() : job.kernel->name();
  signature.use_of = [this, names](std::string_view name) {
    for (size_t index = 0; index < steps.size(); ++index) {
      const Signature& own = steps[index].build->signature;
      const auto found = std::ranges::find(names[index], name);
      if (found != names[index].end())
        return own.use_of(own.parameters[found - names[index].begin()].name);
    }
    return ParameterUse();
  };
  try {
    arguments = parse_arguments(signature, texts, job.names());
  } catch (const InputError& error) {
    throw InputError("{} {}", error.what(),
                     suggested_arguments(signature, steps.front().build->global));
  }
  for (size_t place = 0; place < arguments.size(); ++place) arguments[place].place = place;
  for (size_t index = 0; index < steps.size(); ++index) {
    match(index, names[index]);
    choose_shapes(index);
  }
}

// Returns the name of the argument that each parameter takes.
std::vector<std::string> StepProgram::add_parameters(size_t index, Job::List& texts) {
  BuiltStep& step = steps[index];
  step.build = &builds.without_arguments({index});
  step.function = one_line(step.build->kernel.getInfo<CL_KERNEL_FUNCTION_NAME>());
  const Signature& own = step.build->signature;
  signature.types.insert(own.types.begin(), own.types.end());
  std::vector<std::string> names;
  for (const KernelParameter& parameter : own.parameters) names.push_back(parameter.name);
  for (const auto& [parameter, value] : step.bindings) {
    const auto found = std::ranges::find(own.parameters, parameter, &KernelParameter::name);
    if (found == own.parameters.end())
      throw InputError(
          "{} has no parameter '{}'. {}", own.entry, parameter,
          suggest(parameter, std::vector<std::string_view>(names.begin(), names.end())));
    std::string& name = names[found - own.parameters.begin()];
    const bool is_named = std::ranges::count(texts, value, argument_name) > 0;
    name = is_named ? value : fmt::format("{}_in_step_{}", parameter, index + 1);
    if (!is_named) texts.push_back(fmt::format("{}={}", name, value));
  }
  for (size_t i = 0; i < names.size(); ++i) {
    std::vector<KernelParameter>& all = signature.parameters;
    const auto known = std::ranges::find(all, names[i], &KernelParameter::name);
    if (known != all.end()) {
      known->read_only &= own.parameters[i].read_only;
    } else {
      all.emplace_back(own.parameters[i]).name = names[i];
    }
  }
  return names;
}

void StepProgram::match(size_t index, std::span<const std::string> names) try {
  BuiltStep& step = steps[index];
  const std::vector<Slider> sliders = parse_sliders(job.sliders);
  std::vector<ArgumentSpec> given;
  for (const std::string& name : names) {
    const auto slider = std::ranges::find(sliders, name, &Slider::name);
    if (slider != sliders.end()) step.sliders[given.size()] = slider - sliders.begin();
    given.emplace_back(argument(name)).name.clear();
  }
  builds.get({index}).arguments = match_arguments(step.build->signature, given);

  for (const auto& [first, second] : step.swaps) {
    const ArgumentSpec& one = argument(first);
    const ArgumentSpec& other = argument(second);
    const auto is_divided = [&](const ArgumentSpec& spec) {
      return spec.parent == one.name || spec.parent == other.name;
    };
    if (!one.has_memory() || !other.has_memory() || one.kind != other.kind ||
        one.type.name != other.type.name || std::ranges::any_of(arguments, is_divided) ||
        (one.kind == ArgumentSpec::Kind::image && one.extent.name() != other.extent.name()))
      throw InputError(
          "'{}' and '{}' cannot be swapped. Give two buffers or two images of one type and size, "
          "with no sub: in them.",
          first, second);
    step.swapped.push_back({one.place, other.place});
    signature.parameters[one.place].read_only = signature.parameters[other.place].read_only = false;
  }
} catch (const InputError& error) {
  throw InputError("in {}, {}", steps[index].name(), error.what());
}

void StepProgram::choose_shapes(size_t index) {
  BuiltStep& step = steps[index];
  const Job& launch = builds.versions[index];
  const cl::Kernel& kernel = step.build->kernel;
  const auto required =
      kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(context.device.handle);
  const std::optional<LocalSize> own = own_size(
      launch, {}, {.entry = step.name(), .required = {required[0], required[1], required[2]}});
  const size_t most = context.device.facts.max_local_size;
  if (required[0] == 0) {
    const Range global = step.build->global;
    const auto side_limits = context.device.handle.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
    std::array<std::vector<size_t>, 3> sides;
    for (size_t d = 0; d < 3; ++d) {
      if (d >= global.dimensions()) sides.at(d) = {0};
      for (size_t side = 1; d < global.dimensions() && side <= std::min(most, side_limits.at(d));
           ++side) {
        if (global.sides().at(d) % side == 0 ||
            (launch.pads() && (d == 0 || std::has_single_bit(side))))
          sides.at(d).push_back(side);
      }
    }
    step.shapes[driver_local_size] = {};
    for (const size_t x : sides[0]) {
      for (const size_t y : sides[1]) {
        for (const size_t z : sides[2]) {
          const LocalSize shape{x, y, z};
          if (shape.total() > most) break;
          LocalSize& best = step.shapes.try_emplace(shape.total(), shape).first->second;
          if (awkwardness(shape) < awkwardness(best)) best = shape;
        }
      }
    }
  }
  if (own) {
    if (own->total() > most)
      throw InputError("local size {} is more than {} allows, which is {} work-items.", own->name(),
                       context.device.facts.name, most);
    step.shapes[step.usual_size = own->total()] = *own;
    return;
  }
  if (has_fixed_tile(*step.build))
    throw InputError(
        "{} has local memory of a fixed size, so it may work at only one local size. Name that "
        "with "
        "--local-size or // @local-size, or with local= in its step.",
        step.name());
  const auto unusualness = [&](size_t size) {
    return octaves_apart(size, usual_work_items) +
           (size % step.build->limits.preferred_multiple == 0 ? 0 : 2);
  };
  step.usual_size = 1;
  for (const auto& [size, shape] : step.shapes) {
    if (size > 0 && size <= context.size_limit(kernel) &&
        unusualness(size) <= unusualness(step.usual_size))
      step.usual_size = size;
  }
}

const ArgumentSpec& StepProgram::argument(std::string_view name) const {
  std::vector<std::string_view> names;
  for (const ArgumentSpec& spec : arguments) {
    if (spec.name == name) return spec;
    names.emplace_back(spec.name);
  }
  throw InputError("there is no argument '{}'. {}", one_line(name), suggest(name, names));
}

std::span<const BuiltStep> StepProgram::frame_steps() const {
  return {steps.begin(), std::ranges::find_if(steps, &Step::is_start)};
}

std::set<size_t> StepProgram::swapped_with(size_t place) const {
  std::set<size_t> places{place};
  for (size_t known = 0; std::exchange(known, places.size()) != places.size();) {
    for (const BuiltStep& step : steps) {
      for (const auto& [one, other] : step.swapped) {
        if (places.contains(one) || places.contains(other)) places.insert({one, other});
      }
    }
  }
  return places;
}

bool StepProgram::has_memory_of(const StepProgram& other) const {
  const auto layout = [](const StepProgram& program) {
    std::string text;
    for (const ArgumentSpec& spec : program.arguments) {
      const bool is_plain =
          spec.kind == ArgumentSpec::Kind::value || spec.kind == ArgumentSpec::Kind::local;
      if (is_plain) continue;
      text +=
          fmt::format("{} {} {} {} {} {};", spec.place, spec.name, spec.text, spec.extent.name(),
                      spec.type.bytes, program.signature.parameters[spec.place].read_only);
    }
    return std::pair(text, program.arguments.size());
  };
  return layout(*this) == layout(other) && job.starts == other.job.starts;
}

}  // namespace embers
