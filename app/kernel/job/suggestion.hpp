#pragma once

#include "kernel/job/signature.hpp"

namespace embers {

// An --arg for each parameter, a line each, from which the kernel is likely to run as it is.
std::string suggested_arguments(const Signature& signature, Range global);

}  // namespace embers
