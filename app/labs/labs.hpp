#pragma once

#include <span>
#include <string>
#include <string_view>

#include "labs/workbench.hpp"

namespace embers {

struct Lab {
  LabInfo info;
  // Times its variants, and returns the finding.
  std::string (*run)(Workbench&);
};

std::span<const Lab* const> all_labs();

// Throws InputError.
const Lab& find_lab(std::string_view name);

// Fills `outcome` as it goes.
void run_lab(const Lab& lab, const ClContext& context, const LabOptions& options, Monitor& monitor,
             LabOutcome& outcome);

extern const Lab upload_lab, image_read_lab, launch_lab, enqueue_lab, corners_lab;

}  // namespace embers
