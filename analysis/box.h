// A range for each input dimension, and the search in it for sizes at which a claim is false.
#pragma once

#include <span>
#include <vector>

#include "dimsat/check.h"

namespace dimsat::analysis {

// By the place of each input symbol.
using Box = std::vector<SizeRange>;

struct Search {
  Outcome outcome = Outcome::kUnknown;  // Of the claim.
  std::vector<int64_t> least = {};      // For kRefuted.
};

class BoxSearch {
 public:
  // Only sizes that meet `domain` count. It and the claims are of `inference`, which must outlive
  // this, and the input sizes determine them.
  BoxSearch(const Inference& inference, std::vector<Predicate> domain);

  // The solver is asked first. Where it cannot tell, as about computed symbols, sizes are tried.
  Search Decide(const Predicate& claim, const Box& box);
  // The largest box found inside `box` in which all `claims` hold. Empty if none is found. It
  // changes only the ranges that are `movable`.
  Box Shrink(const std::vector<Predicate>& claims, Box box, const std::vector<bool>& movable);

 private:
  std::vector<int64_t> Least(const Predicate& claim, const Box& box, Binding witness);
  Search Enumerate(const Predicate& claim, const Box& box) const;
  bool Thin(const std::vector<Predicate>& claims, Box& box, size_t place) const;
  bool AllHold(std::span<const Predicate> claims, const Box& box);

  const Inference& inference_;
  const std::vector<Predicate> domain_;
  // That of the inference has assumed the claims.
  Solver solver_;
  std::vector<Dim> inputs_;
};

}  // namespace dimsat::analysis
