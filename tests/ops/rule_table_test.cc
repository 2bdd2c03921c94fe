#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "dimsat/dialect.h"

namespace dimsat {
namespace {

TEST(RuleTableTest, MakesADomainOnceAndOnlyWhenItIsAskedFor) {
  static int made = 0;
  made = 0;
  RuleTable table;
  table.Add("relu", LikeInput);
  table.AddDomainOnDemand("audio", [] {
    ++made;
    RuleTable audio;
    audio.Add("gain", PassThrough);
    return audio;
  });
  const RuleTable copy = table;

  EXPECT_NE(table.Find("", "relu"), nullptr);
  EXPECT_EQ(table.Find("", "gain"), nullptr);
  EXPECT_EQ(table.Find("video", "gain"), nullptr);
  EXPECT_EQ(made, 0);
  EXPECT_EQ(table.Find("audio", "gain")->function, PassThrough);
  EXPECT_EQ(table.Find("audio", "relu"), nullptr);
  EXPECT_THAT(copy.Names(), ::testing::ElementsAre("audio.gain", "relu"));
  EXPECT_EQ(made, 1);
}

TEST(RuleTableTest, ACopyOfABuiltInDialectCanReplaceARuleOfAnyDomain) {
  DialectRules dialect = BuiltInDialect(Dialect::kOnnx);
  dialect.rules.Add("com.microsoft.Attention", PassThrough);
  EXPECT_EQ(dialect.Find("com.microsoft", "Attention")->function, PassThrough);
  EXPECT_NE(BuiltInDialect(Dialect::kOnnx).Find("com.microsoft", "Attention")->function,
            PassThrough);
}

}  // namespace
}  // namespace dimsat
