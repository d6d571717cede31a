// The library code that the unit tests use, parsed and compiled once.
#pragma once

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <random>
#include <sstream>

#include "common.h"

namespace precompiled {

// Never called. The templates that it uses are instantiated here, and not in each folder of tests.
inline void instantiate_checks(const std::string& text, const Strings& list, const Json& json, double number) {
  EXPECT_EQ(text, text);
  EXPECT_EQ(std::string_view(text), text);
  EXPECT_EQ(list, list);
  EXPECT_EQ(json, json);
  EXPECT_EQ(list.size(), 1);
  EXPECT_EQ(list.size(), 1U);
  EXPECT_EQ(int(number), 1);
  EXPECT_EQ(number, 1);
  EXPECT_DOUBLE_EQ(number, 1.5);
  EXPECT_THAT(text, testing::AllOf(testing::HasSubstr("a"), testing::Not(testing::HasSubstr("a"))));
  EXPECT_THAT(text, testing::HasSubstr("a"));
  EXPECT_THAT(text, testing::StartsWith("a"));
  EXPECT_THAT(list, testing::IsEmpty());
  EXPECT_THAT(list, testing::ElementsAre(text));
  EXPECT_THAT(list, testing::ElementsAre(testing::HasSubstr("a")));
  EXPECT_THAT(list, testing::Contains(testing::HasSubstr("a")));
}

}  // namespace precompiled
