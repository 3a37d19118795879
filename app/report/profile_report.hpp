#pragma once

#include "demo/settings/settings_fields.hpp"
#include "program/records/profile.hpp"

namespace embers {

Json profile_report(const Profile& profile);
std::string profile_markdown(const Profile& profile);

}  // namespace embers
