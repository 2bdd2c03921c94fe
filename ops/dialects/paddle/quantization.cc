// Quantisation, real and simulated.
#include "dialects/paddle/rules.h"

namespace dimsat::paddle {

void AddQuantizationRules(RuleTable& table) {
  table.Add("apply_per_channel_scale", "[_, k], [k] -> $0");
  table.Add("dequantize_abs_max dequantize_log", "_, _ -> float32 $0");
  table.Add("dequantize_linear", "_, _, _, _, _ -> type(1) $0, type(1)[1], type(1)[1], $1");
  table.Add("quantize_linear", "_, _, _, _, _ -> $0, [1], [1], $1");
  table.Add("fake_channel_wise_dequantize_max_abs fake_dequantize_max_abs", "_, _ -> $0");
  table.Add("fake_channel_wise_quantize_abs_max fake_channel_wise_quantize_dequantize_abs_max",
            "[...a, c at @quant_axis(0), ...b] -> $0, [c]");
  table.Add("fake_quantize_abs_max fake_quantize_dequantize_abs_max", "_ -> $0, [1]");
  table.Add("fake_quantize_dequantize_moving_average_abs_max fake_quantize_moving_average_abs_max",
            "_, _, _, _ -> $0, [1]*");
  table.Add("fake_quantize_range_abs_max", "_, _, _ -> $0, [1], [@window_size]");
  table.Add("llm_int8_linear",
            "[...s, k], [n, k], _, [n] -> [...s, n] where n % 16 == 0, k % 16 == 0");
  table.Add("moving_average_abs_max_scale", "_, _, _ -> $0, [1]*");
  table.Add("weight_dequantize",
            R"([m, k], [g, n] -> type(@out_dtype, 1)[k, n]
                 where n == m * select(@algo == "weight_only_int4", 2, 1),
                   g == ceildiv(k, @group_size)
             | [m, k], [n] -> type(@out_dtype, 1)[k, n]
                 where n == m * select(@algo == "weight_only_int4", 2, 1))");
  table.Add("weight_only_linear",
            R"([...s, k], [m, k], _, [g, n] -> [...s, n]
                 where m % 16 == 0, k % 16 == 0, g == ceildiv(k, @group_size)
             | [...s, k], [m, k], _, [n] -> [...s, n] where m % 16 == 0, k % 16 == 0)");
  table.Add("weight_quantize",
            R"([k, n] if @group_size(-1) > 0
                 -> int8[n // per_byte, k], [ceildiv(k, @group_size), n]
                 where per_byte = select(@algo == "weight_only_int4", 2, 1)
             | [k, n] -> int8[n // per_byte, k], [n]
                 where per_byte = select(@algo == "weight_only_int4", 2, 1))");
}

}  // namespace dimsat::paddle
