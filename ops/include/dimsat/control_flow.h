// Branches and loops, for any dialect. What a region requires holds only if it runs. Values that
// a region changes in place (Op::Overwrite) are carried through without being listed.
#pragma once

#include <functional>
#include <vector>

#include "dimsat/op.h"

namespace dimsat {

// Infers region `index` of the node and returns its results. The op is malformed unless the region
// exists, takes `arguments` and has `result_count` results; then that many unknowns come back.
std::vector<Symbolic> RunRegion(Op& op, int index, const std::vector<Symbolic>& arguments,
                                size_t result_count);

// Sets the results of a node whose regions 0 and 1 are its true and false branches.
void InferIf(Op& op, const Element& condition);

// for (i = 0; i < max_trips && condition; ++i) {condition, carried, emitted} = body(i, carried);
struct Loop {
  struct Step {
    Element condition = Predicate(true);
    std::vector<Symbolic> carried;
    std::vector<Symbolic> emitted;
  };

  // NoDim() for no limit.
  Dim max_trips = NoDim();
  Element condition = Predicate(true);
  std::vector<Symbolic> initial;
  // Called several times, on ever more general values. It usually calls RunRegion.
  std::function<Step(const Dim& iteration, const std::vector<Symbolic>& carried)> body;
};

struct LoopResult {
  Dim trips;
  std::vector<Symbolic> carried;  // One for each initial value.
  // For each emitted value, the list of it over all iterations. Empty if the body cannot run.
  std::vector<Symbolic> emitted;
};

LoopResult InferLoop(Op& op, const Loop& loop);

}  // namespace dimsat
