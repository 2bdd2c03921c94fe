// Rows of text in aligned columns.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dimsat::report {

using Row = std::vector<std::string>;

// The title and the rows, indented under it; nothing if there are no rows. Cells are made
// Printable. One that is very long pushes its own row out of line, and no other.
std::string Table(std::string_view title, std::vector<Row> rows);

// `line`, broken at spaces if it has over 200 bytes. The further lines are indented.
std::string Folded(std::string_view line);

// `items` with commas between, in as few rows as fit a terminal.
std::vector<Row> Wrapped(const std::vector<std::string>& items);

}  // namespace dimsat::report
