#include "dimsat/report/text.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "simdjson.h"

namespace dimsat::report {
namespace {

void AppendEscaped(std::string& out, char byte) {
  absl::StrAppend(&out, "\\x", absl::Hex(static_cast<unsigned char>(byte), absl::kZeroPad2));
}

}  // namespace

std::string AsUtf8(std::string_view text) {
  if (std::all_of(text.begin(), text.end(), absl::ascii_isascii) || simdjson::validate_utf8(text)) {
    return std::string(text);
  }
  std::string out;
  for (const char byte : text) {
    absl::ascii_isascii(byte) ? out.push_back(byte) : AppendEscaped(out, byte);
  }
  return out;
}

std::string Printable(std::string_view text) {
  const std::string utf8 = AsUtf8(text);
  std::string out;
  for (size_t i = 0; i < utf8.size(); ++i) {
    // U+0080 to U+009F are controls as well, and UTF-8 writes each as C2 and its own number.
    if (utf8[i] == '\xc2' && static_cast<unsigned char>(utf8[i + 1]) < 0xa0) {
      AppendEscaped(out, utf8[++i]);
    } else if (absl::ascii_iscntrl(utf8[i])) {
      AppendEscaped(out, utf8[i]);
    } else {
      out.push_back(utf8[i]);
    }
  }
  return out;
}

}  // namespace dimsat::report
