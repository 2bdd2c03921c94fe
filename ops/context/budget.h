// Limits on the work of one inference. They count steps, so a result is the same on every machine.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "context/position.h"

namespace dimsat::internal {

class Budget {
 public:
  explicit Budget(const Position& position) : position_(position) {}

  int64_t visits() const { return visits_; }
  bool MayExpandCall() const { return visits_ <= kMaxCallVisits; }

  absl::Status MayEnterRegion() const {
    if (position_.depth < kMaxDepth) return absl::OkStatus();
    return absl::ResourceExhaustedError(
        absl::StrCat("regions and function calls are nested more than ", kMaxDepth, " deep"));
  }

  absl::Status CountVisit(const Node& node) {
    ++visits_;
    loop_visits_ += position_.loops;
    const int64_t values = std::ssize(position_.graph.values);
    if (loop_visits_ <= kLoopVisits + kLoopVisitsPerValue * values) return absl::OkStatus();
    return absl::ResourceExhaustedError("the loops around node " + position_.NameOf(node) +
                                        " are nested too deeply to infer");
  }

 private:
  static constexpr int kMaxDepth = 128;
  static constexpr int64_t kMaxCallVisits = 2'000'000;
  // A loop infers its body a few times, so nesting multiplies the work. It may add up to this,
  // with each visit to a node counted once for every loop around it.
  static constexpr int64_t kLoopVisits = 50'000;
  static constexpr int64_t kLoopVisitsPerValue = 512;

  const Position& position_;
  int64_t visits_ = 0;
  int64_t loop_visits_ = 0;
};

}  // namespace dimsat::internal
