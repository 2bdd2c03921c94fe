#include "paddle/json_fault.h"

#include <simdjson.h>

#include <algorithm>

#include "absl/strings/str_format.h"

namespace dimsat::paddle {
namespace {

// Follows the brackets and commas, and leaves strings, numbers and literals to simdjson.
class FaultFinder {
 public:
  explicit FaultFinder(std::string_view text) : text_(text) {}

  std::string Describe() {
    if (Value(0) && Peek() != kEnd) fault_ = "there is text after the end of the document";
    if (at_ == text_.size()) fault_ = "the file ends too early";
    const std::string_view before = text_.substr(0, at_);
    return absl::StrFormat("line %d, column %d: %s", std::ranges::count(before, '\n') + 1,
                           at_ - before.rfind('\n'), fault_);
  }

 private:
  static constexpr int kEnd = 256;

  int Peek() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return at_ == text_.size() ? kEnd : text_[at_];
  }

  bool Take(char wanted) {
    if (Peek() != wanted) return false;
    ++at_;
    return true;
  }

  bool Fail(std::string_view fault) {
    fault_ = fault;
    return false;
  }

  bool Scalar() {
    const bool quoted = Peek() == '"';
    size_t end = std::min(text_.find_first_of(" \t\r\n,:[]{}\"", at_), text_.size());
    if (quoted) {
      for (++end; end < text_.size() && text_[end] != '"';) end += text_[end] == '\\' ? 2 : 1;
      if (++end > text_.size()) return Fail("this string has no end");
    }
    if (parser_.parse(text_.data() + at_, end - at_).error() != simdjson::SUCCESS) {
      return Fail(quoted ? "this string has a bad escape or character" : "expected a value");
    }
    at_ = end;
    return true;
  }

  bool Value(size_t depth) {
    if (depth + 1 >= simdjson::DEFAULT_MAX_DEPTH) return Fail("the document nests too deeply");
    const bool object = Take('{');
    if (!object && !Take('[')) return Scalar();
    const char close = object ? '}' : ']';
    if (Take(close)) return true;
    do {
      if (object && Peek() != '"') return Fail("expected a key in quotes");
      if (object && !(Scalar() && (Take(':') || Fail("expected ':'")))) return false;
      if (!Value(depth + 1)) return false;
    } while (Take(','));
    return Take(close) || Fail(object ? "expected ',' or '}'" : "expected ',' or ']'");
  }

  std::string_view text_;
  size_t at_ = 0;
  std::string_view fault_;
  simdjson::dom::parser parser_;
};

}  // namespace

std::string DescribeJsonFault(std::string_view text) { return FaultFinder(text).Describe(); }

}  // namespace dimsat::paddle
