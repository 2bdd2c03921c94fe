#include "pass/pass.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "dimsat/op_rules.h"
#include "shapes/elementwise.h"

namespace dimsat::internal {
namespace {

// Regions and calls inside each other.
constexpr int kMaxDepth = 128;
// Past this many nodes, function calls are no longer expanded.
constexpr int64_t kMaxCallVisits = 2'000'000;
// A loop infers its body a few times, so nesting multiplies the work. It may add up to this,
// with each visit to a node counted once for every loop around it.
constexpr int64_t kLoopVisits = 50'000;
constexpr int64_t kLoopVisitsPerValue = 512;

template <typename T>
std::vector<T> Tail(const std::vector<T>& all, size_t first) {
  return {all.begin() + static_cast<ptrdiff_t>(first), all.end()};
}

}  // namespace

std::string DescribeFailure(const Requirement& check) {
  std::string text =
      absl::StrFormat("node %s (%s) needs that %s", check.node, check.op, check.what);
  if (check.sides.size() == 2) {
    absl::StrAppendFormat(&text, ", but has %s against %s", Element(check.sides[0]).ToString(),
                          Element(check.sides[1]).ToString());
  } else if (!check.claim.IsFalse()) {
    absl::StrAppendFormat(&text, " (%s)", check.claim.ToString());
  }
  if (check.operands.empty()) return text;
  const auto append = [](std::string* out, const Shape& shape) { *out += shape.ToString(); };
  return text + "; its operands are " + absl::StrJoin(check.operands, ", ", append);
}

Requirement Substituted(Requirement check, const std::vector<Replacement>& replacements) {
  check.claim = Substitute(check.claim, replacements);
  for (Dim& side : check.sides) side = Substitute(side, replacements);
  for (Shape& shape : check.operands) {
    for (int64_t i = 0; i < shape.rank(); ++i) shape.Set(i, Substitute(shape[i], replacements));
  }
  return check;
}

Pass::Pass(const Graph& graph, const Recipe& recipe, Solver& solver)
    : graph_(graph),
      recipe_(recipe),
      built_in_(RuleTable::Of(graph.dialect)),
      solver_(solver),
      simplifier_(solver),
      values_(graph.values.size()),
      depths_(graph.values.size()),
      provenance_(graph, values_, symbols_),
      magnitudes_(solver, values_, symbols_) {}

void Pass::Run(const Region& region) {
  for (const ValueId id : region.constants) {
    const Value& value = graph_.values[static_cast<size_t>(id)];
    std::string problem;
    if (value.constant != nullptr) Define(id, FromConstant(*value.constant, &problem));
    if (!problem.empty()) {
      findings_.warnings.push_back(absl::StrFormat("%s is not read: %s", value.name, problem));
    }
  }
  for (const Node& node : region.nodes) {
    if (!running()) return;
    if (calls_.calls().empty()) {
      Visit(node);
    } else {
      Visit(CallStack::Resolved(calls_, node).node());
    }
  }
}

std::vector<Symbolic> Pass::Enter(const Node& owner, const Region& region,
                                  const std::vector<Symbolic>& arguments) {
  std::vector<Symbolic> results(region.results.size());
  if (depth_ == kMaxDepth) {
    status_.Update(absl::ResourceExhaustedError(
        absl::StrFormat("regions and function calls are nested more than %d deep", kMaxDepth)));
    return results;
  }
  ++depth_;
  for (size_t i = 0; i < region.arguments.size(); ++i) {
    Define(region.arguments[i], i < arguments.size() ? arguments[i] : absent_);
    if (owner.function >= 0) {
      provenance_.NoteCallArgument(region.arguments[i], owner.input(i));
    } else {
      provenance_.NoteRegionArgument(region.arguments[i], owner);
    }
  }
  Run(region);
  for (size_t i = 0; i < results.size() && running(); ++i) results[i] = Read(region.results[i]);
  --depth_;
  return results;
}

bool Pass::WouldFail(const Node& owner, const Region& branch) {
  const Trial trial(*this, Trial::Of::kBranch, true);
  Enter(owner, branch, {});
  const bool fails = !running();
  if (absl::IsInvalidArgument(status_)) status_ = absl::OkStatus();
  Forget(branch);
  return fails;
}

void Pass::Forget(const Region& region) {
  for (const ValueId id : region.arguments) Define(id, {});
  for (const ValueId id : region.constants) Define(id, {});
  for (const Node& node : region.nodes) {
    for (const ValueId id : node.outputs) Define(id, {});
    for (const Region& inner : node.regions) Forget(inner);
  }
}

void Pass::ForgetPassedRegions(const Region& region) {
  for (const Node& node : region.nodes) {
    for (const Region& inner : node.regions) {
      node.function >= 0 ? Forget(inner) : ForgetPassedRegions(inner);
    }
  }
}

std::vector<Symbolic> Pass::TakeValues() {
  // They describe the last use only.
  for (const Function& function : graph_.functions) {
    Forget(function.body);
    for (const Region& region : function.default_regions) Forget(region);
  }
  if (!graph_.functions.empty()) ForgetPassedRegions(graph_.main);
  return std::move(values_);
}

const Symbolic& Pass::ReadOverwritten(ValueId id) const {
  const auto alias = aliases_.find(id);
  const auto found = overwrites_.find(alias != aliases_.end() ? alias->second : id);
  return found != overwrites_.end() ? found->second : values_[static_cast<size_t>(id)];
}

void Pass::Define(ValueId id, Symbolic value) {
  if (id == kAbsent) return;
  if (value.shape().rank() > kMaxRank) value = Symbolic::Unranked(value.dtype());
  values_[static_cast<size_t>(id)] = std::move(value);
  depths_[static_cast<size_t>(id)] = static_cast<uint8_t>(depth_);
  if (!overwrites_.empty()) overwrites_.erase(id);
  if (!aliases_.empty()) aliases_.erase(id);
}

void Pass::DefineInput(ValueId id, Symbolic value) {
  Define(id, std::move(value));
  provenance_.NoteInput(id);
  magnitudes_.NoteValue(id);
}

const Shape* Pass::BeforeSqueeze(ValueId id) const {
  const auto found = squeezed_.find(id);
  return found != squeezed_.end() && found->second ? &*found->second : nullptr;
}

void Pass::Refine(ValueId id, Symbolic value) {
  const auto index = static_cast<size_t>(id);
  if (depths_[index] == depth_ && &Read(id) == &values_[index]) values_[index] = std::move(value);
}

void Pass::Overwrite(ValueId id, ValueId alias, Symbolic value) {
  if (const auto found = aliases_.find(id); found != aliases_.end()) id = found->second;
  if (alias != kAbsent) aliases_[alias] = id;
  overwrites_[id] = std::move(value);
  overwrite_log_.push_back(id);
}

Dim Pass::NewSymbol(const Node& node, Origin origin, const Dim& min, const Dim& max) {
  SymbolInfo info = {.origin = origin, .node = NameOf(node), .per_iteration = in_loop()};
  if (min.ok()) info.min = Simplify(min);
  if (max.ok()) info.max = Simplify(max);
  if (info.min && info.max && info.min->SameAs(*info.max)) return *info.min;

  if (origin == Origin::kUnknown) NoteGap();
  const bool natural = info.min && solver_.Proves(*info.min >= 0);
  info.symbol = solver_.FreshSymbol("u", natural ? Domain::kNonNegative : Domain::kSigned);
  info.name = info.symbol.ToString();
  if (info.min) AssumeBound(info.symbol >= *info.min);
  if (info.max) AssumeBound(info.symbol <= *info.max);
  symbols_.Add(std::move(info));
  return symbols_[symbols_.size() - 1].symbol;
}

void Pass::AssumeBound(const Predicate& bound) {
  if (!bound.ok() || bound.IsTrue()) return;
  Assume(bound);
  findings_.bounds.push_back(bound);
}

bool Pass::Admit(Requirement check) {
  if (!check.claim.ok()) {
    NoteGap();
    return true;
  }
  if (solver_.Proves(check.claim)) {
    if (MayRestOnData(check.claim)) {
      implied_.try_emplace(check.claim);
      findings_.implied.push_back(std::move(check));
    }
    return true;
  }
  if (solver_.Proves(!check.claim)) {
    findings_.failure = std::move(check);
    return false;
  }
  check.claim = solver_.Simplify(check.claim);
  Assume(check.claim);
  if (trial_depth_ == 0 && !symbols_.OverInputs(check.claim)) has_checks_on_data_ = true;
  findings_.checks.push_back(std::move(check));
  return true;
}

bool Pass::MayRestOnData(const Predicate& claim) const {
  return has_checks_on_data_ && trial_depth_ == 0 && !claim.IsTrue() && !implied_.contains(claim) &&
         symbols_.OverInputs(claim);
}

void Pass::NoteDoubt(const Node& node, Dispute::Over over, const Dim& theirs, const Dim& ours) {
  if (!recipe_.unconditional || !theirs.ok() || theirs.SameAs(ours)) return;
  // Nothing is declared inside a function, so it is the call that matters.
  const Node& visible = calls_.calls().empty() ? node : *calls_.calls()[0].node;
  const auto result =
      std::ranges::find_if(visible.outputs, [](ValueId id) { return id != kAbsent; });
  if (result != visible.outputs.end()) doubts_.push_back({{*result, over}, Simplify(theirs), ours});
}

std::string Pass::NameOf(const Node& node) const {
  std::string name;
  for (const CallStack::Call& call : calls_.calls()) {
    if (call.node == &node) break;
    name += graph_.NameOf(*call.node);
    name += '/';
  }
  return name += graph_.NameOf(node);
}

void Pass::Warn(const Node& node, std::string_view text) {
  findings_.warnings.push_back(absl::StrFormat("%s (%s): %s", NameOf(node), node.op, text));
}

const Signature* Pass::ParsedSignature(Op& op, std::string_view text) {
  auto found = signatures_.find(text);
  if (found == signatures_.end()) {
    absl::StatusOr<Signature> parsed = ParseSignature(text);
    if (!parsed.ok()) {
      op.Check(false, "its signature is valid: " + std::string(parsed.status().message()));
      return nullptr;
    }
    found = signatures_.emplace(text, *std::move(parsed)).first;
  }
  return &found->second;
}

void Pass::Visit(const Node& node) {
  ++visits_;
  if (recipe_.options.interrupt && recipe_.options.interrupt()) {
    return status_.Update(absl::CancelledError("inference was interrupted"));
  }
  if ((loop_visits_ += loop_depth_) > kLoopVisits + kLoopVisitsPerValue * std::ssize(values_)) {
    return status_.Update(absl::ResourceExhaustedError(
        absl::StrFormat("the loops around node %s are nested too deeply to infer", NameOf(node))));
  }
  if (depth_ > 0) {
    // The region may have been inferred before.
    for (const ValueId id : node.outputs) Define(id, {});
  }
  Op op(*this, node);
  const bool has_rule = Dispatch(op);
  if (!has_rule) unsupported_.insert(RuleName(node));
  Conclude(op, has_rule);
  provenance_.NoteResults(node);
  if (graph_.dialect == Dialect::kPaddle && node.op.ends_with('_')) {
    paddle::ApplyInPlace(op, has_rule);
    for (const ValueId id : node.inputs) {
      if (id != kAbsent && &Read(id) != &values_[id]) provenance_.NoteOverwrite(id, node);
    }
  }
}

bool Pass::Dispatch(Op& op) {
  const Node& node = op.node();
  std::string qualified;
  std::string_view name = node.op;
  if (!node.domain.empty()) name = qualified = RuleName(node);

  if (const OpRule* rule = recipe_.rules.Find(name)) {
    (*rule)(op);
  } else if (node.function >= 0) {
    CallFunction(op);
  } else if (const RuleTable::Entry* entry = built_in_.Find(name)) {
    entry->Run(op);
  } else {
    return false;
  }
  return true;
}

void Pass::CallFunction(Op& op) {
  const Node& node = op.node();
  const Function& function = graph_.functions[static_cast<size_t>(node.function)];
  if (!op.Check(node.inputs.size() <= function.body.arguments.size() &&
                    node.outputs.size() <= function.body.results.size(),
                "it has no more operands and results than its function")) {
    return;
  }
  if (visits_ > kMaxCallVisits) return op.GiveUp("too many function calls to follow");
  if (calls_.IsRunning(function)) return op.GiveUp("its function is running already");
  std::vector<Symbolic> arguments;
  arguments.reserve(node.inputs.size());
  for (const ValueId id : node.inputs) arguments.push_back(Read(id));
  calls_.Push(node, function);
  std::vector<Symbolic> results = Enter(node, function.body, arguments);
  calls_.Pop();
  for (size_t i = 0; i < results.size(); ++i) op.Set(static_cast<int>(i), std::move(results[i]));
}

void Pass::Conclude(const Op& op, bool has_rule) {
  const Node& node = op.node();
  if (op.state_ == Op::State::kMalformed) {
    status_.Update(absl::InvalidArgumentError(
        absl::StrFormat("node %s (%s) is malformed: %s", NameOf(node), node.op, op.problem_)));
  }
  if (!has_rule || op.state_ == Op::State::kGaveUp) NoteGap();
  for (const ValueId id : node.outputs) {
    if (id == kAbsent) continue;
    if (depth_ == 0) magnitudes_.NoteValue(id);
    const Symbolic& value = values_[static_cast<size_t>(id)];
    if (!running()) {
      Define(id, {});
      continue;
    }
    if (value.is_list() ? value.typical() != nullptr : !value.ranked()) NoteGap();
    if (value.is_list() || (value.ranked() && value.dtype() != DType::kUnknown)) continue;
    const Type& declared = graph_.values[static_cast<size_t>(id)].declared;
    const DType dtype = value.dtype() != DType::kUnknown ? value.dtype() : declared.dtype;
    if (value.ranked()) {
      Define(id, Symbolic::Tensor(dtype, value.shape(), value.elements()));
    } else if (value.kind() != Symbolic::Kind::kAbsent) {
      // A rule that finds the rank unknown knows better than a declaration.
      const bool left_open = !has_rule || (op.ok() && !value.is_tensor());
      Define(id,
             value.is_tensor() ? Symbolic::Unranked(dtype) : Fallback(node, declared, left_open));
    }
  }
}

bool Pass::OperandsAreAsDeclared(const Node& node) {
  const auto agrees = [this](const auto& self, const Type& declared,
                             const Symbolic& value) -> bool {
    if (declared.kind == Type::Kind::kTuple) {
      return std::ranges::equal(declared.members, value.items(),
                                [&](const Type& a, const Symbolic& b) { return self(self, a, b); });
    }
    return !declared.ranked ||
           std::ranges::equal(declared.dims, value.shape(), [this](const Extent& a, const Dim& b) {
             return a.size < 0 || Simplify(b).SameAs(a.size);
           });
  };
  return std::ranges::all_of(node.inputs, [&](ValueId id) {
    return id == kAbsent || agrees(agrees, graph_.values[id].declared, Read(id));
  });
}

// Paddle computes its declarations. ONNX's are often left over from other input sizes, and an
// empty shape is often meant as an unknown one.
Symbolic Pass::Fallback(const Node& node, const Type& declared, bool trust_rank) {
  const DType item_type = declared.members.empty() ? DType::kUnknown : declared.members[0].dtype;
  switch (declared.kind) {
    case Type::Kind::kTensor: {
      const bool ranked =
          trust_rank && (graph_.dialect == Dialect::kPaddle || !declared.dims.empty());
      if (!declared.ranked || !ranked || std::ssize(declared.dims) > kMaxRank) {
        return Symbolic::Unranked(declared.dtype);
      }
      // In a loop, Paddle declares the shapes of the first iteration, and goes on from there.
      const bool trust_sizes = trust_declared_ && !in_loop() && OperandsAreAsDeclared(node);
      Shape shape;
      for (const Extent& extent : declared.dims) {
        const bool known = trust_sizes && extent.size >= 0;
        shape.Append(known ? extent.size : NewSymbol(node, Origin::kUnknown, 0, NoDim()));
      }
      return Symbolic::Tensor(declared.dtype, std::move(shape));
    }
    case Type::Kind::kTuple: {
      std::vector<Symbolic> items;
      for (const Type& member : declared.members)
        items.push_back(Fallback(node, member, trust_rank));
      return Symbolic::List(std::move(items));
    }
    case Type::Kind::kSequence:
      return Symbolic::Repeated(NoDim(), Symbolic::Unranked(item_type));
    default:
      return {};
  }
}

Trial::Trial(Pass& pass, Of what, const Predicate& condition)
    : pass_(pass),
      scope_(pass.solver_),
      what_(what),
      condition_(condition),
      first_check_(pass.findings_.checks.size()),
      first_bound_(pass.findings_.bounds.size()),
      first_overwrite_(pass.overwrite_log_.size()),
      first_assume_(pass.findings_.assumes.size()),
      first_warning_(pass.findings_.warnings.size()),
      first_waived_(pass.findings_.waived.size()),
      overwrites_(pass.overwrites_) {
  if (condition.ok() && !condition.IsTrue()) pass.Assume(condition);
  ++pass.trial_depth_;
  if (what == Of::kLoopBody) ++pass.loop_depth_;
}

Trial::~Trial() {
  Findings& findings = pass_.findings_;
  findings.checks.resize(first_check_);
  findings.bounds.resize(first_bound_);
  findings.assumes.resize(first_assume_);
  findings.warnings.resize(first_warning_);
  findings.waived.resize(first_waived_);
  findings.failure.reset();
  pass_.overwrite_log_.resize(first_overwrite_);
  pass_.overwrites_ = std::move(overwrites_);
  --pass_.trial_depth_;
  if (what_ == Of::kLoopBody) --pass_.loop_depth_;
}

Trial::Outcome Trial::Found() const {
  const Findings& findings = pass_.findings_;
  Outcome outcome = {Tail(findings.checks, first_check_), Tail(findings.bounds, first_bound_),
                     findings.failure};
  for (const ValueId id : Tail(pass_.overwrite_log_, first_overwrite_)) {
    if (pass_.depths_[static_cast<size_t>(id)] <= pass_.depth_) {
      outcome.overwrites[id] = pass_.Read(id);
    }
  }
  return outcome;
}

void Trial::KeepNotes() {
  std::vector<Predicate>& assumes = pass_.findings_.assumes;
  for (; first_assume_ < assumes.size(); ++first_assume_) {
    // Where the region does not run, the assumption may not even be defined.
    const Predicate guarded = Implies(condition_, assumes[first_assume_]);
    if (guarded.ok()) assumes[first_assume_] = guarded;
  }
  for (; first_waived_ < pass_.findings_.waived.size(); ++first_waived_) {
    Predicate& claim = pass_.findings_.waived[first_waived_].claim;
    claim = Implies(condition_, claim);
  }
  first_warning_ = pass_.findings_.warnings.size();
}

}  // namespace dimsat::internal
