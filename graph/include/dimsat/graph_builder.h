// Makes a Graph by hand, for tests and for callers with an IR of their own.
//
//   GraphBuilder b(Dialect::kOnnx, /*opset=*/18);
//   ValueId x = b.Input("x", DType::kFloat32, {"n", 3, "h"});
//   ValueId y = b.Op("Reshape", {x, b.Ints({0, -1})});
//   ValueId z = b.Op("Concat", {y, y}, {{"axis", 1}});
//   Graph graph = std::move(b).Finish({z});
//
// Nodes, inputs and constants go to the innermost open region:
//
//   b.BeginRegion("then_branch");
//   Region yes = b.EndRegion({b.Op("Relu", {x})});
//   ...
//   ValueId joined = b.Ops("If", {condition}, 1, {}, {yes, no})[0];
//
// The builder copies all text and lists that it is given. Ids and regions must come from it.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "dimsat/graph.h"

namespace dimsat {

// A size or a label. -1 is an axis with neither.
struct ExtentSpec {
  template <std::integral T>
  ExtentSpec(T number) : size(static_cast<int64_t>(number)) {}
  ExtentSpec(const char* text) : label(text) {}
  ExtentSpec(std::string text) : label(std::move(text)) {}

  int64_t size = -1;
  std::string label;
};

// {"axis", 1}, {"epsilon", 1e-5}, {"mode", "edge"}, {"pads", {1, 1}},
// {"scales", std::vector{2.0, 2.0}}, {"value", b.MakeConstant(...)}
struct AttributeSpec {
  using Payload =
      std::variant<int64_t, double, std::string, std::vector<int64_t>, std::vector<double>,
                   std::vector<std::string>, const Constant*, Type, Attribute::Reference>;

  AttributeSpec(std::string key, Payload payload)
      : name(std::move(key)), value(std::move(payload)) {}
  AttributeSpec(std::string key, std::initializer_list<int64_t> list)
      : name(std::move(key)), value(std::vector<int64_t>(list)) {}

  std::string name;
  Payload value;
};

class GraphBuilder {
 public:
  // `opset` is the version of ONNX's default domain. Other domains are at version 1.
  explicit GraphBuilder(Dialect dialect = Dialect::kOnnx, int opset = 21);

  Type TensorType(DType dtype, const std::vector<ExtentSpec>& dims);
  // A sequence, a tuple or an optional.
  Type ContainerType(Type::Kind kind, const std::vector<Type>& members);

  // `elements` are converted to `dtype`: bool, an integer of 8 bits or more, float32 or float64.
  // With another type or a wrong count, reading the constant fails.
  const Constant* MakeConstant(DType dtype, const std::vector<int64_t>& dims,
                               const std::vector<double>& elements);
  // `bytes` are laid out as Constant::Bytes gives them. With none, the elements are missing.
  const Constant* MakeRawConstant(DType dtype, const std::vector<int64_t>& dims,
                                  std::span<const std::byte> bytes = {});

  // An argument of the open region. With `fallback`, it is an input that has a default.
  ValueId Input(std::string_view name, const Type& type = {}, const Constant* fallback = nullptr);
  ValueId Input(std::string_view name, DType dtype, const std::vector<ExtentSpec>& dims);

  ValueId Initializer(const Constant* constant);
  ValueId Int(int64_t scalar);
  ValueId Ints(const std::vector<int64_t>& elements);
  ValueId Floats(const std::vector<double>& elements);  // float32

  // Adds a node. A domain goes before the last dot of `op`, as in "com.microsoft.Attention" or
  // "builtin.combine"; a Paddle op without one is in pd_op. Results are named `%ID`.
  std::vector<ValueId> Ops(std::string_view op, const std::vector<ValueId>& inputs, size_t results,
                           const std::vector<AttributeSpec>& attributes = {},
                           const std::vector<Region>& regions = {});
  ValueId Op(std::string_view op, const std::vector<ValueId>& inputs,
             const std::vector<AttributeSpec>& attributes = {});

  // Both return `value`.
  ValueId Rename(ValueId value, std::string_view name);
  ValueId Declare(ValueId value, const Type& type);

  void BeginRegion(std::string_view name = "");
  Region EndRegion(const std::vector<ValueId>& results);
  // Nodes added later whose op is `op` call `body`, which must use no outer values.
  void DefineFunction(std::string_view op, const Region& body,
                      const std::vector<AttributeSpec>& defaults = {});

  Graph Finish(const std::vector<ValueId>& results) &&;

 private:
  struct OpenRegion {
    std::string_view name;
    std::vector<ValueId> arguments;
    std::vector<ValueId> constants;
    std::vector<Node> nodes;
  };

  ValueId AddValue(const Type& type, const Constant* constant);
  std::span<const Attribute> Keep(const std::vector<AttributeSpec>& attributes);

  std::shared_ptr<internal::Arena> arena_;
  Graph graph_;
  std::vector<OpenRegion> open_;
};

}  // namespace dimsat
