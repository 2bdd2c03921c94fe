#include <cmath>

#include "dimsat/model_io.h"
#include "graph/onnx_bytes.h"
#include "graph/support.h"

namespace dimsat {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Graph WithTensor(DType dtype, int64_t count, const std::string& data,
                 const std::string& folder = "") {
  return Must(ParseOnnx(pb::Model(pb::Initializer(pb::Tensor("w", dtype, {count}, data))), folder));
}

const Constant& OnlyConstant(const Graph& graph) { return *graph.values[0].constant; }

TEST(Constant, DecodesEachWayOfStoringElements) {
  struct Case {
    DType dtype;
    std::string data;
    std::vector<double> expected;
  };
  const Case cases[] = {
      {DType::kInt64, pb::Bytes(9, pb::Raw<int64_t>({-1, 1L << 40})), {-1, 0x1p40}},
      {DType::kInt64, pb::Int(7, -1) + pb::Bytes(7, pb::Varint(300)), {-1, 300}},
      {DType::kInt8, pb::Int(5, -128) + pb::Int(5, 127), {-128, 127}},
      {DType::kUint8, pb::Bytes(9, "\xff\x01"), {255, 1}},
      {DType::kInt16, pb::Int(5, -300), {-300}},
      {DType::kUint32, pb::Int(11, 4000000000), {4e9}},
      {DType::kBool, pb::Int(5, 1) + pb::Int(5, 0), {1, 0}},
      {DType::kInt4, pb::Int(5, 0x7f) + pb::Int(5, 0x08), {-1, 7, -8}},
      {DType::kUint2, pb::Bytes(9, "\xe4"), {0, 1, 2, 3}},
      {DType::kFloat32, pb::Float(4, 0.5) + pb::Bytes(4, pb::Raw<float>({-2})), {0.5, -2}},
      {DType::kFloat64, pb::Bytes(10, pb::Raw<double>({0.1})), {0.1}},
      {DType::kFloat16,
       pb::Bytes(9, pb::Raw<uint16_t>({0x3c00, 0xc100, 1, 0x7bff, 0xfc00})),
       {1, -2.5, 0x1p-24, 65504, -HUGE_VAL}},
      {DType::kBfloat16, pb::Int(5, 0x4049), {3.140625}},
      {DType::kFloat32, "", {}},
  };
  for (const Case& c : cases) {
    const Graph graph = WithTensor(c.dtype, std::ssize(c.expected), c.data);
    EXPECT_EQ(Must(OnlyConstant(graph).Floats()), c.expected) << Name(c.dtype);
  }
}

TEST(Constant, PacksSixBitEntriesAsRawDataDoes) {
  const Graph graph = WithTensor(DType::kFloat6E2M3, 2, pb::Int(5, 0x01) + pb::Int(5, 0x3e));
  const std::span<const std::byte> bytes = Must(OnlyConstant(graph).Bytes());
  EXPECT_THAT(std::vector(bytes.begin(), bytes.end()), ElementsAre(std::byte{0x81}, std::byte{15}));
}

TEST(Constant, ReadsStrings) {
  const std::string data = pb::Bytes(6, "a") + pb::Bytes(6, "");
  EXPECT_THAT(Must(OnlyConstant(WithTensor(DType::kString, 2, data)).Strings()).size(), 2);
  EXPECT_THAT(MessageOf(OnlyConstant(WithTensor(DType::kString, 3, data)).Strings()),
              HasSubstr("3 strings holds 2"));
}

TEST(Constant, RefusesWhatItCannotGiveExactly) {
  const auto problem = [](DType dtype, int64_t count, const std::string& data) {
    return MessageOf(OnlyConstant(WithTensor(dtype, count, data)).Ints());
  };
  EXPECT_THAT(problem(DType::kInt64, 2, pb::Int(7, 1)), HasSubstr("16 bytes, but the model has 8"));
  EXPECT_THAT(problem(DType::kInt64, 1L << 50, ""), HasSubstr("without its elements"));
  EXPECT_THAT(problem(DType::kInt64, 1, pb::Bytes(7, "\x80")), HasSubstr("corrupt"));
  EXPECT_THAT(problem(DType::kUint64, 1, pb::Int(11, -1)), HasSubstr("past 63 bits"));
  EXPECT_THAT(problem(DType::kFloat32, 1, pb::Float(4, 1)), HasSubstr("read as integers"));
}

TEST(Constant, MakesSparseTensorsDense) {
  const auto dense = [](const std::vector<int64_t>& dims, const std::vector<int64_t>& indices) {
    const std::string sparse =
        pb::Bytes(1, pb::Tensor("w", DType::kInt32, {2}, pb::Int(5, 7) + pb::Int(5, 8))) +
        pb::Bytes(2, pb::Tensor("", DType::kInt64, dims, pb::Bytes(9, pb::Raw(indices)))) +
        pb::Int(3, 2) + pb::Int(3, 3);
    return OnlyConstant(Must(ParseOnnx(pb::Model(pb::Bytes(15, sparse))))).Ints();
  };
  EXPECT_THAT(Must(dense({2}, {1, 5})), ElementsAre(0, 7, 0, 0, 0, 8));
  EXPECT_THAT(Must(dense({2, 2}, {0, 1, 1, 2})), ElementsAre(0, 7, 0, 0, 0, 8));
  EXPECT_THAT(MessageOf(dense({2, 2}, {0, 1, 0, 3})), HasSubstr("do not fit"));
}

TEST(Constant, ReadsExternalDataFromInsideTheFolderOnly) {
  namespace fs = std::filesystem;
  const ScratchFolder folder;
  const std::string data = pb::Raw<int64_t>({1, 2, 3});
  const std::string outside = folder.Write("model-other/w.bin", data);
  folder.Write("model/sub/w.bin", data);
  fs::create_symlink("sub/w.bin", folder.Path("model/inner-link"));
  fs::create_symlink(outside, folder.Path("model/outer-link"));
  fs::create_symlink("../model-other", folder.Path("model/outer-folder"));
  fs::create_symlink("model", folder.Path("alias"));
  const auto read = [&](const std::string& location, const std::string& offset = "8") {
    const std::string tensor = pb::Tensor("w", DType::kInt64, {2}, pb::External(location, offset));
    const std::string path = folder.Write("alias/m.onnx", pb::Model(pb::Initializer(tensor)));
    return OnlyConstant(Must(ReadModel(path))).Ints();
  };
  for (const char* location : {"sub/w.bin", "./sub/../sub/w.bin", "inner-link"}) {
    EXPECT_THAT(Must(read(location)), ElementsAre(2, 3));
  }
  for (const std::string& location :
       pb::Names{outside, "../model-other/w.bin", "sub/../../model-other/w.bin", "outer-link",
                 "outer-folder/w.bin", "", std::string("sub/w.bin\0x", 11)}) {
    EXPECT_TRUE(absl::IsPermissionDenied(read(location).status())) << location;
  }
  EXPECT_TRUE(absl::IsNotFound(read("gone.bin").status()));
  EXPECT_THAT(MessageOf(read("sub/w.bin", "9")), HasSubstr("has 24 bytes, too few"));
  EXPECT_THAT(MessageOf(read("sub/w.bin", "18446744073709551615")), HasSubstr("too few"));
  EXPECT_THAT(MessageOf(read("sub/w.bin", "-8")), HasSubstr("not a number"));
}

TEST(Constant, ExternalDataIsMissingFromBytesWithoutAFolder) {
  const Graph graph = WithTensor(DType::kInt64, 2, pb::External("w.bin"));
  EXPECT_TRUE(absl::IsNotFound(OnlyConstant(graph).Ints().status()));
}

}  // namespace
}  // namespace dimsat
