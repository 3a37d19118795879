#include "base/numbers.hpp"
#include "base/text.hpp"
#include "report/explanation_report.hpp"

namespace embers {
namespace {

constexpr std::string_view page_start = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="embers-format" content="1">
<meta name="viewport" content="width=device-width"><title>Embers: where the time goes</title>
<style>
body { background: #13111b; color: #ece9f0; font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.4rem } h2 { font-size: 1rem; margin-top: 2rem } a, b { color: #ff9e42 } small { color: #a4a0b2 }
table { border-collapse: collapse; width: 100%; background: #0a090f }
td { padding: 0 .6rem; font: 13px/1.6 ui-monospace, monospace; white-space: pre-wrap; vertical-align: top }
td:nth-child(-n+2) { text-align: right; color: #a4a0b2; width: 3.2rem; white-space: nowrap }
td:first-child { color: #ece9f0; background: linear-gradient(to left, #8a4818 var(--share), transparent var(--share)) }
tr.marked td:last-child { background: #3a2414 }
div.note { font: 14px/1.5 system-ui, sans-serif; border-left: 3px solid #ff9e42; padding: .3rem .8rem; margin: .4rem 0; white-space: normal }
</style>
)";

std::string html_text(std::string_view text) {
  std::string safe;
  for (const char letter : valid_utf8(text)) {
    if (std::string_view("<>&\"").find(letter) != std::string_view::npos) {
      safe += fmt::format("&#{};", int{letter});
    } else {
      const bool is_control = (letter & 0xE0) == 0 || letter == 0x7F;  // which HTML forbids
      safe += is_control && letter != '\t' ? ' ' : letter;
    }
  }
  return safe;
}

std::string note(std::string_view title, std::string_view words, std::string_view remedy = "") {
  return fmt::format("<div class=note><b>{}.</b> {}{}</div>", html_text(title), html_text(words),
                     remedy.empty() ? "" : "<p><b>To mend it:</b> " + html_text(remedy) + "</p>");
}

std::string finding_note(const Finding& finding) {
  return note(fmt::format("{}: {}", finding.title, gain_text(finding)),
              finding.text + " " + method_text(finding),
              finding.remedy + " " + safe_remedy_text(finding));
}

std::string notes_at(const Explanation& explanation, const Place& place) {
  std::string notes;
  for (const KernelError& error : explanation.errors)
    notes += error.place == place ? note("Error", error.text) : "";
  for (const Finding& finding : explanation.findings)
    notes += finding.place == place ? finding_note(finding) : "";
  for (const Pattern& pattern : explanation.patterns) {
    const bool is_told = std::ranges::any_of(explanation.findings, [&](const Finding& finding) {
      return finding.id == pattern.cause->id && finding.place == place;
    });
    if (pattern.place == place && !is_told)
      notes += note(fmt::format("Counted: {}", lower_case(pattern.cause->title)), pattern.text);
  }
  return notes;
}

std::string kernel_section(const Explanation& explanation, size_t number) {
  const auto anchor = [&](const Place& place) {
    return html_text(fmt::format("{}-{}", number, place.name()));
  };
  std::string page = fmt::format("<h1>{}</h1>\n<p><small>{}</small></p>\n<p>{}</p>\n",
                                 html_text(explanation.kernel), html_text(explanation.launch),
                                 html_text(explanation.verdict.text()));
  if (explanation.findings.empty())
    page += fmt::format("<p>{}</p>\n", html_text(health_text(explanation)));
  for (const Finding& finding : explanation.findings) {
    page += finding.place.line == 0
                ? finding_note(finding)
                : fmt::format("<p><a href=\"#{}\">{} at {}</a>: {}.</p>\n", anchor(finding.place),
                              finding.title, html_text(finding.place.name()), gain_text(finding));
  }
  if (explanation.together)
    page += fmt::format("<p>{}</p>\n", html_text(together_text(explanation)));
  for (const Warning& warning : explanation.warnings)
    page += fmt::format("<p><small>{}</small></p>\n", html_text(warning.text));
  std::string file;
  for (const CostedLine& line : explanation.lines) {
    if (line.place.file != file)
      page += fmt::format("{}<h2>{}</h2>\n<table>\n", file.empty() ? "" : "</table>\n",
                          html_text(line.place.file));
    file = line.place.file;
    const std::string notes = notes_at(explanation, line.place);
    page += fmt::format("<tr id=\"{}\"{}><td style=\"--share:{:.0f}%\">{}<td>{}<td>{}{}\n",
                        anchor(line.place), notes.empty() ? "" : " class=marked", 100 * line.share,
                        line.share < 0.005 ? "" : fmt::format("{:.0f}%", 100 * line.share),
                        line.place.line, html_text(line.text), notes);
  }
  return file.empty() ? page : page + "</table>\n";
}

}  // namespace

std::string annotated_source(const DeviceFacts& device, std::span<const Explanation> explanations) {
  std::string page(page_start);
  for (size_t i = 0; i < explanations.size(); ++i) page += kernel_section(explanations[i], i);
  return page + fmt::format(
                    "<p><small>Gains were measured on {}. Each line's percentage is an estimate "
                    "for a GPU, from the operations and accesses that were "
                    "counted.</small></p>\n</html>\n",
                    html_text(device.name));
}

}  // namespace embers
