// What is known of each value of the graph, as of the node being inferred.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "context/position.h"
#include "dimsat/symbolic.h"

namespace dimsat::internal {

// Values that were changed in place, and what they are now.
using Overwrites = std::map<ValueId, Symbolic>;

class ValueTable {
 public:
  explicit ValueTable(const Position& position)
      : position_(position), values_(position.graph.values.size()), depths_(values_.size()) {}

  // By ValueId, each as it was computed.
  std::vector<Symbolic>& defined() { return values_; }
  const Symbolic& Read(ValueId id) const {
    if (id == kAbsent) return absent_;
    return overwrites_.empty() ? values_[id] : ReadOverwritten(id);
  }
  bool has_overwrites() const { return !overwrites_.empty(); }
  bool IsOverwritten(ValueId id) const { return id != kAbsent && &Read(id) != &values_[id]; }

  void Define(ValueId id, Symbolic value);
  // Adds to what is known of a value, if that will hold for as long as the value does.
  void Refine(ValueId id, Symbolic value);
  // `alias` is a result that is the same object.
  void Overwrite(ValueId id, ValueId alias, Symbolic value);
  // Makes all that `region` defines unknown again.
  void Forget(const Region& region);

  // A tensor of unknown rank may be known to have those extents of some shape that are not 1.
  void NoteSqueeze(ValueId id, std::optional<Shape> before) { squeezed_[id] = std::move(before); }
  const Shape* BeforeSqueeze(ValueId id) const;

 private:
  friend class Trial;

  const Symbolic& ReadOverwritten(ValueId id) const;

  const Position& position_;
  const Symbolic absent_ = Symbolic::Absent();
  std::vector<Symbolic> values_;
  std::vector<uint8_t> depths_;
  Overwrites overwrites_;
  std::vector<ValueId> overwrite_log_;
  std::unordered_map<ValueId, ValueId> aliases_;
  std::unordered_map<ValueId, std::optional<Shape>> squeezed_;
};

}  // namespace dimsat::internal
