// The ways to write each class of an e-graph. The e-graph's own nodes are normal forms, in which
// a * (b + c) and a * b + a * c are one term; here they are two forms of one class.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "dimsat/codegen.h"
#include "egraph/egraph.h"
#include "terms/operation.h"

namespace dimsat::internal {

struct Form {
  Id owner;  // Its class.
  Op op;
  Ids operands;  // Classes.
  // Has the name of a call. For a form without operands, it is the whole of it.
  std::optional<Expr> written;
  bool is_given = false;  // The input has it.

  // What Safety has found.
  bool is_banned = false;
  bool has_passed = false;       // In some place.
  bool needs_bound = false;      // It may be used only where the form above bounds it.
  uint8_t bounded_operands = 0;  // A bit for each that is no greater in magnitude than the result.
};

// A class, as the operand of a form that does or does not bound it.
struct Place {
  Id owner;
  bool is_bounded = false;
};

inline Place PlaceOf(const Form& form, size_t operand) {
  return {form.operands[operand], operand < 2 && (form.bounded_operands >> operand & 1) != 0};
}

class FormGraph {
 public:
  FormGraph(const EGraph& graph, const Costs& costs) : graph_(graph), costs_(costs) {}

  Id ClassOf(Id term) const { return graph_.Find(term); }
  // Takes any terms of the classes.
  void Add(Form form);

  size_t size() const { return forms_.size(); }
  Form& operator[](size_t index) { return forms_[index]; }

  // Chooses for each class the form that is cheapest with all below it. Of equal ones it prefers
  // fewer divisions, and then what was given. Gives the number of steps that it took.
  int64_t Choose();
  // After Choose. Empty for a class that has no form.
  std::optional<size_t> ChoiceOf(Place place) const;
  Expr Write(Place place) const;

 private:
  struct Choice {
    Int price = kIntLimit;
    size_t form = 0;
  };

  // What Choose reads of a form. Classes are numbered from 0, which saves it a hash table.
  struct Row {
    Int price;
    uint32_t owner;
    std::vector<uint32_t> operands;
  };

  uint32_t NumberOf(Id owner);
  bool Offer(size_t form);
  Choice ChoiceAt(Place place) const;
  Int PriceOf(const Form& form) const;

  const EGraph& graph_;
  Costs costs_;
  std::vector<Form> forms_;
  std::vector<Row> rows_;
  absl::flat_hash_map<Id, uint32_t> numbers_;
  std::vector<std::array<Choice, 2>> choices_;  // By class and Place::is_bounded.
};

}  // namespace dimsat::internal
