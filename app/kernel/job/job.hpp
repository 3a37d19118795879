// A launch of a kernel that is no scene's, as the user typed it.
#pragma once

#include <filesystem>
#include <functional>

#include "base/files/kernel_file.hpp"
#include "kernel/arguments/expression.hpp"
#include "measure/device_facts.hpp"
#include "measure/sweep.hpp"
#include "measure/work.hpp"

namespace embers {

struct Job {
  using List = std::vector<std::string>;

  std::shared_ptr<const KernelFile> kernel;
  Build build = Build::release;
  std::string build_options;

  // Compiled by itself, and linked with the kernel's file.
  struct Unit {
    std::shared_ptr<const KernelFile> file;
    std::string build_options;
  };
  std::vector<Unit> units;

  // Each has a row in `job_fields`. One that was not given is empty.
  std::string entry, global, local, offset, pad, bytes, flops, tolerance, time_limit;
  List arguments, defines, tuned, restrictions, expected;
  std::string repeat, draw, heat, colour;
  List starts, steps, sliders;

  // It is more than one launch, so kernel/steps must run it.
  bool has_steps() const { return !starts.empty() || !steps.empty(); }

  // All of these throw InputError.

  // Those of -D and of the build options that are whole numbers, then those of `tuning`.
  Names names(const Defines& tuning = {}) const;
  Defines fixed_defines() const;
  std::optional<LocalSize> local_size(const Defines& tuning = {}) const;
  Range global_size(const Defines& tuning = {}) const {
    return evaluate_range(global, names(tuning));
  }
  std::array<size_t, 3> global_offset(const Defines& tuning = {}) const;
  bool pads() const { return !pad.empty() && parse_switch(pad); }
  // From OpenCL 2.0 on, the last group in each dimension may be smaller.
  bool allows_smaller_groups() const {
    const auto has = [&](std::string_view option) {
      return build_options.find(option) != std::string::npos;
    };
    return (has("-cl-std=CL2") || has("-cl-std=CL3")) && !has("-cl-uniform-work-group-size");
  }
  double time_limit_s() const {
    return time_limit.empty() ? 10 : parse_real(time_limit, 0.01, 86400);
  }
  std::optional<double> relative_tolerance() const {
    return tolerance.empty() ? std::nullopt : std::optional(parse_real(tolerance, 0, 1));
  }
  Work work() const;
  List all_arguments() const;  // with each slider at its start

  // Of inputs and expected outputs. `change` may replace each.
  void visit_files(const std::function<void(std::filesystem::path&)>& change);
};

// The one table of them, for flags, help, job files and a kernel's comments.
struct JobField {
  const char* key;
  const char* flag;
  std::string_view values;  // empty for a switch
  std::string_view help;
  std::string Job::*one = nullptr;
  Job::List Job::*many = nullptr;
  enum class Use { always, measuring, tuning, watching } use = Use::always;
};
std::span<const JobField> job_fields();

// Throws InputError for all that can be told wrong without building the kernel.
void check_job(const Job& job);

// Where all of `values` are NAME=..., each replaces the entry of its name or is added. Otherwise
// they replace the whole list.
void override_list(Job::List& list, const Job::List& values);

// With each field that `flags` has.
void override_job(Job& job, const Job& flags);

// NAME=VALUE, as its two parts. Throws InputError, which shows `form`.
std::pair<std::string, std::string> split_assignment(std::string_view text, std::string_view form);

}  // namespace embers
