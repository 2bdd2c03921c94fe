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
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      line.append("  ").append(row[i]).append(widths[i] - std::min(widths[i], row[i].size()), ' ');
    }
    absl::StripTrailingAsciiWhitespace(&line);
    text.append(Folded(line)).push_back('\n');
  }
  return text;
}

std::string Folded(std::string_view line) {
  constexpr size_t kLongest = 200;
  constexpr size_t kPiece = 120;
  std::string text;
  while (line.size() > (text.empty() ? kLongest : kPiece)) {
    size_t end = line.rfind(' ', kPiece);
    if (end == line.npos || end < kPiece / 4) {
      // Not inside a character of UTF-8.
      for (end = kPiece; end > 1 && (line[end] & 0xc0) == 0x80;) --end;
    }
    text.append(line.substr(0, end));
    absl::StripTrailingAsciiWhitespace(&text);
    text.append("\n      ");
    line.remove_prefix(std::min(line.find_first_not_of(' ', end), line.size()));
  }
  return text.append(line);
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
