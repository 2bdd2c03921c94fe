// Keeps a cheaper form from being a riskier one. At every binding:
//  - no new intermediate result is greater in magnitude than 2^31 - 1 and than all the input's;
//  - no new division has a negative operand, unless one of the input's has;
//  - no new division is by zero.
#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "codegen/form_graph.h"
#include "ladder/prover.h"

namespace dimsat::internal {

class Safety {
 public:
  // `forms` has all its forms.
  Safety(Prover& prover, FormGraph& forms);

  // Whether the chosen forms under `root` are proved safe. If not, it restricts some.
  bool Check(Id root);
  // Bans each new form that no Check has passed, to end a search with what it has.
  void BanUntried();

 private:
  bool CheckPlace(Place place);
  bool Bounds(const Form& form, size_t operand) const;
  bool ShrinksAnIntermediate(const Form& form);
  bool HasSafeSigns(const Form& form);
  bool IsBounded(Id value);
  bool IsCovered(const Polynomial& value);
  bool Proves(Id claim);

  Prover& prover_;
  const EGraph& graph_;
  TermStore& terms_;
  FormGraph& forms_;
  absl::flat_hash_set<Id> intermediates_;
  // Those that no other is known to exceed.
  std::vector<Id> covers_;
  // Holds where the input divides with a negative operand.
  Id input_is_negative_ = kFalse;
  absl::flat_hash_map<Id, bool> bounded_;
  absl::flat_hash_set<std::pair<Id, bool>> checked_;
  int proofs_left_ = 2000;
};

}  // namespace dimsat::internal
