#include "control/carried.h"

#include <algorithm>
#include <utility>

#include "context/context.h"
#include "control/outside.h"
#include "shapes/join.h"

namespace dimsat {
namespace {

Dim IntegerAt(const Symbolic& tensor, size_t i) {
  return i < tensor.elements().size() ? tensor.elements()[i].AsDim() : NoDim();
}

bool IsTuple(const Symbolic& list, size_t size) {
  return list.typical() == nullptr && list.items().size() == size;
}

}  // namespace

Trend::Trend(Op& op, const Dim& first, const Dim& second, size_t outer_symbols)
    : first_(first), second_(second) {
  if (!first.ok() || !second.ok()) {
    law_ = Law::kFree;
  } else if (!op.context().symbols.Within(second, outer_symbols)) {
    law_ = Law::kGrows;
  } else if (!IsTotal(op, second)) {
    law_ = Law::kSettles;
  }
}

Dim Trend::FormulaAt(Op& op, const Dim& iteration) const {
  if (!has_formula()) return NoDim();
  if (law_ == Law::kSettles) return op.Choose(iteration == 0, first_, second_);
  return op.Simplify(first_ + (second_ - first_) * iteration);
}

Dim Trend::ExtentAt(Op& op, const Dim& iteration) const {
  if (!has_formula()) {
    return op.Fresh(law_ == Law::kGrows ? first_ : 0, law_ == Law::kShrinks ? first_ : NoDim());
  }
  Dim extent = FormulaAt(op, iteration);
  // Being an extent of a real tensor, it cannot have shrunk below 0. The loop may end there.
  if (op.context().position.in_loop() && op.Decide(extent >= 0) == std::nullopt) {
    op.context().ledger.AssumeBound(extent >= 0);
    op.context().position.comparisons.push_back(extent - 1);
  }
  return extent;
}

bool Trend::Confirm(Op& op, const Dim& iteration, const Dim& given, const Dim& next) {
  if (law_ == Law::kFree) return true;
  const Predicate holds = has_formula()         ? next == FormulaAt(op, iteration + 1)
                          : law_ == Law::kGrows ? next >= first_
                                                : next <= first_;
  if (op.Proves(holds)) return true;
  if (law_ == Law::kLinear && !first_.SameAs(second_)) {
    law_ = Law::kSettles;
  } else if (law_ < Law::kGrows && op.Proves(next >= given)) {
    law_ = Law::kGrows;
  } else {
    law_ = law_ < Law::kShrinks && op.Proves(next <= given) ? Law::kShrinks : Law::kFree;
  }
  return false;
}

Carried::Carried(Op& op, const Symbolic& first, const Symbolic& second, size_t outer_symbols)
    : first_(first), outer_symbols_(outer_symbols) {
  if (first.is_list()) {
    form_ = first.typical() == nullptr ? Form::kTuple : Form::kList;
  } else if (first.ranked()) {
    form_ = Form::kTensor;
  } else {
    summary_ = first;
  }
  if (!Fits(second) || form_ == Form::kList) {
    Reform(op, second);
    return;
  }
  for (int64_t i = 0; i < first.shape().rank(); ++i) {
    extents_.emplace_back(op, first.shape()[i], second.shape()[i], outer_symbols);
  }
  for (size_t i = 0; i < first.elements().size(); ++i) {
    elements_.emplace_back(op, IntegerAt(first, i), IntegerAt(second, i), outer_symbols);
  }
  for (size_t i = 0; i < first.items().size(); ++i) {
    items_.emplace_back(op, first.items()[i], second.items()[i], outer_symbols);
  }
}

bool Carried::Fits(const Symbolic& next) const {
  if (form_ == Form::kOpaque) {
    return summary_->kind() == Symbolic::Kind::kUnknown ||
           (summary_->kind() == next.kind() && summary_->dtype() == next.dtype()) ||
           (summary_->is_tensor() && next.is_tensor() && summary_->dtype() == DType::kUnknown);
  }
  if (next.kind() != first_.kind()) return false;
  if (form_ == Form::kTuple) return IsTuple(next, first_.items().size());
  return form_ == Form::kList || (next.ranked() && next.dtype() == first_.dtype() &&
                                  next.shape().rank() == first_.shape().rank());
}

void Carried::Reform(Op& op, const Symbolic& next) {
  const Symbolic before = form_ == Form::kOpaque ? *summary_ : first_;
  Abandon();
  if (before.is_list() && next.kind() == before.kind()) {
    form_ = Form::kList;
    extents_.emplace_back(op, first_.length(), next.length(), outer_symbols_);
    summary_ = CommonItem(op, first_, Generalize(op, next, outer_symbols_));
  } else if (before.is_tensor() && next.is_tensor()) {
    summary_ = Symbolic::Unranked(before.dtype() == next.dtype() ? next.dtype() : DType::kUnknown);
  }
}

void Carried::Abandon() {
  form_ = Form::kOpaque;
  extents_.clear();
  elements_.clear();
  items_.clear();
  summary_ = Symbolic();
}

Symbolic Carried::At(Op& op, const Dim& iteration) const {
  switch (form_) {
    case Form::kTensor: {
      Shape shape;
      for (const Trend& extent : extents_) shape.Append(extent.ExtentAt(op, iteration));
      std::vector<Element> elements;
      if (shape.SameAs(first_.shape())) {
        for (const Trend& element : elements_)
          elements.emplace_back(element.FormulaAt(op, iteration));
      }
      return Symbolic::Tensor(first_.dtype(), std::move(shape), std::move(elements));
    }
    case Form::kTuple: {
      std::vector<Symbolic> items;
      items.reserve(items_.size());
      for (const Carried& item : items_) items.push_back(item.At(op, iteration));
      return SameKindAs(first_, Symbolic::List(std::move(items), first_.dtype()));
    }
    case Form::kList:
      return SameKindAs(first_, Symbolic::Repeated(extents_[0].ExtentAt(op, iteration),
                                                   summary_.value_or(first_.Like())));
    case Form::kOpaque:
      break;
  }
  return *summary_;
}

bool Carried::ConfirmItems(Op& op, const Symbolic& next) {
  const Symbolic guess = summary_ ? Symbolic::Repeated(1, *summary_) : Symbolic::List({});
  summary_ = CommonItem(op, guess, Generalize(op, next, outer_symbols_));
  return !summary_ || Symbolic::Repeated(1, *summary_).ToString() == guess.ToString();
}

bool Carried::Confirm(Op& op, const Dim& iteration, const Symbolic& given, const Symbolic& next) {
  if (!Fits(next)) {
    Reform(op, next);
    return false;
  }
  if (form_ == Form::kList) {
    const bool length = extents_[0].Confirm(op, iteration, given.length(), next.length());
    return ConfirmItems(op, next) && length;
  }
  bool holds = true;
  for (int64_t i = 0; i < std::ssize(extents_); ++i) {
    holds &= extents_.begin()[i].Confirm(op, iteration, given.shape()[i], next.shape()[i]);
  }
  for (size_t i = 0; i < elements_.size(); ++i) {
    if (!elements_[i].has_formula()) continue;
    holds &= elements_[i].Confirm(op, iteration, IntegerAt(given, i), IntegerAt(next, i));
  }
  for (size_t i = 0; i < items_.size(); ++i) {
    holds &= items_[i].Confirm(op, iteration, given.items()[i], next.items()[i]);
  }
  return holds;
}

bool Carried::IsExact() const {
  const auto exact = [](const std::vector<Trend>& trends) {
    return std::all_of(trends.begin(), trends.end(),
                       [](const Trend& t) { return t.has_formula(); });
  };
  return exact(extents_) && (!IsInteger(first_.dtype()) || exact(elements_)) &&
         (!summary_ || IsComplete(*summary_)) &&
         std::all_of(items_.begin(), items_.end(), [](const Carried& c) { return c.IsExact(); });
}

}  // namespace dimsat
