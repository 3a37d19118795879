#include "report/markdown.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>
#include <string_view>

#include "base/files/kernel_file.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "demo/scenes/job/job_scene.hpp"
#include "demo/settings/settings_fields.hpp"

namespace embers {
namespace {

std::string shell_word(std::string_view word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=.,/:").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::string flag_and_value(const std::string& flag, std::string_view value) {
  return fmt::format(" {}{}{}", flag, value.starts_with('-') ? '=' : ' ', shell_word(value));
}

// A tuning has too many for one table: its fastest are shown, then some that gave no time.
std::vector<const Candidate*> rows_of(const KernelSweep& sweep) {
  std::vector<const Candidate*> rows(sweep.candidates.size());
  std::ranges::transform(sweep.candidates, rows.begin(),
                         [](const Candidate& candidate) { return &candidate; });
  if (!sweep.is_tuned()) return rows;
  std::ranges::stable_sort(rows, {}, [](const Candidate* row) {
    return std::tuple(!row->result.timed(), row->result.status == CaseStatus::skipped,
                      row->result.ms.median);
  });
  size_t timed = 0;
  size_t untimed = 0;
  std::erase_if(rows, [&](const Candidate* row) {
    return row->result.timed() ? ++timed > 15 : ++untimed > 8;
  });
  return rows;
}

}  // namespace

std::string job_flags(const Job& job) {
  std::string line;
  for (const JobField& field : job_fields()) {
    for (const std::string& value :
         field.one != nullptr ? Job::List{job.*field.one} : job.*field.many) {
      if (field.one == &Job::pad) line += job.pads() ? " --pad" : "";
      if (field.one != &Job::pad && !value.empty()) line += flag_and_value(field.flag, value);
    }
  }
  return job.build_options.empty() ? line
                                   : line + flag_and_value("--build-options", job.build_options);
}

std::string command_line(const Settings& settings, const Status& status) {
  // These three are "auto" by way of a cache or a trial, and could come out otherwise next time.
  Settings pinned = settings;
  pinned.particles = status.resolved.particles;
  pinned.local_size = status.resolved.local_size;
  pinned.renderer = status.resolved.renderer;
  pinned.tab = Tab::none;
  std::string line = "embers --fresh";
  if (settings.job) {
    const JobRecipe& recipe = settings.job->recipe;
    if (!recipe.file.empty()) line += flag_and_value("--job", recipe.file.string());

    line += job_flags(recipe.flags);
    pinned.scene = Settings().scene;
    pinned.particles = pinned.local_size = std::nullopt;
    pinned.named_local_sizes[settings.job->names.front()] = status.resolved.local_size;
    if (!recipe.file.empty() && !recipe.flags.kernel) pinned.kernel.reset();
  }
  for (const Field& field : settings_fields()) {
    const Json value = field.save(pinned);
    if (value != field.save(live_defaults()))
      line += flag_and_value(field.flag(), as_flag_text(value));
  }
  if (pinned.kernel) line += flag_and_value("--kernel", pinned.kernel->path.string());
  return line;
}

Row result_row(std::string_view name, const Result& result, size_t columns) {
  Row row{markdown_text(name)};
  if (result.timed())
    row.insert(row.end(),
               {format_duration(result.ms.median),
                format_duration(result.ms.p25) + " to " + format_duration(result.ms.p75)});
  row.resize(columns);
  if (!result.timed())
    row.back() = fmt::format("{}: {}", name_of(result.status), markdown_text(result.reason));
  return row;
}

std::string sweep_markdown(const KernelSweep& sweep) {
  std::vector<Row> table{{fmt::format("{}: {}", markdown_text(sweep.kernel),
                                      sweep.is_tuned() ? "values and local size" : "local size"),
                          "median", "middle half", "of the best", "empty", "occupancy", ""}};
  const Candidate* best = sweep.best();
  const std::vector<const Candidate*> rows = rows_of(sweep);
  for (const Candidate* row : rows) {
    const Result& result = row->result;
    Row& cells = table.emplace_back(result_row(row->name(), result, table[0].size()));
    if (!result.timed()) continue;
    std::vector<std::string_view> notes;
    if (row == best) notes.emplace_back("**best**");
    if (row->is_doubted) notes.emplace_back("not compared");
    if (row->ties) notes.emplace_back("tie");
    if (row->slowed_by) notes.push_back(title_of(row->slowed_by->handicap));
    if (row->size == LocalSize{sweep.preferred_multiple} && !sweep.is_tuned())
      notes.emplace_back("preferred multiple");
    if (best != nullptr)
      cells[3] = fmt::format("{:.2f}×", result.ms.median / best->result.ms.median);
    if (row->empty.count > 0) cells[4] = format_duration(row->empty.median);
    if (const auto room = row->resources.value_or(Resources()).occupancy())
      cells[5] = format_share(room->share(), 1);
    cells[6] = fmt::format("{}", fmt::join(notes, "; "));
  }
  std::string text = table_of(table, "rrrrrrl");
  if (rows.size() < sweep.candidates.size())
    text +=
        fmt::format("\nThe report of --json has {} more.\n", sweep.candidates.size() - rows.size());
  const std::vector<SlowSizes> reasons = slow_sizes(sweep);
  if (!reasons.empty()) text += "\n";
  for (const SlowSizes& reason : reasons)
    text += fmt::format("- {}. {}\n", reason.heading, markdown_text(reason.text));
  return text;
}

std::string resources_markdown(const Evidence& evidence) {
  const Resources resources = evidence.resources.value_or(Resources());
  std::vector<std::string> sentences;
  if (resources.registers)
    sentences.push_back(fmt::format("A work-item has {} registers.", *resources.registers));
  if (resources.spill_bytes.value_or(0) > 0)
    sentences.push_back(
        fmt::format("It spills {} bytes.", format_whole(resources.spill_bytes.value_or(0))));
  if (const std::optional<Occupancy> room = resources.occupancy()) {
    sentences.push_back(
        fmt::format("At local size {} a compute unit holds {}, with {} of its {} warps.",
                    evidence.local_size.name(), counted(room->groups, "group"), room->warps(),
                    room->most_warps));
    if (room->share() < 1)
      sentences.push_back(fmt::format("The limit is {}.", limit_name(resources, room->limited_by)));
  }
  return sentences.empty() ? "" : fmt::format("\n{}\n", fmt::join(sentences, " "));
}

std::string evidence_markdown(const Evidence& evidence) {
  std::vector<Row> rows{{fmt::format("{} at local size {}", markdown_text(evidence.kernel),
                                     evidence.local_size.name()),
                         "median"}};
  for (const EvidenceRow& row : evidence_rows) {
    if (const Stats& ms = evidence.*row.ms; ms.count > 0)
      rows.push_back({label_of(row, evidence), format_duration(ms.median)});
  }
  std::string text = table_of(rows);
  if (evidence.model_particles > 0)
    text += fmt::format("\nTimed on a scale model of {} particles.\n",
                        format_count(evidence.model_particles));
  return text + resources_markdown(evidence);
}

std::string warnings_markdown(const std::vector<Warning>& warnings) {
  std::string text = warnings.empty() ? "" : "\n";
  for (const Warning& warning : warnings)
    text += fmt::format("- Warning: {}\n", markdown_text(warning.text));
  return text;
}

std::string device_markdown(const DeviceFacts& device) {
  return fmt::format("Embers {} on {} ({}, driver {})", version(), markdown_text(device.name),
                     markdown_text(device.platform), markdown_text(device.driver));
}

std::string run_markdown(const Settings& settings, const Status& status, const Summary& summary,
                         const Measurements& measured) {
  // An indented block, which no text inside it can close.
  std::string text = fmt::format(
      "{}; OpenGL on {}, over {}.\n\n    {}\n\n{}\n", device_markdown(status.device()),
      markdown_text(status.gl.renderer), name_of(status.resolved.interop),
      one_line(command_line(settings, status), 4096), markdown_text(measured.verdict.text()));
  std::vector<Row> rows{{"timing", "median", "p99"}};
  const auto row = [&](const TimingInfo& timing, std::string_view clock) {
    rows.push_back({fmt::format("{} ({})", timing.label, clock),
                    format_duration(summary[timing.id].median),
                    format_duration(summary[timing.id].p99)});
  };
  for (const TimingInfo& timing : status.device_timings()) row(timing, "device");
  for (const TimingInfo& timing : timings_between(Timing::frame, Timing::swap)) row(timing, "host");
  text += table_of(rows);
  for (const Evidence& evidence : measured.evidence) text += evidence_markdown(evidence);
  if (const auto& race = measured.remedies; race && race->as_it_is.timed()) {
    rows = {{"a frame, without the UI", "median", "middle half", ""},
            result_row("as it is", race->as_it_is, 4)};
    for (const auto& [remedy, result] : race->tried)
      rows.push_back(result_row(remedy.what, result, 4));
    text += table_of(rows, "lrrl");
  }
  for (const KernelSweep& sweep : measured.sweeps) text += sweep_markdown(sweep);
  return text + warnings_markdown(status.warnings);
}

}  // namespace embers
