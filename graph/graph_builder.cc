#include "dimsat/graph_builder.h"

#include <algorithm>
#include <bit>
#include <type_traits>
#include <utility>

#include "arena.h"
#include "constant_source.h"

namespace dimsat {
namespace {

uint64_t EncodeElement(DType dtype, double element) {
  if (dtype == DType::kFloat64) return std::bit_cast<uint64_t>(element);
  if (dtype == DType::kFloat32) return std::bit_cast<uint32_t>(static_cast<float>(element));
  // INT64_MAX, the usual end of a slice, arrives rounded up to 2^63.
  if (element >= 0x1p63) return INT64_MAX;
  return static_cast<uint64_t>(element > -0x1p63 ? static_cast<int64_t>(element) : INT64_MIN);
}

// Splits "com.microsoft.Attention" into its domain and its name.
std::pair<std::string_view, std::string_view> SplitOp(Dialect dialect, std::string_view op) {
  const size_t dot = op.rfind('.');
  if (dot == std::string_view::npos) return {dialect == Dialect::kPaddle ? "pd_op" : "", op};
  return {op.substr(0, dot), op.substr(dot + 1)};
}

}  // namespace

GraphBuilder::GraphBuilder(Dialect dialect, int opset)
    : arena_(std::make_shared<internal::Arena>()), open_(1) {
  graph_.dialect = dialect;
  graph_.arena = arena_;
  if (dialect == Dialect::kOnnx) graph_.opsets.push_back({.version = opset});
}

Type GraphBuilder::TensorType(DType dtype, const std::vector<ExtentSpec>& dims) {
  const std::span<Extent> extents = arena_->Array<Extent>(dims.size());
  for (size_t i = 0; i < dims.size(); ++i) {
    extents[i] = {std::max<int64_t>(dims[i].size, -1), arena_->Text(dims[i].label)};
  }
  return {.kind = Type::Kind::kTensor, .dtype = dtype, .ranked = true, .dims = extents};
}

Type GraphBuilder::ContainerType(Type::Kind kind, const std::vector<Type>& members) {
  return {.kind = kind, .members = arena_->Copy(members)};
}

const Constant* GraphBuilder::MakeConstant(DType dtype, const std::vector<int64_t>& dims,
                                           const std::vector<double>& elements) {
  const bool supported = IsInteger(dtype) || dtype == DType::kBool || dtype == DType::kFloat32 ||
                         dtype == DType::kFloat64;
  const int width = supported ? BitWidth(dtype) / 8 : 0;
  std::vector<std::byte> bytes;
  for (const double element : elements) {
    const uint64_t bits = EncodeElement(dtype, element);
    for (int i = 0; i < width; ++i) bytes.push_back(static_cast<std::byte>(bits >> (8 * i)));
  }
  return MakeRawConstant(dtype, dims, bytes);
}

const Constant* GraphBuilder::MakeRawConstant(DType dtype, const std::vector<int64_t>& dims,
                                              std::span<const std::byte> bytes) {
  const std::string_view data(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return arena_->New(Constant{dtype, arena_->Copy(dims),
                              arena_->New(internal::ConstantSource{.data = arena_->Text(data)})});
}

ValueId GraphBuilder::AddValue(const Type& type, const Constant* constant) {
  const auto id = static_cast<ValueId>(graph_.values.size());
  const std::string name = std::string("%").append(std::to_string(id));
  graph_.values.push_back({.name = arena_->Text(name), .declared = type, .constant = constant});
  return id;
}

ValueId GraphBuilder::Input(std::string_view name, const Type& type, const Constant* fallback) {
  return open_.back().arguments.emplace_back(Rename(AddValue(type, fallback), name));
}

ValueId GraphBuilder::Input(std::string_view name, DType dtype,
                            const std::vector<ExtentSpec>& dims) {
  return Input(name, TensorType(dtype, dims));
}

ValueId GraphBuilder::Initializer(const Constant* constant) {
  return open_.back().constants.emplace_back(AddValue({}, constant));
}

ValueId GraphBuilder::Int(int64_t scalar) {
  return Initializer(MakeRawConstant(DType::kInt64, {}, std::as_bytes(std::span(&scalar, 1))));
}

ValueId GraphBuilder::Ints(const std::vector<int64_t>& elements) {
  return Initializer(
      MakeRawConstant(DType::kInt64, {std::ssize(elements)}, std::as_bytes(std::span(elements))));
}

ValueId GraphBuilder::Floats(const std::vector<double>& elements) {
  return Initializer(MakeConstant(DType::kFloat32, {std::ssize(elements)}, elements));
}

std::span<const Attribute> GraphBuilder::Keep(const std::vector<AttributeSpec>& attributes) {
  const auto keep = [this]<typename T>(const T& payload) -> decltype(Attribute::value) {
    if constexpr (std::is_same_v<T, std::string>) {
      return arena_->Text(payload);
    } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
      const auto texts = arena_->Array<std::string_view>(payload.size());
      for (size_t i = 0; i < texts.size(); ++i) texts[i] = arena_->Text(payload[i]);
      return texts;
    } else if constexpr (requires { payload.size(); }) {
      return arena_->Copy(payload);
    } else if constexpr (std::is_same_v<T, Type>) {
      return arena_->New(payload);
    } else if constexpr (std::is_same_v<T, Attribute::Reference>) {
      return Attribute::Reference{arena_->Text(payload.name)};
    } else {
      return payload;
    }
  };
  const std::span<Attribute> kept = arena_->Array<Attribute>(attributes.size());
  for (size_t i = 0; i < kept.size(); ++i) {
    kept[i] = {arena_->Text(attributes[i].name), std::visit(keep, attributes[i].value)};
  }
  return kept;
}

std::vector<ValueId> GraphBuilder::Ops(std::string_view op, const std::vector<ValueId>& inputs,
                                       size_t results, const std::vector<AttributeSpec>& attributes,
                                       const std::vector<Region>& regions) {
  std::vector<ValueId> outputs(results);
  for (ValueId& output : outputs) output = AddValue({}, nullptr);
  const auto [domain, name] = SplitOp(graph_.dialect, arena_->Text(op));
  Node node{.domain = domain,
            .op = name,
            .inputs = arena_->Copy(inputs),
            .outputs = arena_->Copy(outputs),
            .attributes = Keep(attributes),
            .regions = arena_->Copy(regions)};
  if (graph_.dialect == Dialect::kOnnx) {
    auto opset = std::ranges::find(graph_.opsets, node.domain, &Opset::domain);
    if (opset == graph_.opsets.end()) opset = graph_.opsets.insert(opset, {node.domain, 1});
    node.opset = opset->version;
  }
  for (int32_t i = 0; const Function& function : graph_.functions) {
    if (function.domain == node.domain && function.name == node.op) node.function = i;
    ++i;
  }
  open_.back().nodes.push_back(node);
  return outputs;
}

ValueId GraphBuilder::Op(std::string_view op, const std::vector<ValueId>& inputs,
                         const std::vector<AttributeSpec>& attributes) {
  return Ops(op, inputs, 1, attributes).front();
}

ValueId GraphBuilder::Rename(ValueId value, std::string_view name) {
  graph_.values[value].name = arena_->Text(name);
  return value;
}

ValueId GraphBuilder::Declare(ValueId value, const Type& type) {
  graph_.values[value].declared = type;
  return value;
}

void GraphBuilder::BeginRegion(std::string_view name) { open_.push_back({arena_->Text(name)}); }

Region GraphBuilder::EndRegion(const std::vector<ValueId>& results) {
  const OpenRegion open = std::exchange(open_.back(), {});
  if (open_.size() > 1) open_.pop_back();
  return {.name = open.name,
          .arguments = arena_->Copy(open.arguments),
          .constants = arena_->Copy(open.constants),
          .nodes = arena_->Copy(open.nodes),
          .results = arena_->Copy(results)};
}

void GraphBuilder::DefineFunction(std::string_view op, const Region& body,
                                  const std::vector<AttributeSpec>& defaults) {
  const auto [domain, name] = SplitOp(graph_.dialect, arena_->Text(op));
  graph_.functions.push_back({domain, name, Keep(defaults), body});
}

Graph GraphBuilder::Finish(const std::vector<ValueId>& results) && {
  graph_.main = EndRegion(results);
  return std::move(graph_);
}

}  // namespace dimsat
