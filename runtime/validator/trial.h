// Watches one run of the executor, and judges it.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "dimsat/executor.h"
#include "dimsat/infer.h"
#include "dimsat/validate.h"
#include "validator/comparison.h"

namespace dimsat::validator {

// Whether the executor turned the sizes or the elements down, as opposed to failing otherwise.
inline bool IsRefusal(const absl::Status& status) {
  return absl::IsInvalidArgument(status) || absl::IsOutOfRange(status);
}

// Unless the node already has one of that kind.
void AddMismatch(Validation& validation, const Mismatch& mismatch);

class Trial final : public Observer {
 public:
  // `on_node` hears how many top-level nodes are done, and may cancel.
  Trial(const Graph& graph, const Inference& inference, const Binding& sizes,
        std::function<bool(int64_t)> on_node);

  bool WantsElements(ValueId value) override;
  void OnValue(const Node* node, ValueId value, const Data& data) override;
  void OnEnter(const Region& region) override;
  void OnLeave(const Region& region) override;
  bool OnNode(const Node& node, const absl::Status& status) override;

  // After a run that ended well: whatever each node was said to demand has to hold.
  void CheckDemands();
  // After a refusal. False if the random contents of a tensor may be the cause, or a size that
  // inference never claimed to know; else it records a mismatch.
  bool BlameRules(const absl::Status& refusal);

  // Adds this run's counts and its new mismatches.
  void AddTo(Validation& validation) const;

 private:
  // Whether the input sizes leave the value's shape open.
  bool IsVague(ValueId value) const;
  // Whether a check on more than the input sizes is not seen to hold.
  bool IsInDoubt(const Requirement& check) const;
  // Whether made-up contents led into the branch or loop that is running.
  bool IsOnChosenPath() const;
  // Shapes are those of runs that end well. Where inference knows more of such runs than the
  // requirements say, one that was refused proves nothing against it.
  void ForgetUnfounded();
  bool MayBeContents(const Node& node, const absl::Status& refusal) const;
  void Record(const Node* node, Mismatch mismatch);

  const Graph& graph_;
  const Inference& inference_;
  Comparison comparison_;
  std::function<bool(int64_t)> on_node_;

  std::vector<const Region*> open_;
  int64_t top_level_done_ = 0;
  std::vector<bool> spoiled_;  // By ValueId: follows from a mismatch.
  std::vector<bool> random_;   // By ValueId: its elements depend on made-up ones.
  std::vector<bool> missing_;  // By ValueId: its node was skipped.
  std::set<const Node*> ran_;
  std::set<const Node*> skipped_;
  std::set<std::string> missing_kernels_;
  const Node* refuser_ = nullptr;
  bool excused_ = false;
  std::vector<Mismatch> mismatches_;
};

}  // namespace dimsat::validator
