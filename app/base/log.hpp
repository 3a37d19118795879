#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <string_view>

namespace embers {

// Messages go to stderr, so that stdout carries results alone.
inline void log_message(std::string_view text) { fmt::print(stderr, "embers: {}\n", text); }

}  // namespace embers
