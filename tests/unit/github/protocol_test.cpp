#include <gtest/gtest.h>

#include "github/api/replies.h"
#include "github/api/signing.h"
#include "github/outbox.h"
#include "store/store.h"

namespace shakedown::github {
namespace {

using std::chrono::seconds;
using Fault = CallFailure::Kind;

std::pair<Fault, Duration> advice(const HttpReply& reply, int tries = 0) {
  const CallFailure failure = failure_of(reply, "GET /", Time());
  return {failure.kind, failure.pause(tries)};
}

TEST(Signature, MatchesTheSecondCaseOfRfc4231AndNothingNearIt) {
  const std::string body = "what do ya want for nothing?";
  const std::string header = "sha256=5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843";
  EXPECT_TRUE(is_signed("Jefe", body, header));
  EXPECT_FALSE(is_signed("Jeff", body, header));
  EXPECT_FALSE(is_signed("Jefe", body + " ", header));
  EXPECT_FALSE(is_signed("Jefe", body, header + "0"));
  for (size_t size = 0; size < header.size(); ++size) EXPECT_FALSE(is_signed("Jefe", body, header.substr(0, size)));
}

TEST(Replies, RateLimitsAreWaitedOutByGitHubsOwnClock) {
  const std::map<std::string, std::string> used_up = {
      {"x-ratelimit-remaining", "0"}, {"x-ratelimit-reset", "1798761700"}, {"date", "Fri, 01 Jan 2027 00:00:00 GMT"}};
  EXPECT_EQ(advice({403, used_up}), std::pair(Fault::limited, Duration(seconds(101))));
  EXPECT_EQ(advice({429, {{"retry-after", "7"}}}), std::pair(Fault::limited, Duration(seconds(7))));
  const HttpReply secondary{403, {}, R"({"message": "You have exceeded a secondary rate limit."})"};
  EXPECT_EQ(advice(secondary), std::pair(Fault::limited, Duration(seconds(60))));
  EXPECT_EQ(advice(secondary, 2), std::pair(Fault::limited, Duration(seconds(240))));
}

TEST(Replies, OtherFailuresAreToldApart) {
  EXPECT_EQ(advice({502, {}, "<html>"}, 3), std::pair(Fault::passing, Duration(seconds(8))));
  EXPECT_EQ(advice({}, 999), std::pair(Fault::passing, Duration(seconds(300))));
  EXPECT_EQ(advice({403, {{"x-ratelimit-remaining", "12"}}}).first, Fault::denied);
  EXPECT_EQ(advice({422}).first, Fault::invalid);
}

TEST(Replies, TheNextPageIsFoundAmongTheLinks) {
  EXPECT_EQ(next_page_of({200, {{"link", R"(<a?p=1>; rel="prev", <a?p=3>; rel="next", <a?p=9>; rel="last")"}}}),
            "a?p=3");
  EXPECT_EQ(next_page_of({200, {{"link", R"(<a?p=1>; rel="prev")"}}}), "");
}

TEST(Tasks, OneThatIsReplacedWhileItIsSentIsNotLost) {
  const TempFolder home;
  store::Store store(home.path());
  Outbox outbox(store);
  outbox.queue(Status{"abc", "shakedown", "pending"});
  const Task sending = outbox.next_task(true, true).value();
  outbox.queue(Status{"abc", "shakedown", "success"});
  outbox.remove(sending);
  const Task next = outbox.next_task(true, true).value();
  EXPECT_NE(next.payload.find("success"), std::string::npos);
  outbox.remove(next);
  EXPECT_FALSE(outbox.next_task(true, true));
}

TEST(Tasks, ChatKeepsItsOrderAndIsNotHeldUpByGitHubsLimit) {
  const TempFolder home;
  store::Store store(home.path());
  Outbox outbox(store);
  const Time later = current_time() + std::chrono::hours(1);
  outbox.keep_quiet(later);
  outbox.queue_look(1);
  outbox.queue_chat("broken");
  outbox.queue_chat("recovered");
  const Task first = outbox.next_task(true, true).value();
  outbox.postpone(first, later - seconds(1));
  EXPECT_EQ(outbox.next_task(true, true).value().payload, R"({"text":"broken"})");
  outbox.make_all_due(current_time());
  EXPECT_EQ(outbox.next_task(true, false).value().due, later);
}

}  // namespace
}  // namespace shakedown::github
