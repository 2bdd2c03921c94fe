// The built-in rules of one dialect, by name.
//
//   table.Add("Relu Sigmoid Tanh", LikeInput);
//   table.Add("Det", "[...batch, n, n] -> [...batch]");
//   table.Add("com.microsoft.Foo", [](Op& op) { op.Return(op.ShapeOf(0).Without(-1)); });
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "dimsat/graph.h"
#include "dimsat/op.h"

namespace dimsat {

class RuleTable {
 public:
  // One of the two is set.
  struct Entry {
    void (*function)(Op&) = nullptr;
    std::string_view signature;

    void Run(Op& op) const { function != nullptr ? function(op) : op.Apply(signature); }
  };

  // Built on first use.
  static const RuleTable& Of(Dialect dialect);

  // `names` are separated by spaces and spelled as RuleName gives them. All text must be literal:
  // it is not copied, and a signature is not parsed until a model uses it.
  void Add(std::string_view names, void (*function)(Op&)) { Add(names, Entry{function, {}}); }
  void Add(std::string_view names, std::string_view signature) {
    Add(names, Entry{nullptr, signature});
  }

  // For Paddle, a name that ends in `_` and has no rule finds the rule of the name without it.
  const Entry* Find(std::string_view name) const;
  // Sorted. A name that was added twice is listed twice.
  std::vector<std::string> Names() const;

 private:
  void Add(std::string_view names, const Entry& entry);

  Dialect dialect_ = Dialect::kOnnx;
  std::unordered_multimap<std::string_view, Entry> entries_;
};

// Result 0 has the type and shape of operand 0, even if the rank is unknown.
void LikeInput(Op& op);
// Result 0 is operand 0, elements included.
void PassThrough(Op& op);

namespace onnx {
// The ops that exporters use for shapes, layout, windows and control flow.
void AddCoreRules(RuleTable& table);
// The rest of the default domain, and com.microsoft.
void AddOtherRules(RuleTable& table);
}  // namespace onnx

namespace paddle {
void AddRules(RuleTable& table);
// After the rule of an op whose name ends in `_`: says what has become of its operands.
void ApplyInPlace(Op& op, bool has_rule);
}  // namespace paddle

}  // namespace dimsat
