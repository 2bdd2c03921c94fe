#include "terms/normal_form.h"

#include <algorithm>

#include "terms/kind_info.h"

namespace dimsat::internal {

Id Make(TermStore& terms, Kind kind, std::span<const Id> operands) {
  return InfoOf(kind).make(terms, operands);
}

Id Remake(TermStore& terms, Id term, std::span<const Id> operands) {
  const Term& old = terms[term];
  if (std::equal(operands.begin(), operands.end(), old.operand_data)) return term;
  if (old.kind != Kind::kSum) return Make(terms, old.kind, operands);
  Polynomial sum = Polynomial::Number(old.constant);
  for (size_t i = 0; i < operands.size(); ++i) {
    sum.Add(Expand(terms, operands[i]), old.coefficients[i]);
  }
  return Intern(terms, sum);
}

}  // namespace dimsat::internal
