// The walk over a graph: finds each node's rule, runs it, and keeps what it found.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/status/status.h"
#include "dimsat/call_stack.h"
#include "dimsat/infer.h"
#include "dimsat/op.h"
#include "pass/magnitudes.h"
#include "pass/provenance.h"
#include "pass/recipe.h"
#include "pass/simplifier.h"
#include "pass/symbol_table.h"
#include "rule_table.h"
#include "signature/signature.h"

namespace dimsat::internal {

// Says in words that `check` is false.
std::string DescribeFailure(const Requirement& check);

Requirement Substituted(Requirement check, const std::vector<Replacement>& replacements);

// What the rules have stated so far. A Trial takes back what was stated during it.
struct Findings {
  std::vector<Requirement> checks;
  std::vector<Predicate> bounds;  // Of fresh symbols.
  std::vector<Predicate> assumes;
  std::vector<std::string> warnings;
  std::optional<Requirement> failure;  // One that is refuted.
  // Needs of ONNX's specification that onnxruntime does not have.
  std::vector<Requirement> waived;
  // Claims over the inputs that were proved, but perhaps only from checks on other symbols.
  std::vector<Requirement> implied;
  // That an input dimension is at least 1, where onnxruntime needs what is assumed anyway.
  std::vector<Requirement> granted;
};

// A Dispute that arises only if ONNX's inference can work out `theirs` as a number, and that is not
// `ours`.
struct Doubt {
  Dispute dispute;
  Dim theirs;
  Dim ours;
};

// Values that were changed in place, and what they are now.
using Overwrites = std::map<ValueId, Symbolic>;

class Pass {
 public:
  Pass(const Graph& graph, const Recipe& recipe, Solver& solver);

  const Graph& graph() const { return graph_; }
  const Recipe& recipe() const { return recipe_; }
  Solver& solver() { return solver_; }
  SymbolTable& symbols() { return symbols_; }
  Findings& findings() { return findings_; }
  // Not ok once a node was found malformed.
  const absl::Status& status() const { return status_; }
  bool running() const { return status_.ok() && !findings_.failure; }
  const std::set<std::string>& unsupported() const { return unsupported_; }
  // Whether declared sizes may stand in for what no rule gives.
  void set_trust_declared(bool trust) { trust_declared_ = trust; }

  // Infers the nodes of `region`, whose arguments are already defined.
  void Run(const Region& region);
  // Defines the arguments, runs a region of `owner` and returns its results.
  std::vector<Symbolic> Enter(const Node& owner, const Region& region,
                              const std::vector<Symbolic>& arguments);
  // Whether a branch that is not taken would fail if it were.
  bool WouldFail(const Node& owner, const Region& branch);
  std::vector<Symbolic> TakeValues();

  const Symbolic& Read(ValueId id) const {
    if (id == kAbsent) return absent_;
    return overwrites_.empty() ? values_[static_cast<size_t>(id)] : ReadOverwritten(id);
  }
  void Define(ValueId id, Symbolic value);
  void DefineInput(ValueId id, Symbolic value);
  // Adds to what is known of a value, if that will hold for as long as the value does.
  void Refine(ValueId id, Symbolic value);
  // `alias` is a result that is the same object.
  void Overwrite(ValueId id, ValueId alias, Symbolic value);
  // A tensor of unknown rank may be known to have those extents of some shape that are not 1.
  void NoteSqueeze(ValueId id, std::optional<Shape> before) { squeezed_[id] = std::move(before); }
  const Shape* BeforeSqueeze(ValueId id) const;

  void Assume(const Predicate& fact) { simplifier_.Assume(fact); }
  Dim Simplify(const Dim& dim) { return simplifier_.Simplify(dim, trial_depth_ == 0); }

  // Either bound may be NoDim(). With no lower bound the symbol is signed.
  Dim NewSymbol(const Node& node, Origin origin, const Dim& min, const Dim& max);
  void AssumeBound(const Predicate& bound);
  Origin OriginOfFresh(const Node& node) const { return provenance_.OfFreshSize(node); }
  bool FitsInt64(const Dim& x) { return magnitudes_.FitsInt64(x, trial_depth_ == 0); }

  // Records and assumes it, unless it is proved. If it is refuted, it becomes the failure.
  bool Admit(Requirement check);
  bool has_checks_on_data() const { return has_checks_on_data_; }
  // Whether a claim that is proved could still be news about the input sizes.
  bool MayRestOnData(const Predicate& claim) const;
  // See Inference::has_gaps.
  void NoteGap() { has_gaps_ = true; }
  bool has_gaps() const { return has_gaps_; }
  void NoteDoubt(const Node& node, Dispute::Over over, const Dim& theirs = 0, const Dim& ours = 1);
  const std::vector<Doubt>& doubts() const { return doubts_; }

  std::string NameOf(const Node& node) const;
  void Warn(const Node& node, std::string_view text);
  // Null, with the op stopped, if `text` is no signature.
  const Signature* ParsedSignature(Op& op, std::string_view text);

  bool in_loop() const { return loop_depth_ > 0; }
  // Differences whose change of sign may end a loop, such as those of the elements that it
  // compares.
  std::vector<Dim>& comparisons() { return comparisons_; }
  int64_t visits() const { return visits_; }

 private:
  friend class Trial;

  const Symbolic& ReadOverwritten(ValueId id) const;
  void Visit(const Node& node);
  // False if there is no rule.
  bool Dispatch(Op& op);
  void CallFunction(Op& op);
  void Conclude(const Op& op, bool has_rule);
  bool OperandsAreAsDeclared(const Node& node);
  Symbolic Fallback(const Node& node, const Type& declared, bool trust_rank);
  void Forget(const Region& region);
  void ForgetPassedRegions(const Region& region);

  const Graph& graph_;
  const Recipe& recipe_;
  const RuleTable& built_in_;
  Solver& solver_;
  Simplifier simplifier_;
  SymbolTable symbols_;
  Findings findings_;
  absl::Status status_;
  std::set<std::string> unsupported_;
  bool trust_declared_ = false;
  bool has_checks_on_data_ = false;
  bool has_gaps_ = false;
  FormMap<Predicate, bool> implied_;
  std::vector<Doubt> doubts_;

  const Symbolic absent_ = Symbolic::Absent();
  std::vector<Symbolic> values_;
  std::vector<uint8_t> depths_;
  Overwrites overwrites_;
  std::vector<ValueId> overwrite_log_;
  std::unordered_map<ValueId, ValueId> aliases_;
  std::unordered_map<ValueId, std::optional<Shape>> squeezed_;
  Provenance provenance_;
  Magnitudes magnitudes_;

  CallStack calls_;
  int depth_ = 0;
  int trial_depth_ = 0;
  int loop_depth_ = 0;
  int64_t visits_ = 0;
  int64_t loop_visits_ = 0;
  std::vector<Dim> comparisons_;
  std::map<std::string, Signature, std::less<>> signatures_;
};

// Infers something that may not happen, such as a branch. All that is assumed or required while
// the Trial lives ends with it; its owner restates what should last, under the right condition.
class Trial {
 public:
  enum class Of : uint8_t { kBranch, kLoopBody };
  struct Outcome {
    std::vector<Requirement> checks;
    std::vector<Predicate> bounds;
    std::optional<Requirement> failure;
    Overwrites overwrites;  // Of values that outlive the trial.
  };

  Trial(Pass& pass, Of what, const Predicate& condition);
  ~Trial();
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  Outcome Found() const;
  // Lets the warnings, the reported assumptions and the waived needs outlive the trial.
  void KeepNotes();

 private:
  Pass& pass_;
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
