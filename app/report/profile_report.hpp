#pragma once

#include "core/settings_fields.hpp"
#include "diagnose/profile.hpp"

namespace embers {

Json profile_report(const Profile& profile);
std::string profile_markdown(const Profile& profile);

}  // namespace embers
