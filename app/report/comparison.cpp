#include "report/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <string_view>

#include "base/text.hpp"
#include "measure/stats.hpp"

namespace embers {
namespace {

// What the slower run must pass: the other's median times a factor plus a time, and the other's
// fastest sample times a factor. docs/reference/methods.md has the runs that these come from.
struct Margin {
  double median;
  double ms;
  double least;
};
constexpr Margin gpu_kernel{1.05, 0.001, 1.03};
constexpr Margin gpu_host{1.05, 0.2, 1.05};
constexpr Margin shared_cores{1.8, 0.1, 1.6};
constexpr Margin shared_cores_briefly{2.2, 0.1, 1.8};
constexpr size_t brief_run = 60;
constexpr size_t fewest_samples = 5;
constexpr double same_within = 0.05;

struct Timed {
  std::string name;
  bool is_kernel;
  Stats ms;
};

Json value_at(const Json& report, const char* pointer) {
  const Json::json_pointer at(pointer);
  return report.contains(at) ? report[at] : Json();
}

std::vector<Timed> timings_in(const Json& report) {
  std::vector<Timed> found;
  const auto add = [&](const std::string& name, bool is_kernel, const Json& stats) {
    if (stats.is_null() || stats.at("count") == 0) return;
    found.push_back({one_line(name, 40),
                     is_kernel,
                     {.count = stats.at("count"),
                      .median = stats.at("median"),
                      .min = stats.at("min"),
                      .p95 = stats.at("p95")}});
  };
  if (report.contains("timings_ms")) {
    for (const char* key :
         {"frame", "work", "acquire", "release", "draw", "ui", "swap", "kernels"}) {
      add(key, std::string_view(key) == "kernels", report["timings_ms"].value(key, Json()));
    }
  }
  if (report.contains("candidates")) add(report.at("kernel"), true, report.at("ms"));
  for (const char* list : {"/kernels", "/variants"}) {
    for (const Json& kernel : value_at(report, list)) add(kernel.at("name"), true, kernel.at("ms"));
  }
  return found;
}

bool passes(const Stats& slow, const Stats& fast, const Margin& margin, bool noisy) {
  return slow.median > margin.median * fast.median + margin.ms &&
         slow.min > margin.least * fast.min &&
         (!noisy || (slow.median > fast.p95 && slow.p95 > margin.least * fast.p95));
}

Change change_between(const Timed& before, const Timed& after, bool noisy) {
  const size_t samples = std::min(before.ms.count, after.ms.count);
  if (samples < fewest_samples) return Change::unclear;
  const Margin& margin = noisy ? (samples < brief_run ? shared_cores_briefly : shared_cores)
                               : (before.is_kernel ? gpu_kernel : gpu_host);
  if (passes(after.ms, before.ms, margin, noisy)) return Change::slower;
  if (passes(before.ms, after.ms, margin, noisy)) return Change::faster;
  return std::abs(after.ms.median - before.ms.median) <= same_within * before.ms.median + 0.001
             ? Change::same
             : Change::unclear;
}

// "key: a to b" for each member of an object that both reports have and that differs.
void list_differences(const Json& before, const Json& after,
                      std::map<std::string, std::string>& list) {
  const auto shown = [](const Json& value) {
    return one_line(value.is_string() ? value.get<std::string>() : value.dump(), 60);
  };
  if (!before.is_object() || !after.is_object()) return;
  for (const auto& entry : before.items()) {
    const Json other = after.value(entry.key(), entry.value());
    if (other != entry.value())
      list[entry.key()] =
          fmt::format("{} {} to {}", one_line(entry.key(), 40), shown(entry.value()), shown(other));
  }
}

// By the fingerprints of jobs/outputs.cpp.
bool same_fingerprint(const Json& one, const Json& other) {
  if (one.at("numbers") != other.at("numbers") || one.at("digest") != other.at("digest") ||
      one.at("sums").size() != other.at("sums").size())
    return false;
  for (size_t i = 0; i < one["sums"].size(); ++i) {
    const auto number = [&](const Json& print, const char* key) {
      return print.at(key).at(i).is_number() ? print[key][i].get<double>() : 0;
    };
    if (std::abs(number(one, "sums") - number(other, "sums")) > 1e-5 * number(one, "sizes"))
      return false;
  }
  return true;
}

// Outputs are paired by name, or else in order: a new version may have renamed them.
std::string differing_output(const Json& before, const Json& after) {
  if (!before.is_array() || !after.is_array()) return "";
  for (size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
    const auto named = std::find_if(before.begin(), before.end(), [&](const Json& print) {
      return print.at("name") == after[i].at("name");
    });
    if (!same_fingerprint(named != before.end() ? *named : before[i], after[i]))
      return after[i].at("name");
  }
  return "";
}

std::vector<Warning> differences(const Json& before, const Json& after) {
  std::vector<Warning> warnings;
  const auto warn = [&](const char* id, const char* what,
                        std::initializer_list<const char*> objects) {
    std::map<std::string, std::string> list;
    for (const char* object : objects)
      list_differences(value_at(before, object), value_at(after, object), list);
    list.erase("memory_bytes");  // PoCL's follows the free memory
    std::string text;
    for (const auto& [key, difference] : list) text += (text.empty() ? "" : "; ") + difference;
    if (!text.empty()) warnings.push_back({id, fmt::format("The {}: {}.", what, text)});
  };
  warn("device-differs", "devices differ", {"/device", "/gl"});
  warn("settings-differ", "settings differ", {"/settings", "/resolved", "/launch"});
  if (value_at(before, "/kernel_file/digest") != value_at(after, "/kernel_file/digest")) {
    warnings.push_back({"kernel-differs", "The kernel's source differs."});
  }
  if (const std::string name =
          differing_output(value_at(before, "/outputs"), value_at(after, "/outputs"));
      !name.empty()) {
    warnings.push_back(
        {"output-differs", fmt::format("The output '{}' differs, so the two runs did not do the "
                                       "same work. 'embers sweep --against' shows where.",
                                       one_line(name))});
  }
  return warnings;
}

}  // namespace

Comparison compare_reports(const Json& before, const Json& after) try {
  const auto either = [&](auto test) { return test(before) || test(after); };
  const bool on_cpu =
      either([](const Json& report) { return value_at(report, "/device/type") == "CPU"; });
  const bool software_gl = either([](const Json& report) {
    const Json warnings = value_at(report, "/warnings");
    return std::any_of(warnings.begin(), warnings.end(),
                       [](const Json& warning) { return warning.at("id") == "software-gl"; });
  });

  Comparison comparison{.warnings = differences(before, after), .noisy = on_cpu || software_gl};
  const std::vector<Timed> later = timings_in(after);
  for (const Timed& earlier : timings_in(before)) {
    const auto match = std::ranges::find(later, earlier.name, &Timed::name);
    if (match == later.end()) continue;
    comparison.too_brief |= std::min(earlier.ms.count, match->ms.count) < fewest_samples;
    comparison.timings.push_back(
        {earlier.name, earlier.is_kernel || earlier.name == "frame" || earlier.name == "work",
         earlier.ms.median, match->ms.median,
         change_between(earlier, *match, earlier.is_kernel ? on_cpu : comparison.noisy)});
  }
  // Of two profiles. One run of each says too little to gate on.
  if (before.contains("split_ms") && after.contains("split_ms")) {
    for (const auto& [name, key] : {std::pair("whole run", "/wall_ms"),
                                    {"all builds", "/split_ms/builds"},
                                    {"all transfers", "/split_ms/transfers"},
                                    {"all kernels", "/split_ms/kernels"}})
      comparison.timings.push_back({name, false, value_at(before, key), value_at(after, key)});
  }
  if (comparison.timings.empty()) {
    throw InputError(
        "the two reports have no timing in common. Give two runs with some frames, two sweeps, two "
        "profiles, or two runs of one lab.");
  }
  if (comparison.too_brief) {
    comparison.warnings.push_back(
        {"too-few-samples",
         fmt::format("A timing with fewer than {} samples is always unclear. Run more {}.",
                     fewest_samples, before.contains("split_ms") ? "launches" : "frames")});
  }
  return comparison;
} catch (const Json::exception& error) {
  throw InputError("a report is damaged ({}). Save it again with --json.", one_line(error.what()));
}

}  // namespace embers
