#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>
#include <vector>

namespace embers {

// A failure at run time (exit status 1). The text is for the user: the cause, then the way out.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// A bad argument, setting or input file (exit status 2).
class InputError : public Error {
 public:
  using Error::Error;
};

struct Warning {
  std::string id;
  std::string text;
};

inline void append(std::vector<Warning>& warnings, const std::vector<Warning>& more) {
  warnings.insert(warnings.end(), more.begin(), more.end());
}

}  // namespace embers
