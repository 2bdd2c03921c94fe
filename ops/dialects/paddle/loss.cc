// Losses, metrics and the bookkeeping of mixed-precision training.
#include <bit>

#include "dialects/paddle/rules.h"

namespace dimsat::paddle {
namespace {

// Result 0 is the list of gradients again.
void SetGradients(Op& op) { op.Return(Symbolic::List(ItemsLike(op, 0))); }

}  // namespace

void AddLossRules(RuleTable& table) {
  // A row for each sample, and a column for each step of its path through the tree.
  table.Add("hsigmoid_loss", 6, [](Op& op) {
    const Dim samples = op.ShapeOf(0, 2)[0];
    const Dim steps =
        op.Has(4) ? op.ShapeOf(4, 2)[1]
                  : Dim(std::bit_width(static_cast<uint64_t>(op.Positive("num_classes") - 1)));
    op.Set(0, Shape{samples, 1});
    op.Set(1, Shape{samples, steps});
    op.Set(2, op.Input(2).Like());
  });
  table.Add("check_finite_and_unscale", [](Op& op) {
    op.Apply("_, _ -> _, bool[1]");
    SetGradients(op);
  });
  table.Add("update_loss_scaling", [](Op& op) {
    op.Apply("_, _, _, _, _, _ -> _, $2, $3, $4");
    SetGradients(op);
  });

  table.Add("accuracy", "[n, _], _, [n, 1] -> float32[], int32[], int32[]");
  table.Add("auc", "_, _, _, _, _ -> float64[], $2, $3");
  table.Add("bce_loss hinge_loss log_loss", "[...s], [...s] -> [...s]");
  table.Add("class_center_sample", "[n] -> [n], [r] where 0 <= r <= @num_classes");
  table.Add("cross_entropy_with_softmax",
            "[...a, c at @axis(-1), ...b], [...a, k at @axis(-1), ...b] -> $0, [...a, 1, ...b]");
  table.Add("huber_loss", "[...s], [...s] -> [...s], [...s]");
  table.Add("kldiv_loss",
            R"([...s], [...s] if @reduction("mean") == "none" -> [...s] | [...s], [...s] -> [])");
  // The other results have a column for each true class and each sampled one.
  table.Add("nce",
            R"([n, _], [n, t], _* -> [n, 1], [n, k], int64[n, k] where k = t + @num_neg_samples
             | [n, _], [n], _* -> [n, 1], [n, k], int64[n, k] where k = 1 + @num_neg_samples)");
  table.Add("nll_loss",
            R"([n, c, ...s], [n, ...s], [c]? if @reduction("mean") == "none" -> [n, ...s], []
             | [n, c, ...s], [n, ...s], [c]? -> [], [])");
  table.Add("sigmoid_cross_entropy_with_logits", "[...s], [...s], _ -> [...s]");
}

}  // namespace dimsat::paddle
