// Puts the same questions to Paddle and to dimsat, and prints the answers side by side.
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>

#include "dimsat/paddle_bridge.h"
#include "paddle/pir/include/dialect/shape/utils/dim_expr_builder.h"
#include "paddle/pir/include/dialect/shape/utils/dim_expr_util.h"

namespace {

using symbol::DimExpr;
using symbol::SimplifyDimExpr;

void Row(const std::string& question, const std::string& paddle, const std::string& ours) {
  std::cout << std::left << std::setw(44) << question << std::setw(36) << paddle << ours << '\n';
}

void Ask(const std::string& question, bool paddle, bool ours) {
  Row(question, paddle ? "yes" : "not known", ours ? "yes" : "not known");
}

}  // namespace

int main() {
  const DimExpr n("N"), h("H"), w("W"), c("C"), k("K");
  symbol::DimExprBuilder build;

  // In a pass, this is `analysis.constraints_manager()`.
  symbol::ConstraintsManager paddle;
  paddle.AddEqCstr(w, w / 8 * 8);
  paddle.AddInputRangeCstr(c, {1, 512});
  dimsat::PaddleBridge bridge(paddle);

  const auto equal = [&](const std::string& question, const DimExpr& a, const DimExpr& b) {
    Ask(question, paddle.IsEqual(SimplifyDimExpr(a), SimplifyDimExpr(b)), bridge.IsEqual(a, b));
  };
  const auto simplify = [&](const std::string& text, const DimExpr& expr) {
    Row("simplify " + text, ToString(SimplifyDimExpr(expr)), ToString(bridge.Simplify(expr)));
  };

  Row("Given W == W / 8 * 8 and C <= 512", "Paddle", "dimsat");
  equal("N * H == H * N", n * h, h * n);
  equal("(H + 1) * 2 == H + H + 2", (h + 1) * 2, h + h + 2);
  equal("(H - 1) / 2 + 1 == (H + 1) / 2", (h - 1) / 2 + 1, (h + 1) / 2);
  equal("H / 2 / 2 == H / 4", h / 2 / 2, h / 4);
  equal("W / 2 * 2 == W", w / 2 * 2, w);
  equal("H / 2 * 2 == H, which is false", h / 2 * 2, h);
  // ShapeConstraintIRAnalysis compares the simplified products.
  Ask("[N, H, W] has the size of [N * H, W / 4, 4]",
      SimplifyDimExpr(n * h * w) == SimplifyDimExpr(n * h * (w / 4) * 4),
      bridge.IsProductEqual({n, h, w}, {0, 1, 2}, {n * h, w / 4, 4}, {0, 1, 2}));
  Ask("Min(K, 1) broadcasts with H", paddle.IsBroadcastable(build.Min(k, 1), h),
      bridge.IsBroadcastable(build.Min(k, 1), h));
  Ask("W / 4 > 1", paddle.IsGTOne(w / 4), bridge.IsGreatThanOne(w / 4));
  simplify("H / 2 + (H + 1) / 2", h / 2 + (h + 1) / 2);
  simplify("(H * 4 + 2) / 2", (h * 4 + 2) / 2);
  simplify("Min(C, 1024)", build.Min(c, 1024));
}
