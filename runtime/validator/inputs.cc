#include "validator/inputs.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_format.h"
#include "dimsat/status_macros.h"
#include "tensor/tensor.h"

namespace dimsat::validator {
namespace {

template <typename Next>
Data Generate(DType dtype, std::vector<int64_t> dims, Next next) {
  const int64_t width = runtime::BytesPerElement(dtype);
  const int64_t count = width == 0 ? 0 : runtime::Count(dims);
  Data data{.kind = Data::Kind::kTensor, .dtype = dtype, .dims = std::move(dims)};
  data.bytes.resize(count * width);
  const runtime::View view{data.bytes.data(), dtype};
  for (int64_t i = 0; i < count; ++i) view.Store(i, next());
  return data;
}

class InputMaker {
 public:
  InputMaker(const Binding& binding, Filling filling, int64_t memory_limit, Random& random)
      : binding_(binding), filling_(filling), limit_(memory_limit), random_(random) {}

  absl::StatusOr<Data> Make(const Symbolic& value, const Constant* fallback) {
    if (value.kind() == Symbolic::Kind::kList) return MakeList(value);
    if (!value.ranked()) {
      if (fallback != nullptr) return Data();
      return absl::FailedPreconditionError("it has no declared rank; give it a shape");
    }
    std::vector<int64_t> dims;
    for (const Dim& dim : value.shape()) dims.push_back(SizeOf(dim));
    if (!value.elements().empty() && !IsFloat(value.dtype())) {
      auto next = value.elements().begin();
      return Generate(value.dtype(), std::move(dims), [&] { return SizeOf(next++->AsDim()); });
    }
    if (fallback != nullptr && dims == runtime::Join({}, fallback->dims)) return Data();
    const DType dtype = value.dtype();
    const int64_t bytes = runtime::Times(runtime::Count(dims), runtime::BytesPerElement(dtype));
    if (bytes < 0) return absl::InvalidArgumentError("an extent is negative");
    if (bytes > limit_ - used_) {
      return absl::ResourceExhaustedError(
          absl::StrFormat("it needs %d bytes, past the memory limit of %d", used_ + bytes, limit_));
    }
    used_ += bytes;
    return Generate(dtype, std::move(dims), [this, real = IsFloat(dtype)]() -> double {
      if (real) return random_.Between(-1, 1);
      if (filling_ == Filling::kMixed) return static_cast<double>(random_.UpTo(1));
      return filling_ == Filling::kOnes ? 1 : 0;
    });
  }

 private:
  // What the binding leaves open is free, such as the length of a sequence.
  int64_t SizeOf(const Dim& dim) const { return Solver::Evaluate(dim, binding_).value_or(2); }

  absl::StatusOr<Data> MakeList(const Symbolic& value) {
    Data list{.kind = Data::Kind::kList, .dtype = value.dtype()};
    for (int64_t i = 0; i < SizeOf(value.length()); ++i) {
      const Symbolic& item = value.typical() != nullptr ? *value.typical() : value.items()[i];
      DIMSAT_ASSIGN_OR_RETURN(list.members.emplace_back(), Make(item, nullptr));
    }
    return list;
  }

  const Binding& binding_;
  Filling filling_;
  int64_t limit_;
  int64_t used_ = 0;
  Random& random_;
};

}  // namespace

absl::StatusOr<std::vector<Data>> MakeInputs(const Graph& graph, const Inference& inference,
                                             const Binding& binding, Filling filling,
                                             int64_t memory_limit, Random& random) {
  InputMaker maker(binding, filling, memory_limit, random);
  std::vector<Data> inputs;
  for (const ValueId id : graph.main.arguments) {
    absl::StatusOr<Data> input = maker.Make(inference.values[id], graph.values[id].constant);
    if (!input.ok()) {
      return absl::Status(
          input.status().code(),
          absl::StrFormat("input '%s': %s", graph.values[id].name, input.status().message()));
    }
    inputs.push_back(*std::move(input));
  }
  return inputs;
}

Data MakeWeight(const Constant& constant, Random& random) {
  const std::vector<int64_t> dims = runtime::Join({}, constant.dims);
  if (!IsFloat(constant.dtype)) return Generate(constant.dtype, dims, [] { return 1.0; });
  double low = 0.5;
  double high = 1;
  if (dims.size() >= 2) {
    // A matrix may be stored either way round.
    const int64_t fan_in =
        dims.size() == 2 ? std::max(dims[0], dims[1]) : runtime::Count(constant.dims.subspan(1));
    high = std::sqrt(3 / static_cast<double>(std::max<int64_t>(fan_in, 1)));
    low = -high;
  }
  return Generate(constant.dtype, dims, [&] { return random.Between(low, high); });
}

}  // namespace dimsat::validator
