// Ops on selected rows: some rows of a table, each with its number. Such a value has the shape of
// the rows that it holds here, where a program declares that of the whole table.
#include "dialects/paddle/rules.h"

namespace dimsat::paddle {

void AddSelectedRowsRules(RuleTable& table) {
  table.Add("get_tensor_from_selected_rows sqrt_sr square_sr", "_ -> $0");
  table.Add("scale_sr", "_, _ -> $0");
  table.Add("multiply_sr", "_, [1] -> $0");
  // Rows with the same number are added up.
  table.Add("clip_by_norm_sr merge_selected_rows",
            "[n, ...s] -> [r, ...s] where min(n, 1) <= r <= n");
  table.Add("sparse_weight_embedding", "[...s], [_, d] -> type(1)[...s, d]");
  // These kernels do not give their results the shape that InferMeta declares.
  table.Add("isfinite_sr isinf_sr isnan_sr", 1,
            [](Op& op) { op.Return(Symbolic::Unranked(DType::kBool)); });
  table.Add("uniform_random_batch_size_like_sr", 1,
            [](Op& op) { op.Return(Symbolic::Unranked(op.TypeAttribute("dtype"))); });
}

}  // namespace dimsat::paddle
