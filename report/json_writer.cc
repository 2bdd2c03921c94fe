#include "dimsat/report/json_writer.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "dimsat/report/text.h"

namespace dimsat::report {
namespace {

// Names are most of a report, so each of their bytes costs one look-up.
bool NeedsEscaping(std::string_view text) {
  static constexpr auto kSpecial = [] {
    std::array<bool, 256> special = {};
    for (int c = 0; c < 256; ++c) special[c] = c < ' ' || c > '~' || c == '"' || c == '\\';
    return special;
  }();
  return std::any_of(text.begin(), text.end(),
                     [](char c) { return kSpecial[static_cast<unsigned char>(c)]; });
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

}  // namespace

JsonWriter& JsonWriter::Key(std::string_view key) {
  String(key);
  out_.push_back(':');
  out_.push_back(' ');
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::String(std::string_view text) {
  Separate();
  out_.push_back('"');
  if (NeedsEscaping(text)) {
    AppendJsonEscaped(out_, AsUtf8(text));
  } else {
    out_.append(text);
  }
  return Close('"');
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
  if (!after_value_) return;
  out_.push_back(',');
  out_.push_back(' ');
}

}  // namespace dimsat::report
