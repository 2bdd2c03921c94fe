// Tests of a model for CI: that a range of sizes works, that a value has a shape, and that two
// models can stand in for each other.
//
//   DIMSAT_ASSIGN_OR_RETURN(const SizeRange height, SizeRange::Parse("height=32..1024:32"));
//   DIMSAT_ASSIGN_OR_RETURN(const Judgement judgement, CheckRanges(graph, inference, {height}));
//
// Each says kProved, kRefuted with sizes that show it, or kUnknown. A gap in the rules on the way
// is never kProved. An error is for a question that makes no sense. `inference` is of `graph`,
// comes from Infer, and has no conflict.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/infer.h"

namespace dimsat {

// low, low + step, ... up to high.
struct SizeRange {
  // "height=32..1024:32", "seq=1..512" or "batch=1".
  static absl::StatusOr<SizeRange> Parse(std::string_view text);
  std::string ToString() const;
  int64_t count() const { return (high - low) / step + 1; }

  std::string symbol;  // Or its label.
  int64_t low = 1;
  int64_t high = 1;
  int64_t step = 1;
};

// From TensorRT's spelling of a profile, such as "ids:1x1,mask:1x1" and "ids:8x512,mask:8x512".
absl::StatusOr<std::vector<SizeRange>> RangesOfProfile(const Graph& graph,
                                                       const Inference& inference,
                                                       std::string_view min_shapes,
                                                       std::string_view max_shapes);

struct Judgement {
  // The outcome and the question, and then a line for each detail.
  std::string ToString() const;

  Outcome outcome = Outcome::kUnknown;
  std::string question;     // What would be proved.
  std::string reason = {};  // Why it is not, or what a proof leaves open.
  // For kRefuted. It is empty if any size shows it.
  Binding counterexample = {};
  std::string node = {};  // The first to fail there, if one does.
  // For ranges that are refuted: the largest found inside them that meet the requirements.
  std::vector<SizeRange> working = {};
};

// kRefuted if any is, or else kUnknown if any is.
Outcome Overall(std::span<const Judgement> judgements);

// Whether all sizes in `ranges` meet every requirement. The model may still fail on its data. A
// dimension without a range takes every size that the inference assumes. The counterexample is the
// least, in the order of the symbols.
absl::StatusOr<Judgement> CheckRanges(const Graph& graph, Inference& inference,
                                      const std::vector<SizeRange>& ranges);

// `expectation` is such as "logits=[batch, seq, 32000]", where `_` or `?` is any extent. It need
// hold only in runs that succeed, within `ranges`.
absl::StatusOr<Judgement> CheckShape(const Graph& graph, Inference& inference,
                                     std::string_view expectation,
                                     const std::vector<SizeRange>& ranges = {});

// Whether `other` has the same inputs and outputs and accepts the same sizes, within `ranges`,
// whatever its symbols are called. It says nothing of the numbers that they compute. Sizes that
// depend on data count as the same if their bounds are.
absl::StatusOr<Judgement> CheckLike(const Graph& graph, Inference& inference, const Graph& other,
                                    const std::vector<SizeRange>& ranges = {});

// Several questions at once, as text.
struct Questions {
  std::vector<std::string> ranges = {};
  std::string min_shapes = {};  // A profile, if neither is empty.
  std::string max_shapes = {};
  // Ranges that limit the other questions, without asking whether the model runs in them.
  std::vector<std::string> within = {};
  std::vector<std::string> expectations = {};
  const Graph* like = nullptr;
};

// In that order. If nothing else is asked, it is whether the model runs.
absl::StatusOr<std::vector<Judgement>> CheckAll(const Graph& graph, Inference& inference,
                                                const Questions& questions);

}  // namespace dimsat
