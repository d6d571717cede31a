#include "stack/python/listing.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "base/text.h"

namespace shakedown::stack {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string pasted_versions(std::string_view text) {
  std::vector<std::string> pairs;
  for (const auto& [name, package] : parse_listing(text, "pasted").packages)
    pairs.push_back(name + "=" + package.version);
  return join(pairs, " ");
}

ListingDiff pasted_diff(std::string_view before, std::string_view after) {
  return compare_listings(parse_listing(before, "before"), parse_listing(after, "after"));
}

TEST(Listing, ReadsEachToolsOutputAlike) {
  for (const char* text : {
           "jax==0.7.2\nml_dtypes==0.5.3\n",
           "jax==0.7.2 \\\n    --hash=sha256:ab\n    # via flax\nml-dtypes==0.5.3 ; os_name == 'posix'\n",
           ("Package   Version Editable project location\n--------- ------- ----\njax       0.7.2   /src/jax\n"
            "ml_dtypes 0.5.3\n\n[notice] A new release of pip is available: 24.0 -> 25.2\n"),
           "$ pip list | grep -e jax -e ml_\njax       0.7.2\nml_dtypes 0.5.3\n",
           R"([{"name": "jax", "version": "0.7.2"}, {"name": "ml_dtypes", "version": "0.5.3"}])",
           "Name: jax\nVersion: 0.7.2\nRequires: ml_dtypes\nRequired-by: \n---\nName: ml_dtypes\nVersion: 0.5.3\n",
           "Collecting jax\nSuccessfully installed jax-0.7.2 ml-dtypes-0.5.3\n",
           "Installed 2 packages in 9ms\n + jax==0.7.2\n + ml-dtypes==0.5.3\n",
           "# Name  Version  Build  Channel\njax  0.7.2  pyhd8ed1ab_0  conda-forge\nml_dtypes  0.5.3  pypi_0  pypi\n",
           "jax=0.7.2=pyhd8ed1ab_0\nml_dtypes=0.5.3=pypi_0\npython=3.12.1=h0\n",
       }) {
    EXPECT_EQ(pasted_versions(text), "jax=0.7.2 ml-dtypes=0.5.3") << text;
  }
}

TEST(Listing, ReadsTextAsPeoplePasteIt) {
  std::string utf16 = "\xFF\xFE";
  for (const char c : std::string("jax==0.7.2\r\nflax==0.12.0\r\n")) utf16 += std::string{c, '\0'};
  for (const std::string& text : std::vector<std::string>{
           utf16,
           "\xEF\xBB\xBFjax==0.7.2\r\nflax==0.12.0",
           "I get this:\n```\n(env) $ pip freeze\njax==0.7.2\nflax==0.12.0\n```\n",
           ("> Name: jax\n> Version: 0.7.2\n> ---\n> Name: flax\n> Version:\xC2\xA0"
            "0.12.0\n"),
           "2026-01-05T10:00:00.1234567Z jax==0.7.2\nbuild\tInstall\t2026-01-05T10:00:00.2Z flax==0.12.0\n",
           "#8 3.104 jax==0.7.2\n#8 3.104 \x1b[1mflax\x1b[0m==0.12.0\n",
       }) {
    EXPECT_EQ(pasted_versions(text), "flax=0.12.0 jax=0.7.2") << text;
  }
}

TEST(Listing, TakesNoPackageFromALicenceInPipShow) {
  EXPECT_EQ(pasted_versions("Name: scipy\nVersion: 1.16.2\nLicense: Copyright\n Name: OpenBLAS\n Files: scipy.libs/*\n"
                            " Version 3.1\nLocation: /x\nRequires: numpy\nRequired-by: jax\n"),
            "scipy=1.16.2");
}

TEST(Listing, RefusesTextThatListsNoPackages) {
  for (const char* text : {"", "starting up\nloss 2.5\nall done\n", "[{]", "\xFF\xFE\x01"}) {
    EXPECT_THROW(parse_listing(text, "log"), InputError) << text;
  }
}

TEST(Listing, KeepsWhereAPackageCameFromButNoCredentials) {
  const StackListing listing = parse_listing(
      "a @ git+https://me:p@ss@example.org/a@0123abc\n-e git+https://token@example.org/b@89abcde#egg=b\n"
      "c @ https://example.org/c-1.0%2Bcpu-py3-none-any.whl?signature=secret\n"
      "# Editable install with no version control (d==2.0)\n-e /src/d\n-e file:///src/e\n",
      "pasted");
  EXPECT_EQ(listing.packages.at("a").source, "git+https://example.org/a@0123abc");
  EXPECT_EQ(listing.packages.at("b").source, "git+https://example.org/b@89abcde");
  EXPECT_EQ(listing.packages.at("c").source, "https://example.org/c-1.0%2Bcpu-py3-none-any.whl");
  EXPECT_EQ(listing.packages.at("c").version, "1.0+cpu");
  EXPECT_EQ(listing.packages.at("d").version, "2.0");
  EXPECT_THAT(listing.warnings, ElementsAre(HasSubstr("pasted:6: this editable install has no name")));
}

TEST(ListingDiff, TellsEachDirectionByTheOrderOfVersions) {
  using Direction = ListingChange::Direction;
  const ListingDiff diff = pasted_diff("a==1.9\nb==2\nc==1+cpu\nd==1\nsame==1.0\nf @ git+https://x/f@0123abc\n",
                                       "a==1.10\nb==2rc1\nc==1+cu12\ne==1\nSame==1\nf @ git+https://x/f@456789a\n");
  std::vector<Direction> directions;
  directions.reserve(diff.changes.size());
  for (const ListingChange& change : diff.changes) directions.push_back(change.direction);
  EXPECT_THAT(directions, ElementsAre(Direction::upgraded, Direction::downgraded, Direction::changed,
                                      Direction::removed, Direction::added, Direction::changed));
  EXPECT_EQ(diff.changes.back().kind, "commit");
  EXPECT_EQ(diff.same, 1U);
}

TEST(ListingDiff, DoesNotCallRemovedWhatOneSideWouldNotHaveListed) {
  const char* table = "Package Version\n--- ---\njax 0.7.2\nnumpy 2.0\npip 25.0\n";
  EXPECT_THAT(pasted_diff(table, "jax==0.7.2\nnumpy @ file:///build/numpy\n").not_compared,
              ElementsAre("numpy", "pip"));
  const ListingDiff shown = pasted_diff(table, "Name: flax\nVersion: 1.0\n");
  ASSERT_EQ(shown.changes.size(), 1U);
  EXPECT_EQ(shown.changes[0].name, "flax");
  EXPECT_TRUE(pasted_diff("a==1\n", "a @ file:///a\n").is_undecided());
}

}  // namespace
}  // namespace shakedown::stack
