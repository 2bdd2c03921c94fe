// What a shape rule sees of one node. A rule states its requirements, then its results:
//
//   void MatVec(Op& op) {
//     const Shape matrix = op.ShapeOf(0, /*rank=*/2);
//     op.RequireEqual(matrix[1], op.ShapeOf(1, 1)[0], "the inner dimensions agree");
//     op.Return({matrix[0]});
//   }
//
// No call returns an error or reads out of range. The first that cannot do its job stops the op
// and hands back a harmless stand-in; later requirements are ignored, and of later results only
// the element types are kept. An op stops in one of three ways:
//
//   malformed  a missing operand or a senseless attribute: Infer fails and names the node
//   conflict   no input size can work: Infer reports it
//   gave up    too little is known: the results have an unknown rank
//
// So a rule has to test ok() only before work whose cost or safety rests on an earlier check.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dimsat/dim.h"
#include "dimsat/graph.h"
#include "dimsat/shape.h"
#include "dimsat/symbolic.h"

namespace dimsat {

namespace internal {
struct Context;
class Walker;
}  // namespace internal

class Op {
 public:
  Op(internal::Context& context, const Node& node) : context_(context), node_(node) {}
  Op(const Op&) = delete;
  Op& operator=(const Op&) = delete;

  // References to a calling node's attributes are already resolved.
  const Node& node() const { return node_; }
  int opset() const { return node_.opset; }
  Runtime runtime() const;
  int input_count() const { return static_cast<int>(node_.inputs.size()); }
  int output_count() const { return static_cast<int>(node_.outputs.size()); }
  bool ok() const { return state_ == State::kRunning; }

  // Operands. All but Has and Type find the op malformed if operand `i` is absent.

  bool Has(int i) const;
  DType Type(int i) const;
  const Symbolic& Input(int i);
  // Gives up on an unknown rank.
  const Shape& ShapeOf(int i);
  // Requires that rank and always has it: an operand of unknown rank gets fresh symbols.
  Shape ShapeOf(int i, int64_t rank);
  // Requires at least that rank.
  const Shape& ShapeOfAtLeast(int i, int64_t rank);
  // The items of a list. Gives up unless its length is a constant.
  std::vector<Symbolic> Items(int i);

  // The elements of a small tensor, or of a list of them, in order. Gives up if even their number
  // is unknown.
  std::vector<Element> Elements(int i);
  // The same, with a fresh symbol for each that is not a known integer.
  Shape Integers(int i);
  // The same for extents: each is required to be at least 0.
  Shape Sizes(int i);
  // Integers of an operand that has one element.
  Dim Integer(int i);
  // Nothing if the operand is absent, or if any element is not a constant. These never give up.
  std::optional<std::vector<int64_t>> Constants(int i);
  std::optional<int64_t> Constant(int i);
  std::optional<std::vector<double>> Numbers(int i);

  // Attributes. With no fallback, a missing one makes the op malformed.

  int64_t Int(std::string_view name);
  int64_t Int(std::string_view name, int64_t fallback) const { return node_.Int(name, fallback); }
  bool Flag(std::string_view name, bool fallback = false) const;
  // Checked to be at least 1, and always so.
  int64_t Positive(std::string_view name, std::optional<int64_t> fallback = std::nullopt);
  std::string_view String(std::string_view name, std::string_view fallback = "") const {
    return node_.String(name, fallback);
  }
  // Empty if missing.
  std::vector<int64_t> Ints(std::string_view name) const;
  // Always `count` long. A missing or empty one is filled with `fallback`.
  std::vector<int64_t> Ints(std::string_view name, int64_t count, int64_t fallback);
  // Reads ONNX's number or Paddle's name.
  DType TypeAttribute(std::string_view name, DType fallback = DType::kUnknown) const;
  // `axis` counted from 0. Requires -rank <= axis < rank, and gives 0 otherwise.
  int64_t Axis(int64_t axis, int64_t rank);
  // The same for several, which must differ. Empty on failure.
  std::vector<int64_t> Axes(std::span<const int64_t> axes, int64_t rank);

  // Requirements. `what` reads as a statement that should be true: "the channels agree".

  // A conflict if refuted. If undecided, it is recorded and assumed from here on.
  void Require(const Predicate& claim, std::string_view what);
  // These also let a failure show both sides. RequireEqual returns the simpler one.
  Dim RequireEqual(const Dim& a, const Dim& b, std::string_view what);
  Shape RequireSame(const Shape& a, const Shape& b, std::string_view what);
  void RequireAtMost(const Dim& low, const Dim& high, std::string_view what);
  void RequireRelation(const Predicate& claim, const Dim& left, const Dim& right,
                       std::string_view what);
  // The op is malformed unless `holds`. Returns ok().
  bool Check(bool holds, std::string_view what);
  // With a reason, it also warns.
  void GiveUp(std::string_view reason = "");
  void Warn(std::string_view text);
  // Something that the model does not need, but that the results rest on. It is reported. For a
  // model that is to be written nothing may be assumed, and the op gives up instead.
  void Assume(const Predicate& fact);
  // The same, for a rule that has something weaker to say: false where Assume would give up.
  bool TryAssume(const Predicate& fact);

  // The solver, under all that is known at this node.

  bool Proves(const Predicate& claim);
  // Whichever of `claim` and its negation is proved.
  std::optional<bool> Decide(const Predicate& claim);
  Dim Simplify(const Dim& dim);
  // Select, less the branch that cannot be taken.
  Dim Choose(const Predicate& condition, const Dim& if_true, const Dim& if_false);
  // A symbol for a size that depends on what the operands hold, within inclusive bounds. If the
  // input sizes would settle that, had it been followed, its origin is kUnknown.
  Dim Fresh(const Dim& min = 0, const Dim& max = NoDim());
  // The same for an integer that may be negative.
  Dim FreshSigned();
  // A symbol for a size that the rule cannot work out.
  Dim Unknown(const Dim& min = 0, const Dim& max = NoDim());
  // One item of which `typical` is true, with a fresh symbol for each NoDim().
  Symbolic Instantiate(const Symbolic& typical);

  // Results. One that the node lacks is ignored; one that is never set falls back on its
  // declaration. A Dim that is not ok() becomes an Unknown().

  void Set(int i, Symbolic value);
  // With no type given, that of operand 0.
  void Set(int i, Shape shape) { Set(i, Type(0), std::move(shape)); }
  void Set(int i, DType dtype, Shape shape) { Set(i, Symbolic::Tensor(dtype, std::move(shape))); }
  void SetAll(std::vector<Symbolic> values);
  void Return(Symbolic value) { Set(0, std::move(value)); }
  void Return(Shape shape) { Set(0, std::move(shape)); }
  void Return(DType dtype, Shape shape) { Set(0, dtype, std::move(shape)); }
  // What has been set so far.
  const Symbolic& Output(int i) const;
  // What the model says of result `i`.
  const dimsat::Type& Declared(int i) const;
  // For an op that changes operand `i` in place: later uses of that operand, or of result 0,
  // which is the same object, see `value`.
  void Overwrite(int i, Symbolic value);
  // Requirements and results from a line of signature, such as "[m, k], [k] -> [m]".
  void Apply(std::string_view signature);

  internal::Context& context() const { return context_; }

 private:
  friend class internal::Walker;
  enum class State : uint8_t { kRunning, kGaveUp, kConflict, kMalformed };

  const Symbolic& Peek(int i) const;
  void Stop(State state, std::string problem);

  internal::Context& context_;
  const Node& node_;
  State state_ = State::kRunning;
  std::string problem_;
};

std::optional<int64_t> ConstantOf(Op& op, const Element& element);
// Whether `dim >= bound` is proved.
bool AtLeast(Op& op, const Dim& dim, int64_t bound);
// That some extent is 0. It leaves out those that cannot be.
Predicate IsEmpty(Op& op, const Shape& shape);

}  // namespace dimsat
