// What a kernel's adapter sees of one node. As with tensors, failure is sticky: an accessor that
// cannot do its job stops the machine and hands back a harmless stand-in.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "dimsat/graph.h"
#include "tensor/elementwise.h"
#include "tensor/tensor.h"

namespace dimsat::runtime {

// An ONNX sequence; a Paddle vector or tensor array.
struct List {
  std::vector<Tensor> items;
  DType dtype = DType::kUnknown;  // For when there are no items.
};

// Stands for a result of a node that was skipped.
struct Skipped {};

// The first alternative is an absent operand.
using Datum = std::variant<std::monostate, Tensor, List, Skipped>;

class Call {
 public:
  Call(Machine& machine, const Node& node, std::vector<Datum> operands,
       Runtime runtime = Runtime::kOnnxRuntime)
      : machine_(machine), node_(node), operands_(std::move(operands)), runtime_(runtime) {}

  Machine& machine() const { return machine_; }
  const Node& node() const { return node_; }
  bool ok() const { return machine_.ok(); }
  bool Require(bool holds, std::string_view what) const { return machine_.Require(holds, what); }
  // Whether to side with onnxruntime where it departs from ONNX's specification.
  bool as_onnxruntime() const { return runtime_ == Runtime::kOnnxRuntime; }
  bool RequireInOnnxRuntime(bool holds, std::string_view what) const {
    return Require(holds || !as_onnxruntime(), what);
  }
  // For what the op allows but this kernel does not do.
  bool Supports(bool holds, std::string_view what) const {
    return machine_.Require(holds, what, absl::StatusCode::kUnimplemented);
  }

  const std::vector<Datum>& operands() const { return operands_; }
  bool Has(size_t i) const { return i < operands_.size() && operands_[i].index() != 0; }
  Datum Operand(size_t i) const;
  Tensor operator[](size_t i) const;
  // Both give at least one tensor.
  std::vector<Tensor> All() const;
  std::vector<Tensor> Parts(size_t i) const;
  List Items(size_t i) const;

  // The elements of a tensor, or of a list of them. Empty if the operand is absent.
  std::vector<int64_t> Ints(size_t i) const;
  std::vector<double> Floats(size_t i) const;
  // The same, of an operand that has to be a vector.
  std::vector<int64_t> Vector(size_t i) const;
  // Operand `i` as a scalar, which it may be but for one axis of extent 1.
  Tensor Scalar(size_t i) const;
  // Of an operand that has one element.
  int64_t Int(size_t i) const;
  double Float(size_t i) const;

  // Attributes.
  int64_t Int(std::string_view name, int64_t fallback) const { return node_.Int(name, fallback); }
  double Float(std::string_view name, double fallback) const { return node_.Float(name, fallback); }
  bool Flag(std::string_view name, bool fallback = false) const;
  // Empty if missing.
  std::vector<int64_t> Ints(std::string_view name) const;
  // Reads ONNX's number or Paddle's name.
  DType Type(std::string_view name, DType fallback) const;

  // The meaning of a string attribute. A missing one is the first choice.
  template <typename T>
  T Choose(std::string_view name,
           std::initializer_list<std::pair<std::string_view, T>> choices) const {
    const std::string_view given = node_.String(name, choices.begin()->first);
    for (const auto& [spelling, meaning] : choices) {
      if (spelling == given) return meaning;
    }
    Unknown(name, given);
    return choices.begin()->second;
  }

  bool Wants(size_t result) const { return node_.output(result) != kAbsent; }
  void Return(Datum result) { results_.push_back(std::move(result)); }
  void ReturnAll(const std::vector<Tensor>& results);
  std::vector<Datum>& results() { return results_; }

 private:
  void Unknown(std::string_view attribute, std::string_view value) const;
  std::vector<Tensor> Pieces(size_t i) const;

  Machine& machine_;
  const Node& node_;
  std::vector<Datum> operands_;
  Runtime runtime_;
  std::vector<Datum> results_;
};

// An op as a dialect spells it, and the function that says it in tensors. In ONNX, a domain other
// than the standard's goes before the name.
struct Adapter {
  std::string_view op;
  void (*run)(Call&);
};

using Adapters = std::span<const Adapter>;

Tensor Load(Machine& machine, const Constant& constant);

// Adapters that both dialects have many of.

inline void Forward(Call& c) { c.Return(c.Operand(0)); }

template <Fn kFn>
void Unary(Call& c) {
  c.Return(Map(kFn, {c[0]}));
}

template <Fn kFn>
void Binary(Call& c) {
  c.Return(Map(kFn, {c[0], c[1]}));
}

// A function of operand 0 with two constant parameters.
void Activate(Call& c, Fn fn, double b, double c_value = 0);
void Where(Call& c);
void IsInfinite(Call& c);
GridSampling::Outside GridPadding(const Call& c);
// start, end, step.
Tensor Arange(Call& c, DType dtype);

}  // namespace dimsat::runtime
