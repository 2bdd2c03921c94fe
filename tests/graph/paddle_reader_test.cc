#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "dimsat/model_io.h"
#include "graph/support.h"

namespace dimsat {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

namespace pir {

constexpr char kMatrix[] = R"({"#":"0.t_dtensor","D":[{"#":"0.t_f32"},[-1,4],"NCHW",[],0]})";

std::string Result(int id, const std::string& type = kMatrix, const char* key = "%") {
  return absl::StrFormat(R"({"%s":%d,"TT":%s})", key, id, type);
}

std::string Attribute(const char* name, const char* kind, const char* payload) {
  return absl::StrFormat(R"({"N":"%s","AT":{"#":"%s",%s}})", name, kind, payload);
}

std::string Op(const char* name, const std::vector<int>& operands, const std::string& results,
               const std::string& attributes = "", const std::string& regions = "") {
  const std::string inputs = absl::StrJoin(operands, ",", [](std::string* out, int id) {
    absl::StrAppendFormat(out, "{\"%%\":%d}", id);
  });
  return absl::StrFormat(R"({"#":"%s","A":[%s],"I":[%s],"O":[%s],"regions":[%s]})", name,
                         attributes, inputs, results, regions);
}

std::string Region(const std::vector<std::string>& ops, const std::string& arguments = "") {
  return absl::StrFormat(R"({"#":"region_1","blocks":[{"#":"block_1","args":[%s],"ops":[%s]}]})",
                         arguments, absl::StrJoin(ops, ","));
}

std::string Program(const std::vector<std::string>& ops) {
  return absl::StrFormat(R"({"base_code":{"magic":"pir","version":3},"program":{"regions":[%s]}})",
                         Region(ops));
}

std::string Data(const std::string& type = kMatrix) {
  return Op("1.data", {}, Result(1, type), Attribute("name", "0.a_str", R"("D":"x")"));
}

}  // namespace pir

TEST(PaddleReader, TurnsMarkerOpsIntoArgumentsAndResults) {
  const std::string weights = R"({"#":"0.t_dtensor","D":[{"#":"0.t_f16"},[4,4],"NCHW",[],0]})";
  const std::string body =
      pir::Region({pir::Op("1.relu_", {-1}, pir::Result(5)), pir::Op("2.yield", {1, 5}, "")},
                  pir::Result(-1, pir::kMatrix, "#"));
  const Graph graph = Must(ParsePaddle(pir::Program({
      absl::StrFormat(R"({"#":"p","A":[0,1,1,"w"],"O":%s})", pir::Result(2, weights)),
      pir::Data(),
      pir::Op("1.dropout", {1, 0, 2}, pir::Result(3) + "," + pir::Result(9, R"({"#":"NULL"})")),
      pir::Op("1.while", {9, 3}, pir::Result(4), "", body),
      pir::Op("1.fetch", {4}, pir::Result(6), pir::Attribute("col", "0.a_i32", R"("D":1)")),
      pir::Op("1.fetch", {3}, pir::Result(7), pir::Attribute("col", "0.a_i32", R"("D":0)")),
  })));
  EXPECT_EQ(Outline(graph),
            "(%1) const(%2) %3,_=dropout(%1,_,%2) %4=while(_,%3){(%-1) %5=relu_(%-1) -> (%1,%5)} "
            "%6=fetch(%4) %7=fetch(%3) -> (%7,%6)");
  EXPECT_EQ(graph.dialect, Dialect::kPaddle);
  EXPECT_EQ(graph.main.nodes[0].domain, "pd_op");
  EXPECT_EQ(Named(graph, "%1").alias, "x");
  EXPECT_EQ(Named(graph, "%2").alias, "w");
  EXPECT_EQ(Named(graph, "%2").constant->element_count(), 16);
  EXPECT_TRUE(absl::IsNotFound(Named(graph, "%2").constant->Bytes().status()));
}

TEST(PaddleReader, ReadsTypes) {
  const std::pair<std::string, const char*> cases[] = {
      {pir::kMatrix, "float32[?,4]"},
      {R"({"#":"0.t_dtensor","D":[{"#":"0.t_index"},[],"NCHW",[],0]})", "int64[]"},
      {absl::StrFormat(R"({"#":"0.t_vec","D":[%s]})", pir::kMatrix), "tuple(float32[?,4])"},
      {R"({"#":"1.t_dense_tensor_array","D":[{"#":"0.t_bool"},[0],"NCHW"]})", "seq(bool)"},
      {R"({"#":"2.t_stack"})", "opaque"},
  };
  for (const auto& [type, expected] : cases) {
    EXPECT_EQ(Outline(Must(ParsePaddle(pir::Program({pir::Data(type)}))).values[0].declared),
              expected);
  }
}

TEST(PaddleReader, ReadsAttributesOfEitherWidth) {
  const std::vector<std::string> attributes = {
      pir::Attribute("flag", "0.a_bool", R"("D":true)"),
      pir::Attribute("big", "0.a_i64", R"("D":9223372036854775807)"),
      pir::Attribute("whole", "0.a_f64", R"("D":2)"),
      pir::Attribute("low", "0.a_f32", R"("VD":"-INF")"),
      pir::Attribute("dtype", "1.a_dtype", R"("D":"int64")"),
      pir::Attribute("shape", "1.a_intarray", R"("D":[-1,8])"),
      pir::Attribute("scalar", "1.a_scalar", R"("D":["float32",0.5])"),
      pir::Attribute("place", "1.a_place", R"("D":[0,0,""])"),
      pir::Attribute("none", "0.a_array", R"("D":[])"),
      pir::Attribute("strides", "0.a_array",
                     R"("D":[{"#":"0.a_i32","D":1},{"#":"0.a_i64","D":2}])"),
      pir::Attribute("scale", "0.a_array", R"("D":[{"#":"0.a_f32","D":1.5}])"),
  };
  const Graph graph =
      Must(ParsePaddle(pir::Program({pir::Op("3.mine", {}, "", absl::StrJoin(attributes, ","))})));
  const Node& node = graph.main.nodes[0];
  EXPECT_EQ(node.domain, "custom_op");
  EXPECT_EQ(node.Int("flag"), 1);
  EXPECT_EQ(node.Int("big"), INT64_MAX);
  EXPECT_EQ(node.Int("whole"), std::nullopt);
  EXPECT_EQ(node.Float("whole"), 2);
  EXPECT_EQ(node.Float("low"), -HUGE_VAL);
  EXPECT_EQ(node.String("dtype"), "int64");
  EXPECT_EQ(node.Ints("shape").value()[0], -1);
  EXPECT_EQ(node.Float("scalar"), 0.5);
  EXPECT_EQ(node.Ints("place"), std::nullopt);
  EXPECT_TRUE(node.Strings("none").value().empty());
  EXPECT_EQ(node.Ints("strides").value()[1], 2);
  EXPECT_THAT(node.Floats("scale").value(), ElementsAre(1.5));
}

TEST(PaddleReader, IgnoresAByteOrderMarkAndBlankLines) {
  const ScratchFolder folder;
  const std::string path =
      folder.Write("m.json", "\xEF\xBB\xBF\r\n" + pir::Program({pir::Data()}) + "\r\n\r\n");
  EXPECT_EQ(Outline(Must(ReadModel(path))), "(%1) -> ()");
}

TEST(PaddleReader, NamesThePlaceOfAFault) {
  const std::string branch = pir::Region({pir::Op("1.relu", {1}, pir::Result(3))});
  const std::string yield = pir::Op("2.yield", {2}, "");
  const std::pair<std::string, const char*> cases[] = {
      {"{\"a\": [1,\n 2 3]}", "line 2, column 4: expected ',' or ']'"},
      {"{\"a\": NaN}", "line 1, column 7: expected a value"},
      {"{\"a\": 1,}", "column 9: expected a key"},
      {"{\"a\" 1}", "column 6: expected ':'"},
      {"{\"a\": \"\\q\"}", "column 7: this string has a bad escape"},
      {"{\"a\": \"b", "column 7: this string has no end"},
      {"{\"a\": [1, ", "column 11: the file ends too early"},
      {"{} {}", "column 4: there is text after"},
      {std::string(5000, '['), "nests too deeply"},
      {R"({"base_code":{"magic":"pir","version":1}})", "\"program\" is missing"},
      {pir::Program({pir::Data(), pir::Op("1.add", {1, 7}, pir::Result(2))}),
       "block_1, op 1 (pd_op.add): operand 1 is %7, which no earlier op defines"},
      {pir::Program({pir::Data(), pir::Op("1.if", {1}, "", "", branch), pir::Op("1.abs", {3}, "")}),
       "op 2 (pd_op.abs): operand 0 is %3, which belongs to another block"},
      {pir::Program({pir::Op("1.if", {}, pir::Result(2), "", pir::Region({yield}))}),
       "(cf.yield): operand 0 is %2, which no earlier op"},
      {pir::Program({pir::Data(), pir::Data()}), "op 1 (pd_op.data): %1 is defined twice"},
      {pir::Program({pir::Op("1.fetch", {}, pir::Result(1))}), "expected one operand"},
      {pir::Program({pir::Op("2.yield", {}, ""), pir::Data()}), "follows the block's yield"},
      {pir::Program({pir::Op("1.abs", {}, "", pir::Attribute("axis", "0.a_i32", R"("D":2.7)"))}),
       "(pd_op.abs): attribute 'axis': \"D\" has the wrong type"},
      {pir::Program({pir::Data(R"({"#":"0.t_dtensor","D":[{"#":"0.t_f32"},["n"]]})")}),
       "(pd_op.data): a tensor type needs"},
  };
  for (const auto& [json, expected] : cases) {
    EXPECT_THAT(MessageOf(ParsePaddle(json)), HasSubstr(expected));
  }
}

TEST(PaddleReader, RefusesRegionsPastTheLimit) {
  std::string op = pir::Op("1.abs", {}, "");
  for (int i = 0; i < kMaxNesting; ++i) op = pir::Op("1.if", {}, "", "", pir::Region({op}));
  EXPECT_TRUE(ParsePaddle(pir::Program({op})).ok());
  op = pir::Op("1.if", {}, "", "", pir::Region({op}));
  EXPECT_TRUE(absl::IsResourceExhausted(ParsePaddle(pir::Program({op})).status()));
}

}  // namespace
}  // namespace dimsat
