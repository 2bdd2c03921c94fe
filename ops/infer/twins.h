// Finds a node that computes what an earlier one did, so that sizes which depend on the same data
// get the same symbols. Values are numbered only as far back as a question needs.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "context/value_table.h"
#include "dimsat/dialect.h"

namespace dimsat::internal {

class Twins {
 public:
  Twins(const Graph& graph, const DialectRules& dialect, const ValueTable& values)
      : graph_(graph), dialect_(dialect), values_(values) {}

  // Both are for nodes of the model's own region.
  void NoteSourceOfSymbols(const Node& node);
  const Node* EarlierTwinOf(const Node& node);

 private:
  bool IsRepeatable(const Node& node) const;
  std::string KeyOf(const Node& node, int depth);
  int64_t NumberOf(ValueId id, int depth);

  const Graph& graph_;
  const DialectRules& dialect_;
  const ValueTable& values_;
  // Those that have no key yet, by op.
  std::unordered_map<std::string_view, std::vector<const Node*>> waiting_;
  std::unordered_map<std::string, const Node*> sources_;
  std::vector<const Node*> producers_;
  std::unordered_map<ValueId, int64_t> numbers_;
  std::unordered_map<std::string, int64_t> by_key_;
};

}  // namespace dimsat::internal
