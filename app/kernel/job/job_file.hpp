// A job as JSON, with its kernel's source inside.
#pragma once

#include "base/files/json.hpp"
#include "kernel/job/job.hpp"

namespace embers {

constexpr int job_format = 1;
constexpr size_t max_job_bytes = 16 * mebi;

Json to_json(const Job& job);
std::string job_text(const Job& job);

// Throws InputError. The files that it names are taken to be relative to `folder`.
Job parse_job(std::string_view text, const std::filesystem::path& folder = {});

Job load_job(const std::filesystem::path& path);

// Returns the data files that must travel with it.
std::vector<std::string> save_job(Job job, const std::filesystem::path& path);

}  // namespace embers
