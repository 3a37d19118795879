// Clang, which is found at run time and runs in a child process. Everything here throws Error, with
// a reason that can follow a colon.
#pragma once

#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

namespace embers {

// What a device's compiler defines these names as. It leaves out those that it does not define.
using DeviceMacros =
    std::function<std::map<std::string, std::string>(const std::set<std::string>&)>;

// A source with no macros left but those of OpenCL C itself, such as M_PI_F.
struct Preprocessed {
  std::string text;                  // with #line marks
  std::vector<std::string> options;  // that change what the text means
  std::string macros;                // the definitions of the device and of the build
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Preprocessed, text, options, macros)

// `source` has #line marks, and `options` are those of its build.
Preprocessed preprocess(std::string_view source, std::string_view options,
                        const DeviceMacros& device_macros, bool has_doubles = true);
// As JSON.
std::string dump_syntax(std::string_view text, const std::vector<std::string>& options);
// Without those that only a preprocessor needs, or that are stricter than Embers' own code allows.
std::string options_without_macros(std::string_view options);

}  // namespace embers
