// Branches and loops.
#pragma once

#include <vector>

#include "executor/adapters.h"
#include "executor/call.h"

namespace dimsat::runtime {

// What control flow needs from the interpreter.
class RegionRunner {
 public:
  virtual ~RegionRunner() = default;

  // The region's results. They mean nothing once the machine has stopped.
  virtual std::vector<Datum> Run(const Region& region, std::vector<Datum> arguments) = 0;
  // Whether a loop may go round once more.
  virtual bool CountIteration() = 0;
  virtual const Type& Declared(ValueId value) const = 0;
};

void RunControl(Control control, Call& call, RegionRunner& runner);

}  // namespace dimsat::runtime
