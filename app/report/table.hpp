#pragma once

#include <string>
#include <vector>

namespace embers {

using Row = std::vector<std::string>;

// The first row has the headings. `sides` has an l or an r for each column; those that it lacks are
// to the right. A column with nothing under its heading is left out. The cells are Markdown
// already.
std::string table_of(const std::vector<Row>& rows, std::string_view sides = "l");

}  // namespace embers
