#pragma once

#include <cstddef>
#include <optional>

namespace embers {

// Answers a WorkerLink until stdin ends. With no device it is running inside Oclgrind.
void serve_launches(std::optional<size_t> device_index);

}  // namespace embers
