// A kernel's printf goes to this process's stdout, where it would land among the results.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string>

namespace embers {

// From now on, what is printed to stdout is kept back.
void divert_stdout();

// The start of that; empty if there is none.
std::string diverted_text();

// The real stdout, diverted or not.
std::FILE* results_stream();
bool results_go_to_terminal();

// `path`, unless it is a name for a stdout that has been diverted.
std::filesystem::path undiverted(const std::filesystem::path& path);

}  // namespace embers
