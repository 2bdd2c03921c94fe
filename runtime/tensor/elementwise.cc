#include "tensor/elementwise.h"

#include <algorithm>
#include <utility>

namespace dimsat::runtime {
namespace {

struct Access {
  View view;
  Dims strides;
  int64_t offset = 0;
};

Access Broadcasting(const Tensor& x, const Dims& dims) {
  Dims strides = StridesOf(x.dims());
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (x.dim(axis) == 1) strides[axis] = 0;
  }
  return {x.view(), Join(Dims(dims.size() - strides.size()), strides)};
}

// Merges the axes that every access walks as one, which gives the kernel long rows.
bool Coalesce(const Dims& dims, const std::vector<Access>& accesses, MapKernel& kernel) {
  int rank = 0;
  kernel.dims[0] = 1;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] == 1) continue;
    bool continues = rank > 0;
    for (size_t s = 0; continues && s < accesses.size(); ++s) {
      continues = kernel.slots[s].strides[rank - 1] == accesses[s].strides[axis] * dims[axis];
    }
    if (!continues) {
      if (rank == MapKernel::kMaxRank) return false;
      kernel.dims[rank++] = 1;
    }
    kernel.dims[rank - 1] *= dims[axis];
    for (size_t s = 0; s < accesses.size(); ++s) {
      kernel.slots[s].strides[rank - 1] = accesses[s].strides[axis];
    }
  }
  kernel.rank = std::max(rank, 1);
  return true;
}

// The first access is to `out`.
Tensor RunMap(Fn fn, const Tensor& out, const Dims& dims, const std::vector<Access>& accesses) {
  if (!out.ok() || Count(dims) == 0) return out;
  Machine& machine = out.machine();
  MapKernel kernel{.fn = fn, .integral = TakesIntegers(fn)};
  kernel.arity = static_cast<int>(accesses.size()) - 1;
  for (size_t s = 0; s < accesses.size(); ++s) {
    kernel.slots[s] = {accesses[s].view, accesses[s].offset};
    if (s > 0 && accesses[s].view.real()) kernel.integral = false;
  }
  machine.Require(kernel.integral || TakesReals(fn), "the operands are integers");
  machine.Require(Coalesce(dims, accesses, kernel), "at most 8 axes are walked apart",
                  absl::StatusCode::kUnimplemented);
  const int64_t width = kernel.dims[kernel.rank - 1];
  const Grid grid{Count(dims) / width, width};
  if (!kernel.integral || !MayFault(fn)) return out.Fill(kernel, grid);

  const Tensor fault = machine.Ints({0}, DType::kInt32);
  kernel.fault = static_cast<int32_t*>(fault.view().data);
  out.Fill(kernel, grid);
  machine.Require(fault.Ints() == Dims{0},
                  fn == Fn::kWrapIndex ? "every index is in range" : "no divisor is 0",
                  absl::StatusCode::kOutOfRange);
  return out;
}

Tensor MapTo(DType dtype, Fn fn, const std::vector<Tensor>& operands) {
  std::optional<Dims> dims = Dims();
  for (const Tensor& x : operands) {
    dims = BroadcastDims(x, *dims, x.dims());
    if (!dims) return {};
  }
  const Tensor out = operands[0].New(dtype, *dims);
  if (!out.ok()) return {};
  std::vector<Access> accesses = {Broadcasting(out, *dims)};
  for (const Tensor& x : operands) accesses.push_back(Broadcasting(x, *dims));
  return RunMap(fn, out, *dims, accesses);
}

}  // namespace

Dims StridesOf(const Dims& dims) {
  Dims strides(dims.size(), 1);
  for (size_t axis = dims.size(); axis > 1; --axis) {
    strides[axis - 2] = Times(strides[axis - 1], dims[axis - 1]);
  }
  return strides;
}

std::optional<Dims> BroadcastDims(const Tensor& witness, const Dims& a, const Dims& b) {
  Dims result = a.size() >= b.size() ? a : b;
  const Dims& other = a.size() >= b.size() ? b : a;
  auto extent = result.rbegin();
  for (auto next = other.rbegin(); next != other.rend(); ++next, ++extent) {
    if (*extent == 1) *extent = *next;
    witness.Require(*next == 1 || *next == *extent, "the shapes broadcast");
  }
  return witness.ok() ? std::optional(std::move(result)) : std::nullopt;
}

Tensor Map(Fn fn, const std::vector<Tensor>& operands) {
  const size_t first = fn == Fn::kWhere ? 1 : 0;
  const DType dtype = operands[first].dtype();
  for (size_t i = first; i < operands.size(); ++i) {
    operands[i].Require(operands[i].dtype() == dtype || fn == Fn::kPow, "the types agree");
  }
  if (fn == Fn::kSortKey) return MapTo(DType::kInt64, fn, operands);
  return MapTo(GivesBool(fn) ? DType::kBool : dtype, fn, operands);
}

Tensor Cast(const Tensor& x, DType dtype) {
  return x.dtype() == dtype ? x : MapTo(dtype, Fn::kIdentity, {x});
}

Tensor Widen(const Tensor& x) {
  return x.view().real() && x.dtype() != DType::kFloat64 ? Cast(x, DType::kFloat32) : x;
}

Tensor ReadStrided(const Tensor& x, const Dims& dims, const Dims& strides, int64_t offset) {
  const Tensor out = x.New(dims);
  return RunMap(Fn::kIdentity, out, dims,
                {{out.view(), StridesOf(dims)}, {x.view(), strides, offset}});
}

void WriteBlock(const Tensor& whole, int64_t offset, const Tensor& part) {
  RunMap(Fn::kIdentity, whole, part.dims(),
         {{whole.view(), StridesOf(whole.dims()), offset}, {part.view(), StridesOf(part.dims())}});
}

Tensor Expand(const Tensor& x, const Dims& dims) {
  const std::optional<Dims> both = BroadcastDims(x, x.dims(), dims);
  if (!both) return {};
  return *both == x.dims() ? x : ReadStrided(x, *both, Broadcasting(x, *both).strides);
}

Tensor BroadcastTo(const Tensor& x, const Dims& dims) {
  x.Require(BroadcastDims(x, x.dims(), dims) == dims, "the operand broadcasts to the target");
  return Expand(x, dims);
}

Tensor Iota(const Tensor& witness, int64_t count) {
  const Tensor out = witness.New(DType::kInt64, {count});
  return out.Fill(IotaKernel{out.view()}, {1, count});
}

}  // namespace dimsat::runtime
