// Infers something that may not happen, such as a branch. All that is assumed or required while
// the Trial lives ends with it; its owner restates what should last, under the right condition.
#pragma once

#include <optional>
#include <vector>

#include "context/context.h"

namespace dimsat::internal {

class Trial {
 public:
  enum class Of : uint8_t { kBranch, kLoopBody };
  struct Outcome {
    std::vector<Requirement> checks;
    std::vector<Predicate> bounds;
    std::optional<Requirement> failure;
    Overwrites overwrites;  // Of values that outlive the trial.
  };

  Trial(Context& context, Of what, const Predicate& condition);
  ~Trial();
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  Outcome Found() const;
  // Lets the warnings, the reported assumptions and the waived needs outlive the trial.
  void KeepNotes();

 private:
  Context& context_;
  Solver::Scope scope_;
  const Of what_;
  const Predicate condition_;
  const size_t first_check_;
  const size_t first_bound_;
  const size_t first_overwrite_;
  size_t first_assume_;
  size_t first_warning_;
  size_t first_waived_;
  Overwrites overwrites_;
};

}  // namespace dimsat::internal
