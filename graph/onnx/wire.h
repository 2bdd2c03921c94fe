// The fields of onnx.proto that dimsat reads or writes.
#pragma once

#include <cstdint>

#include "onnx/protobuf.h"

namespace dimsat::onnx::wire {

namespace model {
inline constexpr uint32_t kIrVersion = Varint(1), kGraph = Bytes(7), kOpset = Bytes(8),
                          kMetadata = Bytes(14), kFunction = Bytes(25);
}
namespace opset {
inline constexpr uint32_t kDomain = Bytes(1), kVersion = Varint(2);
}
namespace graph {
inline constexpr uint32_t kNode = Bytes(1), kInitializer = Bytes(5), kInput = Bytes(11),
                          kOutput = Bytes(12), kValueInfo = Bytes(13),
                          kSparseInitializer = Bytes(15);
}
namespace function {
inline constexpr uint32_t kName = Bytes(1), kInput = Bytes(4), kOutput = Bytes(5), kNode = Bytes(7),
                          kOpset = Bytes(9), kDomain = Bytes(10), kDefault = Bytes(11),
                          kValueInfo = Bytes(12), kOverload = Bytes(13);
}
namespace node {
inline constexpr uint32_t kInput = Bytes(1), kOutput = Bytes(2), kName = Bytes(3), kOp = Bytes(4),
                          kAttribute = Bytes(5), kDomain = Bytes(7), kOverload = Bytes(8);
}
namespace attribute {
inline constexpr uint32_t kName = Bytes(1), kFloat = Fixed32(2), kInt = Varint(3),
                          kString = Bytes(4), kTensor = Bytes(5), kGraph = Bytes(6),
                          kFloats = Fixed32(7), kInts = Varint(8), kStrings = Bytes(9),
                          kTensors = Bytes(10), kGraphs = Bytes(11), kType = Bytes(14),
                          kKind = Varint(20), kReference = Bytes(21), kSparseTensor = Bytes(22);
}
namespace value_info {
inline constexpr uint32_t kName = Bytes(1), kType = Bytes(2);
}
namespace type {
inline constexpr uint32_t kTensor = Bytes(1), kSequence = Bytes(4), kMap = Bytes(5),
                          kOpaque = Bytes(7), kSparseTensor = Bytes(8), kOptional = Bytes(9);
// Inside kTensor; inside its shape; inside a dimension; inside kSequence and kOptional.
inline constexpr uint32_t kDType = Varint(1), kShape = Bytes(2), kDim = Bytes(1), kSize = Varint(1),
                          kLabel = Bytes(2), kMember = Bytes(1);
inline constexpr uint32_t kMapValues = Bytes(2);  // Inside kMap.
}  // namespace type
namespace tensor {
inline constexpr uint32_t kDims = Varint(1), kDType = Varint(2), kFloats = Fixed32(4),
                          kInt32s = Varint(5), kStrings = Bytes(6), kInt64s = Varint(7),
                          kName = Bytes(8), kRaw = Bytes(9), kDoubles = Fixed64(10),
                          kUint64s = Varint(11), kExternal = Bytes(13), kLocation = Varint(14);
// Inside kExternal.
inline constexpr uint32_t kKey = Bytes(1), kValue = Bytes(2);
}  // namespace tensor
namespace sparse {
inline constexpr uint32_t kValues = Bytes(1), kIndices = Bytes(2), kDims = Varint(3);
}

}  // namespace dimsat::onnx::wire
