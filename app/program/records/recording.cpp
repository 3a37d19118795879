#include "program/records/recording.hpp"

#include <list>
#include <thread>

#include "base/embedded.hpp"
#include "base/files/input_file.hpp"
#include "base/log.hpp"
#include "base/system/foreground_process.hpp"
#include "base/system/system.hpp"
#include "base/text.hpp"
#include "program/layer/swap.hpp"
#include "program/records/process_reader.hpp"

namespace embers {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view layer_stem = "embers-layer";
using layer::layers_variable;
constexpr layer::Nanoseconds survey_period_ns = 20'000'000;

// It travels inside the program, so that no installation can lose it.
fs::path unpack_layer(const fs::path& folder) {
  if (operating_system() == "macos")
    throw Error(
        "'profile' is not available on macOS, whose OpenCL has no layers. Use 'embers explain' on "
        "the kernel.");
  fs::path path =
      folder / fmt::format("{}.{}", layer_stem, operating_system() == "windows" ? "dll" : "so");
  write_file(path, embedded_file("embers_layer"));
  if (path.string().find(path_list_separator) != std::string::npos || !can_load_library(path))
    throw Error(
        "a library cannot be loaded from {}. Set TMPDIR to a folder where programs may run.",
        folder.parent_path().string());
  return path;
}

// The last layer is the nearest to the program. An outer profile's own gives way.
std::string layers_with(const fs::path& own) {
  const std::string others = variable_in_utf8(layers_variable);
  std::string list;
  for (const std::string_view path : split(others, path_list_separator)) {
    if (!path.empty() && fs::path(path).stem() != layer_stem)
      list += fmt::format("{}{}", path, path_list_separator);
  }
  return list + path_for_any_code_page(own);
}

Warning silence_warning(const std::set<fs::path>& loaders) {
  for (const fs::path& loader : loaders) {
    if (std::error_code gone;
        !fs::exists(loader, gone) ||
        read_start(loader, 64 * mebi).find(layers_variable) != std::string::npos)
      continue;
    return {
        "no-layers",
        fmt::format(
            "The program's OpenCL loader, {}, has no layers, so Embers could not see its calls. {}",
            loader.string(),
            operating_system() == "windows"
                ? "Update the GPU's driver, or put Khronos' OpenCL.dll beside the program."
                : "Install ocl-icd 2.3 or newer, or Khronos' loader, and put its folder first in "
                  "LD_LIBRARY_PATH.")};
  }
  return {"no-opencl-calls",
          fmt::format(
              "The program made no OpenCL call that reached a driver: {}. Check that it is set to "
              "use OpenCL, and that 'embers devices' lists one. Embers cannot see into a program "
              "that clears its environment, runs with raised rights, is 32-bit, or has a loader "
              "linked in.",
              loaders.empty() ? "it was not seen to load an OpenCL library"
                              : "it loaded an OpenCL library that has layers, and did not use it")};
}

class Readers {
 public:
  Readers(fs::path folder, Ledger& ledger) : folder_(std::move(folder)), ledger_(ledger) {}

  bool have_heard() const { return !readers_.empty() || ledger_.profile.processes > 0; }

  void read() {
    for (Reader& reader : readers_) reader.records->read();
  }

  // Looks for new processes, for those that have ended, and for debuggers.
  void survey() {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
      std::error_code gone;
      if (entry.path().extension() == layer::ring_extension &&
          entry.file_size(gone) == sizeof(layer::Ring) && !ended_.contains(entry.path()) &&
          std::ranges::count(readers_, entry.path(), &Reader::path) == 0)
        readers_.push_back({entry.path(), std::make_unique<ProcessReader>(entry.path(), ledger_)});
    }
    readers_.remove_if([&](Reader& reader) {
      if (const auto ms = debugger_cpu_ms(reader.records->process)) {
        std::optional<double>& most = ledger_.profile.habits.debugger_ms;
        most = std::max(most.value_or(0), *ms);
      }
      if (process_runs(reader.records->process)) return false;
      reader.records->close(layer::now());
      reader.records.reset();
      if (std::error_code busy; !fs::remove(reader.path, busy)) ended_.insert(reader.path);
      return true;
    });
  }

  void close(layer::Nanoseconds end) {
    survey();
    for (Reader& reader : readers_) reader.records->close(end);
    if (!readers_.empty())
      ledger_.profile.warnings.push_back({"still-running",
                                          "A process of the program's was still running at its "
                                          "end, and is counted only until then."});
    drop();
  }

  void drop() { readers_.clear(); }

 private:
  struct Reader {
    fs::path path;
    std::unique_ptr<ProcessReader> records;
  };

  fs::path folder_;
  Ledger& ledger_;
  std::list<Reader> readers_;
  std::set<fs::path> ended_;
};

void tell_of_ending(const ChildResult& result, Profile& profile) {
  const bool crashed = result.end == ChildResult::End::crashed;
  profile.exit_status = shell_status(result);
  profile.ending = crashed ? "was ended by " + crash_name(result.code)
                           : fmt::format("exited with status {}", result.code);
  if (crashed)
    profile.warnings.push_back(
        {"ended-early",
         fmt::format("The program {}. This is its profile until then.", profile.ending)});
}

}  // namespace

RecordingEnd record_program(const RecordingPlan& plan, Profile& profile) {
  const std::string layers = layers_with(unpack_layer(plan.folder));
  if (!plan.swaps.empty()) write_file(plan.folder / layer::swaps_name, plan.swaps);
  profile.program = one_line(fs::path(plan.command.front()).filename().string());
  const layer::Nanoseconds start = layer::now();
  std::map<std::string, std::string> variables{{layers_variable, layers},
                                               {layer::layers_copy_variable, layers},
                                               {layer::folder_variable, plan.folder.string()},
                                               {layer::capture_variable, plan.captures ? "1" : ""}};
  // From their second run on, these would hand the driver binaries, which have no lines to explain.
  if (plan.captures || !plan.swaps.empty())
    variables.insert({{"PYOPENCL_NO_CACHE", "1"}, {"OPENCV_OPENCL_CACHE_ENABLE", "0"}});
  if (loader_ignores_variables())
    log_message(
        "warning: this terminal has an Administrator's rights, where Khronos' loader takes no "
        "layers. If the profile is empty, use an ordinary terminal.");
  ForegroundProcess program(plan.command, variables);
  Ledger ledger(profile, start, plan.trace);  // only now, or the program would inherit that file
  Readers readers(plan.folder, ledger);
  // Whatever goes wrong here, the program runs to its end.
  bool is_following = true;
  const auto follow = [&](const auto& step) {
    try {
      if (is_following) step();
    } catch (const std::exception& error) {
      is_following = false;
      readers.drop();
      profile.warnings.push_back(
          {"incomplete", fmt::format("Embers stopped following the program: {}", error.what())});
    }
  };

  std::set<fs::path> loaders;
  std::optional<ChildResult> result;
  for (layer::Nanoseconds surveyed = start; !(result = program.poll());) {
    const layer::Nanoseconds now = layer::now();
    const bool is_young = now - start < survey_period_ns;
    follow([&] {
      const bool is_due = now - surveyed > survey_period_ns;
      if (!readers.have_heard() && (is_due || is_young))
        loaders.merge(program.libraries_named("opencl."));
      if (is_due) readers.survey();
      if (is_due) surveyed = now;
      readers.read();
    });
    std::this_thread::sleep_for(std::chrono::microseconds(is_young ? 50 : 4000));
  }
  const layer::Nanoseconds end = layer::now();
  follow([&] { readers.close(end); });
  ledger.close(end);
  for (const auto& [function, count] : ledger.unseen_commands)
    profile.warnings.push_back(
        {"unseen-commands",
         fmt::format("The program made {} to {}, whose commands Embers cannot see. Their work is "
                     "in no row, so the device was busier than this profile says.",
                     counted(count, "call"), one_line(function))});
  tell_of_ending(*result, profile);
  if (is_following && profile.calls == 0) profile.warnings.push_back(silence_warning(loaders));
  return {*result, program.was_told_to_end()};
}

}  // namespace embers
