// What onnxruntime has in the default domain and ONNX has not: the experimental ops that opset 10
// dropped, copies between devices, and TensorRT's plug-ins.
#include "dialects/onnx/rules.h"

namespace dimsat::onnx {

void AddExperimentalRules(RuleTable& table) {
  table.Add("Affine GRUUnit ParametricSoftplus Scale ScaledTanh", LikeInput);
  // onnxruntime drops any axes after the fourth.
  table.Add("ImageScaler", [](Op& op) {
    const Shape x = op.ShapeOfAtLeast(0, 4).Slice(0, 4);
    if (const auto bias = op.node().Floats("bias"); bias && !bias->empty()) {
      op.RequireEqual(x[1], bias->size(), "there is a bias for each channel");
    }
    op.Return(x);
  });
  // The borders are left, top, right and bottom.
  table.Add("Crop", [](Op& op) {
    op.Apply(
        "[n, c, h, w] -> [n, c, h - y, w - x]"
        " where y = @border[1] + @border[3], x = @border[0] + @border[2]");
    if (op.Ints("scale").empty()) return;
    op.Apply(
        "[n, c, h, w] -> [n, c, @scale[0], @scale[1]]"
        " where @border[1] + @scale[0] <= h, @border[0] + @scale[1] <= w");
  });
  table.Add("GivenTensorFill",
            "_ if has(@shape) -> [...@shape]"
            " | _ if @input_as_shape(0) != 0 -> _"
            " | [...s] if has(@extra_shape) -> [...s, ...@extra_shape]"
            " | _ -> $0");

  table.Add("MemcpyFromHost MemcpyToHost", PassThrough);

  table.Add("DisentangledAttention_TRT", LikeInput);
  table.Add("EfficientNMS_TRT",
            "[b, ...], _* -> int32[b, 1], [b, r, 4], [b, r], int32[b, r]"
            " where r = @max_output_boxes");
  table.Add("MultilevelCropAndResize_TRT PyramidROIAlign_TRT",
            "[b, r, _], [_, c, _, _], _* -> [b, r, c, @pooled_size, @pooled_size]");
}

}  // namespace dimsat::onnx
