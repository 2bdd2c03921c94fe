// Runs a graph with real kernels. It works out every extent from the concrete operands and shares
// no code with shape inference, which is what lets it bear witness to the rules.
//
//   DIMSAT_ASSIGN_OR_RETURN(Executor executor, Executor::Create(graph));
//   DIMSAT_ASSIGN_OR_RETURN(const std::vector<Data> results,
//                           executor.Run({Data::FromFloats(DType::kFloat32, {2}, {0.5, -1})}));
//   results[0].Floats();
//
// It computes in bool, the integers of 4 to 64 bits, and the floats of 16 to 64 bits. An Executor
// belongs to one thread at a time; separate ones share nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/device.h"
#include "dimsat/graph.h"

namespace dimsat {

// A concrete value in host memory.
struct Data {
  enum class Kind : uint8_t { kAbsent, kTensor, kList };

  // Convert `elements` to `dtype`. Executor::Run checks that their number fits `dims`.
  static Data FromFloats(DType dtype, std::vector<int64_t> dims,
                         const std::vector<double>& elements);
  static Data FromInts(DType dtype, std::vector<int64_t> dims,
                       const std::vector<int64_t>& elements);

  // The elements, converted.
  std::vector<double> Floats() const;
  std::vector<int64_t> Ints() const;
  // Without the elements: `float32[2, 3]`, `list(int64[], int64[4])` or `absent`.
  std::string ToString() const;

  Kind kind = Kind::kAbsent;
  DType dtype = DType::kUnknown;
  std::vector<int64_t> dims;
  std::vector<std::byte> bytes;  // Row-major. An integer of 4 bits has a byte to itself.
  std::vector<Data> members;     // Of a list.
  // Paddle's LoD, which `gru` reads: where each sequence starts along the first axis, and where the
  // last ends. Empty for one sequence. Results with the same first extent inherit it.
  std::vector<int64_t> offsets;
};

// Follows a run, inside branches, loop bodies and functions too.
class Observer {
 public:
  virtual ~Observer() = default;

  // Whether OnValue needs the bytes of a value, which may have to come from the device.
  virtual bool WantsElements(ValueId /*value*/) { return false; }
  // `node` produced the value, or is null for an argument of a region.
  virtual void OnValue(const Node* /*node*/, ValueId /*value*/, const Data& /*data*/) {}
  // Around each run of a region, the main one included.
  virtual void OnEnter(const Region& /*region*/) {}
  virtual void OnLeave(const Region& /*region*/) {}
  // Called after the node's OnValue calls, with a status as described at Executor::Run. A failure
  // inside a region is told for the innermost node first. Returning false cancels the run.
  virtual bool OnNode(const Node& /*node*/, const absl::Status& /*status*/) { return true; }
};

struct ExecutorOptions {
  Device device = Device::kCpu;
  // Bytes of tensors alive at once, weights included.
  int64_t memory_limit = int64_t{4} << 30;
  // Iterations of all loops in one run.
  int64_t iteration_limit = 100'000;
  // Supplies a constant that the model comes without. If empty, using one is an error.
  std::function<Data(ValueId, const Constant&)> missing_constant;
  Runtime runtime = Runtime::kOnnxRuntime;
};

// Whether the executor can run an op, named as in Node.
bool HasKernel(Dialect dialect, std::string_view domain, std::string_view op);

class Executor {
 public:
  // Fails if the device is not available.
  static absl::StatusOr<Executor> Create(const Graph& graph, ExecutorOptions options = {});

  Executor(Executor&& other) noexcept;
  Executor& operator=(Executor&& other) noexcept;
  ~Executor();

  // Takes one value for each of graph.main.arguments, where an absent one stands for the input's
  // default, and gives one for each result. An error names the node, and its code says why:
  //
  //   InvalidArgument     the op refuses the shapes or types of its operands
  //   OutOfRange          it refuses an element: an index past the end, an integer divisor of 0
  //   Unimplemented       no kernel covers it; the nodes that do not depend on it still run
  //   ResourceExhausted   a limit in the options
  absl::StatusOr<std::vector<Data>> Run(const std::vector<Data>& inputs,
                                        Observer* observer = nullptr);

  // The most bytes that were alive at once during the last run.
  int64_t peak_memory() const;

 private:
  struct State;
  explicit Executor(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace dimsat
