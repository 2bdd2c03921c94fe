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

const Attribute* FindIn(std::span<const Attribute> attributes, std::string_view name) {
  const auto found = std::find_if(attributes.begin(), attributes.end(),
                                  [&](const Attribute& a) { return a.name == name; });
  return found != attributes.end() ? &*found : nullptr;
}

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

Pass::Pass(const Graph& graph, const OpRules* rules, Solver& solver)
    : graph_(graph),
      rules_(rules),
      built_in_(RuleTable::Of(graph.dialect)),
      solver_(solver),
      simplifier_(solver),
      values_(graph.values.size()),
      depths_(graph.values.size()) {}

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
    if (calls_.empty()) {
      Visit(node);
    } else {
      VisitInFunction(node);
    }
  }
}

std::vector<Symbolic> Pass::Enter(const Region& region, const std::vector<Symbolic>& arguments) {
  std::vector<Symbolic> results(region.results.size());
  if (depth_ == kMaxDepth) {
    status_.Update(absl::ResourceExhaustedError(
        absl::StrFormat("regions and function calls are nested more than %d deep", kMaxDepth)));
    return results;
  }
  ++depth_;
  for (size_t i = 0; i < region.arguments.size(); ++i) {
    Define(region.arguments[i], i < arguments.size() ? arguments[i] : absent_);
  }
  Run(region);
  for (size_t i = 0; i < results.size() && running(); ++i) results[i] = Read(region.results[i]);
  --depth_;
  return results;
}

void Pass::Forget(const Region& region) {
  for (const ValueId id : region.arguments) Define(id, {});
  for (const ValueId id : region.constants) Define(id, {});
  for (const Node& node : region.nodes) {
    for (const ValueId id : node.outputs) Define(id, {});
    for (const Region& inner : node.regions) Forget(inner);
  }
}

std::vector<Symbolic> Pass::TakeValues() {
  // They describe the last call only.
  for (const Function& function : graph_.functions) Forget(function.body);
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
  if (!check.claim.ok() || solver_.Proves(check.claim)) return true;
  if (solver_.Proves(!check.claim)) {
    findings_.failure = std::move(check);
    return false;
  }
  check.claim = solver_.Simplify(check.claim);
  Assume(check.claim);
  findings_.checks.push_back(std::move(check));
  return true;
}

std::string Pass::NameOf(const Node& node) const {
  std::string name;
  for (const Call& call : calls_) {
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

void Pass::VisitInFunction(const Node& node) {
  const Call call = calls_.back();
  std::vector<Attribute> attributes;
  for (const Attribute& attribute : node.attributes) {
    const Attribute* source = &attribute;
    if (const auto* reference = std::get_if<Attribute::Reference>(&attribute.value)) {
      source = call.node->Find(reference->name);
      if (source == nullptr) source = FindIn(call.function->defaults, reference->name);
    }
    if (source != nullptr) attributes.push_back({attribute.name, source->value});
  }
  Node resolved = node;
  resolved.attributes = attributes;
  Visit(resolved);
}

void Pass::Visit(const Node& node) {
  ++visits_;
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
  if (graph_.dialect == Dialect::kPaddle && node.op.ends_with('_') && node.output(0) != kAbsent) {
    const ValueId changed = node.input(static_cast<size_t>(paddle::InPlaceOperand(node)));
    const ValueId result = node.output(0);
    if (changed != kAbsent) Overwrite(changed, result, values_[static_cast<size_t>(result)]);
  }
}

bool Pass::Dispatch(Op& op) {
  const Node& node = op.node();
  std::string qualified;
  std::string_view name = node.op;
  if (!node.domain.empty()) name = qualified = RuleName(node);

  if (const OpRule* rule = rules_ != nullptr ? rules_->Find(name) : nullptr) {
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
  std::vector<Symbolic> arguments;
  arguments.reserve(node.inputs.size());
  for (const ValueId id : node.inputs) arguments.push_back(Read(id));
  calls_.push_back({&node, &function});
  std::vector<Symbolic> results = Enter(function.body, arguments);
  calls_.pop_back();
  for (size_t i = 0; i < results.size(); ++i) op.Set(static_cast<int>(i), std::move(results[i]));
}

void Pass::Conclude(const Op& op, bool has_rule) {
  const Node& node = op.node();
  if (op.state_ == Op::State::kMalformed) {
    status_.Update(absl::InvalidArgumentError(
        absl::StrFormat("node %s (%s) is malformed: %s", NameOf(node), node.op, op.problem_)));
  }
  for (const ValueId id : node.outputs) {
    if (id == kAbsent) continue;
    const Symbolic& value = values_[static_cast<size_t>(id)];
    if (!running()) {
      Define(id, {});
      continue;
    }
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
      Shape shape;
      for (const Extent& extent : declared.dims) {
        const bool known = trust_declared_ && extent.size >= 0;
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
  first_warning_ = pass_.findings_.warnings.size();
}

}  // namespace dimsat::internal
