// Lets the solver's user end a long call.
#pragma once

#include <functional>

#include "terms/integer.h"

namespace dimsat::internal {

struct Interruption {
  // Called for each step of a search. Once it has thrown, it does so until `fired` is cleared.
  void Poll() {
    constexpr unsigned kStepsBetweenQuestions = 64;
    if (fired || (++steps % kStepsBetweenQuestions == 0 && Ask())) {
      throw LimitExceeded{Fault::kInterrupted};
    }
  }

  bool Ask() { return fired = fired || (wanted && wanted()); }

  std::function<bool()> wanted;
  bool fired = false;
  unsigned steps = 0;
};

}  // namespace dimsat::internal
