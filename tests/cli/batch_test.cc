#include "cli/command.h"

namespace dimsat {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Batch : public CommandTest {
 protected:
  // The JSON at `pointer` in each answer.
  std::vector<std::string> Answers(const std::string& input, const std::string& pointer,
                                   const std::string& flags = "") const {
    const Finished run = Dimsat("prove --batch - " + flags, input);
    EXPECT_EQ(run.status, 0);
    EXPECT_EQ(run.err, "");
    std::vector<std::string> answers = run.Lines();
    for (std::string& answer : answers) answer = JsonAt(answer, pointer);
    return answers;
  }
};

TEST_F(Batch, KeepsEachLineToItself) {
  const std::string input = R"({"claim": "x > 3", "assume": ["x > 5"]}
{"claim": "x > 3"}
{"claim": "x >= 0", "ints": ["x"]}
{"claim": "x >= 0", "ints": null, "note": 1}
{"claim": "x == 0", "assume": ["x == 1", "x == 2"]}
{"claim": "x == 0"}
)";
  EXPECT_THAT(Answers(input, "/verdict"),
              ElementsAre(R"("proved")", R"("refuted")", R"("refuted")", R"("proved")",
                          R"("inconsistent")", R"("refuted")"));
}

TEST_F(Batch, BindsEverySymbolOfTheQueryAndNoOther) {
  EXPECT_THAT(Answers(R"({"claim": "a != 1"}
{"claim": "b + c - c != 2", "assume": ["c == 4", "d == 3"]})",
                      "/witness"),
              ElementsAre(R"({"a":1})", R"({"b":2,"c":4,"d":3})"));
}

TEST_F(Batch, EchoesAnyId) {
  EXPECT_THAT(Answers(R"({"id": "q\"\u00e9\n", "claim": "1 < 2"}
{"id": 7, "claim": "1 <"}
{"id": ["a", 1], "claim": "1 < 2"}
{"claim": "1 < 2"})",
                      "/id"),
              ElementsAre(R"("q\"é\n")", "7", R"(["a",1])", "null"));
}

TEST_F(Batch, GoesOnAfterABadLine) {
  const std::pair<std::string, const char*> cases[] = {
      {R"({"claim": )", "JSON"},
      {"[1]", "JSON object"},
      {"{\"claim\": \"\xff\"}", "UTF-8"},
      {R"({"id": 1})", "claim"},
      {R"({"claim": "n > 0", "assume": "n > 1"})", "list of strings"},
      {R"({"claim": "n > 0", "ints": [1]})", "list of strings"},
      {R"({"claim": "n > 0", "assume": ["n > 1", "n +"]})", "column"},
      {std::string(size_t{17} << 20, 'x'), "16 MiB"},
  };
  for (const auto& [line, cause] : cases) {
    const Finished run = Dimsat("prove --batch -", "\n" + line + "\n{\"claim\": \"n > 0\"}\n");
    EXPECT_EQ(run.status, 0);
    const std::vector<std::string> answers = run.Lines();
    ASSERT_EQ(answers.size(), 2) << cause;
    EXPECT_THAT(answers[0], HasSubstr(R"("verdict": "error", "line": 2)"));
    EXPECT_THAT(JsonAt(answers[0], "/error"), HasSubstr(cause));
    EXPECT_EQ(JsonAt(answers[1], "/witness"), R"({"n":0})");
  }
}

TEST_F(Batch, ReadsAFileAsEditorsSaveIt) {
  const std::string first = R"({"id": 1, "claim": "n >= 0"})";
  const std::string second = R"({"id": 2, "claim": "n >= 1"})";
  folder_.Write("typed.jsonl", "\xef\xbb\xbf" + first + "\r\n\r\n \t\n" + second);
  const Finished run = Dimsat("prove --batch typed.jsonl");
  EXPECT_EQ(run.Lines().size(), 2);
  EXPECT_EQ(run.out, Dimsat("prove --batch -", first + "\n" + second + "\n").out);
}

TEST_F(Batch, KeepsTheOrderOfManyLines) {
  std::string input;
  std::vector<std::string> sizes;
  for (int i = 0; i < 3000; ++i) {
    sizes.push_back(std::to_string(i));
    input += R"({"claim": "n == 1 + n", "assume": ["n == )" + sizes.back() + "\"]}\n";
  }
  EXPECT_EQ(Answers(input, "/witness/n"), sizes);
}

TEST_F(Batch, AppliesTheCommandLineToEveryLine) {
  EXPECT_THAT(
      Answers(R"({"claim": "x < 0"})", "/assumptions/0", "--int x --assume 'x == -3' --explain"),
      ElementsAre(R"("x == -3")"));
  ExpectRefusal("prove --batch - --assume 'x >'", "assumption");
}

TEST_F(Batch, AnswersBeforeItWaitsForMore) {
  const Finished run = Shell(R"(
    coproc dimsat prove --batch -
    for id in 1 2; do
      echo "{\"id\": $id, \"claim\": \"n >= 0\"}" >&"${COPROC[1]}"
      read -r -t 60 answer <&"${COPROC[0]}" && echo "$answer"
    done)");
  EXPECT_THAT(run.Lines(), ElementsAre(HasSubstr(R"("id": 1)"), HasSubstr(R"("id": 2)")));
}

TEST_F(Batch, RefusesWhatItCannotRead) {
  ExpectRefusal("prove --batch absent.jsonl", "absent.jsonl");
  ExpectRefusal("prove --batch examples", "directory");
}

}  // namespace
}  // namespace dimsat
