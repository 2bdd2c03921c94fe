// One graph type for ONNX models and Paddle programs.
//
//   DIMSAT_ASSIGN_OR_RETURN(const Graph graph, ReadModel("unet.onnx"));
//   for (const Node& node : graph.main.nodes) {
//     if (node.op == "Concat") Use(node.Int("axis", 0), graph.values[node.inputs[0]].name);
//   }
//
// Everything but Graph itself is a view, cheap to copy and valid while the Graph lives, moved or
// not. A const Graph may be shared by threads. model_io.h reads one; graph_builder.h makes one.
//
// Readers and the builder guarantee that each id is kAbsent or indexes Graph::values, that each
// value is defined once, and that a region's nodes come after whatever they use, the uses inside
// their own regions included. They do not check a node against the definition of its op.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/dtype.h"

namespace dimsat {

namespace internal {
class Arena;
class ConstantSource;
}  // namespace internal

enum class Dialect : uint8_t { kOnnx, kPaddle };

// Whose reading of an ONNX op counts, where onnxruntime's CPU kernel departs from the
// specification.
enum class Runtime : uint8_t { kOnnxRuntime, kSpec };

// An index into Graph::values, unique over all regions and functions.
using ValueId = int32_t;
// An omitted optional operand or result. It keeps its position.
inline constexpr ValueId kAbsent = -1;

// One axis of a declared shape.
struct Extent {
  int64_t size = -1;       // -1 unless the model gives a number that is at least 0.
  std::string_view label;  // The model's own text, whatever it is; may be empty.
};

// What a model says of a value. It may be partial, stale or false.
struct Type {
  enum class Kind : uint8_t {
    kUnknown,
    kTensor,
    kSequence,  // Any number of members[0]: an ONNX sequence or a Paddle tensor array.
    kTuple,     // Exactly `members`: Paddle's vector type.
    kOptional,  // members[0] or nothing.
    kOpaque,    // A map, a sparse tensor, a Paddle stack and the like.
  };

  Kind kind = Kind::kUnknown;
  DType dtype = DType::kUnknown;
  bool ranked = false;  // Whether `dims` is given.
  std::span<const Extent> dims;
  std::span<const Type> members;
  DType map_values = DType::kUnknown;  // For an ONNX map.
};

// A tensor stored with the model. Its elements are not touched until asked for.
struct Constant {
  DType dtype = DType::kUnknown;
  std::span<const int64_t> dims;  // None is negative, and their product is below 2^56.
  const internal::ConstantSource* source = nullptr;

  int64_t element_count() const;

  // All elements: row-major, little-endian, packed if narrower than a byte, and NOT aligned.
  // NotFound if the model comes without them (Paddle parameters, a missing weight file); another
  // error if they are malformed or lie outside the model's folder.
  absl::StatusOr<std::span<const std::byte>> Bytes() const;
  // For integer and bool tensors. Fails on a uint64 beyond 63 bits.
  absl::StatusOr<std::vector<int64_t>> Ints() const;
  // For those, and for floats of 16 bits or more.
  absl::StatusOr<std::vector<double>> Floats() const;
  absl::StatusOr<std::vector<std::string_view>> Strings() const;
};

struct Attribute {
  // Inside a function: stands for the calling node's attribute of this name.
  struct Reference {
    std::string_view name;
  };

  std::string_view name;
  // Bools are integers. A Paddle dtype, layout or tensor name is a string, and a Paddle scalar is
  // its number. Kinds that say nothing of shapes or values, such as a place, are monostate.
  std::variant<std::monostate, int64_t, double, std::string_view, std::span<const int64_t>,
               std::span<const double>, std::span<const std::string_view>, const Constant*,
               const Type*, Reference>
      value;
};

struct Node;

// A list of nodes: the model, a branch, a loop body or a function body. Its nodes and results may
// use the values of the regions around it.
struct Region {
  std::string_view name;  // In ONNX, the attribute that holds it.
  // For the model: its inputs, which in Paddle are the results of the `data` ops. An argument
  // whose Value has a constant is an input with a default, which the caller may replace.
  std::span<const ValueId> arguments;
  // ONNX's other initializers, and Paddle's parameters.
  std::span<const ValueId> constants;
  std::span<const Node> nodes;
  // In Paddle: the operands of `yield`, which is not kept as a node, or the results of `fetch`.
  std::span<const ValueId> results;
};

struct Node {
  // ONNX: empty for the default domain, else as written. Paddle: "pd_op", "builtin", "cf", ...
  std::string_view domain;
  std::string_view op;    // "Conv", "batch_norm_"
  std::string_view name;  // May be empty, and need not be unique.
  std::span<const ValueId> inputs;
  std::span<const ValueId> outputs;
  std::span<const Attribute> attributes;
  // A conditional has its true branch first.
  std::span<const Region> regions;
  // The version of `domain` that the model, or the function around the node, imports; else 0.
  // In Paddle, the version of the file's format.
  int32_t opset = 0;
  // The index in Graph::functions of the function that the node calls, or -1.
  int32_t function = -1;

  // kAbsent past the end.
  ValueId input(size_t i) const { return i < inputs.size() ? inputs[i] : kAbsent; }
  ValueId output(size_t i) const { return i < outputs.size() ? outputs[i] : kAbsent; }

  // Text that two nodes share only if they do the same to their operands.
  std::string Fingerprint() const;

  const Attribute* Find(std::string_view attribute) const;
  // An attribute of another kind counts as missing, except that Float and Floats take integers,
  // and that an empty list is a list of any kind.
  std::optional<int64_t> Int(std::string_view attribute) const;
  std::optional<double> Float(std::string_view attribute) const;
  std::optional<std::string_view> String(std::string_view attribute) const;
  std::optional<std::span<const int64_t>> Ints(std::string_view attribute) const;
  std::optional<std::vector<double>> Floats(std::string_view attribute) const;
  std::optional<std::span<const std::string_view>> Strings(std::string_view attribute) const;
  const Constant* Tensor(std::string_view attribute) const;

  int64_t Int(std::string_view attribute, int64_t fallback) const {
    return Int(attribute).value_or(fallback);
  }
  double Float(std::string_view attribute, double fallback) const {
    return Float(attribute).value_or(fallback);
  }
  std::string_view String(std::string_view attribute, std::string_view fallback) const {
    return String(attribute).value_or(fallback);
  }
};

struct Value {
  // The ONNX name, which is unique within its region only, or `%ID` in a Paddle program.
  std::string_view name;
  // Paddle's name for an input, output or parameter; else empty.
  std::string_view alias;
  Type declared;
  const Constant* constant = nullptr;
};

// An ONNX local function. It uses no outer values, and never calls itself, even through others.
struct Function {
  std::string_view domain;
  std::string_view name;
  std::span<const Attribute> defaults;
  Region body;
  std::span<const Region> default_regions;  // Those of the defaults that are graphs.
};

struct Opset {
  std::string_view domain;  // Empty for ONNX's default domain.
  int32_t version = 0;
};

struct Graph {
  Dialect dialect = Dialect::kOnnx;
  int64_t version = 0;  // ONNX's IR version, or Paddle's format version.
  std::vector<Opset> opsets;
  std::vector<Value> values;
  Region main;
  std::vector<Function> functions;
  // Owns all that the views refer to. Copies of a Graph share it.
  std::shared_ptr<const internal::Arena> arena;

  // The node's name, or if it has none, that of its first result, or else its op.
  std::string_view NameOf(const Node& node) const;
};

}  // namespace dimsat
