#include "dialects/paddle/rules.h"
#include "absl/strings/str_split.h"

namespace dimsat::paddle {
namespace {

// The ops that implement InferSymbolicShape in Paddle 3.0.
constexpr char kOps[] =
    "abs accuracy accuracy_check acos acosh add add_n addmm affine_grid all allclose amax amin "
    "angle any ap_facade apply_per_channel_scale arange argmax argmin argsort as_complex as_real "
    "as_strided asin asinh assign assign_pos assign_value atan atan2 atanh auc baddbmm batch_fc "
    "batch_norm bce_loss bernoulli bicubic_interp bilinear bilinear_interp bincount binomial "
    "bipartite_match bitwise_and bitwise_left_shift bitwise_not bitwise_or bitwise_right_shift "
    "bitwise_xor bmm box_clip box_coder broadcast_tensors cast ceil celu channel_shuffle "
    "check_finite_and_unscale check_numerics cholesky cholesky_solve chunk_eval "
    "cinn_op.broadcast cinn_op.concat cinn_op.gather cinn_op.pool2d cinn_op.reduce_max "
    "cinn_op.reduce_min cinn_op.reduce_prod cinn_op.reduce_sum cinn_op.reshape cinn_op.slice "
    "cinn_op.split cinn_op.uniform_random class_center_sample clip clip_by_norm clip_by_norm_sr "
    "coalesce_tensor complex concat conj conv2d conv2d_transpose conv2d_transpose_bias conv3d "
    "conv3d_transpose copy_to copysign cos cosh crf_decoding crop cross "
    "cross_entropy_with_softmax ctc_align cudnn_lstm cummax cummin cumprod cumsum data "
    "decode_jpeg deformable_conv depend depthwise_conv2d depthwise_conv2d_transpose "
    "dequantize_abs_max dequantize_linear dequantize_log det detection_map diag diag_embed "
    "diagonal digamma dirichlet disable_check_model_nan_inf dist distribute_fpn_proposals divide "
    "dot dropout edit_distance eig eigh eigvals eigvalsh elementwise_pow elu embedding empty "
    "empty_like enable_check_model_nan_inf equal equal_all erf erfinv exp expand_as expm1 "
    "exponential eye fake_channel_wise_dequantize_max_abs fake_channel_wise_quantize_abs_max "
    "fake_channel_wise_quantize_dequantize_abs_max fake_dequantize_max_abs fake_quantize_abs_max "
    "fake_quantize_dequantize_abs_max fake_quantize_dequantize_moving_average_abs_max "
    "fake_quantize_moving_average_abs_max fake_quantize_range_abs_max feed fetch fft_c2c fft_c2r "
    "fft_r2c fill fill_diagonal fill_diagonal_tensor flash_attn flash_attn_qkvpacked "
    "flash_attn_varlen_qkvpacked flashmask_attention flatten flip floor floor_divide fmax fmin "
    "fold fractional_max_pool2d fractional_max_pool3d frame frobenius_norm full "
    "full_batch_size_like full_int_array full_like full_with_tensor fused_attention "
    "fused_attention_grad fused_batch_norm_act fused_bn_add_activation fused_feedforward "
    "fused_gemm_epilogue fused_multi_transformer fused_softmax_mask "
    "fused_softmax_mask_upper_triangle gammaincc gammaln gather gather_nd gather_tree gaussian "
    "gaussian_inplace gelu generate_proposals get_tensor_from_selected_rows graph_khop_sampler "
    "graph_sample_neighbors greater_equal greater_than grid_sample group_norm group_norm_grad "
    "gru gru_unit gumbel_softmax hardshrink hardsigmoid hardswish hardtanh heaviside histogram "
    "hsigmoid_loss huber_loss i0 i0e i1 i1e identity_loss imag increment index_add index_put "
    "index_sample index_select index_select_strided instance_norm inverse is_empty isclose "
    "isfinite isfinite_sr isinf isinf_sr isnan isnan_sr kldiv_loss kron kthvalue l1_norm "
    "label_smooth layer_norm leaky_relu lerp less_equal less_than lgamma linear_interp linspace "
    "llm_int8_linear log log10 log1p log2 log_loss log_softmax logcumsumexp logical_and "
    "logical_not logical_or logical_xor logit logsigmoid logspace logsumexp lp_pool2d lrn lstm "
    "lstsq lu lu_unpack margin_cross_entropy masked_multihead_attention masked_select "
    "match_matrix_tensor matmul matmul_with_flatten matrix_nms matrix_power matrix_rank "
    "matrix_rank_tol max max_pool2d_with_index max_pool3d_with_index maximum maxout mean "
    "mean_all memcpy memory_efficient_attention merge_selected_rows meshgrid min minimum mish "
    "mode moe moving_average_abs_max_scale multi_dot multiclass_nms3 multinomial multiplex "
    "multiply multiply_sr mv nanmedian nce nearest_interp nextafter nll_loss nonzero norm "
    "not_equal npu_identity number_count numel one_hot overlap_add p_norm p_recv pad pad3d "
    "partial_sum pixel_shuffle pixel_unshuffle poisson polygamma pool2d pool3d pow prelu print "
    "prior_box prod prune_gate_by_capacity psroi_pool put_along_axis pyramid_hash qr "
    "quantize_linear randint random_routing randperm rank_attention read_file real reciprocal "
    "recv_v2 reduce_as reindex_graph relu relu6 remainder renorm repeat_interleave "
    "repeat_interleave_with_tensor_index reshape reverse rms_norm rnn roi_align roi_pool roll "
    "round row_conv rrelu rsqrt scale scale_sr scatter scatter_nd_add searchsorted seed "
    "segment_pool select selu sequence_conv sequence_mask sequence_pool set_value "
    "set_value_with_tensor shadow_feed shape shape64 shape64_sr shape_sr shard_index share_data "
    "shuffle_batch shuffle_channel sigmoid sigmoid_cross_entropy_with_logits sign silu sin sinh "
    "slice slogdet soft_relu softmax softplus softshrink softsign solve sparse_attention "
    "sparse_weight_embedding spectral_norm split split_with_num sqrt sqrt_sr square square_sr "
    "squared_l2_norm squeeze stack standard_gamma stanh stft strided_slice subtract sum svd "
    "swiglu swish sync_batch_norm take_along_axis tan tanh tanh_shrink tdm_child tdm_sampler "
    "temporal_shift thresholded_relu tile top_p_sampling topk topk_v1 trace trans_layout "
    "transpose triangular_solve tril tril_indices trilinear_interp triu triu_indices trunc "
    "truncated_gaussian_random unbind unfold uniform uniform_inplace "
    "uniform_random_batch_size_like uniform_random_batch_size_like_sr unique unique_consecutive "
    "unpool unpool3d unsqueeze unstack update_loss_scaling view_dtype view_shape viterbi_decode "
    "warpctc warprnnt weight_dequantize weight_only_linear weight_quantize "
    "weighted_sample_neighbors where yolo_box yolo_box_head yolo_box_post yolo_loss";

ContentsFrom SourceOf(std::string_view op) {
  if (op == "shape" || op == "shape64" || op == "shape_sr" || op == "shape64_sr" || op == "numel" ||
      op == "array_length") {
    return ContentsFrom::kExtents;
  }
  const bool random = op.starts_with("rand") || op.starts_with("uniform") ||
                      op.ends_with("gaussian") || op == "truncated_gaussian_random" ||
                      op == "bernoulli" || op == "multinomial" || op == "poisson" ||
                      op == "dropout" || op == "seed" || op == "top_p_sampling" || op == "p_recv" ||
                      op == "recv_v2";
  return random ? ContentsFrom::kChance : ContentsFrom::kOperands;
}

}  // namespace

DialectRules MakeDialect() {
  DialectRules dialect = {.name = "paddle",
                          .default_domain = "pd_op",
                          .known_ops = KnownOps,
                          .declarations = DialectRules::Declarations::kComputed,
                          .indexes_empty_axes = true,
                          .contents_from = SourceOf,
                          .in_place_suffix = "_",
                          .apply_in_place = ApplyInPlace};
  for (const auto add :
       {AddAttentionRules, AddControlRules, AddCreationRules, AddDetectionRules,
        AddDistributedRules, AddElementwiseRules, AddIndexingRules, AddLayoutRules,
        AddLinearAlgebraRules, AddLossRules, AddQuantizationRules, AddReductionRules,
        AddResizeRules, AddSelectedRowsRules, AddSequenceRules, AddViewRules, AddWindowRules}) {
    add(dialect.rules);
  }
  return dialect;
}

std::vector<std::string> KnownOps() { return absl::StrSplit(kOps, ' '); }

}  // namespace dimsat::paddle
