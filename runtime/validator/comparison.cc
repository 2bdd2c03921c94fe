#include "validator/comparison.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace dimsat::validator {
namespace {

using Kind = Mismatch::Kind;

// Constant folding may keep more precision than a kernel's type has.
bool Close(double a, double b, DType dtype) {
  const double tolerance = BitWidth(dtype) <= 16 ? 1e-2 : 1e-5;
  return a == b || (std::isnan(a) && std::isnan(b)) ||
         std::fabs(a - b) <= tolerance * std::fmin(std::fabs(a), std::fabs(b));
}

}  // namespace

Comparison::Comparison(const Inference& inference, Binding sizes)
    : sizes_(std::move(sizes)), seen_(WithComputed(inference, sizes_)) {
  for (const SymbolInfo& info : inference.symbols) infos_[info.name] = &info;
}

void Comparison::LeaveRegion() {
  for (const std::string& name : transient_.back()) seen_.erase(name);
  transient_.pop_back();
}

std::optional<bool> Comparison::Holds(const Predicate& claim) const {
  const absl::StatusOr<bool> holds = Solver::Evaluate(claim, seen_);
  return holds.ok() ? std::optional(*holds) : std::nullopt;
}

bool Comparison::AreInputs(const std::vector<Dim>& symbols) const {
  return std::all_of(symbols.begin(), symbols.end(),
                     [this](const Dim& symbol) { return sizes_.contains(symbol.ToString()); });
}

Binding Comparison::BindingFor(const std::vector<Dim>& symbols) const {
  Binding binding = sizes_;
  for (const Dim& symbol : symbols) {
    if (const auto entry = seen_.find(symbol.ToString()); entry != seen_.end()) {
      binding.insert(*entry);
    }
  }
  return binding;
}

std::optional<Mismatch> Comparison::Compare(const Symbolic& inferred, const Data& actual,
                                            bool count_dims) {
  found_.reset();
  if (actual.kind == Data::Kind::kAbsent) return found_;
  const bool typed = inferred.dtype() != DType::kUnknown && actual.dtype != DType::kUnknown;
  const bool is_list = actual.kind == Data::Kind::kList;
  if (is_list ? inferred.is_tensor() : inferred.kind() == Symbolic::Kind::kList) {
    Differ(Kind::kType, {}, inferred.ToString(), is_list ? "a tensor" : "a list",
           actual.ToString());
  } else if (is_list) {
    CompareList(inferred, actual, count_dims);
  } else if (typed && inferred.dtype() != actual.dtype) {
    const std::string expected(Name(inferred.dtype()));
    Differ(Kind::kType, {}, expected, expected, std::string(Name(actual.dtype)));
  } else if (CompareShape(inferred, actual, count_dims)) {
    CompareElements(inferred, actual);
  }
  return found_;
}

bool Comparison::CompareList(const Symbolic& inferred, const Data& actual, bool count_dims) {
  if (inferred.kind() != Symbolic::Kind::kList) return true;
  const Dim length = inferred.length();
  if (!Match(length, std::ssize(actual.members))) {
    return Differ(Kind::kShape, {length}, absl::StrCat(length.ToString(), " items"),
                  Evaluated(length), absl::StrCat(actual.members.size()));
  }
  for (size_t i = 0; i < actual.members.size(); ++i) {
    const Symbolic* item = i < inferred.items().size() ? &inferred.items()[i] : inferred.typical();
    if (item != nullptr && Compare(*item, actual.members[i], count_dims)) return false;
  }
  return true;
}

bool Comparison::CompareShape(const Symbolic& inferred, const Data& actual, bool count_dims) {
  if (count_dims) dims_seen_ += std::ssize(actual.dims);
  if (!inferred.ranked()) return true;
  const Shape& shape = inferred.shape();
  bool same = shape.rank() == std::ssize(actual.dims);
  for (int64_t axis = 0; same && axis < shape.rank(); ++axis) {
    const absl::StatusOr<int64_t> predicted = Solver::Evaluate(shape[axis], seen_);
    same = predicted.ok() ? *predicted == actual.dims[axis] : Match(shape[axis], actual.dims[axis]);
    if (count_dims && same && predicted.ok()) ++dims_exact_;
  }
  if (same) return true;
  std::vector<std::string> expected;
  for (const Dim& dim : shape) expected.push_back(Evaluated(dim));
  return Differ(Kind::kShape, shape.dims(), shape.ToString(),
                absl::StrCat("[", absl::StrJoin(expected, ", "), "]"),
                absl::StrCat("[", absl::StrJoin(actual.dims, ", "), "]"));
}

bool Comparison::CompareElements(const Symbolic& inferred, const Data& actual) {
  const std::vector<int64_t> ints = actual.Ints();
  const std::vector<double> floats = actual.Floats();
  for (size_t i = 0; i < std::min(inferred.elements().size(), ints.size()); ++i) {
    const Element& element = inferred.elements()[i];
    const Dim dim = element.dim().value_or(NoDim());
    const std::optional<double> number = element.number();
    const bool whole = !IsFloat(actual.dtype) || static_cast<double>(ints[i]) == floats[i];
    if (IsFloat(actual.dtype) && number ? Close(*number, floats[i], actual.dtype)
                                        : !dim.ok() || (whole && Match(dim, ints[i]))) {
      continue;
    }
    return Differ(Kind::kElement, {dim}, absl::StrFormat("%s at index %d", element.ToString(), i),
                  number ? absl::StrCat(*number) : Evaluated(dim),
                  whole ? absl::StrCat(ints[i]) : absl::StrCat(floats[i]));
  }
  const std::optional<Extremes> extremes = inferred.extremes();
  if (!extremes || ints.empty()) return true;
  const auto [least, greatest] = std::minmax_element(ints.begin(), ints.end());
  if (Match(extremes->least, *least) && Match(extremes->greatest, *greatest)) return true;
  return Differ(Kind::kBound, {extremes->least, extremes->greatest},
                absl::StrCat("elements from ", extremes->least.ToString(), " to ",
                             extremes->greatest.ToString()),
                absl::StrCat(Evaluated(extremes->least), " to ", Evaluated(extremes->greatest)),
                absl::StrCat(*least, " to ", *greatest));
}

bool Comparison::Match(const Dim& dim, int64_t actual) {
  if (!dim.ok()) return true;
  const absl::StatusOr<int64_t> predicted = Solver::Evaluate(dim, seen_);
  if (predicted.ok()) return *predicted == actual;
  std::vector<Dim> unseen = dim.Symbols();
  std::erase_if(unseen, [this](const Dim& symbol) { return seen_.contains(symbol.ToString()); });
  return unseen.size() == 1 ? Learn(dim, unseen[0], actual) : !unseen.empty();
}

// Solves for the symbol if `dim` is linear in it. Else several values may fit, and it waits.
bool Comparison::Learn(const Dim& dim, const Dim& symbol, int64_t actual) {
  std::vector<Replacement> known;
  for (const Dim& other : dim.Symbols()) {
    if (!other.SameAs(symbol)) known.push_back({other, seen_.at(other.ToString())});
  }
  const Dim rest = Substitute(dim, known);
  const Dim offset = Substitute(rest, {{symbol, 0}});
  const Dim slope = Substitute(rest, {{symbol, 1}}) - offset;
  if (!rest.SameAs(slope * symbol + offset)) return true;
  if (slope.SameAs(0)) return offset.SameAs(actual);
  const std::optional<int64_t> value = FloorDiv(actual - offset, slope).AsConstant();
  if (!value || !(slope * *value + offset).SameAs(actual)) return false;

  const std::string name = symbol.ToString();
  const auto entry = infos_.find(name);
  if (entry == infos_.end()) return true;
  const SymbolInfo& info = *entry->second;
  seen_[name] = *value;
  if (info.per_iteration) transient_.back().push_back(name);
  const Dim min = info.min.value_or(NoDim());
  const Dim max = info.max.value_or(NoDim());
  if (Solver::Evaluate(min, seen_).value_or(*value) <= *value &&
      Solver::Evaluate(max, seen_).value_or(*value) >= *value) {
    return true;
  }
  const auto text = [](const Dim& end) { return end.ok() ? end.ToString() : "?"; };
  return Differ(Kind::kBound, {min, max}, absl::StrCat(text(min), " <= ", name, " <= ", text(max)),
                absl::StrCat(Evaluated(min), " to ", Evaluated(max)), absl::StrCat(*value));
}

// Keeps the first difference, which is the more precise. Returns false.
bool Comparison::Differ(Kind kind, const std::vector<Dim>& dims, std::string formula,
                        std::string expected, std::string actual) {
  if (found_) return false;
  found_ = Mismatch{.kind = kind,
                    .formula = std::move(formula),
                    .binding = sizes_,
                    .expected = std::move(expected),
                    .actual = std::move(actual)};
  for (const Dim& dim : dims) found_->binding.merge(BindingFor(dim.Symbols()));
  return false;
}

std::string Comparison::Evaluated(const Dim& dim) const {
  const absl::StatusOr<int64_t> value = Solver::Evaluate(dim, seen_);
  return value.ok() ? absl::StrCat(*value) : "?";
}

}  // namespace dimsat::validator
