#include "dimsat/report/table.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "dimsat/report/text.h"

namespace dimsat::report {

std::string Table(std::string_view title, std::vector<Row> rows) {
  constexpr size_t kMaxAligned = 60;
  if (rows.empty()) return "";
  std::vector<size_t> widths;
  for (Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = Printable(row[i]);
      if (row[i].size() <= kMaxAligned) widths[i] = std::max(widths[i], row[i].size());
    }
  }
  std::string text = std::string(title) + "\n";
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      text.append("  ").append(row[i]).append(widths[i] - std::min(widths[i], row[i].size()), ' ');
    }
    absl::StripTrailingAsciiWhitespace(&text);
    text.push_back('\n');
  }
  return text;
}

std::vector<Row> Wrapped(const std::vector<std::string>& items) {
  constexpr size_t kLineWidth = 90;
  std::vector<Row> rows;
  for (const std::string& item : items) {
    if (rows.empty() || rows.back()[0].size() + item.size() > kLineWidth) {
      rows.push_back({item});
    } else {
      rows.back()[0].append(", ").append(item);
    }
  }
  return rows;
}

}  // namespace dimsat::report
