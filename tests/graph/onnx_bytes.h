// Writes ONNX messages byte by byte, so that tests can make malformed ones too. A message is its
// fields added together. The numbers are those of onnx.proto.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "dimsat/dtype.h"
#include "dimsat/graph_builder.h"

namespace dimsat::pb {

using Names = std::vector<std::string>;

inline std::string Varint(uint64_t number) {
  std::string bytes;
  for (; number >= 128; number >>= 7) bytes.push_back(static_cast<char>(number | 128));
  return bytes + static_cast<char>(number);
}
inline std::string Int(int field, int64_t number) { return Varint(field << 3) + Varint(number); }
inline std::string Bytes(int field, const std::string& contents) {
  return Varint((field << 3) | 2) + Varint(contents.size()) + contents;
}
template <typename T>
std::string Raw(const std::vector<T>& elements) {
  return {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(T)};
}
inline std::string Float(int field, float number) {
  return Varint((field << 3) | 5) + Raw<float>({number});
}

inline std::string TensorType(DType dtype, const std::vector<ExtentSpec>& dims) {
  std::string shape;
  for (const ExtentSpec& dim : dims) {
    shape += Bytes(1, dim.label.empty() ? Int(1, dim.size) : Bytes(2, dim.label));
  }
  return Bytes(1, Int(1, static_cast<int>(dtype)) + Bytes(2, shape));
}

inline std::string Tensor(const std::string& name, DType dtype, const std::vector<int64_t>& dims,
                          const std::string& data) {
  std::string tensor;
  for (const int64_t dim : dims) tensor += Int(1, dim);
  return tensor + Int(2, static_cast<int>(dtype)) + Bytes(8, name) + data;
}

// The `data` of a Tensor that is stored in another file.
inline std::string External(const std::string& location, const std::string& offset = "0") {
  return Bytes(13, Bytes(1, "location") + Bytes(2, location)) +
         Bytes(13, Bytes(1, "offset") + Bytes(2, offset)) + Int(14, 1);
}

// A field of a node.
inline std::string Attribute(const std::string& name, const std::string& value) {
  return Bytes(5, Bytes(1, name) + value);
}

// Fields of a graph. In a function a node is field 7.

inline std::string Node(const std::string& op, const Names& inputs, const Names& outputs,
                        const std::string& rest = "", int field = 1) {
  std::string node;
  for (const std::string& name : inputs) node += Bytes(1, name);
  for (const std::string& name : outputs) node += Bytes(2, name);
  return Bytes(field, node + Bytes(4, op) + rest);
}
inline std::string Declaration(int field, const std::string& name, const std::string& type) {
  return Bytes(field, Bytes(1, name) + (type.empty() ? "" : Bytes(2, type)));
}
inline std::string Input(const std::string& name, const std::string& type = "") {
  return Declaration(11, name, type);
}
inline std::string Output(const std::string& name, const std::string& type = "") {
  return Declaration(12, name, type);
}
inline std::string ValueInfo(const std::string& name, const std::string& type) {
  return Declaration(13, name, type);
}
inline std::string Initializer(const std::string& tensor) { return Bytes(5, tensor); }

// A field of a model: local.NAME(a) -> b.
inline std::string Function(const std::string& name, const std::string& body) {
  return Bytes(25, Bytes(1, name) + Bytes(4, "a") + Bytes(5, "b") + body + Bytes(10, "local"));
}

inline std::string Model(const std::string& graph, const std::string& rest = "", int version = 9) {
  return Int(1, version) + Bytes(7, graph) + Bytes(8, Int(2, 18)) + rest;
}

}  // namespace dimsat::pb
