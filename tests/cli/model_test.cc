#include "cli/command.h"
#include "dimsat/model_io.h"
#include "graph/onnx_bytes.h"

namespace dimsat {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class ModelCommand : public CommandTest {
 protected:
  static std::string FloatInput(const std::string& name, const std::vector<ExtentSpec>& dims) {
    return pb::Input(name, pb::TensorType(DType::kFloat32, dims));
  }
  // Saves model.onnx, whose output is y.
  void Save(const std::string& graph) const {
    folder_.Write("model.onnx", pb::Model(graph + pb::Output("y")));
  }
  void SaveMatMul(const std::vector<ExtentSpec>& a, const std::vector<ExtentSpec>& b) const {
    Save(FloatInput("a", a) + FloatInput("b", b) +
         pb::Node("MatMul", {"a", "b"}, {"y"}, pb::Bytes(3, "product")));
  }
  void SaveCustomOp() const {
    Save(FloatInput("x", {"n", 4}) + pb::Node("Pair", {"x"}, {"y"}, pb::Bytes(7, "com.example")));
  }
  std::string Inferred(const std::string& flags, const std::string& pointer) const {
    return JsonAt(Dimsat("infer model.onnx --json " + flags).out, pointer);
  }
};
using InferCommand = ModelCommand;
using ValidateCommand = ModelCommand;

TEST_F(InferCommand, WritesTheShapesAsC) {
  EXPECT_EQ(Dimsat("infer examples/unet.onnx --emit-c unet.c --c-name unet").status, 0);
  EXPECT_THAT(folder_.Read("unet.c"), HasSubstr("int unet(const int64_t *sizes"));
  EXPECT_EQ(Dimsat("infer examples/unet.onnx --emit-c - --c-name unet").out,
            folder_.Read("unet.c"));
  ExpectRefusal("infer examples/unet.onnx --emit-c - --json", "both write to standard output");
  ExpectRefusal("infer examples/unet.onnx --emit-c x.c --c-name 'f();'", "cannot name");
  ExpectRefusal("infer examples/unet.onnx --emit-c missing/x.c", "cannot write");
}

TEST_F(InferCommand, ReportsTheSizesThatAUNetAccepts) {
  const Finished run = Dimsat("infer examples/unet.onnx");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, "");
  for (const char* text : {"float32[batch, 3, height, width]", "height % 8 == 0", "width % 8 == 0",
                           "(Concat)", "Resolved"}) {
    EXPECT_THAT(run.out, HasSubstr(text));
  }
  EXPECT_THAT(run.out, Not(HasSubstr("height // 8")));
  EXPECT_THAT(Dimsat("infer examples/unet.onnx --all").out, HasSubstr("height // 8"));
}

TEST_F(InferCommand, PrintsTheJsonOfTheContract) {
  SaveMatMul({"batch size", "k"}, {8, -1});
  const std::string json = Dimsat("infer model.onnx --json").out;
  EXPECT_EQ(JsonAt(json, "/symbols/batch_size"), R"({"origin":"input","label":"batch size"})");
  EXPECT_EQ(JsonAt(json, "/values/y/dtype"), R"("float32")");
  EXPECT_EQ(JsonAt(json, "/values/y/shape/0"), R"("batch_size")");
  EXPECT_EQ(JsonAt(json, "/values/b/shape/0"), "8");
  EXPECT_THAT(JsonAt(json, "/symbols"), HasSubstr(R"("label":"b[1]")"));
  EXPECT_THAT(JsonAt(json, "/requires"), HasSubstr(R"([{"claim":"k == 8","node":"product")"));
  EXPECT_EQ(JsonAt(json, "/unsupported"), "[]");
  EXPECT_THAT(JsonAt(json, "/assumes"), HasSubstr("batch_size >= 1"));
  EXPECT_THAT(Inferred("--allow-empty='batch size'", "/assumes"),
              Not(HasSubstr("batch_size >= 1")));
}

TEST_F(InferCommand, BoundsASizeThatDependsOnData) {
  Save(FloatInput("x", {"n"}) + pb::Node("NonZero", {"x"}, {"y"}, pb::Bytes(3, "find")));
  EXPECT_EQ(Inferred("", "/symbols/u0"), R"({"origin":"data","node":"find","min":0,"max":"n"})");
  EXPECT_EQ(Inferred("--bind n=5", "/symbols/u0/max"), "5");
  EXPECT_THAT(Dimsat("infer model.onnx").out,
              HasSubstr("u0  depends on data at find, at least 0, at most n"));
}

TEST_F(InferCommand, DescribesASequence) {
  Save(FloatInput("x", {"n"}) + pb::Node("SequenceConstruct", {"x", "x"}, {"y"}));
  EXPECT_EQ(Inferred("", "/values/y/shape"), "null");
  EXPECT_EQ(Inferred("", "/values/y/length"), "2");
  EXPECT_EQ(Inferred("--bind n=3", "/values/y/items/1/shape"), "[3]");
}

TEST_F(InferCommand, LeavesOutANameThatTwoBranchesShare) {
  const auto branch = [](const std::string& name, const std::string& op) {
    return pb::Attribute(
        name, pb::Bytes(6, pb::Node(op, {"x"}, {"shared"}) + pb::Node("Size", {"shared"}, {name}) +
                               pb::Output(name)));
  };
  Save(FloatInput("x", {"n", 2}) + pb::Input("c", pb::TensorType(DType::kBool, {})) +
       pb::Node("If", {"c"}, {"y"},
                branch("then_branch", "Relu") + branch("else_branch", "Transpose")));
  EXPECT_EQ(Inferred("", "/values/then_branch/shape"), "[]");
  EXPECT_THAT(Inferred("", "/values"), Not(HasSubstr("shared")));
}

TEST_F(InferCommand, TakesInputShapesAndAssumptions) {
  SaveMatMul({"m", "k"}, {"k", "n"});
  EXPECT_EQ(Inferred("--input 'a=[7, 2, k]'", "/values/y/shape"), R"([7,2,"n"])");
  EXPECT_EQ(Inferred("--assume 'n == 5'", "/values/y/shape"), R"(["m",5])");
  EXPECT_EQ(Dimsat("infer model.onnx --assume 'n > 5' --assume 'n < 5'").status, 3);
  ExpectRefusal("infer model.onnx --assume 'n >'", "column");
  ExpectRefusal("infer model.onnx --input 'z=[1]'", "z");
}

TEST_F(InferCommand, ReadsOpsAsTheRuntimeThatIsNamed) {
  Save(FloatInput("x", {2}) + FloatInput("slope", {3, 2}) +
       pb::Node("PRelu", {"x", "slope"}, {"y"}));
  EXPECT_EQ(Inferred("", "/values/y/shape"), "[3,2]");
  EXPECT_THAT(Dimsat("infer model.onnx").err, HasSubstr("other engines may"));
  EXPECT_EQ(Dimsat("infer model.onnx --runtime spec").status, 1);
  ExpectRefusal("infer model.onnx --runtime other", "spec");
}

TEST_F(InferCommand, WritesToStandardOutput) {
  const Finished run = Shell(
      "dimsat infer examples/unet.onnx -o - >piped.onnx && dimsat infer examples/unet.onnx -o "
      "saved.onnx && cmp piped.onnx saved.onnx && test ! -e -");
  EXPECT_EQ(run.status, 0) << run.err;
}

TEST_F(InferCommand, BindsSomeOrAllSizes) {
  SaveMatMul({"batch size", "k"}, {"k", "n"});
  EXPECT_EQ(Inferred("--bind 'batch size=2' --bind k=3 --bind n=4", "/values/y/shape"), "[2,4]");
  EXPECT_EQ(Inferred("--bind batch_size=2", "/values/y/shape"), R"([2,"n"])");
  EXPECT_EQ(Inferred("--bind n=0", "/values/y/shape/1"), "0");
  EXPECT_EQ(Inferred("--bind n=0 --allow-empty n", "/values/y/shape/1"), "0");
  ExpectRefusal("infer model.onnx --bind depth=2", "batch_size, k, n");
  ExpectRefusal("infer model.onnx --bind n=two", "SYMBOL=N");
  ExpectRefusal("infer model.onnx --bind n=1 --bind n=2", "another size");
  ExpectRefusal("infer model.onnx --bind batch_size=1 --bind 'batch size=2'", "two sizes");
}

TEST_F(InferCommand, OffersTheNearestSizesThatWork) {
  for (const std::string others : {"", " --bind batch=1 --bind height=64"}) {
    const std::string command = "infer examples/unet.onnx --bind width=99" + others;
    const Finished run = Dimsat(command);
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.out, HasSubstr("Concat"));
    EXPECT_THAT(run.out, HasSubstr("width = 96\n  width = 104\n"));
    EXPECT_EQ(JsonAt(Dimsat(command + " --json").out, "/rejection/nearest/0"), R"({"width":96})");
  }
}

TEST_F(InferCommand, ReportsAConflictAndWritesNothing) {
  SaveMatMul({"m", 3}, {4, "n"});
  const Finished run = Dimsat("infer model.onnx -o out.onnx");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.out, HasSubstr("Conflict"));
  EXPECT_THAT(run.err, HasSubstr("product"));
  EXPECT_FALSE(std::filesystem::exists(folder_.Path("out.onnx")));
  EXPECT_EQ(Inferred("", "/conflict/nodes"), R"(["product"])");
}

TEST_F(InferCommand, WarnsOfAnOpWithNoRuleUntilItIsDeclared) {
  SaveCustomOp();
  const Finished run = Dimsat("infer model.onnx --json");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("dimsat: warning: "));
  EXPECT_EQ(JsonAt(run.out, "/unsupported"), R"(["com.example.Pair"])");
  EXPECT_EQ(JsonAt(run.out, "/values/y/shape"), "null");

  folder_.Write("my.ops", "\xef\xbb\xbf\r\n\r\ncom.example.Pair: [n, c] -> [n, c, 2]");
  EXPECT_EQ(Inferred("--ops my.ops", "/values/y/shape"), R"(["n",4,2])");
  folder_.Write("bad.ops", "\ncom.example.Pair: [n -> [n]\n");
  ExpectRefusal("infer model.onnx --ops bad.ops", "line 2");
  ExpectRefusal("infer model.onnx --ops absent.ops", "absent.ops");
}

TEST_F(InferCommand, WritesTheShapesIntoTheModel) {
  SaveMatMul({"m", "k"}, {"k", "n"});
  const auto declared = [this](const std::string& flags) {
    EXPECT_EQ(Dimsat("infer model.onnx -o out.onnx " + flags).status, 0);
    return Outline(Named(Must(ReadModel(folder_.Path("out.onnx"))), "y").declared);
  };
  EXPECT_EQ(declared(""), "float32[m,n]");
  EXPECT_EQ(declared("--bind n=6"), "float32[m,6]");
  ExpectRefusal("infer model.onnx -o absent/out.onnx", "absent/out.onnx");
}

TEST_F(InferCommand, KeepsNamesAsText) {
  const std::string name = "a\"\\\n\x1b[2J\xc2\x9b é";
  Save(FloatInput(name, {2}) + FloatInput("\xff", {3}) + pb::Node("Relu", {name}, {"y"}));
  EXPECT_EQ(Inferred("", "/inputs"), "[\"a\\\"\\\\\\n\\u001b[2J\xc2\x9b é\",\"\\\\xff\"]");
  EXPECT_THAT(Dimsat("infer model.onnx").out, HasSubstr(R"(a"\\x0a\x1b[2J\x9b é)"));
}

TEST_F(InferCommand, RefusesWhatIsNotAModel) {
  Shell("head -c 5000 examples/unet.onnx >cut.onnx; echo hello >text.onnx; touch empty.onnx");
  for (const std::string name :
       {"absent.onnx", "cut.onnx", "text.onnx", "empty.onnx", "examples"}) {
    ExpectRefusal("infer " + name, name);
    ExpectRefusal("validate " + name, name);
  }
}

TEST_F(ValidateCommand, FindsNoMismatchInAUNet) {
  const std::string command = "validate examples/unet.onnx --runs 2 --bind batch=1 --bind width=8";
  const Finished run = Dimsat(command + " --json");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, "");
  EXPECT_THAT(JsonAt(run.out, ""),
              ::testing::StartsWith(
                  R"({"device":"cpu","runs":2,"ops_run":54,"ops_skipped":0,"mismatches":[])"));
  EXPECT_EQ(JsonAt(run.out, "/bindings/1/width"), "8");
  EXPECT_THAT(Dimsat(command).out, HasSubstr("Mismatches: 0."));
}

TEST_F(ValidateCommand, CatchesAWrongRule) {
  Save(FloatInput("x", {"n"}) + pb::Node("Relu", {"x"}, {"y"}, pb::Bytes(3, "relu")));
  folder_.Write("wrong.ops", "Relu: [n] -> [n + 1]");
  const std::string command = "validate model.onnx --ops wrong.ops --bind n=4";
  const Finished run = Dimsat(command + " --json");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(JsonAt(run.out, "/mismatches/0"),
            R"({"kind":"shape","node":"relu","op":"Relu","value":"y","formula":"[n + 1]",)"
            R"("binding":{"n":4},"expected":"[5]","actual":"[4]"})");
  EXPECT_THAT(Dimsat(command).out, HasSubstr("n + 1"));
}

TEST_F(ValidateCommand, CountsAnOpWithNoKernelAsSkipped) {
  SaveCustomOp();
  const std::string json = Dimsat("validate model.onnx --runs 1 --json").out;
  EXPECT_EQ(JsonAt(json, "/ops_run"), "0");
  EXPECT_EQ(JsonAt(json, "/ops_skipped"), "1");
  const Finished lenient = Dimsat("validate model.onnx");
  EXPECT_EQ(lenient.status, 0);
  EXPECT_THAT(lenient.out, HasSubstr("Ops run: 0 (0.0%)"));
  EXPECT_EQ(Dimsat("validate model.onnx --strict").status, 3);
  EXPECT_EQ(Dimsat("validate examples/unet.onnx --strict --runs 1").status, 0);
}

TEST_F(ValidateCommand, RefusesSizesThatFailOrDoNotFit) {
  EXPECT_EQ(Dimsat("validate examples/unet.onnx --bind height=9").status, 1);
  ExpectRefusal("validate examples/unet.onnx --bind height=80000 --memory-limit 1", "memory");
}

TEST_F(ValidateCommand, NeverFallsBackOnTheCpu) {
  const Finished run =
      Shell("CUDA_VISIBLE_DEVICES= dimsat validate examples/unet.onnx --device cuda");
  EXPECT_EQ(run.status, 2);
  EXPECT_EQ(run.out, "");
  EXPECT_THAT(run.err, HasSubstr("CUDA"));
}

TEST_F(ValidateCommand, CoverageListsEachDialect) {
  const Finished run = Dimsat("coverage --json --runs 1");
  EXPECT_EQ(run.status, 0);
  const std::string json = JsonAt(run.out, "/ops");
  for (const char* entry :
       {R"({"dialect":"paddle","op":"unfold","rule":true,"kernel":true)",
        R"({"dialect":"onnx","op":"Conv","rule":true,"kernel":true)",
        R"({"dialect":"com.microsoft")",
        R"("op":"flash_attn","rule":true,"kernel":false,"bindings":0,"truth":"inferred")",
        R"("rule":false)"}) {
    EXPECT_NE(json.find(entry), std::string::npos) << entry;
  }
}

}  // namespace
}  // namespace dimsat
