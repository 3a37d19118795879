// What both kinds of child process need on Windows.
#pragma once

#include "base/system/child_process.hpp"

namespace embers {

std::wstring windows_command_line(const std::vector<std::string>& words);

// Empty if the process still runs after the wait.
std::optional<ChildResult> ending_of(void* process, unsigned wait_ms);

}  // namespace embers
