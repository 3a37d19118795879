// A run as text to hand to someone else.
#pragma once

#include <string>
#include <vector>

#include "demo/status/mark.hpp"
#include "demo/status/status.hpp"
#include "measure/device_facts.hpp"
#include "measure/verdict/kernel_verdict.hpp"
#include "report/table.hpp"

namespace embers {

// The command that gives these settings again, quoted for a POSIX shell.
std::string command_line(const Settings& settings, const Status& status);

// Its name, median and middle half; or in the last column, why it has none.
Row result_row(std::string_view name, const Result& result, size_t columns);

std::string sweep_markdown(const KernelSweep& sweep);
std::string evidence_markdown(const Evidence& evidence);
std::string resources_markdown(const Evidence& evidence);  // empty where the driver tells nothing
std::string warnings_markdown(const std::vector<Warning>& warnings);
std::string device_markdown(const DeviceFacts& device);

// Device, command, timings, verdict, experiments and warnings.
std::string run_markdown(const Settings& settings, const Status& status, const Summary& summary,
                         const Measurements& measured);

// Its launch, with a space before each flag.
std::string job_flags(const struct Job& job);

}  // namespace embers
