#pragma once

#include "kernel/worker/worker_link.hpp"

namespace embers {

// Throws InputError for a macro of --tune whose value cannot change the kernel or its launch.
void require_live_macros(WorkerLink& worker, std::string_view entry);

}  // namespace embers
