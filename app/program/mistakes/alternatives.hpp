// Measures what the program could have done instead, once it has left the device alone.
#pragma once

#include "kernel/job/job.hpp"
#include "measure/device/context.hpp"
#include "program/records/profile.hpp"

namespace embers {

// Only those that may bear on a finding, or on a row's ceiling.
void measure_alternatives(const ClContext& context, Profile& profile, Monitor& monitor);

// The time of `changed` on `other`, over that of `job` on `device`. Empty if either fails.
std::optional<double> time_share(const Job& job, const Device& device, const Job& changed,
                                 const Device& other, Monitor& monitor);

// What the program's writes and reads would take on another device, beyond what they took.
double extra_transfer_ms(const ClContext& other, const Profile& profile, Monitor& monitor);

}  // namespace embers
