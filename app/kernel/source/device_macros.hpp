#pragma once

#include "kernel/source/clang.hpp"
#include "measure/device/context.hpp"

namespace embers {

// Asks a device's compiler what it defines names as, by a kernel that spells each one out.
class MacroAsker {
 public:
  explicit MacroAsker(const ClContext& context) : context_(context) {}

  DeviceMacros under(std::string_view build_options);

 private:
  using Answers = std::map<std::string, std::string>;
  Answers ask(const std::set<std::string>& names, const std::string& options) const;

  const ClContext& context_;
  std::map<std::pair<std::string, std::set<std::string>>, Answers> known_;
};

}  // namespace embers
