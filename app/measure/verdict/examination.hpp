// The race behind a kernel's evidence, for a scene's kernels and for any other.
#pragma once

#include "measure/device/program.hpp"
#include "measure/verdict/evidence.hpp"

namespace embers {

// The kernel as it is, or with one thing changed.
struct Form {
  Stats Evidence::*ms;
  Case subject;
  LocalSize rival_size;
};

// Of several forms for one figure, the fastest counts.
inline void race_forms(const std::vector<Form>& forms, Evidence& evidence, Monitor& monitor) {
  std::vector<Case> cases(forms.size());
  std::ranges::transform(forms, cases.begin(), &Form::subject);
  const std::vector<Result> results =
      race(cases, {.warm_up_ms = 20, .sampling_ms = 600, .precision = 0.01}, monitor);
  for (size_t i = 0; i < forms.size(); ++i) {
    Stats& ms = evidence.*forms[i].ms;
    if (!results[i].timed() || (ms.count > 0 && ms.median <= results[i].ms.median)) continue;
    ms = results[i].ms;
    if (forms[i].ms == &Evidence::rival) evidence.rival_size = forms[i].rival_size;
  }
}

inline Program build_empty_kernel(const ClContext& context) {
  return build_program(context, "__kernel void empty() {}");
}

}  // namespace embers
