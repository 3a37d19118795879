#include "support/jobs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/system/system.hpp"

namespace embers::test {

std::string sizes(const Json& sweep, const std::string& status) {
  std::string list;
  for (const Json& candidate : sweep.at("candidates")) {
    if (candidate.at("status") == status) list += candidate.at("local_size").dump() + " ";
  }
  return list;
}

int fixture_line(const std::string& file, const std::string& text, const std::string& after) {
  const std::string source = read_text(FIXTURES "/kernels/" + file);
  const size_t at = source.find(text, source.find(after));
  if (at == std::string::npos) throw Error("{} has no '{}'", file, text);
  return 1 + static_cast<int>(std::ranges::count(source.substr(0, at), '\n'));
}

std::string on_intel() {
  const char* folder = std::getenv("EMBERS_INTEL_RUNTIME");
  if (folder == nullptr) return "";
  return fmt::format("OCL_ICD_VENDORS='{0}/etc/OpenCL/vendors' LD_LIBRARY_PATH='{0}/lib'", folder);
}

// PoCL otherwise compiles a kernel again for each local size, which would take most of the time.
JobTest::JobTest() {
  set_environment("POCL_WORK_GROUP_SPECIALIZATION", "0");
  std::filesystem::copy(FIXTURES "/kernels", file(""));
}

std::string JobTest::without_clang() const {
  shell("mkdir bin && ln -s /usr/bin/ld bin");  // for PoCL
  return "PATH=$PWD/bin";
}

std::pair<Outcome, Json> JobTest::attempt(const std::string& arguments,
                                          const std::string& prefix) const {
  const Outcome outcome = embers(arguments + " --json -", prefix);
  if (outcome.out.empty()) throw Error("'embers {}' wrote no report:\n{}", arguments, outcome.err);
  return {outcome, Json::parse(outcome.out)};
}

}  // namespace embers::test
