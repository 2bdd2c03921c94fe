// A dialect is a value: the rules of its ops, and how its graphs are to be read. ONNX and Paddle
// are built in, and a compiler with an IR of its own makes another:
//
//   DialectRules toy = {.name = "toy", .default_domain = "toy"};
//   toy.rules.Add("relu tanh", LikeInput);
//   toy.rules.Add("det", "[...batch, n, n] -> [...batch]");
//   toy.rules.Add("squash", [](Op& op) { op.Return(op.ShapeOf(0).Without(-1)); });
//   Infer(graph, {.dialect = &toy});
//
// Text is not copied, so it is usually literal. A const DialectRules may be shared by threads.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "dimsat/findings.h"
#include "dimsat/graph.h"
#include "dimsat/op.h"

namespace dimsat {

class RuleTable {
 public:
  // One of the two is set. A signature is not parsed until a graph uses it.
  struct Rule {
    void (*function)(Op&) = nullptr;
    std::string_view signature;
    int max_operands = -1;  // If there are more, the op is malformed. -1 for any number.

    void operator()(Op& op) const;
  };

  // `names` are separated by spaces. Each has its domain, unless that is the default one, before
  // its last dot.
  void Add(std::string_view names, const Rule& rule);
  void Add(std::string_view names, void (*function)(Op&)) { Add(names, Rule{function, {}}); }
  void Add(std::string_view names, int max_operands, void (*function)(Op&)) {
    Add(names, Rule{function, {}, max_operands});
  }
  void Add(std::string_view names, std::string_view signature) {
    Add(names, Rule{nullptr, signature});
  }
  // Adds all of `rules`, as those of `domain`.
  void AddDomain(std::string_view domain, const RuleTable& rules);
  // The same, but they are not made until a rule of that domain is looked for.
  void AddDomainOnDemand(std::string_view domain, RuleTable (*make)());

  // Null if there is none. The default domain is empty.
  const Rule* Find(std::string_view domain, std::string_view op) const;
  // Sorted. A name that was added twice is listed twice.
  std::vector<std::string> Names() const;

 private:
  class Domain;

  // By op: its domain and its rule.
  std::unordered_multimap<std::string_view, std::pair<std::string_view, Rule>> entries_;
  std::vector<std::shared_ptr<Domain>> domains_;
};

// The type of a function that adds the rules of one family of ops.
using RuleFamily = void(RuleTable& table);

// Result 0 has the type and shape of operand 0, even if the rank is unknown.
void LikeInput(Op& op);
// Result 0 is operand 0, elements included.
void PassThrough(Op& op);

struct DialectRules {
  enum class Declarations : uint8_t {
    // They may be left over from other input sizes, so they give no more than a rank where no rule
    // does, and an empty shape is taken for an unknown one. Those found false get a warning.
    kHints,
    // The framework computed them. They give the sizes of an op that has no rule.
    kComputed,
  };

  // Null if the op has none, nor the op whose in-place twin it is.
  const RuleTable::Rule* Find(std::string_view domain, std::string_view op) const;
  bool IsInPlace(std::string_view op) const {
    return apply_in_place != nullptr && op.ends_with(in_place_suffix);
  }

  std::string_view name;
  std::string_view default_domain;
  RuleTable rules;
  // The sorted names of all ops that the dialect defines, with a rule or not. May be null.
  std::vector<std::string> (*known_ops)() = nullptr;

  Declarations declarations = Declarations::kHints;
  // In a graph of an earlier version, an input that has a default is a constant.
  int64_t first_version_with_defaults = 0;
  // Whether indices that are not known may go with an axis that is empty.
  bool indexes_empty_axes = false;
  // Tells sizes that depend on data from gaps in the rules. Null if it is kOperands for every op.
  ContentsFrom (*contents_from)(std::string_view op) = nullptr;

  // After the rule of an op whose name has that suffix, it says by Op::Overwrite what has become of
  // the operands. Null if no op changes any.
  std::string_view in_place_suffix;
  void (*apply_in_place)(Op& op, bool has_rule) = nullptr;
};

// Built on first use.
const DialectRules& BuiltInDialect(Dialect dialect);

}  // namespace dimsat
