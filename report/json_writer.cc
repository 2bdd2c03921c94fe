#include "dimsat/report/json_writer.h"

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
[[gnu::always_inline]] inline void AppendString(std::string& out, std::string_view before,
                                                std::string_view text, std::string_view after) {
  std::array<char, 128> piece;
  bool is_plain = before.size() + text.size() + after.size() <= piece.size();
  if (is_plain) {
    char* end = piece.data();
    for (const char c : before) *end++ = c;
    for (const char c : text) is_plain &= !IsSpecial(*end++ = c);
    for (const char c : after) *end++ = c;
    if (is_plain) out.append(piece.data(), static_cast<size_t>(end - piece.data()));
  }
  if (is_plain) return;
  AppendJsonEscaped(out.append(before), AsUtf8(text));
  out.append(after);
}

}  // namespace

JsonWriter& JsonWriter::Key(std::string_view key) {
  AppendString(out_, after_value_ ? ", \"" : "\"", key, "\": ");
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::String(std::string_view text) {
  AppendString(out_, after_value_ ? ", \"" : "\"", text, "\"");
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
