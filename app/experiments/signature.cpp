#include "experiments/signature.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/text.hpp"

namespace embers {
namespace {

using Kind = ArgumentSpec::Kind;

std::string example_for(const KernelParameter& parameter, Range global) {
  const auto type = find_element_type(parameter.type);
  const std::string name = type ? type->name() : "float";  // stands in for a typedef or a struct
  switch (parameter.kind) {
    case Kind::buffer:
      return fmt::format("buffer:{}:{}{}", name, global.total(),
                         parameter.read_only ? ":random" : "");
    case Kind::image:
      return fmt::format("image:float4:{}x{}{}", global.width, std::max<size_t>(global.height, 1),
                         parameter.read_only ? ":random" : "");
    case Kind::local:
      return fmt::format("local:{}:1/item", name);
    case Kind::sampler:
      return "sampler:nearest";
    default:
      return fmt::format("{}:{}", name,
                         fmt::join(std::vector<int>(type ? type->lanes : 1, 1), ","));
  }
}

// A buffer of floats may stand for one of float4s. A typedef's name says nothing, so it passes.
bool fits(const KernelParameter& parameter, const ArgumentSpec& argument) {
  if (parameter.kind != argument.kind) return false;
  if (parameter.kind == Kind::image) return parameter.type == "image2d_t";
  const auto type = find_element_type(parameter.type);
  return !type || (type->scalar == argument.type.scalar &&
                   (parameter.kind != Kind::value || (type->lanes == argument.type.lanes &&
                                                      type->bytes() == argument.value.size())));
}

// Named arguments take their places first, and the others fill the rest in order.
std::vector<const ArgumentSpec*> place(std::string_view entry,
                                       std::span<const KernelParameter> parameters,
                                       std::span<const ArgumentSpec> given) {
  std::vector<std::string_view> names(parameters.size());
  std::ranges::transform(parameters, names.begin(), &KernelParameter::name);
  std::vector<const ArgumentSpec*> placed(parameters.size());
  for (const ArgumentSpec& argument : given) {
    if (argument.name.empty()) continue;
    const auto index = static_cast<size_t>(std::ranges::find(names, argument.name) - names.begin());
    if (index == names.size())
      throw InputError("{} has no parameter '{}'. {}", entry, one_line(argument.name),
                       nearest_hint(argument.name, names));
    if (std::exchange(placed[index], &argument) != nullptr)
      throw InputError("'{}' is given twice.", argument.name);
  }
  for (const ArgumentSpec& argument : given) {
    if (!argument.name.empty()) continue;
    const auto free = std::ranges::find(placed, nullptr);
    if (free == placed.end())
      throw InputError("{} has no parameter left for '{}'.", entry, one_line(argument.text));
    *free = &argument;
  }
  return placed;
}

}  // namespace

std::string KernelParameter::declaration() const {
  if (kind == Kind::buffer) return fmt::format("{}{}* {}", read_only ? "const " : "", type, name);
  return kind == Kind::local ? fmt::format("__local {}* {}", type, name) : type + " " + name;
}

std::vector<KernelParameter> parameters_of(const cl::Kernel& kernel) {
  std::vector<KernelParameter> parameters(kernel.getInfo<CL_KERNEL_NUM_ARGS>());
  for (cl_uint i = 0; i < parameters.size(); ++i) {
    KernelParameter& parameter = parameters[i];
    parameter.name = one_line(kernel.getArgInfo<CL_KERNEL_ARG_NAME>(i));
    parameter.type = one_line(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(i));
    const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(i);
    if (parameter.type.ends_with('*')) {
      parameter.type = one_line(parameter.type.substr(0, parameter.type.size() - 1));
      parameter.kind = space == CL_KERNEL_ARG_ADDRESS_LOCAL ? Kind::local : Kind::buffer;
      parameter.read_only =
          space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
          (kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(i) & CL_KERNEL_ARG_TYPE_CONST) != 0;
    } else if (const size_t image = parameter.type.find("image");
               image != std::string::npos && parameter.type.ends_with("_t")) {
      parameter.type.erase(0, image);
      parameter.kind = Kind::image;
      parameter.read_only =
          kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(i) == CL_KERNEL_ARG_ACCESS_READ_ONLY;
    } else if (parameter.type == "sampler_t") {
      parameter.kind = Kind::sampler;
    }
  }
  return parameters;
}

std::vector<ArgumentSpec> match_arguments(std::string_view entry,
                                          std::span<const KernelParameter> parameters,
                                          std::span<const ArgumentSpec> given, Range global) try {
  const std::vector<const ArgumentSpec*> placed = place(entry, parameters, given);
  std::vector<ArgumentSpec> ordered;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const std::string declared = parameters[i].declaration();
    if (parameters[i].kind == Kind::image && parameters[i].type != "image2d_t")
      throw InputError("'{}' cannot be given: only 2D images can.", declared);
    if (placed[i] == nullptr) throw InputError("no --arg is given for '{}'.", declared);
    if (!fits(parameters[i], *placed[i]))
      throw InputError("'{}' does not fit '{}'.", one_line(placed[i]->text), declared);
    ordered.push_back(*placed[i]);
    ordered.back().name = parameters[i].name;
  }
  return ordered;
} catch (const InputError& error) {
  std::string examples;
  for (const KernelParameter& parameter : parameters)
    examples += fmt::format("\n  --arg {}={}", parameter.name, example_for(parameter, global));
  throw InputError("{}\n{} takes {}{}", trim(error.what()), entry,
                   examples.empty() ? "no arguments." : "arguments like these:", examples);
}

}  // namespace embers
