// Ops that encode, scale and pick features, and those that read or make maps.
#include "context/context.h"
#include "dialects/common/operands.h"
#include "dialects/ml/rules.h"
#include "dialects/onnx_common/departures.h"
#include "dimsat/shapes/indexing.h"

namespace dimsat::onnx::ml {
namespace {

// Strings become numbers, and numbers strings.
DType OppositeLabels(DType dtype) {
  if (dtype == DType::kUnknown) return dtype;
  return dtype == DType::kString ? DType::kInt64 : DType::kString;
}

DType EncodedLabels(Op& op) {
  if (const Constant* values = op.node().Tensor("values_tensor")) return values->dtype;
  if (op.node().Find("values_strings") != nullptr) return DType::kString;
  if (op.node().Find("values_int64s") != nullptr) return DType::kInt64;
  if (op.node().Find("values_floats") != nullptr) return DType::kFloat32;
  return OppositeLabels(op.Type(0));
}

// The indices count as one list, whatever their shape, and a vector of features as one row.
void ExtractFeatures(Op& op) {
  op.Return(Symbolic::Unranked(op.Type(0)));
  const Shape& x = op.ShapeOfAtLeast(0, 1);
  const Dim count = op.Input(1).ranked() ? op.Simplify(op.ShapeOf(1).Product()) : op.Unknown();
  RequireInOnnxRuntime(op, count >= 1, "there is an index");
  RequireInRange(op, op.Input(1), x[-1]);
  op.Return(x.rank() == 1 ? Shape{1, count} : x.With(-1, count));
}

// Each operand is cut or padded to the width that is listed for it.
void JoinFeatures(Op& op) {
  const Shape widths(op.Ints("inputdimensions"));
  op.Check(widths.rank() == op.input_count(), "`inputdimensions` has a width for each operand");
  Dim samples = NoDim();
  Dim total = 0;
  for (int i = 0; i < op.input_count(); ++i) {
    total += widths[i];
    if (!op.Input(i).ranked()) continue;
    const Shape& x = op.ShapeOfAtLeast(i, 1);
    samples = op.RequireEqual(samples, x.rank() == 1 ? 1 : x[0], "each has the same samples");
  }
  op.RequireAtMost(0, total, "no extent is negative");
  op.Return(DType::kFloat32, {samples, total});
}

void ScaleFeatures(Op& op) {
  RequireRankWithin(op, 0, 1, kMaxRank);
  const Symbolic& x = op.Input(0);
  for (const std::string_view attribute : {"offset", "scale"}) {
    if (const int64_t count = ListLength(op, attribute); count != 1 && x.ranked()) {
      op.RequireEqual(x.shape()[x.shape().rank() == 1 ? 0 : 1], count,
                      "each feature has an offset and a scale");
    }
  }
  op.Return(x.Like(DType::kFloat32));
}

// Inference follows no maps, so the type of what one holds comes from its declaration.
DType MapValues(Op& op) {
  if (!op.Check(op.Has(0), "it has a map")) return DType::kUnknown;
  return op.context().graph.values[op.node().input(0)].declared.map_values;
}

}  // namespace

void AddFeatureRules(RuleTable& table) {
  table.Add("ArrayFeatureExtractor", ExtractFeatures);
  table.Add("FeatureVectorizer", JoinFeatures);

  table.Add("Binarizer", LikeInput);
  table.Add("Imputer", "[_, ...] -> $0");
  table.Add("Scaler", ScaleFeatures);
  table.Add("Normalizer", [](Op& op) {
    RequireRankWithin(op, 0, 1, 2);
    op.Return(op.Input(0).Like(DType::kFloat32));
  });

  table.Add("CategoryMapper",
            [](Op& op) { op.Return(op.Input(0).Like(OppositeLabels(op.Type(0)))); });
  table.Add("LabelEncoder", [](Op& op) { op.Return(op.Input(0).Like(EncodedLabels(op))); });
  table.Add("OneHotEncoder", [](Op& op) {
    const int64_t count = ListLength(op, "cats_int64s") + ListLength(op, "cats_strings");
    op.Return(DType::kFloat32, op.ShapeOf(0) + Shape{count});
  });

  table.Add("DictVectorizer", [](Op& op) {
    op.Return(MapValues(op),
              {1, ListLength(op, "int64_vocabulary") + ListLength(op, "string_vocabulary")});
  });
  table.Add("CastMap", [](Op& op) {
    const std::string_view to = op.String("cast_to", "TO_FLOAT");
    const bool sparse = op.String("map_form") == "SPARSE";
    op.Return(to == "TO_FLOAT"   ? DType::kFloat32
              : to == "TO_INT64" ? DType::kInt64
                                 : DType::kString,
              {1, sparse ? Dim(op.Positive("max_map", 1)) : op.Fresh()});
  });
  // A map for each sample.
  table.Add("ZipMap", [](Op& op) {
    const Shape x = Samples(op);
    op.RequireEqual(x[1],
                    ListLength(op, "classlabels_int64s") + ListLength(op, "classlabels_strings"),
                    "each score has a label");
    op.Return(Symbolic::Repeated(x[0], Symbolic()));
  });
}

}  // namespace dimsat::onnx::ml
