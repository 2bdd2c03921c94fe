// Finds the adapter for an op.
#pragma once

#include <string_view>

#include "dimsat/graph.h"
#include "executor/call.h"

namespace dimsat::runtime {

namespace onnx {
Adapters ArrayAdapters();
Adapters AttentionAdapters();
Adapters BlockedAdapters();
Adapters LearnerAdapters();
Adapters MathAdapters();
Adapters NormalizationAdapters();
Adapters QuantizedAdapters();
Adapters RecurrentAdapters();
Adapters SequenceAdapters();
Adapters VisionAdapters();
Adapters WindowAdapters();
}  // namespace onnx

namespace paddle {
Adapters ArrayAdapters();
Adapters BuiltinAdapters();
Adapters MathAdapters();
Adapters NetworkAdapters();
Adapters ProgramAdapters();
Adapters RecurrentAdapters();
Adapters VisionAdapters();
}  // namespace paddle

// Null if there is none. A Paddle op that works in place, such as `relu_`, gets its twin's.
const Adapter* FindAdapter(Dialect dialect, std::string_view domain, std::string_view op);

// For an op that works in place, the operand whose later uses see result 0. Else kAbsent.
ValueId ChangedInPlace(Dialect dialect, const Node& node);

// The ops that run regions, which the interpreter does itself.
enum class Control : uint8_t { kNone, kIf, kLoop, kScan, kWhile };

Control ControlOf(Dialect dialect, std::string_view domain, std::string_view op);

}  // namespace dimsat::runtime
