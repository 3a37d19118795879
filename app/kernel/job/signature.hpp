// A kernel's parameters, as its driver tells them, and whether the user's arguments fit.
#pragma once

#include <span>

#include "base/error.hpp"
#include "kernel/arguments/argument_spec.hpp"
#include "kernel/source/parameter_uses.hpp"
#include "measure/device/opencl.hpp"

namespace embers {

struct KernelParameter {
  std::string name;
  std::string type;  // without the star of a pointer
  ArgumentSpec::Kind kind = ArgumentSpec::Kind::value;
  bool read_only = false;

  std::string declaration() const;
};

struct Signature {
  std::string entry;
  std::vector<KernelParameter> parameters;
  OwnTypes types;
  // By the parameter's name. It takes Clang, so it is asked only when needed.
  std::function<ParameterUse(std::string_view)> use_of;
};

// PoCL renames whatever has the name of a built-in function, such as `length` or `step`.
inline std::string_view as_written(std::string_view name) {
  return name.substr(name.starts_with("_cl_") ? 4 : 0);
}

// The kernel must have been built with -cl-kernel-arg-info.
std::vector<KernelParameter> parameters_of(const cl::Kernel& kernel);

// 0 for a type of image that cannot be given.
struct ImageKind {
  cl_mem_object_type type = 0;
  size_t dimensions = 0;
};
ImageKind image_kind(const KernelParameter& parameter);

// What the code takes an image's pixels for; empty if it does not tell.
std::optional<Scalar::Kind> pixel_kind(const Signature& signature,
                                       const KernelParameter& parameter);

// The arguments in the parameters' order. Throws InputError, naming the parameter that does not
// fit.
std::vector<ArgumentSpec> match_arguments(const Signature& signature,
                                          std::span<const ArgumentSpec> given);

// The same from the texts of --arg, in which `auto` is the type of its own parameter.
std::vector<ArgumentSpec> parse_arguments(const Signature& signature,
                                          std::span<const std::string> texts, const Names& names);

// Where matched arguments can be passed, but hold another type than the kernel reads.
std::vector<Warning> type_warnings(const Signature& signature,
                                   std::span<const ArgumentSpec> arguments);

// An --arg for each parameter, a line each, from which the kernel is likely to run as it is.
std::string suggested_arguments(const Signature& signature, Range global);

}  // namespace embers
