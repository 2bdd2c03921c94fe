// All that the rules of one inference share. Each Op is a view of it from one node.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "context/abbreviations.h"
#include "context/budget.h"
#include "context/ledger.h"
#include "context/magnitudes.h"
#include "context/provenance.h"
#include "context/value_table.h"
#include "dimsat/op.h"

namespace dimsat::internal {

struct Signature;

// Which runs of the model the results are to describe.
struct Stance {
  Runtime runtime = Runtime::kOnnxRuntime;
  // All that meet what the user stated: whatever would rest on an assumption of a rule is unknown.
  bool unconditional = false;
  bool sized = false;               // Some input symbols are numbers instead.
  bool indexes_empty_axes = false;  // See DialectRules.
  // For some conditionals of the model's own region, whether the branch taken must be the first.
  std::map<const Node*, bool> branches = {};
};

// All that control flow knows of the walk over the graph.
class RegionInferrer {
 public:
  // Defines the arguments, infers a region of `owner` and returns its results.
  virtual std::vector<Symbolic> Enter(const Node& owner, const Region& region,
                                      const std::vector<Symbolic>& arguments) = 0;

 protected:
  ~RegionInferrer() = default;
};

struct Context {
  // Either bound may be NoDim(). With no lower bound the symbol is signed.
  Dim NewSymbol(const Node& node, Origin origin, const Dim& min, const Dim& max);
  void NoteDoubt(const Node& node, Dispute::Over over, const Dim& theirs = 0, const Dim& ours = 1);

  const Graph& graph;
  const Stance stance;
  Solver& solver;
  RegionInferrer& regions;

  Position position{graph};
  Budget budget{position};
  ValueTable values{position};
  SymbolTable symbols;
  Simplifier simplifier{position, solver};
  Ledger ledger{position, solver, simplifier, symbols};
  Provenance provenance{graph, values.defined(), symbols};
  Magnitudes magnitudes{position, solver, values.defined(), symbols};
  Abbreviations abbreviations;
  // Those that Op::Apply has parsed, by their text.
  std::map<std::string, std::shared_ptr<const Signature>, std::less<>> signatures;
};

}  // namespace dimsat::internal
