#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "report/command_reports.hpp"
#include "report/explanation_report.hpp"
#include "report/fix_report.hpp"
#include "report/markdown.hpp"
#include "report/measurements_report.hpp"
#include "report/report.hpp"

namespace embers {
namespace {

constexpr size_t most_kernel_rows = 12;

double gb_s_of(const Amount& amount) {
  return per_second(static_cast<double>(amount.bytes), amount.ms) / 1e9;
}

// `compare` pairs kernels by this.
std::string row_name(const Profile& profile, const ProfiledKernel& kernel) {
  const bool is_ambiguous =
      profile.devices.size() > 1 &&
      std::ranges::count(profile.kernels, kernel.name, &ProfiledKernel::name) > 1;
  return is_ambiguous ? fmt::format("{} on {}", kernel.name, profile.devices[kernel.device].name)
                      : kernel.name;
}

std::optional<Ceilings> ceilings_for(const Profile& profile, const ProfiledKernel& kernel) {
  return profile.device && profile.device->name == profile.devices[kernel.device].name
             ? profile.ceilings
             : std::nullopt;
}

std::string split_table(const Profile& profile) {
  constexpr auto titles =
      name_list("kernels", "transfers", "builds", "Embers' own checks and captures",
                "waiting, with the device idle", "other OpenCL calls", "the host's own work");
  std::vector<Row> rows{{"where the time went", "time", "share"}};
  for (const Activity activity :
       {Activity::builds, Activity::transfers, Activity::kernels, Activity::waiting,
        Activity::other_calls, Activity::host, Activity::embers}) {
    const double ms = profile.ms_in(activity);
    if (ms > 0)
      rows.push_back({std::string(titles.at(static_cast<size_t>(activity))), format_duration(ms),
                      format_share(ms, profile.wall_ms)});
  }
  const double own_ms = profile.ms_in(Activity::embers);
  return table_of(rows) + (own_ms < 0.01 * profile.wall_ms
                               ? ""
                               : fmt::format("\nEmbers' {} is in no cost below, but the program's "
                                             "own timers may include a part of it.\n",
                                             format_duration(own_ms)));
}

// Past its ceiling, the data came from a cache or the count was too high, and a share means
// nothing.
std::string rate_text(double rate, std::string_view unit, double share) {
  return share > 1.05 ? "not known"
                      : fmt::format("{} {}, {}", three_digits(rate), unit,
                                    format_share(std::min(share, 1.0), 1));
}

std::string kernel_table(const Profile& profile) {
  std::vector<Row> rows{{"kernel", "launches", "total", "share", "median", "of the memory ceiling",
                         "of the arithmetic ceiling"}};
  const size_t shown =
      profile.kernels.size() > most_kernel_rows + 1 ? most_kernel_rows : profile.kernels.size();
  for (const ProfiledKernel& kernel : std::span(profile.kernels).first(shown)) {
    Row& row = rows.emplace_back(Row{
        markdown_text(one_line(row_name(profile, kernel), 80)), format_whole(kernel.launches.count),
        format_duration(kernel.launches.ms), format_share(kernel.launches.ms, profile.wall_ms),
        kernel.ms.count > 0 ? format_duration(kernel.ms.median) : "not timed", "", ""});
    const std::optional<Ceilings> ceilings = ceilings_for(profile, kernel);
    if (!ceilings || !kernel.explanation || !kernel.explanation->evidence) continue;
    const Evidence& replay = *kernel.explanation->evidence;
    if (const auto point = roofline_point(replay.work, replay.whole.median, *ceilings)) {
      row[5] = rate_text(point->gb_s, "GB/s", point->share_of_bandwidth);
      if (point->gflops > 0) row[6] = rate_text(point->gflops, "GFLOP/s", point->share_of_gflops);
    }
  }
  Amount rest;
  for (const ProfiledKernel& kernel : std::span(profile.kernels).subspan(shown))
    rest.add(kernel.launches);
  if (rest.count > 0)
    rows.push_back({fmt::format("{} others", profile.kernels.size() - shown),
                    format_whole(rest.count), format_duration(rest.ms),
                    format_share(rest.ms, profile.wall_ms), "", "", ""});
  return table_of(rows);
}

std::string transfer_table(const Profile& profile) {
  std::vector<Row> rows{{"transfer", "count", "total", "share", "size", "GB/s", "of the ceiling"}};
  for (const auto& [kind, amount, ceiling] : profile.transfers) {
    // A map may move nothing at all.
    const bool has_rate = amount.bytes > 0 && amount.ms > 0 && !kind.ends_with("map");
    rows.push_back({std::string(kind), format_whole(amount.count), format_duration(amount.ms),
                    format_share(amount.ms, profile.wall_ms),
                    amount.bytes > 0 ? format_bytes(amount.bytes) : "",
                    has_rate ? three_digits(gb_s_of(amount)) : "",
                    has_rate && ceiling > 0
                        ? fmt::format("{} of {} GB/s", format_share(gb_s_of(amount), ceiling),
                                      three_digits(ceiling))
                        : ""});
  }
  return table_of(rows);
}

std::string mistakes_markdown(const Profile& profile) {
  if (profile.mistakes.empty())
    return profile.kernels.empty() && profile.transfers.empty()
               ? ""
               : "\nNone of the host mistakes that Embers knows cost much in this run.\n";
  std::string text;
  for (size_t i = 0; i < profile.mistakes.size(); ++i)
    text += finding_markdown(i + 1, profile.mistakes[i]);
  return text;
}

std::string replays_markdown(const Profile& profile) {
  std::string text;
  std::string notes;
  for (size_t rank = 0; rank < profile.kernels.size(); ++rank) {
    const ProfiledKernel& kernel = profile.kernels[rank];
    if (kernel.explanation && profile.device)
      text += kernel_markdown(*profile.device, *kernel.explanation);
    if (!kernel.not_replayed.empty() && rank < most_kernel_rows)
      notes += fmt::format("- {} cannot be replayed: {}\n", markdown_text(kernel.name),
                           markdown_text(kernel.not_replayed));
    if (!kernel.job.empty())
      notes += fmt::format("- {} is kept as {}\n", markdown_text(kernel.name),
                           markdown_text(kernel.job));
  }
  if (!text.empty())
    text =
        "\nA typical launch of each costly kernel was replayed with its real arguments. Lines "
        "count from the top of the source that the program built.\n" +
        text;
  return notes.empty() ? text : text + "\n" + notes;
}

std::string fixes_markdown(const Profile& profile) {
  std::string text;
  bool has_fix = false;
  for (const ProfiledKernel& kernel : profile.kernels) {
    if (kernel.fix) text += fix_markdown(*kernel.fix);
    if (kernel.fix && kernel.fix->fix && !kernel.patch.empty()) {
      text += fmt::format(
          "\nIts patch is {}.{}\n", markdown_text(kernel.patch),
          kernel.fix->fix->patch.is_for_files()
              ? ""
              : " No file was found with that source, so the fixed source lies beside the patch.");
      has_fix = true;
    }
    if (kernel.swapped == 0) continue;
    text += fmt::format("\n**{}** ran fixed in {} of {}.", markdown_text(kernel.name),
                        format_whole(kernel.swapped), counted(kernel.launches.count, "launch"));
    if (kernel.unfixed.count == kernel.launches.count)
      text += fmt::format(" It took {}, against {} in the run that made the fix: **{}**.",
                          format_duration(kernel.launches.ms), format_duration(kernel.unfixed.ms),
                          format_change(kernel.launches.ms / kernel.unfixed.ms));
    text += "\n";
  }
  if (!profile.joint_patch.empty())
    text += fmt::format("\n{} has all of these patches.\n", markdown_text(profile.joint_patch));
  return text + (has_fix ? "\nTo try the fixes before you edit anything, run this again with "
                           "--with in place of --fix.\n"
                         : "");
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json kernel_row(const Profile& profile, const ProfiledKernel& kernel) {
  Json row =
      explanation_entry(kernel.explanation.value_or(Explanation()), ceilings_for(profile, kernel));
  row.erase("kernel");
  row["replay_ms"] = Json(row["ms"]);
  Json named = {{"name", row_name(profile, kernel)},
                {"launches", kernel.launches.count},
                {"total_ms", kernel.launches.ms}};
  named.update(row);
  named.update({{"ms", to_json(kernel.ms)},
                {"device", profile.devices[kernel.device].name},
                {"job", text_or_null(kernel.job)},
                {"not_replayed", text_or_null(kernel.not_replayed)}});
  if (kernel.fix) named.update(fix_entry(*kernel.fix));
  named.update({{"patch", text_or_null(kernel.patch)},
                {"swapped", kernel.swapped},
                {"unfixed_ms", kernel.unfixed.count > 0 ? Json(kernel.unfixed.ms) : Json()}});
  return named;
}

}  // namespace

Json profile_report(const Profile& profile) {
  Json report = report_header(profile.device.value_or(DeviceFacts()));
  if (!profile.device) report["device"] = nullptr;
  report.update({{"program", profile.program},
                 {"exit_status", profile.exit_status},
                 {"processes", profile.processes},
                 {"calls", profile.calls},
                 {"wall_ms", profile.wall_ms},
                 {"split_ms", Json::object()},
                 {"kernels", Json::array()},
                 {"transfers", Json::array()},
                 {"findings", Json::array()},
                 {"ceilings", profile.ceilings ? to_json(*profile.ceilings) : Json()},
                 {"warnings", to_json(profile.warnings)}});
  for (size_t i = 0; i < profile.split.size(); ++i)
    report["split_ms"][std::string(names_of(Activity{}).at(i))] = profile.split.at(i);
  for (const ProfiledKernel& kernel : profile.kernels)
    report["kernels"].push_back(kernel_row(profile, kernel));
  for (const auto& [kind, amount, ceiling] : profile.transfers)
    report["transfers"].push_back({{"kind", kind},
                                   {"count", amount.count},
                                   {"bytes", amount.bytes},
                                   {"total_ms", amount.ms},
                                   {"gb_s", gb_s_of(amount)},
                                   {"ceiling_gb_s", ceiling > 0 ? Json(ceiling) : Json()}});
  for (const Finding& mistake : profile.mistakes)
    report["findings"].push_back(finding_entry(mistake));
  return report;
}

std::string profile_markdown(const Profile& profile) {
  std::string text = profile.device ? device_markdown(*profile.device) + ".\n\n" : "";
  text += fmt::format("**{}** ran for {} and {}.", markdown_text(profile.program),
                      format_duration(profile.wall_ms), profile.ending);
  if (profile.calls == 0) return text + "\n" + warnings_markdown(profile.warnings);
  text +=
      fmt::format(" It made {} OpenCL calls{}.\n", format_whole(profile.calls),
                  profile.processes > 1 ? fmt::format(" in {} processes", profile.processes) : "");
  return text + split_table(profile) + kernel_table(profile) + transfer_table(profile) +
         mistakes_markdown(profile) + replays_markdown(profile) + fixes_markdown(profile) +
         warnings_markdown(profile.warnings);
}

}  // namespace embers
