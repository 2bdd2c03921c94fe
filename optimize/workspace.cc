#include "workspace.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "dimsat/op_rules.h"
#include "plain_ranks.h"

namespace dimsat::optimizer {
namespace {

// The bits of a constant element, if `dtype` is one whose bits are plain.
std::optional<uint64_t> BitsOf(const Element& element, DType dtype, const Dim& integer) {
  if (dtype == DType::kBool || (IsInteger(dtype) && BitWidth(dtype) >= 8))
    return integer.AsConstant();
  const std::optional<double> number =
      element.number() ? element.number() : Element(integer).number();
  if (number && dtype == DType::kFloat64) return std::bit_cast<uint64_t>(*number);
  if (number && dtype == DType::kFloat32)
    return std::bit_cast<uint32_t>(static_cast<float>(*number));
  return std::nullopt;
}

}  // namespace

bool Is(const DraftNode& node, std::string_view op) {
  return node.op == op && !node.outputs.empty() && node.outputs[0] != kAbsent &&
         (node.original == nullptr ||
          (node.original->domain.empty() && node.original->function < 0));
}

bool IsAnyOf(const DraftNode& node, std::string_view ops) {
  for (size_t start = 0; start < ops.size();) {
    const size_t end = std::min(ops.find(' ', start), ops.size());
    if (Is(node, ops.substr(start, end - start))) return true;
    start = end + 1;
  }
  return false;
}

std::string Fingerprint(const DraftNode& node) {
  std::string text = node.original != nullptr ? node.original->Fingerprint() : std::string(node.op);
  for (const auto& [name, value] : node.integers)
    absl::StrAppendFormat(&text, " %s=%d", name, value);
  return text;
}

Workspace::Workspace(const Graph& graph, const Inference& given, Unconditional& sure,
                     Optimization& result, bool explains)
    : graph_(graph),
      inference_(sure.inference),
      result_(result),
      explains_(explains),
      replacements_(graph.values.size(), kAbsent),
      is_plain_(FindPlainRanks(graph)) {
  for (const Requirement& check : given.checks) guards_.insert(check.node);
  for (const Opset& opset : graph.opsets) {
    if (opset.domain.empty()) opset_ = opset.version;
  }
  for (size_t id = 0; id < graph.values.size(); ++id) {
    values_.push_back(sure.withheld[id] ? Symbolic() : inference_.values[id]);
    names_.emplace(graph.values[id].name);
  }
  for (const ValueId id : graph.main.constants) {
    if (std::string key = KeyOf(values_[id]); !key.empty()) stored_.try_emplace(std::move(key), id);
  }
}

bool Workspace::IsGuard(const DraftNode& node) const {
  return node.original != nullptr && guards_.contains(std::string(graph_.NameOf(*node.original)));
}

bool Workspace::HasRule(const DraftNode& node) const {
  return node.original == nullptr || inference_.unsupported.empty() ||
         !std::ranges::binary_search(inference_.unsupported, RuleName(*node.original));
}

Dim Workspace::Simplify(const Dim& dim) {
  if (!dim.ok() || dim.AsConstant()) return dim;
  const auto [entry, is_new] = simplified_.try_emplace(dim);
  if (is_new) entry->second = solver().Simplify(dim);
  return entry->second;
}

bool Workspace::Proves(const Predicate& claim) {
  if (!claim.ok() || claim.IsTrue() || claim.IsFalse()) return claim.IsTrue();
  const auto [entry, is_new] = proved_.try_emplace(claim);
  if (is_new) entry->second = solver().Proves(claim);
  return entry->second;
}

bool Workspace::Equal(const Dim& a, const Dim& b) {
  return a.ok() && (a.SameAs(b) || Proves(a == b));
}

bool Workspace::SameShape(ValueId a, ValueId b) {
  return (*this)[a].ranked() && (*this)[b].ranked() &&
         std::ranges::equal((*this)[a].shape(), (*this)[b].shape(),
                            [this](const Dim& x, const Dim& y) { return Equal(x, y); });
}

int64_t Workspace::NumberOf(const Dim& dim) {
  return numbers_.try_emplace(Simplify(dim), numbers_.size()).first->second;
}

std::string Workspace::KeyOf(const Symbolic& tensor) {
  if (tensor.elements().empty() || tensor.dtype() == DType::kUnknown) return "";
  std::string key = absl::StrCat(static_cast<int>(tensor.dtype()));
  for (const Dim& extent : tensor.shape()) absl::StrAppend(&key, "x", NumberOf(extent));
  for (const Element& element : tensor.elements()) {
    if (IsFloat(tensor.dtype()) && element.number()) {
      absl::StrAppendFormat(&key, " %a", *element.number());
    } else if (Simplify(element.AsDim()).ok()) {
      absl::StrAppend(&key, ",", NumberOf(element.AsDim()));
    } else {
      return "";
    }
  }
  return key;
}

std::optional<std::vector<Dim>> Workspace::IntegersOf(ValueId id) {
  std::vector<Dim> integers;
  for (const Element& element : (*this)[id].elements()) {
    if (!integers.emplace_back(Simplify(element.AsDim())).ok()) return std::nullopt;
  }
  return integers.empty() ? std::nullopt : std::optional(std::move(integers));
}

std::string Workspace::UnusedName(std::string_view stem) {
  int64_t& suffix = suffixes_[std::string(stem)];
  while (true) {
    std::string name = absl::StrFormat("%s_%d", stem, suffix++);
    if (names_.insert(name).second) return name;
  }
}

ValueId Workspace::NewValue(Symbolic known) {
  values_.push_back(std::move(known));
  replacements_.push_back(kAbsent);
  draft().values.push_back({UnusedName("dimsat")});
  return static_cast<ValueId>(values_.size() - 1);
}

ValueId Workspace::Store(const Symbolic& tensor) {
  DraftValue::Tensor stored = {tensor.dtype()};
  for (const Element& element : tensor.elements()) {
    const std::optional<uint64_t> bits = BitsOf(element, tensor.dtype(), Simplify(element.AsDim()));
    if (!bits) return kAbsent;
    for (int shift = 0; shift < std::max(BitWidth(tensor.dtype()), 8); shift += 8)
      stored.bytes.push_back(static_cast<char>(*bits >> shift));
  }
  if (stored.bytes.empty()) return kAbsent;
  const auto [entry, is_new] = stored_.try_emplace(KeyOf(tensor));
  if (!is_new) return entry->second;
  for (const Dim& extent : tensor.shape()) stored.dims.push_back(extent.AsConstant().value_or(0));
  entry->second = NewValue(tensor);
  draft().values.back().tensor = std::move(stored);
  return draft().main.constants.emplace_back(entry->second);
}

ValueId Workspace::StoreInts(const std::vector<int64_t>& elements) {
  return Store(Symbolic::Vector(DType::kInt64, Shape(elements)));
}

ValueId Workspace::Resolve(ValueId id) const {
  while (id != kAbsent && replacements_[id] != kAbsent) id = replacements_[id];
  return id;
}

void Workspace::ResolveOperands(DraftNode& node) const {
  for (ValueId& id : node.inputs) id = Resolve(id);
}

void Workspace::Filter(DraftRegion& region, absl::FunctionRef<bool(DraftNode&)> stays) {
  std::vector<DraftNode> kept;
  kept.reserve(region.nodes.size());
  for (DraftNode& node : region.nodes) {
    ResolveOperands(node);
    for (DraftRegion& inner : node.regions) Filter(inner, stays);
    if (stays(node)) kept.push_back(std::move(node));
  }
  region.nodes = std::move(kept);
}

UseCounts Workspace::CountUses() {
  UseCounts uses;
  const auto count = [&](const std::vector<ValueId>& ids) {
    for (const ValueId id : ids) ++uses[Resolve(id)];
  };
  count(draft().main.results);
  Filter([&](const DraftNode& node) {
    count(node.inputs);
    for (const DraftRegion& inner : node.regions) count(inner.results);
    return true;
  });
  return uses;
}

void Workspace::Note(const DraftNode& node, std::string_view action,
                     absl::FunctionRef<std::string()> fact) {
  if (!explains_ || node.original == nullptr || node.op == "Constant") return;
  result_.rewrites.push_back({std::string(graph_.NameOf(*node.original)), std::string(node.op),
                              std::string(action), fact()});
}

}  // namespace dimsat::optimizer
