#include "kernel/fix/patch.hpp"

#include "base/files/input_file.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

namespace fs = std::filesystem;

constexpr size_t context_lines = 3;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

std::string_view without_end(std::string_view line) {
  return line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
}

// For each new line, the old one that it is, by Myers' algorithm.
std::vector<std::optional<size_t>> match_lines(std::span<const SourceLine> old,
                                               std::span<const SourceLine> changed,
                                               std::string_view (*key)(std::string_view)) {
  const auto [old_count, new_count] = std::pair(std::ssize(old), std::ssize(changed));
  // reached[edits][k] is the furthest old line on the diagonal 2 * k - edits.
  std::vector<std::vector<ptrdiff_t>> reached;
  const auto adds = [&](ptrdiff_t edits, ptrdiff_t k) {
    return k == 0 || (k < edits && reached[edits - 1][k - 1] < reached[edits - 1][k]);
  };
  const auto start_of = [&](ptrdiff_t edits, ptrdiff_t k) {
    return edits == 0 ? 0
                      : (adds(edits, k) ? reached[edits - 1][k] : reached[edits - 1][k - 1] + 1);
  };
  for (ptrdiff_t edits = 0;; ++edits) {
    reached.emplace_back();
    for (ptrdiff_t k = 0; k <= edits; ++k) {
      ptrdiff_t x = start_of(edits, k);
      const ptrdiff_t diagonal = 2 * k - edits;
      while (x < old_count && x - diagonal < new_count &&
             key(old[x].text) == key(changed[x - diagonal].text))
        ++x;
      reached.back().push_back(x);
      if (x != old_count || x - diagonal != new_count) continue;
      std::vector<std::optional<size_t>> matches(changed.size());
      for (; edits >= 0; k -= edits > 0 && !adds(edits, k) ? 1 : 0, --edits) {
        for (x = start_of(edits, k); x < reached[edits][k]; ++x) matches[x - (2 * k - edits)] = x;
      }
      return matches;
    }
  }
}

std::vector<std::string> lines_with_ends(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    lines.emplace_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

}  // namespace

std::string plain_source(std::string_view source) {
  std::string text;
  for (const SourceLine& line : source_lines(source)) {
    if (!line.is_mark) text.append(line.text).append("\n");
  }
  if (text.ends_with("\n\n")) text.pop_back();
  // The guard that stands for #pragma once.
  for (size_t at = 0; (at = text.find("EMBERS_ONCE_", at)) != std::string::npos;)
    text.replace(at, 6, "INCLUDED");
  return text;
}

Place place_before(const KernelFile& kernel, std::string_view changed, size_t line) {
  const std::vector<SourceLine> old = source_lines(kernel.source);
  const auto matches = match_lines(old, source_lines(changed), trim);
  size_t at = line;
  while (at > 0 && !matches.at(at)) --at;
  const SourceLine& own =
      old.at(std::min(matches.at(at).value_or(0) + (at == line ? 0 : 1), old.size() - 1));
  return {own.file.empty() ? kernel.name() : fs::path(own.file).filename().string(), own.line};
}

Patch::Patch(const KernelFile& kernel, std::string_view changed)
    : main_(kernel.path.lexically_normal()),
      whole_(plain_source(changed)),
      has_includes_(kernel.files.size() != 1),
      is_for_files_(true) {
  if (change_files(kernel, changed)) return;
  files_.clear();
  is_for_files_ = false;
  main_ = kernel.name();
  const std::string old = plain_source(kernel.source);
  files_[main_].lines = lines_with_ends(old);
  change_files({.path = main_, .source = old}, whole_);
}

bool Patch::change_files(const KernelFile& kernel, std::string_view changed) try {
  const std::vector<SourceLine> old = source_lines(kernel.source);
  const std::vector<SourceLine> now = source_lines(changed);
  const auto file_of = [&](const SourceLine& line) -> File& {
    const fs::path path = line.file.empty() ? main_ : fs::path(line.file);
    File& file = files_[path];
    if (file.lines.empty()) file.lines = lines_with_ends(read_file(path, 4 * mebi));
    return file;
  };
  const auto matches = match_lines(old, now, without_end);
  size_t next = 0;
  for (size_t at = 0; at <= now.size(); ++at) {
    if (at < now.size() && !matches[at]) {
      const bool follows_line = next > 0 && !old[next - 1].is_mark;
      const SourceLine& anchor = old.at(follows_line ? next - 1 : next);
      File& file = file_of(anchor);
      file.added[static_cast<size_t>(anchor.line) - (follows_line ? 0 : 1)].push_back(
          std::string(now[at].text) + (file.lines.at(0).ends_with("\r\n") ? "\r\n" : "\n"));
      continue;
    }
    for (const size_t kept = at < now.size() ? matches[at].value_or(0) : old.size(); next < kept;
         ++next)
      file_of(old[next]).removed.insert(static_cast<size_t>(old[next].line) - 1);
    ++next;
  }
  if (is_for_files_ && old.back().file.empty()) return false;
  // Expanding a file adds empty lines, directives and ends of comments.
  return std::ranges::all_of(old, [&](const SourceLine& line) {
    if (line.file.empty() || !files_.contains(line.file) || trim(line.text).size() < 3 ||
        trim(line.text).starts_with('#'))
      return true;
    const std::vector<std::string>& lines = file_of(line).lines;
    return line.line <= std::ssize(lines) &&
           without_end(lines[static_cast<size_t>(line.line) - 1]).ends_with(without_end(line.text));
  });
} catch (const InputError&) {
  return false;
}

void Patch::add(const Patch& more) {
  for (const auto& [path, other] : more.files_) {
    File& file = files_.try_emplace(path, other).first->second;
    file.removed.insert(other.removed.begin(), other.removed.end());
    file.added.insert(other.added.begin(), other.added.end());
  }
}

// Each starts with its mark in a diff.
std::vector<std::string> Patch::marked_lines(const File& file) {
  std::vector<std::string> marked;
  std::vector<std::string> waiting;
  // A byte order mark must stay at the very start.
  const bool moves_mark = file.added.contains(0) && file.lines.at(0).starts_with(byte_order_mark);
  for (size_t at = 0; at <= file.lines.size(); ++at) {
    for (const std::string& line :
         file.added.contains(at) ? file.added.at(at) : std::vector<std::string>())
      waiting.push_back(fmt::format(
          "+{}{}", moves_mark && at == 0 && waiting.empty() ? byte_order_mark : "", line));
    const bool is_removed = file.removed.contains(at);
    if (at == 0 && moves_mark && !is_removed)
      waiting.push_back("+" + file.lines[0].substr(byte_order_mark.size()));
    const bool goes = is_removed || (at == 0 && moves_mark);
    if (!goes) std::ranges::copy(std::exchange(waiting, {}), std::back_inserter(marked));
    if (at < file.lines.size()) marked.push_back((goes ? "-" : " ") + file.lines[at]);
  }
  return marked;
}

fs::path Patch::folder() const {
  fs::path base = fs::current_path();
  const auto is_outside = [&](const auto& file) {
    return *fs::absolute(file.first).lexically_normal().lexically_proximate(base).begin() == "..";
  };
  if (std::ranges::none_of(files_, is_outside)) return {};
  base = fs::absolute(files_.begin()->first).lexically_normal().parent_path();
  while (base.has_relative_path() && std::ranges::any_of(files_, is_outside))
    base = base.parent_path();
  return base;
}

std::string Patch::diff() const {
  std::string text;
  for (const auto& [path, file] : files_) {
    std::string name = fs::absolute(path)
                           .lexically_normal()
                           .lexically_proximate(fs::current_path() / folder())
                           .generic_string();
    if (name.find(' ') != std::string::npos) name += '\t';
    text += fmt::format("--- a/{0}\n+++ b/{0}\n", name);
    const std::vector<std::string> marked = marked_lines(file);
    const auto is_shown = [&](size_t at) {
      const size_t first = at - std::min(at, context_lines);
      return std::ranges::any_of(
          std::span(marked).subspan(first, std::min(at + context_lines + 1, marked.size()) - first),
          [](const std::string& line) { return line[0] != ' '; });
    };
    std::array<size_t, 2> lines{1, 1};  // in the old file, and in the new
    for (size_t at = 0; at < marked.size();) {
      const std::array start = lines;
      const bool shows = is_shown(at);
      std::string hunk;
      for (; at < marked.size() && is_shown(at) == shows; ++at) {
        lines[0] += marked[at][0] != '+' ? 1 : 0;
        lines[1] += marked[at][0] != '-' ? 1 : 0;
        hunk += marked[at] + (marked[at].ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
      }
      if (shows)
        text += fmt::format("@@ -{},{} +{},{} @@\n{}", start[0], lines[0] - start[0], start[1],
                            lines[1] - start[1], hunk);
    }
  }
  return text;
}

std::string Patch::fixed_source(const fs::path& destination) const {
  const bool is_beside = fs::absolute(destination).lexically_normal().parent_path() ==
                         fs::absolute(main_).lexically_normal().parent_path();
  if (files_.size() != 1 || !files_.contains(main_) || (has_includes_ && !is_beside)) return whole_;
  std::string text;
  for (const std::string& line : marked_lines(files_.at(main_)))
    text += line[0] == '-' ? "" : line.substr(1);
  return text;
}

}  // namespace embers
