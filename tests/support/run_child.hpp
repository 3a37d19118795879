#pragma once

#include <chrono>

#include "base/system/child_process.hpp"

namespace embers {

// Kills it at the time limit.
inline ChildResult run_child(const std::filesystem::path& program,
                             std::vector<std::string> arguments, std::chrono::milliseconds limit) {
  constexpr size_t most_bytes = 65536;
  ChildProcess child(program, std::move(arguments));
  const auto deadline = std::chrono::steady_clock::now() + limit;
  std::string output;
  std::optional<ChildResult> end;
  while (!end && std::chrono::steady_clock::now() < deadline) {
    end = child.poll(output);
    if (output.size() > most_bytes) output.erase(0, output.size() - most_bytes);
  }
  return {end ? end->end : ChildResult::End::timed_out, end ? end->code : 0, output};
}

}  // namespace embers
