#include <gmock/gmock.h>

#include "base/json.h"
#include "github/gate/pull.h"
#include "support/support.h"

namespace shakedown::github {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Stage = Round::Stage;

const std::string kFirst = "abcdef1" + std::string(33, '1');
const std::string kLookAlike = "abcdef1" + std::string(33, '2');
const std::string kOther(40, '3');

Sight sight_at(const std::string& head, std::vector<OrderSeen> orders = {}) {
  return {.head = head, .branch = "main", .context = "shakedown", .fork = true, .orders = std::move(orders)};
}

OrderSeen approval(const std::string& hash, int64_t comment = 1) {
  return {comment, {Order::Kind::approve, hash}, "maintainer", true, true};
}

OrderSeen retest(Order::Kind kind = Order::Kind::retest) { return {9, {kind}, "maintainer", true, true}; }

Pull waiting_at(const std::string& head) {
  Pull pull;
  advance(pull, sight_at(head));
  return pull;
}

Pull ended_at(const std::string& head) {
  Pull pull = waiting_at(head);
  advance(pull, sight_at(head, {approval(head)}));
  pull.round.stage = Stage::done;
  pull.round.runs = {5};
  return pull;
}

TEST(Orders, StandOnALineOfTheirOwn) {
  EXPECT_THAT(
      orders_in("Looks fine.\r\n\r\n /OK  to test `ABCDEF1` \r\n/retest\n/retest all"),
      ElementsAre(Order{Order::Kind::approve, "abcdef1"}, Order{Order::Kind::retest}, Order{Order::Kind::retest_all}));
  EXPECT_THAT(orders_in("/ok to test abcdef1 once it is fixed"), ElementsAre(Order{Order::Kind::approve, ""}));
  EXPECT_THAT(orders_in("```\ncode\n```\n<!-- a -->\n/retest"), ElementsAre(Order{Order::Kind::retest}));
}

TEST(Orders, AreNotTakenFromQuotationsCodeHiddenTextOrOurOwnComments) {
  for (const char* text : {"> /retest", "please /retest", "    /retest", "```\n/retest\n```",
                           "````\n```\n/retest\n````", "~~~sh\n/retest", "<!--\n/retest\n-->",
                           "<!-- a --> <!--\n/retest", "/retesting", "<!-- shakedown:comment:shakedown -->\n/retest"}) {
    EXPECT_THAT(orders_in(text), IsEmpty()) << text;
  }
}

TEST(Approval, ATrustedAuthorNeedsNone) {
  Pull pull;
  Sight sight = sight_at(kFirst);
  sight.author_trusted = true;
  advance(pull, sight);
  EXPECT_EQ(pull.round.stage, Stage::starting);
  EXPECT_EQ(waiting_at(kFirst).round.stage, Stage::waiting);
}

TEST(Approval, HoldsForOneCommitAndALaterPushCancelsItsRun) {
  Pull pull = waiting_at(kFirst);
  advance(pull, sight_at(kFirst, {approval("abcdef1")}));
  ASSERT_EQ(pull.round.stage, Stage::starting);
  pull.round.stage = Stage::running;
  pull.round.runs = {5};
  const auto given_up = advance(pull, sight_at(kLookAlike, {approval("abcdef1")}));
  EXPECT_THAT(given_up.value().runs, ElementsAre(5));
  EXPECT_EQ(pull.round.stage, Stage::waiting);
}

TEST(Approval, IsRefusedWithItsReason) {
  const auto answer_to = [](Pull pull, const Sight& sight) {
    advance(pull, sight);
    EXPECT_EQ(pull.round.stage, Stage::waiting);
    return pull.answer;
  };
  OrderSeen listed = approval(kFirst);
  listed.can_write = false;
  OrderSeen edited = approval(kFirst);
  edited.edited = true;
  Sight with_twin = sight_at(kFirst, {approval("abcdef1")});
  with_twin.commits = {kLookAlike, kFirst};
  Pull pushed_over = waiting_at(kFirst);
  advance(pushed_over, sight_at(kLookAlike));

  const Pull pull = waiting_at(kFirst);
  EXPECT_THAT(answer_to(pull, sight_at(kFirst, {listed})), HasSubstr("write access"));
  EXPECT_THAT(answer_to(pull, sight_at(kFirst, {edited})), HasSubstr("edited"));
  EXPECT_THAT(answer_to(pull, sight_at(kFirst, {approval("")})), HasSubstr("at least 7"));
  EXPECT_THAT(answer_to(pull, sight_at(kFirst, {approval("abcdef")})), HasSubstr("at least 7"));
  EXPECT_THAT(answer_to(pull, sight_at(kFirst, {approval(kOther)})), HasSubstr("latest commit"));
  EXPECT_THAT(answer_to(pull, with_twin), HasSubstr("more than one"));
  EXPECT_THAT(answer_to(pushed_over, sight_at(kLookAlike, {approval("abcdef1")})), HasSubstr("more than one"));
  EXPECT_THAT(answer_to({}, sight_at(kLookAlike, {approval("abcdef1")})), HasSubstr("may have been pushed after"));
  EXPECT_THAT(answer_to(pull, sight_at(kFirst, {retest()})), HasSubstr("not been approved"));
}

TEST(Approval, OnlyACommitThatAWriterMeantEverStarts) {
  testing::check_property([] {
    Pull pull;
    std::string head = kFirst;
    std::set<std::string> meant;
    std::vector<OrderSeen> comments;
    advance(pull, sight_at(head));
    for (const int event : *rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 7))) {
      if (event < 3) {
        head = std::vector{kFirst, kLookAlike, kOther}[static_cast<size_t>(event)];
      } else if (event < 6) {
        // A writer has read the commit, which took long enough for the server to have seen it too.
        advance(pull, sight_at(head, comments));
        comments.push_back(approval(event == 3 ? head : head.substr(0, 7), std::ssize(comments)));
        comments.back().can_write = event != 5;
        if (event != 5) meant.insert(head);
      } else {
        advance(pull, sight_at(head, comments));
        pull = Json(pull).get<Pull>();
      }
      RC_ASSERT(pull.round.stage != Stage::starting || meant.contains(pull.round.head));
    }
  });
}

TEST(Retest, KeepsTheEarlierRunsUnlessAllIsAskedFor) {
  Pull some = ended_at(kFirst);
  Pull all = some;
  advance(some, sight_at(kFirst, {retest()}));
  advance(all, sight_at(kFirst, {retest(Order::Kind::retest_all)}));
  EXPECT_EQ(std::pair(some.round.stage, some.round.runs.size()), std::pair(Stage::starting, size_t{1}));
  EXPECT_EQ(std::pair(all.round.stage, all.round.runs.size()), std::pair(Stage::starting, size_t{0}));

  some.round.stage = Stage::done;
  advance(some, sight_at(kFirst, {retest()}));
  EXPECT_EQ(some.round.stage, Stage::done) << "one comment is obeyed once";
}

TEST(Retest, IsNotForOutsiders) {
  Pull pull = ended_at(kFirst);
  advance(pull, sight_at(kFirst, {{9, {Order::Kind::retest}, "outsider"}}));
  EXPECT_EQ(pull.round.stage, Stage::done);
}

TEST(Rounds, ClosingCancelsAndAnotherBaseStartsAfresh) {
  Pull pull = ended_at(kFirst);
  Sight elsewhere = sight_at(kFirst);
  elsewhere.branch = "release";
  EXPECT_FALSE(advance(pull, elsewhere));
  EXPECT_EQ(pull.round.stage, Stage::starting);
  EXPECT_THAT(pull.round.runs, IsEmpty());

  elsewhere.open = false;
  EXPECT_TRUE(advance(pull, elsewhere));
  EXPECT_FALSE(advance(pull, elsewhere));
  elsewhere.open = true;
  advance(pull, elsewhere);
  EXPECT_EQ(pull.round.stage, Stage::starting);
}

}  // namespace
}  // namespace shakedown::github
