#pragma once

#include <ostream>
#include <regex>

#include "base/text.hpp"
#include "support/program.hpp"

namespace embers::test {

struct Planted {
  std::string name, cause, launch;
};

// From the comments of tests/fixtures/kernels/causes.cl.
inline std::vector<Planted> planted(bool classics) {
  const std::string source = read_text(FIXTURES "/kernels/causes.cl");
  std::vector<Planted> list;
  for (const std::string_view line : split(source, '\n')) {
    const size_t launch = line.find(": --global");
    if (!line.starts_with("// ") || launch == std::string_view::npos ||
        line.starts_with("// k") != classics)
      continue;
    const auto words = split(line.substr(3), ':');
    list.push_back({std::string(words[0]), std::string(words[1]),
                    std::regex_replace(std::string(line.substr(launch + 2)),
                                       std::regex(R"(\S*[(*]\S*)"), "'$&'")});
  }
  return list;
}

inline std::ostream& operator<<(std::ostream& out, const Planted& subject) {
  return out << subject.name;
}

inline bool is_planted_on(size_t line) {
  return split(read_text(FIXTURES "/kernels/causes.cl"), '\n').at(line - 1).ends_with('@');
}

// These need no counts.
inline bool is_in_launch(std::string_view cause) {
  return cause == "too-few-items" || cause == "global-size" || cause == "local-size";
}

}  // namespace embers::test
