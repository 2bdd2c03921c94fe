#include "validator/trial.h"

#include <algorithm>
#include <utility>

#include "dimsat/op_rules.h"
#include "executor/adapters.h"

namespace dimsat::validator {
namespace {

bool AnyOf(std::span<const ValueId> ids, const std::vector<bool>& flags) {
  return std::any_of(ids.begin(), ids.end(),
                     [&](ValueId id) { return id != kAbsent && flags[id]; });
}

// Whether a flagged value flows into the node, through its operands or its regions.
bool Reads(const Node& node, const std::vector<bool>& flags) {
  return AnyOf(node.inputs, flags) ||
         std::any_of(node.regions.begin(), node.regions.end(),
                     [&flags](const Region& region) { return AnyOf(region.results, flags); });
}

bool ReadsOnlyShapes(const Node& node) {
  return node.op == "Shape" || node.op == "Size" || node.op == "shape" || node.op == "shape64" ||
         node.op == "numel";
}

// Whether the elements of an operand are sizes or axes: a short list of integers that does not
// come first, since the first operand is the data for all but a few ops.
bool Steers(const Node& node, size_t position, const Symbolic& operand) {
  const bool has_data = node.op != "Range" && node.op != "arange" && node.op != "ConstantOfShape";
  return (position > 0 || !has_data) && !IsFloat(operand.dtype()) && operand.shape().rank() <= 1 &&
         operand.shape().Product().AsConstant();
}

}  // namespace

Trial::Trial(const Graph& graph, const Inference& inference, const Binding& sizes,
             std::function<bool(int64_t)> on_node)
    : graph_(graph),
      inference_(inference),
      comparison_(inference, sizes),
      on_node_(std::move(on_node)),
      spoiled_(graph.values.size()),
      random_(graph.values.size()),
      missing_(graph.values.size()) {
  for (size_t id = 0; id < graph.values.size(); ++id) {
    const Constant* constant = graph.values[id].constant;
    random_[id] = constant != nullptr && !constant->Bytes().ok();
  }
}

bool Trial::WantsElements(ValueId value) {
  const Symbolic& inferred = inference_.values[value];
  const auto tracked = [](const Symbolic& x) { return !x.elements().empty() || x.extremes(); };
  return tracked(inferred) ||
         std::any_of(inferred.items().begin(), inferred.items().end(), tracked);
}

void Trial::OnValue(const Node* node, ValueId value, const Data& data) {
  random_[value] = node == nullptr || (ReadsOnlyShapes(*node) && !node->inputs.empty()
                                           ? IsVague(node->inputs[0])
                                           : !node->regions.empty() || Reads(*node, random_));
  // What a loop carries cannot be traced, so after any mismatch it is in doubt.
  if (node == nullptr ? !mismatches_.empty() : Reads(*node, spoiled_)) spoiled_[value] = true;
  if (spoiled_[value]) return;
  std::optional<Mismatch> mismatch =
      comparison_.Compare(inference_.values[value], data, /*count_dims=*/node != nullptr);
  if (!mismatch) return;
  spoiled_[value] = true;
  mismatch->value = graph_.values[value].name;
  Record(node, *std::move(mismatch));
}

void Trial::OnEnter(const Region& region) {
  open_.push_back(&region);
  comparison_.EnterRegion();
}

void Trial::OnLeave(const Region& /*region*/) {
  open_.pop_back();
  comparison_.LeaveRegion();
}

bool Trial::OnNode(const Node& node, const absl::Status& status) {
  if (status.ok()) ran_.insert(&node);
  if (absl::IsUnimplemented(status)) {
    skipped_.insert(&node);
    if (!Reads(node, missing_)) missing_kernels_.insert(RuleName(node));
    for (const ValueId id : node.outputs) {
      if (id != kAbsent) missing_[id] = true;
    }
    const ValueId changed = runtime::ChangedInPlace(graph_.dialect, node);
    if (changed != kAbsent) missing_[changed] = true;
  }
  // Judged now, while the symbols of the current iteration are still known.
  if (IsRefusal(status) && refuser_ == nullptr) {
    refuser_ = &node;
    excused_ = MayBeContents(node, status) || IsOnChosenPath();
  }
  return open_.size() > 1 || on_node_(++top_level_done_);
}

bool Trial::IsVague(ValueId value) const {
  if (value == kAbsent) return false;
  const Symbolic& inferred = inference_.values[value];
  const auto vague = [this](const Dim& dim) { return !comparison_.AreInputs(dim.Symbols()); };
  const auto vague_tensor = [&vague](const Symbolic& x) {
    return !x.ranked() || std::any_of(x.shape().begin(), x.shape().end(), vague);
  };
  if (!inferred.is_list()) return vague_tensor(inferred);
  return inferred.typical() != nullptr ||
         std::any_of(inferred.items().begin(), inferred.items().end(), vague_tensor);
}

bool Trial::IsInDoubt(const Requirement& check) const {
  return !comparison_.AreInputs(check.claim.Symbols()) && comparison_.Holds(check.claim) != true;
}

bool Trial::IsOnChosenPath() const {
  for (size_t depth = 1; depth < open_.size(); ++depth) {
    for (const Node& node : open_[depth - 1]->nodes) {
      const auto is_open = [&](const Region& region) { return &region == open_[depth]; };
      if (std::ranges::none_of(node.regions, is_open)) continue;
      const runtime::Control control = runtime::ControlOf(graph_.dialect, node.domain, node.op);
      const size_t deciders = control == runtime::Control::kLoop   ? 2
                              : control == runtime::Control::kScan ? 0
                                                                   : 1;
      if (AnyOf(node.inputs.first(std::min(deciders, node.inputs.size())), random_)) return true;
    }
  }
  return false;
}

bool Trial::MayBeContents(const Node& node, const absl::Status& refusal) const {
  for (const Requirement& check : inference_.checks) {
    if (check.node == graph_.NameOf(node) && IsInDoubt(check)) return true;
  }
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const ValueId id = node.inputs[i];
    if (id == kAbsent) continue;
    const Symbolic& operand = inference_.values[id];
    const bool indexes = absl::IsOutOfRange(refusal) && i > 0 && !IsFloat(operand.dtype());
    if (IsVague(id) || (random_[id] && (indexes || Steers(node, i, operand)))) return true;
  }
  return false;
}

void Trial::CheckDemands() {
  if (!mismatches_.empty()) return;
  for (const Requirement& check : inference_.checks) {
    if (comparison_.Holds(check.claim) != false) continue;
    mismatches_.push_back({.kind = Mismatch::Kind::kAccepted,
                           .node = check.node,
                           .op = check.op,
                           .formula = check.claim.ToString(),
                           .binding = comparison_.BindingFor(check.claim.Symbols())});
    return;
  }
}

void Trial::ForgetUnfounded() {
  const auto in_doubt = [this](const Requirement& check) { return IsInDoubt(check); };
  if (!inference_.has_gaps && std::ranges::none_of(inference_.checks, in_doubt)) return;
  excused_ = excused_ || (refuser_ != nullptr && Reads(*refuser_, spoiled_));
  mismatches_.clear();
}

bool Trial::BlameRules(const absl::Status& refusal) {
  ForgetUnfounded();
  if (refuser_ == nullptr || excused_) return !mismatches_.empty();
  if (!Reads(*refuser_, spoiled_)) {
    Record(refuser_, {.kind = Mismatch::Kind::kRefused,
                      .binding = comparison_.BindingFor({}),
                      .actual = std::string(refusal.message())});
  }
  return true;
}

void Trial::Record(const Node* node, Mismatch mismatch) {
  mismatch.node = node == nullptr ? std::string_view(mismatch.value) : graph_.NameOf(*node);
  mismatch.op = node == nullptr ? "argument" : RuleName(*node);
  mismatches_.push_back(std::move(mismatch));
}

void Trial::AddTo(Validation& validation) const {
  validation.ops_run += std::count_if(
      ran_.begin(), ran_.end(), [this](const Node* node) { return !skipped_.contains(node); });
  validation.ops_skipped += std::ssize(skipped_);
  validation.dims_seen += comparison_.dims_seen();
  validation.dims_exact += comparison_.dims_exact();
  std::set<std::string> missing = missing_kernels_;
  missing.insert(validation.missing_kernels.begin(), validation.missing_kernels.end());
  validation.missing_kernels.assign(missing.begin(), missing.end());
  for (const Mismatch& mismatch : mismatches_) AddMismatch(validation, mismatch);
}

void AddMismatch(Validation& validation, const Mismatch& mismatch) {
  std::vector<Mismatch>& known = validation.mismatches;
  if (std::none_of(known.begin(), known.end(), [&mismatch](const Mismatch& earlier) {
        return earlier.kind == mismatch.kind && earlier.node == mismatch.node;
      })) {
    known.push_back(mismatch);
  }
}

}  // namespace dimsat::validator
