#include "model/stack/version.h"

#include <gtest/gtest.h>

namespace shakedown {
namespace {

bool admits(std::string_view specifiers, std::string_view version) {
  return SpecifierSet::parse(specifiers).value().contains(version);
}

TEST(Version, NormalisesNames) { EXPECT_EQ(normalize_name("Jax__CUDA12.-plugin"), "jax-cuda12-plugin"); }

TEST(Version, NormalisesEverySpelling) {
  EXPECT_EQ(Version::parse(" V01!2.00-Preview_3-4.DEV+Ubuntu-01\n").value().to_string(),
            "1!2.0rc3.post4.dev0+ubuntu.1");
  for (const char* text : {"", "1.", "1..2", "one", "1.0+", "1.0 rc1", "1!", "1.0.*"}) {
    EXPECT_FALSE(Version::parse(text)) << text;
  }
}

TEST(Version, OrdersDevelopmentPreAndPostReleases) {
  const std::vector<std::string> rising{"0.9",  "1.dev2",       "1a1.dev1", "1a1",   "1a1.post1",
                                        "1b1",  "1rc1",         "1.0",      "1+cpu", "1+2",
                                        "1+10", "1.post1.dev1", "1.post1",  "1.10",  "1!0"};
  for (size_t i = 1; i < rising.size(); ++i) {
    EXPECT_TRUE(Version::parse(rising[i - 1]).value() < Version::parse(rising[i]).value()) << rising[i];
  }
  EXPECT_TRUE(Version::parse("1") == Version::parse("1.0.0"));
  EXPECT_TRUE(Version::parse("99999999999999999999998") < Version::parse("99999999999999999999999"));
}

TEST(Specifier, AdmitsAnInstalledNightlyButNotOneOfTheExcludedRelease) {
  EXPECT_TRUE(admits(">=0.7,<0.9", "0.8.1.dev20260101"));
  EXPECT_FALSE(admits("<2.21,>=2.20.0", "2.21.0.dev20260101"));
  EXPECT_FALSE(admits("==0.7.0", "0.7.0.dev1"));
}

TEST(Specifier, IgnoresALocalLabelUnlessItNamesOne) {
  EXPECT_TRUE(admits("==2.9.0", "2.9.0+cpu"));
  EXPECT_FALSE(admits("==2.9.0+cu128", "2.9.0+cpu"));
  EXPECT_FALSE(admits(">2.9.0", "2.9.0+cpu"));
}

TEST(Specifier, MatchesPrefixes) {
  EXPECT_TRUE(admits("==0.0.42.*", "0.0.42"));
  EXPECT_FALSE(admits("==0.0.4.*", "0.0.42"));
  EXPECT_TRUE(admits("~=1.4.2", "1.4.9"));
  EXPECT_FALSE(admits("~=1.4.2", "1.5"));
}

TEST(Specifier, RefusesWhatTheStandardDoes) {
  for (const char* text : {"1.0", "=1.0", ">=1.*", "~=1", ">1+cpu", "==1a1.*", "==1 .*", ">=1 <2"}) {
    EXPECT_FALSE(SpecifierSet::parse(text)) << text;
  }
}

}  // namespace
}  // namespace shakedown
