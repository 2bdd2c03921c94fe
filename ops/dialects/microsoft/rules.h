// onnxruntime's com.microsoft domain, by family, and its two domains for other layouts. Names go
// without the domain.
#pragma once

#include <string>
#include <vector>

#include "dimsat/dialect.h"

namespace dimsat::onnx::microsoft {

// Some ops are those of the `standard` domain under another name.
RuleTable MakeRules(const RuleTable& standard);
std::vector<std::string> KnownOps();
RuleTable MakeNchwcRules();
RuleTable MakeNhwcRules(const RuleTable& standard);

RuleFamily AddAttentionRules, AddElementwiseRules, AddIndexingRules, AddLinearAlgebraRules,
    AddQuantizationRules, AddReductionRules, AddSequenceRules, AddWindowRules;

inline Shape ChannelsFirst(const Shape& x) { return x.Without(-1).Inserting(1, x[-1]); }
inline Shape ChannelsLast(const Shape& x) { return x.Without(1).Inserting(-1, x[1]); }

}  // namespace dimsat::onnx::microsoft
