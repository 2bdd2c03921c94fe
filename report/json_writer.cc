#include "dimsat/report/json_writer.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "dimsat/report/text.h"

namespace dimsat::report {
namespace {

// Names are most of a report, so each of their bytes costs one look-up.
bool IsSpecial(char c) {
  static constexpr auto kSpecial = [] {
    std::array<bool, 256> special = {};
    for (int c = 0; c < 256; ++c) special[c] = c < ' ' || c > '~' || c == '"' || c == '\\';
    return special;
  }();
  return kSpecial[static_cast<unsigned char>(c)];
}

void AppendJsonEscaped(std::string& out, std::string_view utf8) {
  for (const char c : utf8) {
    if (static_cast<unsigned char>(c) < ' ') {
      absl::StrAppend(&out, "\\u", absl::Hex(c, absl::kZeroPad4));
      continue;
    }
    if (c == '"' || c == '\\') out.push_back('\\');
    out.push_back(c);
  }
}

// Most strings are short and plain, and are appended in one piece.
template <size_t kClosing>
void AppendString(std::string& out, bool after_value, std::string_view text,
                  const char (&closing)[kClosing]) {
  constexpr std::string_view kOpening = ", \"";
  constexpr size_t kLongest = 120;
  const size_t skipped = after_value ? 0 : kOpening.size() - 1;
  if (text.size() > kLongest ||
      std::any_of(text.begin(), text.end(), [](char c) { return IsSpecial(c); })) {
    AppendJsonEscaped(out.append(kOpening.substr(skipped)), AsUtf8(text));
    out.append(closing);
    return;
  }
  std::array<char, kOpening.size() + kLongest + kClosing> piece;
  char* end = std::ranges::copy(text, std::ranges::copy(kOpening, piece.data()).out).out;
  end = std::copy_n(closing, kClosing - 1, end);
  out.append(piece.data() + skipped, static_cast<size_t>(end - piece.data()) - skipped);
}

}  // namespace

JsonWriter& JsonWriter::Key(std::string_view key) {
  AppendString(out_, after_value_, key, "\": ");
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::String(std::string_view text) {
  AppendString(out_, after_value_, text, "\"");
  after_value_ = true;
  return *this;
}

JsonWriter& JsonWriter::Strings(const std::vector<std::string>& texts) {
  BeginArray();
  for (const std::string& text : texts) String(text);
  return EndArray();
}

JsonWriter& JsonWriter::Int(int64_t value) {
  const absl::AlphaNum digits(value);
  return Raw({digits.data(), digits.size()});
}

JsonWriter& JsonWriter::Double(double value) { return Raw(absl::StrCat(value)); }

JsonWriter& JsonWriter::Raw(std::string_view json) {
  Separate();
  out_.append(json);
  after_value_ = true;
  return *this;
}

JsonWriter& JsonWriter::Open(char bracket) {
  Separate();
  out_.push_back(bracket);
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::Close(char bracket) {
  out_.push_back(bracket);
  after_value_ = true;
  return *this;
}

void JsonWriter::Separate() {
  if (after_value_) out_.append(", ");
}

}  // namespace dimsat::report
