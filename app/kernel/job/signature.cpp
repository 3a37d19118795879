#include "kernel/job/signature.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.hpp"

namespace embers {
namespace {

using Kind = ArgumentSpec::Kind;

// A buffer of floats may stand for one of float4s.
bool has_type(const ElementType& type, const ArgumentSpec& argument) {
  if (argument.type.is_struct || type.is_struct) {
    // Any type may spell out a struct's bytes.
    return !argument.type.is_struct || argument.type.name == type.name;
  }
  return type.scalar().name == argument.type.scalar().name &&
         (argument.kind != Kind::value ||
          (type.name == argument.type.name && type.bytes == argument.value.size()));
}

bool has_elements(const ArgumentSpec& argument) { return !argument.type.lanes.empty(); }

// A wrong type behind a typedef is only warned of, as long as its size is right.
void require_fit(const Signature& signature, const KernelParameter& parameter,
                 const ArgumentSpec& argument) {
  const auto built_in = find_element_type(parameter.type);
  if (parameter.kind != argument.kind ||
      (built_in && has_elements(argument) && !has_type(*built_in, argument)))
    throw InputError("'{}' does not fit '{}'.", one_line(argument.text), parameter.declaration());
  if (parameter.kind == Kind::image &&
      image_kind(parameter).dimensions != argument.extent.dimensions()) {
    throw InputError("'{}' does not fit '{}', whose size has {} dimensions.",
                     one_line(argument.text), parameter.declaration(),
                     image_kind(parameter).dimensions);
  }
  const auto type = find_element_type(parameter.type, signature.types);
  if (parameter.kind == Kind::value && type && type->bytes != argument.value.size()) {
    throw InputError("'{}' takes {} bytes, and '{}' gives {}.", parameter.declaration(),
                     type->bytes, one_line(argument.text), argument.value.size());
  }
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
    parameter.name = as_written(one_line(kernel.getArgInfo<CL_KERNEL_ARG_NAME>(i)));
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

ImageKind image_kind(const KernelParameter& parameter) {
  static const std::map<std::string, ImageKind> kinds{
      {"image1d_t", {CL_MEM_OBJECT_IMAGE1D, 1}},
      {"image1d_buffer_t", {CL_MEM_OBJECT_IMAGE1D_BUFFER, 1}},
      {"image1d_array_t", {CL_MEM_OBJECT_IMAGE1D_ARRAY, 2}},
      {"image2d_t", {CL_MEM_OBJECT_IMAGE2D, 2}},
      {"image2d_array_t", {CL_MEM_OBJECT_IMAGE2D_ARRAY, 3}},
      {"image2d_depth_t", {CL_MEM_OBJECT_IMAGE2D, 2}},
      {"image2d_array_depth_t", {CL_MEM_OBJECT_IMAGE2D_ARRAY, 3}},
      {"image3d_t", {CL_MEM_OBJECT_IMAGE3D, 3}}};
  return kinds.contains(parameter.type) ? kinds.at(parameter.type) : ImageKind();
}

std::optional<Scalar::Kind> pixel_kind(const Signature& signature,
                                       const KernelParameter& parameter) {
  const std::set<Scalar::Kind> kinds = signature.use_of(parameter.name).pixels;
  return kinds.size() == 1 ? std::optional(*kinds.begin()) : std::nullopt;
}

std::vector<ArgumentSpec> match_arguments(const Signature& signature,
                                          std::span<const ArgumentSpec> given) {
  const std::vector<const ArgumentSpec*> placed =
      place(signature.entry, signature.parameters, given);
  std::vector<ArgumentSpec> ordered;
  for (size_t i = 0; i < placed.size(); ++i) {
    const KernelParameter& parameter = signature.parameters[i];
    if (parameter.kind == Kind::image && image_kind(parameter).type == 0)
      throw InputError("'{}' is a kind of image that cannot be given.", parameter.declaration());
    if (placed[i] == nullptr)
      throw InputError("no --arg is given for '{}'.", parameter.declaration());
    require_fit(signature, parameter, *placed[i]);
    ordered.push_back(*placed[i]);
    ordered.back().name = parameter.name;
  }
  return ordered;
}

std::vector<ArgumentSpec> parse_arguments(const Signature& signature,
                                          std::span<const std::string> texts, const Names& names) {
  std::vector<ArgumentSpec> given;
  for (const std::string& text : texts)
    given.push_back({std::string(trim(text)), std::string(as_written(argument_name(text)))});
  const std::vector<const ArgumentSpec*> placed =
      place(signature.entry, signature.parameters, given);
  for (ArgumentSpec& argument : given) {
    const KernelParameter& parameter =
        signature.parameters[std::ranges::find(placed, &argument) - placed.begin()];
    OwnTypes types = signature.types;
    if (const auto own = find_element_type(parameter.type, types)) types.emplace("auto", *own);
    const std::string name = argument.name;
    argument = parse_argument(argument.text, names, types);
    argument.name = name;
    // A file of plain numbers may lack the padding of a vector of three.
    if (const auto own = types.find("auto"); own != types.end() && own->second.is_padded_triple())
      argument.stands_for_triples = !argument.type.is_padded_triple();
  }
  return match_arguments(signature, given);
}

std::vector<Warning> type_warnings(const Signature& signature,
                                   std::span<const ArgumentSpec> arguments) {
  std::vector<Warning> warnings;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const KernelParameter& parameter = signature.parameters[i];
    const ArgumentSpec& argument = arguments[i];
    if (!has_elements(argument)) continue;
    std::string wanted;
    if (parameter.kind == Kind::image) {
      const auto kind = pixel_kind(signature, parameter);
      if (kind && kind != argument.format.kind())
        wanted = name_list("signed whole numbers", "unsigned whole numbers", "reals")
                     .at(static_cast<size_t>(*kind));
    } else if (const auto type = find_element_type(parameter.type, signature.types);
               type && !has_type(*type, argument)) {
      wanted = type->name;
    }
    if (wanted.empty()) continue;
    warnings.push_back(
        {"argument-type",
         fmt::format("The kernel takes '{}' as {}, but '{}' gives {}, so it will see other values.",
                     parameter.declaration(), wanted, one_line(argument.text),
                     argument.type.name)});
  }
  return warnings;
}

}  // namespace embers
