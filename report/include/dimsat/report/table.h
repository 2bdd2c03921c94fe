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

// `items` with commas between, in as few rows as fit a terminal.
std::vector<Row> Wrapped(const std::vector<std::string>& items);

}  // namespace dimsat::report
