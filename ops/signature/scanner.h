// Reads the tokens and the expressions of a signature. The first error sticks, and from then on
// the text seems to have ended.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "signature/signature.h"

namespace dimsat::internal {

class Scanner {
 public:
  // A name in an expression.
  struct Use {
    std::string name;
    size_t position = 0;
    bool as_list = false;
  };

  explicit Scanner(std::string_view text) : text_(text), end_(text.size()) {}

  const absl::Status& status() const { return status_; }
  void Fail(size_t position, std::string_view cause);
  void Fail(std::string_view cause) { Fail(Position(), cause); }

  // Reads text[begin:end] from now on.
  void Restrict(size_t begin, size_t end);
  // That of the next token.
  size_t Position();
  std::string_view TextSince(size_t position) const;
  bool AtEnd() { return Position() >= end_; }
  bool Sees(std::string_view token);
  bool SeesDigit();
  bool Accept(std::string_view token);
  void Expect(std::string_view token);
  // Empty if none comes next. `extra` are characters allowed besides letters, digits and `_`.
  std::string Word(std::string_view extra = "");
  int64_t Number();

  Expression ParseExpression();
  // A name, a number, `@attribute` or `$operand`, with any index.
  Expression ParsePostfix();
  // Notes that `list`, which was just read, stands for several integers.
  void MarkAsList(const Expression& list);
  // The names in the expressions read since the last call.
  std::vector<Use> TakeUses();

 private:
  Expression ParseLevel(size_t level);
  Expression ParseUnary();
  Expression ParsePrimary();
  Expression ParseCall(std::string name, size_t position);
  Expression Call(std::string_view name, std::vector<Expression> arguments);

  std::string_view text_;
  size_t next_ = 0;
  size_t end_;
  size_t last_end_ = 0;
  int depth_ = 0;
  int calls_ = 0;
  std::vector<Use> uses_;
  absl::Status status_;
};

}  // namespace dimsat::internal
