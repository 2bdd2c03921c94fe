// Products, factorisations and Fourier transforms.
#include "dialects/paddle/rules.h"
#include "dimsat/shapes/contraction.h"

namespace dimsat::paddle {
namespace {

Shape MatrixOperand(Op& op, int i, std::string_view flag) {
  return Transposed(op.ShapeOfAtLeast(i, 1), op.Flag(flag));
}

std::vector<Shape> ItemShapes(Op& op) {
  std::vector<Shape> shapes;
  for (const Symbolic& item : op.Items(0)) {
    if (!item.ranked()) op.GiveUp();
    shapes.push_back(item.shape());
  }
  return shapes;
}

// Gives result `i` the type that `convert` makes of operand 0's.
void Retype(Op& op, int i, DType (*convert)(DType)) {
  if (i < op.output_count()) op.Set(i, op.Output(i).Like(convert(op.Type(0))));
}

int64_t LastFourierAxis(Op& op) {
  const std::vector<int64_t> axes = op.Ints("axes");
  return op.Check(!axes.empty(), "there is an axis") ? op.Axis(axes.back(), op.ShapeOf(0).rank())
                                                     : 0;
}

}  // namespace

void AddLinearAlgebraRules(RuleTable& table) {
  table.Add("matmul", 2, [](Op& op) {
    const Shape a = MatrixOperand(op, 0, "transpose_x");
    const Shape b = MatrixOperand(op, 1, "transpose_y");
    // The kernel does not broadcast the batch axes of an empty product.
    if (a.rank() > 2 && b.rank() > 2 && !a.Slice(0, -2).SameAs(b.Slice(0, -2))) {
      AssumeNotEmpty(op, a + b);
    }
    op.Return(op.Type(0) == DType::kInt8 ? DType::kInt32 : op.Type(0), MatMul(op, a, b));
  });
  table.Add("linear_v2", 3, [](Op& op) {
    op.Return(MatMul(op, op.ShapeOf(0), MatrixOperand(op, 1, "transpose_weight")));
  });
  table.Add("matmul_with_flatten", 2, [](Op& op) {
    const Shape& x = op.ShapeOf(0);
    const Shape& y = op.ShapeOf(1);
    const int64_t x_cut = op.Axis(op.Int("x_num_col_dims", 1), x.rank());
    const int64_t y_cut = op.Axis(op.Int("y_num_col_dims", 1), y.rank());
    op.RequireEqual(x.From(x_cut).Product(), y.Slice(0, y_cut).Product(),
                    "the inner dimensions agree");
    op.Return(x.Slice(0, x_cut) + y.From(y_cut));
  });
  // Result 1 is kept for the gradient of the activation.
  table.Add("fused_gemm_epilogue", 3, [](Op& op) {
    const Shape& x = op.ShapeOfAtLeast(0, 2);
    const Shape y = Transposed(op.ShapeOf(1, 2), op.Flag("trans_y"));
    const int64_t inner = op.Flag("trans_x") ? 0 : -1;
    op.RequireEqual(x[inner], y[0], "the inner dimensions agree");
    op.RequireEqual(op.ShapeOf(2, 1)[0], y[1], "each column has a bias");
    const std::string_view activation = op.String("activation", "none");
    if (activation != "none" && op.node().output(1) != kAbsent) {
      op.Require(Mod(y[1], activation == "relu" ? 128 : 8) == 0, "the rows are aligned");
    }
    op.Set(0, x.Without(inner) + Shape{y[1]});
    op.Set(1, op.Output(0).Like(activation == "relu" ? DType::kBool : op.Type(0)));
  });
  table.Add("multi_dot", 1, [](Op& op) {
    const std::vector<Shape> factors = ItemShapes(op);
    if (!op.Check(factors.size() >= 2, "there are at least two factors")) return;
    Shape product = factors[0];
    for (size_t i = 1; i < factors.size(); ++i) product = MatMul(op, product, factors[i]);
    op.Return(product);
  });
  // The other two results are caches for the gradient, whose form depends on the back end.
  table.Add("einsum", 1, [](Op& op) {
    const std::vector<Shape> operands = ItemShapes(op);
    op.Return(Einsum(op, op.String("equation"), operands));
    for (const int i : {1, 2}) {
      op.Set(i, Symbolic::List(std::vector(operands.size(), Symbolic::Unranked(op.Type(0)))));
    }
  });
  table.Add("kron", 2, [](Op& op) {
    Shape longer = op.ShapeOf(0);
    Shape shorter = op.ShapeOf(1);
    if (longer.rank() < shorter.rank()) std::swap(longer, shorter);
    for (int64_t axis = -shorter.rank(); axis < 0; ++axis) {
      longer.Set(axis, longer[axis] * shorter[axis]);
    }
    op.Return(longer);
  });
  table.Add("eig eigvals", [](Op& op) {
    op.Apply("[...b, n, n] -> [...b, n], [...b, n, n]");
    Retype(op, 0, ComplexType);
    Retype(op, 1, ComplexType);
  });
  table.Add("eigh eigvalsh", [](Op& op) {
    op.Apply("[...b, n, n] -> [...b, n], [...b, n, n]");
    Retype(op, 0, RealType);
  });
  table.Add("svd", [](Op& op) {
    op.Apply(R"([...b, m, n] if @full_matrices(0) -> [...b, m, m], [...b, min(m, n)], [...b, n, n]
            | [...b, m, n] -> [...b, m, k], [...b, k], [...b, k, n] where k = min(m, n))");
    Retype(op, 1, RealType);
  });
  // The kernel drops the batch axes of a single system. Its residuals are [0] unless the system is
  // overdetermined and of full rank.
  table.Add("lstsq", [](Op& op) {
    AssumeNotEmpty(op, op.ShapeOf(0) + op.ShapeOf(1));
    op.Apply("[...b, m, n], [...b, m, k], _ -> [...b, n, k], _, int32[...b], [...b, min(m, n)]");
    const Shape batch = op.ShapeOf(0).Slice(0, -2);
    if (batch.rank() == 0) return op.Set(1, Shape{op.Fresh(0, op.ShapeOf(1)[-1])});
    op.Set(1, Symbolic::Unranked(op.Type(0)));
    if (!op.Proves(batch.Product() > 1)) op.Set(0, Symbolic::Unranked(op.Type(0)));
  });
  table.Add("matrix_rank_tol", [](Op& op) {
    AssumeNotEmpty(op, op.ShapeOf(0) + op.ShapeOf(1));
    op.Apply("[~...b, _, _], [~...b] -> int64[...b]");
  });
  table.Add("fft_c2c", 1, LikeInput);
  table.Add("fft_r2c", 1, [](Op& op) {
    const Shape& x = op.ShapeOf(0);
    const int64_t axis = LastFourierAxis(op);
    op.Return(ComplexType(op.Type(0)),
              op.Flag("onesided") ? x.With(axis, FloorDiv(x[axis], 2) + 1) : x);
  });
  table.Add("fft_c2r", 1, [](Op& op) {
    const Shape& x = op.ShapeOf(0);
    const int64_t axis = LastFourierAxis(op);
    const int64_t given = op.Int("last_dim_size", 0);
    const Dim length = given > 0 ? given : (x[axis] - 1) * 2;
    op.RequireAtMost(0, length, "the spectrum is not empty");
    op.Return(RealType(op.Type(0)), x.With(axis, length));
  });
  table.Add("stft", [](Op& op) {
    op.Apply(R"([n, t], [k] -> [n, select(@onesided(0) != 0, k // 2 + 1, k), (t - k) // hop + 1]
                where k == @n_fft, k <= t, hop = @hop_length)");
    Retype(op, 0, ComplexType);
  });

  table.Add("addmm", "[^n], [m, k], [k, n] -> [m, n] | [^m, ^n], [m, k], [k, n] -> [m, n]");
  table.Add("baddbmm",
            R"([^m, ^n], [b, m, k], [b, k, n] -> [b, m, n]
             | [^b, ^m, ^n], [b, m, k], [b, k, n] -> [b, m, n])");
  table.Add("batch_fc", "[s, n, k], [s, k, m], [s, m] -> [s, n, m]");
  table.Add("bilinear", "[n, a], [n, b], [c, a, b], [1, c]? -> [n, c]");
  table.Add("bmm", "[b, m, k], [b, k, n] -> [b, m, n]");
  table.Add("cholesky inverse matrix_power", "[...b, n, n] -> [...b, n, n]");
  table.Add("cholesky_solve", "[~...b, n, k], [~...b, n, n] -> [...b, n, k]");
  table.Add("cross", "[...s], [...s] -> [...s]");
  table.Add("det", "[...b, n, n] -> [...b]");
  table.Add("dot", "[...b, k], [...b, k] -> [...b]");
  table.Add("lu", "[...b, m, n] -> $0, int32[...b, min(m, n)], int32[...b]");
  table.Add("lu_unpack",
            "[...b, m, n], _ -> [...b, m, m], [...b, m, k], [...b, k, n] where k = min(m, n)");
  table.Add("matrix_rank", "[...b, _, _] -> int64[...b]");
  table.Add("mv", "[m, k], [k] -> [m]");
  table.Add("qr",
            R"([...b, m, n] if @mode("reduced") == "complete" -> [...b, m, m], [...b, m, n]
             | [...b, m, n] if @mode("reduced") == "r" -> [0], [...b, min(m, n), n]
             | [...b, m, n] -> [...b, m, k], [...b, k, n] where k = min(m, n))");
  // The kernel, unlike InferMeta, pads its scratch results to max_size rows.
  table.Add("rank_attention",
            R"([n, f], [_, j], [_, c] -> [rows, @max_rank * f], [n, c], [rows, 1]
                 where (j - 1) // 2 == @max_rank, rows = max(n, @max_size(0)))");
  table.Add("slogdet", "[...b, n, n] -> [2, ...b]");
  // A right side that is shaped like one column of each matrix is a batch of vectors. So the rank
  // of the result can depend on the sizes.
  table.Add("solve", 2, [](Op& op) {
    const Shape& matrices = op.ShapeOfAtLeast(0, 2);
    const Shape& right = op.ShapeOfAtLeast(1, 1);
    if (right.rank() == 1) return op.Apply("[...b, n, n], [n] -> [...b, n]");
    AssumeNotEmpty(op, right);
    Predicate vectors = right.rank() == matrices.rank() - 1;
    for (int64_t i = 0; i < right.rank(); ++i) vectors = vectors && right[i] == matrices[i];
    if (op.Proves(!vectors)) return op.Apply("[~...b, n, n], [~...b, n, k] -> [...b, n, k]");
    const Predicate columns = right[-2] == matrices[-1];
    if (op.Proves(vectors || !columns)) return op.Apply("[...b, n, n], [...b, n] -> [...b, n]");
    op.RequireEqual(matrices[-2], matrices[-1], "the matrices are square");
    op.Require(vectors || columns, "the right side has a row for each equation");
    op.Return(Symbolic::Unranked(op.Type(0)));
  });
  table.Add("svdvals", "[...b, m, n] -> [...b, min(m, n)]");
  table.Add("triangular_solve", "[~...b, n, n], [~...b, m, k] -> [...b, m, k]");
}

}  // namespace dimsat::paddle
