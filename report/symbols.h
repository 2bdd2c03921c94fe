#pragma once

#include "dimsat/infer.h"
#include "dimsat/report/json_writer.h"

namespace dimsat::report {

// Adds "symbols" to the open object.
void WriteSymbols(JsonWriter& json, const Inference& inference);

}  // namespace dimsat::report
