#include "codegen/form_graph.h"

#include <algorithm>
#include <numeric>

#include "text/expr_node.h"

namespace dimsat {
namespace internal {
namespace {

bool IsPowerOfTwo(std::optional<Int> number) {
  return number > 0 && (*number & (*number - 1)) == 0;
}

// `first` and `last` are those operands, if they are numbers.
int CostOf(Op op, std::optional<Int> first, std::optional<Int> last, const Costs& costs) {
  if (op == Op::kNumber || op == Op::kName || op == Op::kBoolean || op == Op::kCount) return 0;
  if (op == Op::kNegate && first) return 0;
  if (op == Op::kNegate || op == Op::kAdd || op == Op::kSubtract || op == Op::kAbs)
    return costs.add;
  if (op == Op::kMultiply)
    return IsPowerOfTwo(first) || IsPowerOfTwo(last) ? costs.shift : costs.multiply;
  if (IsDivision(op))
    return IsPowerOfTwo(last) ? costs.shift : last ? costs.divide_by_constant : costs.divide;
  const KindInfo* kind = InfoOf(op).kind;
  const bool chooses = op >= Op::kEqual || op == Op::kSelect || kind->arity == kAnyArity;
  return chooses ? costs.compare : costs.call;
}

}  // namespace

void FormGraph::Add(Form form) {
  form.owner = ClassOf(form.owner);
  for (Id& operand : form.operands) operand = ClassOf(operand);
  Row& row = rows_.emplace_back(Row{PriceOf(form), NumberOf(form.owner)});
  for (const Id operand : form.operands) row.operands.push_back(NumberOf(operand));
  forms_.push_back(std::move(form));
}

uint32_t FormGraph::NumberOf(Id owner) {
  return numbers_.try_emplace(owner, static_cast<uint32_t>(numbers_.size())).first->second;
}

// Three counts in one number, the one that matters most on top.
Int FormGraph::PriceOf(const Form& form) const {
  const auto number = [&](Id id) {
    const Term& term = graph_.terms()[id];
    return term.is_number() ? std::optional(term.constant) : std::nullopt;
  };
  const Int cost = form.operands.empty()
                       ? Cost(*form.written, costs_)
                       : std::max(0, CostOf(form.op, number(form.operands[0]),
                                            number(form.operands.back()), costs_));
  return (cost << 56) + (Int{IsDivision(form.op) ? 1 : 0} << 28) + (form.is_given ? 1 : 2);
}

// Prices are not negative and a choice is replaced only by a cheaper one, so choices form no cycle.
int64_t FormGraph::Choose() {
  choices_.assign(numbers_.size(), {});
  std::vector<size_t> order;
  for (size_t i = 0; i < forms_.size(); ++i) {
    if (!forms_[i].is_banned) order.push_back(i);
  }
  int64_t steps = 0;
  for (bool improved = true; std::exchange(improved, false); steps += std::ssize(order)) {
    graph_.terms().interruption().Poll();
    for (const size_t form : order) improved |= Offer(form);
    // The input's forms follow those of their operands, and the others mostly come before.
    std::ranges::reverse(order);
  }
  return steps;
}

// Whether the form becomes a choice of its class.
bool FormGraph::Offer(size_t form) {
  const Row& row = rows_[form];
  Int price = row.price;
  for (size_t k = 0; k < row.operands.size() && price < kIntLimit; ++k) {
    price += choices_[row.operands[k]][PlaceOf(forms_[form], k).is_bounded ? 1 : 0].price;
  }
  bool improved = false;
  for (Choice& choice : std::span(choices_[row.owner]).last(forms_[form].needs_bound ? 1 : 2)) {
    if (price >= choice.price) continue;
    choice = {price, form};
    improved = true;
  }
  return improved;
}

FormGraph::Choice FormGraph::ChoiceAt(Place place) const {
  return choices_[numbers_.at(place.owner)][place.is_bounded ? 1 : 0];
}

std::optional<size_t> FormGraph::ChoiceOf(Place place) const {
  const Choice choice = ChoiceAt(place);
  return choice.price < kIntLimit ? std::optional(choice.form) : std::nullopt;
}

Expr FormGraph::Write(Place place) const {
  const Form& form = forms_[ChoiceAt(place).form];
  if (form.operands.empty()) return *form.written;
  std::vector<Expr> operands;
  for (size_t k = 0; k < form.operands.size(); ++k) operands.push_back(Write(PlaceOf(form, k)));
  return ExprNode::Make(form.op, operands, 0, form.op == Op::kCall ? form.written->name() : "");
}

}  // namespace internal

int64_t Cost(const Expr& expr, const Costs& costs) {
  if (expr.operands().empty()) return 0;
  return Fold<int64_t>([&](const Expr& part, const std::vector<int64_t>& operands) -> int64_t {
    if (operands.empty()) return 0;
    const auto number = [](const Expr& operand) {
      return operand.op() == Operator::kNumber
                 ? std::optional(internal::ExprNode::Of(operand).value)
                 : std::nullopt;
    };
    const int own = internal::CostOf(part.op(), number(part.operands().front()),
                                     number(part.operands().back()), costs);
    return std::accumulate(operands.begin(), operands.end(), int64_t{std::max(own, 0)});
  })(expr);
}

}  // namespace dimsat
