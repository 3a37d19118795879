#pragma once

#include <filesystem>
#include <memory>
#include <string>

namespace embers {

// Call first: sets up what this system needs of a process.
void prepare_process();

// Linux often wakes two of PoCL's threads on one core, and a kernel then takes twice as long. This
// gives each its own, unless the user has chosen. Call it before the first OpenCL call.
void spread_driver_threads();

// "windows", "macos", or a Linux system's name with those that it is like, as "ubuntu debian".
std::string operating_system();

// A path that starts this same program again.
std::filesystem::path own_executable();

// Empty if the user has none. They may not exist yet.
std::filesystem::path user_cache_folder();
std::filesystem::path user_config_folder();

// Of all its threads together.
double process_cpu_ms();

void set_environment(const char* name, const std::string& value);

// A lock on a file of this user's, until the result goes or the process ends. Null if it is held
// already, or there is no such file.
std::shared_ptr<void> lock_own_file(const std::filesystem::path& path);

bool debugger_attached();
bool stderr_is_terminal();

// On Windows, Khronos' loader reads no variable in a process with raised rights.
bool loader_ignores_variables();

// There it also opens a layer by a name in the program's code page, so this gives the short name of
// a folder that is not ASCII.
std::string path_for_any_code_page(const std::filesystem::path& path);

}  // namespace embers
