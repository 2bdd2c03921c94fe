// Records what the rules require and assume.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "context/simplifier.h"
#include "context/symbol_table.h"
#include "dimsat/findings.h"

namespace dimsat::internal {

// Says in words that `check` is false.
std::string DescribeFailure(const Requirement& check);

// A node about which ONNX's own shape inference must not learn more than the model tells it.
struct Dispute {
  enum class Over : uint8_t {
    kOperands,  // It would refuse the node, or the runtime would treat the node otherwise.
    kResults,   // It would get the results wrong.
  };

  ValueId result = kAbsent;  // Identifies the node.
  Over over = Over::kResults;
};

// A Dispute that arises only if ONNX's inference can work out `theirs` as a number, and that is not
// `ours`.
struct Doubt {
  Dispute dispute;
  Dim theirs;
  Dim ours;
};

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
  std::vector<Doubt> doubts;
  // Conditionals of the model's own region whose branches give different ranks.
  std::vector<const Node*> forks;
  bool has_gaps = false;  // See Inference::has_gaps.
  absl::Status status;    // Not ok once a node was found malformed.
};

class Ledger {
 public:
  Ledger(const Position& position, Solver& solver, Simplifier& simplifier,
         const SymbolTable& symbols)
      : position_(position), solver_(solver), simplifier_(simplifier), symbols_(symbols) {}

  Findings& findings() { return findings_; }
  bool running() const { return findings_.status.ok() && !findings_.failure; }

  Requirement Need(const Node& node, const Predicate& claim, std::string_view what) const {
    return {claim, position_.NameOf(node), std::string(node.op), std::string(what)};
  }
  // Records and assumes it, unless it is proved. If it is refuted, it becomes the failure.
  bool Admit(Requirement check);
  void AssumeBound(const Predicate& bound);
  void NoteGap() { findings_.has_gaps = true; }

  bool has_checks_on_data() const { return has_checks_on_data_; }
  // Whether a claim that is proved could still be news about the input sizes.
  bool MayRestOnData(const Predicate& claim) const;

 private:
  const Position& position_;
  Solver& solver_;
  Simplifier& simplifier_;
  const SymbolTable& symbols_;
  Findings findings_;
  bool has_checks_on_data_ = false;
  FormMap<Predicate, bool> implied_;
};

}  // namespace dimsat::internal
