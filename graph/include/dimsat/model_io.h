// Reads ONNX models and Paddle programs, and writes ONNX models back with their shapes.
//
// Bad input gives an error that names the place. Nothing here throws, and large weights are
// read only when they are asked for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "dimsat/graph.h"

namespace dimsat {

// A model past one of these is refused with ResourceExhausted.
inline constexpr size_t kMaxGraphSize = 10'000'000;  // Nodes, and also values.
inline constexpr int kMaxNesting = 64;  // Regions, types and function calls inside each other.
// Nodes, when each call counts as the whole body of its function.
inline constexpr int64_t kMaxExpandedSize = 10'000'000;

// Reads an ONNX model or a Paddle PIR program, whichever the file holds. External data is looked
// for only inside the folder of `path` and, if that is a link, the folder of the file it leads to.
// If the file is changed later, the graph stays valid, but its large weights give DataLoss.
absl::StatusOr<Graph> ReadModel(const std::string& path);

// Reads a serialised ModelProto. Its external data is inside `folder`, or missing if that is empty.
absl::StatusOr<Graph> ParseOnnx(std::string bytes, const std::string& folder = "");
// Reads the JSON that paddle.jit.save writes.
absl::StatusOr<Graph> ParsePaddle(std::string_view json);

// The ONNX model that `graph` was read from, with `types[id]` declared for each value. An Extent
// is written as its size, or else as its label; a tensor of unknown rank keeps its declared shape.
// Nothing is declared for a value with no element type or past the end of `types`, for one inside a
// function, or for an initializer that is neither input nor output. Nodes come out sorted. Every
// other field, known or not, is kept byte for byte.
absl::StatusOr<std::string> SerializeOnnx(const Graph& graph, std::span<const Type> types);
// The same, a piece at a time, so that the weights are never all in memory.
using ByteSink = absl::FunctionRef<absl::Status(std::string_view)>;
absl::Status StreamOnnx(const Graph& graph, std::span<const Type> types, ByteSink sink);
// The same, to a file, which is replaced in one step or not at all. If the model has external
// data and `path` is in another folder, the data files are copied there too. It is an error if one
// cannot be, unless it was missing to begin with.
absl::Status WriteOnnx(const Graph& graph, std::span<const Type> types, const std::string& path);

// For what is made from a model, such as C source. It too is replaced in one step or not at all.
absl::Status WriteTextFile(const std::string& path, std::string_view text);

// A file of external data.
struct DataFile {
  std::string_view location;  // As the model spells it.
  absl::Status status;        // NotFound if it is missing; PermissionDenied if it is out of reach.
};
std::vector<DataFile> DataFilesOf(const Graph& graph);
// A line for each that is missing, for whoever writes the model.
std::vector<std::string> MissingDataWarnings(const Graph& graph);
// Fails if there is one that a stream would leave behind.
absl::Status CheckStreamable(const Graph& graph);

}  // namespace dimsat
