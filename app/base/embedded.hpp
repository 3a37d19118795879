#pragma once

#include <string_view>

namespace embers {

// A kernel, shader or font compiled into the binary, by its path in the repository.
std::string_view embedded_file(std::string_view path);

}  // namespace embers
