// The solver's expressions, with the operands that only a signature has: `@attribute`, `$operand`,
// strings, `_`, indices and four functions. Throws notation::SyntaxError.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "dimsat/notation.h"
#include "signature/signature.h"

namespace dimsat::internal {

class ExpressionParser : public notation::Parser {
 public:
  ExpressionParser(std::string_view text, size_t offset)
      : Parser(text, offset, notation::Grammar::kEmbedded, code_) {}

  Syntax Parse();
  // Notes that `list` stands for several integers.
  void MarkAsList(Syntax& list) const;
  // Letters, digits and `_`.
  std::string Name(std::string_view what);
  int OperandNumber();

 private:
  Type Primary() override;
  bool SeesName() const;
  bool SeesOwnFunction() const;
  Syntax OwnOperand();
  Syntax OwnCall();
  // A tree takes the place of the code from `begin` on, or the other way round.
  Syntax Pop(size_t begin);
  void Push(Syntax operand);

  std::vector<notation::Instruction> code_;
  std::vector<Syntax> operands_;  // Each kName in the code has its place here as its value.
  size_t parts_ = 0;
};

}  // namespace dimsat::internal
