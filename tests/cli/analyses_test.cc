// optimize, check, cost and why, as commands. The manual's examples show their text.
#include "cli/command.h"

namespace dimsat {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

using Analyses = CommandTest;

TEST_F(Analyses, CheckGivesAStatusForCi) {
  const std::string check = "check examples/unet.onnx ";
  EXPECT_EQ(Dimsat(check + "--range height=8..64:8 --bind width=8").status, 0);
  EXPECT_EQ(Dimsat(check + "--minShapes=image:1x3x64x64 --maxShapes=image:8x3x64x64").status, 0);
  const Finished wrong = Dimsat(check + "--range height=8..64:4 --range width=8 --json");
  EXPECT_EQ(wrong.status, 1);
  EXPECT_EQ(JsonAt(wrong.out, "/checks/0/counterexample/height"), "12");
  EXPECT_EQ(Dimsat(check + "--like examples/split_heads.onnx").status, 1);
  folder_.Write("gap.ops", "Transpose: _ -> [_, _, _, _]\n");
  EXPECT_EQ(Dimsat("check examples/split_heads.onnx --ops gap.ops --expect 'y=[batch, 4, seq, 4]'")
                .status,
            3);
  ExpectRefusal(check + "--range height=9..1", "LOW <= HIGH");
  ExpectRefusal(check + "--like missing.onnx", "missing.onnx");
}

TEST_F(Analyses, OptimizeWritesAModelThatIsLikeTheOriginal) {
  const std::string model = " examples/split_heads.onnx ";
  const Finished done = Dimsat("optimize" + model + "-o small.onnx --json");
  EXPECT_EQ(JsonAt(done.out, "/after"), R"({"Reshape":1,"Transpose":1})");
  EXPECT_EQ(Dimsat("check" + model + "--like small.onnx").status, 0);
  EXPECT_EQ(Dimsat("optimize" + model + "-o -").out, folder_.Read("small.onnx"));
}

TEST_F(Analyses, OptimizeKeepsAnExistingFileIfItFails) {
  folder_.Write("out.onnx", "precious");
  EXPECT_EQ(Dimsat("optimize examples/unet.onnx -o out.onnx --bind height=9").status, 1);
  EXPECT_EQ(folder_.Read("out.onnx"), "precious");
}

TEST_F(Analyses, CostSaysWhenNothingFits) {
  const std::string cost = "cost examples/unet.onnx --bind height=8 ";
  EXPECT_EQ(Dimsat(cost + "--bind width=8 --fit 1KiB").status, 1);
  ExpectRefusal(cost + "--fit 1GiB", "batch, width");
  ExpectRefusal(cost + "--bind width=8 --fit lots", "lots");
}

TEST_F(Analyses, WhyDraws) {
  const Finished drawn = Dimsat("why examples/unet.onnx 'width % 8 == 0' --dot");
  EXPECT_THAT(drawn.out, StartsWith("digraph"));
  EXPECT_THAT(drawn.out, HasSubstr("ConvTranspose"));
  ExpectRefusal("why examples/unet.onnx nothing", "`nothing`");
}

}  // namespace
}  // namespace dimsat
