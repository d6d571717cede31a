#include <gmock/gmock.h>

#include "base/error.h"
#include "base/json.h"
#include "stack/image/secrets.h"
#include "stack/image/tag_record.h"

namespace shakedown::stack {
namespace {

TEST(BuildSecrets, AreFoundAcrossEveryChunksEndAndInGzippedLayers) {
  constexpr size_t kChunk = size_t{1} << 20;
  const TempFolder folder;
  const fs::path layer = folder.path() / "layer";
  const std::multimap<std::string, std::string> values = {{"other", "not there"}, {"token", "open\nsesame"}};
  for (size_t before = kChunk - 12; before <= kChunk; ++before) {
    write_file(layer, std::string(before, '\0') + "open\nsesame");
    EXPECT_EQ(find_secret(layer, values), "token") << before;
  }
  write_file(folder.path() / "packed", run_program({{"gzip", "-c", layer}}).out);
  EXPECT_EQ(find_secret(folder.path() / "packed", values), "token");
  EXPECT_EQ(find_secret(layer, {{"token", "open sesame"}}), std::nullopt);

  write_file(layer, read_file(folder.path() / "packed").substr(0, 100));
  EXPECT_THROW(find_secret(layer, values), SystemError);
}

TEST(BuildSecrets, HaveTheirPasswordsAndTokensPickedOutAndNothingPublic) {
  using testing::ElementsAre;
  EXPECT_THAT(credentials_inside("machine example.org\nlogin somebody\npassword open-sesame\n"),
              ElementsAre("open-sesame"));
  EXPECT_THAT(credentials_inside("//example.org/:_authToken=open-sesame"), ElementsAre("open-sesame"));
  EXPECT_THAT(credentials_inside("https://somebody:open-sesame@example.org/simple"), ElementsAre("open-sesame"));
  EXPECT_THAT(credentials_inside(R"({"client_secret": "known-to-all", "refresh_token": "open-sesame"})"),
              ElementsAre("open-sesame"));
  EXPECT_THAT(
      credentials_inside("example.org ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMq\ntoken = /var/run/secrets/token\n"
                         "password ${FROM_THE_ENVIRONMENT}\nauth = https://example.org/login"),
      testing::IsEmpty());
}

TEST(TagRecord, KeepsTheNewestTagsAndSkipsWhatItCannotRead) {
  TagRecord record;
  for (int day = 1; day <= 300; ++day) record["day-" + std::to_string(day)] = {Time(Duration(day)), "abc", day};
  record["latest"] = {Time(Duration(300))};
  Json annotations = tag_record_annotations(record);
  annotations["shakedown.tag.odd"] = "1 2 --upload-pack";
  const TagRecord read = read_tag_record({{"annotations", annotations}});
  EXPECT_EQ(read.size(), 200);
  EXPECT_EQ(read.begin()->first, "day-102");
  EXPECT_EQ(read.at("day-300").commit, "abc");
  EXPECT_EQ(read.at("latest").started, Time(Duration(300)));
}

TEST(TagRecord, GoesByTheCommitsTimesWhereGitKnowsNeitherAndThenByTheStarts) {
  const TempFolder folder;
  const Time early(Duration(1));
  const Time late(Duration(2));
  EXPECT_TRUE(is_later({early, "b", 20}, {late, "a", 10}, folder.path()));
  EXPECT_FALSE(is_later({late, "a", 10}, {early, "b", 20}, folder.path()));
  EXPECT_TRUE(is_later({late, "a", 10}, {early, "a", 10}, folder.path()));
  EXPECT_FALSE(is_later({early, "b", 20}, {late, "a", 0}, folder.path()));
  EXPECT_FALSE(is_later({late}, {late}, folder.path()));
}

}  // namespace
}  // namespace shakedown::stack
