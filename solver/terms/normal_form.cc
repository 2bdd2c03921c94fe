#include "terms/normal_form.h"

#include <algorithm>

#include "terms/kind_info.h"

namespace dimsat::internal {

Id Make(TermStore& terms, Kind kind, std::span<const Id> operands) {
  return InfoOf(kind).make(terms, operands);
}

Id MakeSum(TermStore& terms, Int constant, std::span<const Id> operands,
           std::span<const Int> coefficients) {
  Polynomial sum = Polynomial::Number(constant);
  for (size_t i = 0; i < operands.size(); ++i) sum.Add(Expand(terms, operands[i]), coefficients[i]);
  return Intern(terms, sum);
}

Id Remake(TermStore& terms, Id term, std::span<const Id> operands) {
  const Term& old = terms[term];
  if (std::equal(operands.begin(), operands.end(), old.operand_data)) return term;
  if (old.kind != Kind::kSum) return Make(terms, old.kind, operands);
  return MakeSum(terms, old.constant, operands, {old.coefficients, old.operand_count});
}

}  // namespace dimsat::internal
