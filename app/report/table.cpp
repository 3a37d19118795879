#include "report/table.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace embers {

// Padded, as it is read on a terminal more often than it is posted. A long remark is not.
std::string table_of(const std::vector<Row>& rows, std::string_view sides) {
  constexpr size_t most_padding = 48;
  const auto letters = [](const std::string& cell) {
    return static_cast<size_t>(std::ranges::count_if(
        without_markup(cell), [](char byte) { return (byte & 0xC0) != 0x80; }));
  };
  std::vector<std::string> lines(rows.size() + 1);  // the second is the rule
  for (size_t column = 0; column < rows.front().size(); ++column) {
    const auto cell = [&](const Row& row) { return column < row.size() ? row[column] : ""; };
    if (std::all_of(rows.begin() + 1, rows.end(),
                    [&](const Row& row) { return cell(row).empty(); }))
      continue;
    size_t width = 1;
    for (const Row& row : rows)
      width = std::max(width, letters(cell(row)) > most_padding ? 0 : letters(cell(row)));
    const bool is_left = column < sides.size() && sides[column] == 'l';
    lines[1] += "|" + std::string(width + 1, '-') + (is_left ? '-' : ':');
    for (size_t i = 0; i < rows.size(); ++i) {
      const std::string padding(width - std::min(width, letters(cell(rows[i]))), ' ');
      lines[i == 0 ? 0 : i + 1] +=
          "| " + (is_left ? cell(rows[i]) + padding : padding + cell(rows[i])) + " ";
    }
  }
  std::string text = "\n";
  for (const std::string& line : lines) text += line + "|\n";
  return rows.size() > 1 ? text : "";
}

}  // namespace embers
