#include "report/fix_report.hpp"

#include <fmt/ranges.h>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

Json sides_json(Range range) {
  const std::array<size_t, 3> sides = range.sides();
  return std::vector(sides.begin(), sides.begin() + static_cast<ptrdiff_t>(range.dimensions()));
}

}  // namespace

Json fix_entry(const FixOutcome& outcome) {
  Json entry = {{"fix", nullptr},
                {"no_fix", outcome.fix ? Json() : Json(no_fix_text(outcome))},
                {"tried", Json::array()}};
  for (const auto& [id, title, gain, rejection] : outcome.tried)
    entry["tried"].push_back({{"id", id},
                              {"gain", gain > 0 ? Json(gain) : Json()},
                              {"rejected", rejection.empty() ? Json() : Json(rejection)}});
  if (!outcome.fix) return entry;
  const Fix& fix = *outcome.fix;
  const LocalSize size = fix.job.local_size().value_or(LocalSize());
  Json steps = Json::array();
  for (const FixStep& step : fix.steps)
    steps.push_back({{"id", step.id},
                     {"file", step.place.file},
                     {"line", step.place.line},
                     {"text", step.text},
                     {"gain", step.gain}});
  entry["fix"] = {{"gain", fix.gain.factor()},
                  {"before_ms", fix.gain.before_ms},
                  {"after_ms", fix.gain.after_ms},
                  {"exact", fix.is_exact},
                  {"error", fix.error},
                  {"checked", fix.check},
                  {"global", sides_json(fix.job.global_size())},
                  {"local_size", size.by_driver() ? Json() : sides_json(size.range())},
                  {"launch", fix.launch.empty() ? Json() : Json(fix.launch)},
                  {"assumes", fix.assumes},
                  {"steps", steps},
                  {"diff", fix.patch.diff()}};
  return entry;
}

std::string fix_markdown(const FixOutcome& outcome) {
  const std::string name = markdown_text(outcome.kernel);
  if (!outcome.fix)
    return fmt::format("\n**{}**{}. {}\n", name,
                       outcome.ms ? " takes " + format_duration(*outcome.ms) : "",
                       markdown_text(no_fix_text(outcome)));
  const Fix& fix = *outcome.fix;
  std::string text = fmt::format(
      "\n**{} is {} faster with this fix** ({} to {}).\n\n", name, format_factor(fix.gain.factor()),
      format_duration(fix.gain.before_ms), format_duration(fix.gain.after_ms));
  for (size_t i = 0; i < fix.steps.size(); ++i) {
    const FixStep& step = fix.steps[i];
    text += fmt::format("{}. {}, {} faster: {}\n", i + 1, markdown_text(step.place.name()),
                        format_factor(step.gain), markdown_text(step.text));
  }
  if (!fix.launch.empty())
    text += fmt::format(
        "\n**The host must change too.** Launch it with `{}`. Here that is {} in groups of {}.\n",
        fix.launch, fix.job.global, fix.job.local);
  if (!fix.assumes.empty())
    text += fmt::format("\nIt assumes what holds in this launch: `{}`.\n",
                        fmt::join(fix.assumes, "`; `"));
  text += "\n" + markdown_text(results_text(fix)) + "\n";
  for (const FixOutcome::Tried& tried : outcome.tried) {
    if (!tried.rejection.empty())
      text += markdown_text(fmt::format("Embers also tried {}, which was {}.", tried.title,
                                        tried.rejection)) +
              "\n";
  }
  if (const std::filesystem::path folder = fix.patch.folder(); !folder.empty())
    text += fmt::format("\nThe patch applies in {}.\n", markdown_text(folder.string()));
  return text;
}

std::string diff_markdown(const FixOutcome& outcome) {
  if (!outcome.fix) return "";
  std::string diff = valid_utf8(outcome.fix->patch.diff());
  std::erase_if(diff, [](char letter) {
    return letter >= 0 && letter < ' ' && letter != '\n' && letter != '\t';
  });
  std::string fence = "```";
  while (diff.find(fence) != std::string::npos) fence += '`';
  return fmt::format("\n{0}diff\n{1}{0}\n", fence, diff);
}

}  // namespace embers
