// Ops that pick or place elements, most from before the standard had them.
#include "dimsat/shapes/indexing.h"
#include "dialects/common/operands.h"
#include "dialects/microsoft/rules.h"
#include "dimsat/shapes/elementwise.h"
#include "dimsat/shapes/layout.h"

namespace dimsat::onnx::microsoft {

void AddIndexingRules(RuleTable& table) {
  table.Add("GatherND", [](Op& op) { op.Return(GatherNd(op, op.Input(0), op.Input(1), 0)); });
  table.Add("TorchEmbedding", "[_, d], [...s], _* -> [...s, d]");
  table.Add("ExpandDims", [](Op& op) {
    RequireOneElement(op, 1);
    const std::optional<std::vector<int64_t>> axis = op.Constants(1);
    if (!axis) return op.Return(FreshShape(op, op.ShapeOf(0).rank() + 1));
    op.Return(Unsqueeze(op, op.Input(0), *axis));
  });
  table.Add("Pad", [](Op& op) {
    Shape x = op.ShapeOf(0);
    const Shape pads = op.Integers(1);
    op.Check(pads.rank() == 2 * x.rank(), "each axis has two pads");
    for (int64_t i = 0; i < x.rank(); ++i)
      x.Set(i, PadExtent(op, x[i], pads[i], pads[x.rank() + i]));
    op.Return(x);
  });
  table.Add("Range", [](Op& op) {
    const Element step = op.Has(2) ? OnlyElement(op.Input(2)) : ElementOf(op.Type(0), 1);
    op.Return(Arange(op, op.Type(0), OnlyElement(op.Input(0)), OnlyElement(op.Input(1)), step));
  });
  table.Add("Unique", "[n] -> [r], int64[n], int64[r] where min(n, 1) <= r <= n");
  table.Add("CropAndResize", "[_, c, _, _], [r, 4], [r], [2] -> [r, c, ...$3]");
  table.Add("UnfoldTensor",
            "[...a, n at @dim(-1), ...b] -> [...a, (n - @size) // @step(1) + 1, ...b, @size]"
            " where n >= @size");
}

}  // namespace dimsat::onnx::microsoft
