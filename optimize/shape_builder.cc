#include "shape_builder.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"

namespace dimsat::optimizer {
namespace {

// The opsets from which these ops take int64, or have these attributes.
constexpr int kArithmeticOpset = 7;
constexpr int kModOpset = 10;
constexpr int kMinMaxOpset = 12;
constexpr int kPartialShapeOpset = 15;

constexpr size_t kMaxPlacesOfExtent = 32;
constexpr size_t kMaxFormulaNodes = 64;
constexpr int64_t kCheapFormula = 2;  // Operations that no search can make fewer.

Symbolic Holding(const Dim& dim, const Shape& shape) {
  return Symbolic::Tensor(DType::kInt64, shape, {dim});
}

}  // namespace

void ShapeBuilder::OfferShape(ValueId tensor) {
  if (!work_.HasPlainRank(tensor)) return;
  const Shape& shape = work_[tensor].shape();
  std::string key;
  for (const Dim& extent : shape) absl::StrAppend(&key, ",", work_.NumberOf(extent));
  if (!offered_shapes_.insert(std::move(key)).second) return;
  hopeless_.clear();
  for (int64_t axis = 0; axis < shape.rank(); ++axis) {
    if (work_.Simplify(shape[axis]).AsConstant()) continue;
    std::vector<Run>& places = extents_[work_.NumberOf(shape[axis])];
    if (places.empty()) offered_extents_.push_back(work_.Simplify(shape[axis]));
    if (places.size() < kMaxPlacesOfExtent) places.push_back({tensor, axis});
  }
}

void ShapeBuilder::OfferValue(ValueId id) {
  if (std::string key = work_.KeyOf(work_[id]); !key.empty()) values_[key] = id;
  if (work_[id].dtype() == DType::kInt64 && work_[id].shape().rank() == 1) {
    for (const Dim& dim : work_.IntegersOf(id).value_or(std::vector<Dim>()))
      holders_.try_emplace(work_.NumberOf(dim), id);
  }
  hopeless_.clear();
}

ValueId ShapeBuilder::Find(const Symbolic& tensor) const {
  const std::string key = work_.KeyOf(tensor);
  for (const ShapeBuilder* scope = this; scope != nullptr; scope = scope->outer_) {
    if (const auto found = scope->values_.find(key); found != scope->values_.end())
      return found->second;
  }
  return kAbsent;
}

ValueId ShapeBuilder::Emit(std::string_view op, std::vector<ValueId> operands,
                           const Symbolic& result, std::map<std::string_view, int64_t> integers) {
  if (std::ranges::count(operands, kAbsent) > 0) return kAbsent;
  const ValueId id = work_.NewValue(result);
  nodes_.push_back(
      {.op = op, .inputs = std::move(operands), .outputs = {id}, .integers = std::move(integers)});
  return values_[work_.KeyOf(result)] = id;
}

ValueId ShapeBuilder::Build(const Symbolic& tensor) {
  if (const ValueId stored = work_.Store(tensor); stored != kAbsent) return stored;
  if (const ValueId found = Find(tensor); found != kAbsent) return found;
  std::vector<Dim> dims;
  for (const Element& element : tensor.elements()) {
    if (!dims.emplace_back(work_.Simplify(element.AsDim())).ok()) return kAbsent;
  }
  const DType dtype = tensor.dtype();
  if (dims.empty() || work_.opset() < kArithmeticOpset || hopeless_.contains(work_.KeyOf(tensor)))
    return kAbsent;
  ValueId built = kAbsent;
  if (dtype == DType::kInt32 || dtype == DType::kFloat32 || dtype == DType::kFloat64) {
    built =
        Emit("Cast",
             {Build(Symbolic::Tensor(DType::kInt64, tensor.shape(), {dims.begin(), dims.end()}))},
             tensor, {{"to", static_cast<int64_t>(dtype)}});
  } else if (dtype == DType::kInt64 && tensor.shape().rank() > 1) {
    built = Table(tensor, dims);
  } else if (dtype == DType::kInt64) {
    built = dims.size() > 1              ? Vector(tensor, dims)
            : tensor.shape().rank() == 1 ? Single(dims[0])
                                         : Scalar(dims[0]);
  }
  if (built == kAbsent) hopeless_.insert(work_.KeyOf(tensor));
  return built;
}

// A run that is all of a shape, or all of `dims`, may have constants in it and at its ends.
ShapeBuilder::Run ShapeBuilder::LongestRun(std::span<const Dim> dims) const {
  Run best = outer_ != nullptr ? outer_->LongestRun(dims) : Run();
  const auto first = std::ranges::find_if(dims, [](const Dim& dim) { return !dim.AsConstant(); });
  const auto places = first == dims.end() ? extents_.end() : extents_.find(work_.NumberOf(*first));
  if (places == extents_.end()) return best;
  for (Run run : places->second) {
    const Shape& shape = work_[run.tensor].shape();
    run.axis -= first - dims.begin();
    while (run.axis >= 0 && run.length < std::ssize(dims) && run.axis + run.length < shape.rank() &&
           work_.NumberOf(shape[run.axis + run.length]) == work_.NumberOf(dims[run.length])) {
      ++run.length;
    }
    // Constants at its end are better stored, so that more vectors share the run.
    while (run.length > 0 && run.length < std::ssize(dims) && dims[run.length - 1].AsConstant())
      --run.length;
    const bool is_whole = run.length == shape.rank() && work_.opset() < kPartialShapeOpset;
    if (run.length > best.length ||
        (run.length == best.length && is_whole && best.length < work_[best.tensor].shape().rank()))
      best = run;
  }
  return best;
}

ValueId ShapeBuilder::Read(const Run& run, const Symbolic& result) {
  const Shape& shape = work_[run.tensor].shape();
  const bool is_vector = result.shape().rank() == 1;
  if (is_vector && run.length == shape.rank()) return Emit("Shape", {run.tensor}, result);
  if (is_vector && work_.opset() >= kPartialShapeOpset) {
    return Emit("Shape", {run.tensor}, result,
                {{"start", run.axis}, {"end", run.axis + run.length}});
  }
  const Symbolic whole = Symbolic::Vector(DType::kInt64, shape);
  const ValueId source = Find(whole) != kAbsent ? Find(whole) : Emit("Shape", {run.tensor}, whole);
  std::vector<Element> axes;
  for (int64_t i = 0; i < run.length; ++i) axes.emplace_back(Dim(run.axis + i));
  return Emit("Gather",
              {source, work_.Store(Symbolic::Tensor(DType::kInt64, result.shape(), axes))}, result);
}

ValueId ShapeBuilder::Vector(const Symbolic& result, std::span<const Dim> dims) {
  if (const Run run = LongestRun(dims); run.length == std::ssize(dims)) return Read(run, result);
  if (const ValueId picked = Rearranged(result, dims); picked != kAbsent) return picked;
  std::vector<ValueId> parts;
  while (!dims.empty()) {
    auto length =
        std::ranges::find_if(dims, [](const Dim& dim) { return !dim.AsConstant(); }) - dims.begin();
    if (length == 0) {
      // A run saves nothing if its extents are there already.
      const auto is_there = [&](const Dim& dim) {
        return dim.AsConstant() || Find(Holding(dim, {1})) != kAbsent;
      };
      length = std::max<int64_t>(LongestRun(dims).length, 1);
      while (dims[length - 1].AsConstant()) --length;
      const Symbolic run =
          Symbolic::Vector(DType::kInt64, std::vector(dims.begin(), dims.begin() + length));
      if (Find(run) == kAbsent && std::ranges::all_of(dims.first(length), is_there)) length = 1;
    }
    parts.push_back(
        Build(Symbolic::Vector(DType::kInt64, std::vector(dims.begin(), dims.begin() + length))));
    dims = dims.subspan(length);
  }
  return Emit("Concat", std::move(parts), result, {{"axis", 0}});
}

// An extent in scope, or else one of `bases`, from which `dim` differs by a constant. Else `dim`.
Dim ShapeBuilder::BaseOf(const Dim& dim, const std::vector<Dim>& bases) const {
  const auto is_near = [&](const Dim& base) { return (dim - base).AsConstant().has_value(); };
  if (const auto own = std::ranges::find_if(bases, is_near); own != bases.end()) return *own;
  for (const ShapeBuilder* scope = this; scope != nullptr; scope = scope->outer_) {
    const auto extent = std::ranges::find_if(scope->offered_extents_, is_near);
    if (extent != scope->offered_extents_.end()) return *extent;
  }
  return dim;
}

// Of a rank above 1. A table of indices has few bases, and a constant offset for each element.
ValueId ShapeBuilder::Table(const Symbolic& result, const std::vector<Dim>& dims) {
  std::vector<Dim> bases;
  std::vector<Element> spread;
  std::vector<Element> places;
  std::vector<Element> offsets;
  const int64_t columns = result.shape()[-1].AsConstant().value_or(1);
  bool is_in_columns = true;
  for (const Dim& dim : dims) {
    const Dim base = BaseOf(dim, bases);
    const auto place =
        std::ranges::find_if(bases, [&](const Dim& own) { return own.SameAs(base); }) -
        bases.begin();
    if (place == std::ssize(bases)) bases.push_back(base);
    is_in_columns &= std::ssize(places) % columns == place;
    spread.emplace_back(base);
    places.emplace_back(Dim(place));
    offsets.emplace_back(dim - base);
  }
  const auto table = [&](const std::vector<Element>& elements) {
    return Symbolic::Tensor(DType::kInt64, result.shape(), elements);
  };
  ValueId source = Build(Symbolic::Vector(DType::kInt64, bases));
  if (bases.size() > 1 && !is_in_columns) {
    source = Emit("Gather", {source, work_.Store(table(places))}, table(spread));
    if (work_.KeyOf(table(spread)) == work_.KeyOf(result)) return source;
  }
  return Emit("Add", {source, work_.Store(table(offsets))}, result);
}

// From one vector that has all the elements which are not constants, as one with computed sizes
// may.
ValueId ShapeBuilder::Rearranged(const Symbolic& result, std::span<const Dim> dims) {
  const auto first = std::ranges::find_if(dims, [](const Dim& dim) { return !dim.AsConstant(); });
  const auto holder = first == dims.end() ? holders_.end() : holders_.find(work_.NumberOf(*first));
  if (holder == holders_.end() || LongestRun({first, 1}).length > 0) return kAbsent;
  ValueId source = holder->second;
  std::vector<Dim> pool = work_.IntegersOf(source).value_or(std::vector<Dim>());
  const auto held = std::ssize(pool);
  std::vector<Element> places;
  for (const Dim& dim : dims) {
    const auto found = std::ranges::find_if(pool, [&](const Dim& own) { return own.SameAs(dim); });
    places.emplace_back(Dim(found - pool.begin()));
    if (found != pool.end()) continue;
    if (!dim.AsConstant()) return kAbsent;
    pool.push_back(dim);
  }
  if (std::ssize(pool) > held) {
    const Symbolic whole = Symbolic::Vector(DType::kInt64, pool);
    const ValueId constants = work_.Store(Symbolic::Vector(DType::kInt64, Shape(pool).From(held)));
    source = Find(whole) != kAbsent ? Find(whole)
                                    : Emit("Concat", {source, constants}, whole, {{"axis", 0}});
    if (work_.KeyOf(whole) == work_.KeyOf(result)) return source;
  }
  return Emit("Gather",
              {source, work_.Store(Symbolic::Tensor(DType::kInt64, result.shape(), places))},
              result);
}

// Arithmetic is done on vectors of one, which is what a Concat takes.
ValueId ShapeBuilder::Scalar(const Dim& dim) {
  const Symbolic result = Holding(dim, {});
  const Run run = LongestRun({&dim, 1});
  if (run.length == 1 && work_.opset() < kPartialShapeOpset) return Read(run, result);
  if (const ValueId picked = Rearranged(result, {&dim, 1}); picked != kAbsent) return picked;
  return Emit("Squeeze", {Build(Holding(dim, {1}))}, result);
}

ValueId ShapeBuilder::Single(const Dim& dim) {
  const Symbolic result = Holding(dim, {1});
  if (const Run run = LongestRun({&dim, 1}); run.length == 1) return Read(run, result);
  ValueId built = Rearranged(result, {&dim, 1});
  if (built == kAbsent && !dim.AsSymbol() && dim.NodeCount() <= kMaxFormulaNodes) {
    const Expr plain = dim;
    built = Apply(Cost(plain) > kCheapFormula ? work_.solver().Cheapest(plain) : plain, result);
  }
  return built != kAbsent ? built
                          : Emit("Reshape", {Find(Holding(dim, {})), work_.StoreInts({1})}, result);
}

// A part of a formula.
ValueId ShapeBuilder::Compute(const Expr& formula) {
  const Dim dim = work_.Simplify(work_.solver().ToDim(formula).value_or(NoDim()));
  if (!dim.ok()) return kAbsent;
  const Symbolic result = Holding(dim, {1});
  if (dim.AsConstant()) return work_.Store(result);
  if (const ValueId found = Find(result); found != kAbsent) return found;
  if (const Run run = LongestRun({&dim, 1}); run.length == 1) return Read(run, result);
  return formula.op() == Operator::kName && dim.AsSymbol() ? Build(result) : Apply(formula, result);
}

ValueId ShapeBuilder::Apply(const Expr& formula, const Symbolic& result) {
  const std::span<const Expr> x = formula.operands();
  const auto at_least = [&](size_t i, int64_t least) {
    return work_.Proves(work_.solver().ToDim(x[i]).value_or(NoDim()) >= least);
  };
  std::string_view op;
  const Operator kind = formula.op();
  if (kind == Operator::kAdd) op = "Add";
  if (kind == Operator::kSubtract) op = "Sub";
  if (kind == Operator::kMultiply) op = "Mul";
  if (kind == Operator::kNegate) op = "Neg";
  // Div rounds toward zero.
  if (kind == Operator::kFloorDiv && at_least(0, 0) && at_least(1, 1)) op = "Div";
  if (kind == Operator::kMod && work_.opset() >= kModOpset && at_least(1, 1)) op = "Mod";
  if (kind == Operator::kMin && work_.opset() >= kMinMaxOpset) op = "Min";
  if (kind == Operator::kMax && work_.opset() >= kMinMaxOpset) op = "Max";
  if (op.empty()) return kAbsent;
  std::vector<ValueId> operands;
  for (const Expr& operand : x) operands.push_back(Compute(operand));
  return Emit(op, std::move(operands), result);
}

}  // namespace dimsat::optimizer
