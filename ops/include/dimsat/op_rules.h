// The shape rules that inference uses: the built-in ones, and the caller's own.
//
//   OpRules rules;
//   DIMSAT_RETURN_IF_ERROR(rules.Declare("com.example.Pair: [...s] -> [...s, 2]"));
//   rules.Add("com.example.Halve", [](Op& op) { op.Return({FloorDiv(op.ShapeOf(0, 1)[0], 2)}); });
//   Infer(graph, {.rules = &rules});
//
// An op's name has its domain before the last dot. ONNX's default domain and Paddle's pd_op go
// without. A const OpRules may be shared by threads, if the added functions may.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "dimsat/graph.h"
#include "dimsat/op.h"

namespace dimsat {

using OpRule = std::function<void(Op&)>;

class OpRules {
 public:
  // Takes the place of any rule of that name, built-in or not, in either dialect.
  void Add(std::string_view op, OpRule rule);
  // Reads `name: signature` lines (docs/adding-an-op-rule.md). An error gives the line and the
  // column, and then nothing is added.
  absl::Status Declare(std::string_view text);
  // Null if none was added.
  const OpRule* Find(std::string_view op) const;
  bool empty() const { return added_.empty(); }

  // A built-in rule, for one that wraps it. Empty if there is none.
  static OpRule BuiltIn(Dialect dialect, std::string_view op);
  // Sorted. Paddle's in-place twins, such as `relu_`, share their op's rule and are not listed.
  static std::vector<std::string> BuiltInNames(Dialect dialect);

 private:
  std::map<std::string, OpRule, std::less<>> added_;
};

// The name by which the rule for `node` is found.
std::string RuleName(const Node& node);

}  // namespace dimsat
