// The race behind a kernel's evidence, for a scene's kernels and for any other.
#pragma once

#include "measure/device/program.hpp"
#include "measure/verdict/evidence.hpp"

namespace embers {

// The kernel as it is, or with one thing changed.
struct Form {
  Stats Evidence::*ms;
  Case subject;
};

inline void race_forms(const std::vector<Form>& forms, Evidence& evidence, Monitor& monitor) {
  std::vector<Case> cases(forms.size());
  std::ranges::transform(forms, cases.begin(), &Form::subject);
  const std::vector<Result> results =
      race(cases, {.warm_up_ms = 20, .sampling_ms = 600, .precision = 0.01}, monitor);
  for (size_t i = 0; i < forms.size(); ++i) {
    if (results[i].timed()) evidence.*forms[i].ms = results[i].ms;
  }
}

inline Program build_empty_kernel(const ClContext& context) {
  return build_program(context, "__kernel void empty() {}");
}

}  // namespace embers
