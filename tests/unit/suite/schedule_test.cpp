#include "suite/schedule.h"

#include <random>

#include "unit/suite/suite_fixture.h"

namespace shakedown::suite {
namespace {

using std::chrono::hours;
using std::chrono::minutes;

// The next few times after midnight UTC of that day, as "MM-DDTHH:MM" in UTC.
Texts times_of(std::string_view cron, const std::string& zone, std::string_view day, size_t count) {
  Texts times;
  for (Time time = *parse_date(day); times.size() < count;)
    times.push_back(format_time(time = Schedule(cron, zone).next_after(time)).substr(5, 11));
  return times;
}

TEST(Schedule, ReadsListsRangesStepsAndNames) {
  EXPECT_THAT(times_of("5,50-58/4 1 * * *", "UTC", "2027-01-15", 5),
              ElementsAre("01-15T01:05", "01-15T01:50", "01-15T01:54", "01-15T01:58", "01-16T01:05"));
  EXPECT_THAT(times_of("0 4 * FEB Sat-Sun", "UTC", "2027-01-15", 3),
              ElementsAre("02-06T04:00", "02-07T04:00", "02-13T04:00"));
  EXPECT_THAT(times_of("0 0 * * 7", "UTC", "2027-01-15", 1), ElementsAre("01-17T00:00"));
  EXPECT_THAT(times_of("@monthly", "UTC", "2027-01-01", 1), ElementsAre("02-01T00:00"));
  EXPECT_THAT(times_of("0 * * * *", "Asia/Kathmandu", "2027-01-15", 1), ElementsAre("01-15T00:15"));
  EXPECT_EQ(format_date(Schedule("0 0 29 2 *", "UTC").next_after(*parse_date("2096-03-01"))), "2104-02-29");
}

TEST(Schedule, TakesEitherTheDayOrTheWeekdayWhenBothAreGiven) {
  EXPECT_THAT(times_of("0 1 20 * fri", "UTC", "2027-01-16", 2), ElementsAre("01-20T01:00", "01-22T01:00"));
  EXPECT_THAT(times_of("0 1 */2 * fri", "UTC", "2027-01-16", 1), ElementsAre("01-29T01:00"));
}

TEST(Schedule, RunsASkippedTimeAsTheClocksJump) {
  EXPECT_THAT(times_of("15,30 2 * * *", "America/Los_Angeles", "2027-03-13", 4),
              ElementsAre("03-13T10:15", "03-13T10:30", "03-14T10:00", "03-15T09:15"));
  // Here midnight itself is skipped.
  EXPECT_THAT(times_of("@daily", "America/Havana", "2023-03-11", 3),
              ElementsAre("03-11T05:00", "03-12T05:00", "03-13T04:00"));
}

TEST(Schedule, RunsARepeatedTimeOnce) {
  EXPECT_THAT(times_of("30 1 * * *", "America/Los_Angeles", "2027-11-06", 3),
              ElementsAre("11-06T08:30", "11-07T08:30", "11-08T09:30"));
  const Time in_the_second_pass = *parse_date("2027-11-07") + hours(9) + minutes(10);
  EXPECT_EQ(format_time(Schedule("30 1 * * *", "America/Los_Angeles").next_after(in_the_second_pass)),
            "2027-11-08T09:30:00Z");
}

TEST(Schedule, KeepsAnHourlyOneHourlyAcrossBothChanges) {
  for (const char* day : {"2027-03-28", "2027-10-31"}) {
    const Schedule schedule("30 * * * *", "Europe/Berlin");
    Time time = *parse_date(day) - minutes(150);
    for (int hour = 0; hour < 8; ++hour, time += hours(1)) EXPECT_EQ(schedule.next_after(time), time + hours(1));
  }
}

TEST(Schedule, RunsADailyOneOnceADayAllYearInAnyZone) {
  std::mt19937 random(1);
  for (const char* zone : {"Europe/London", "America/Santiago", "Australia/Lord_Howe", "Africa/Cairo"}) {
    for (int hour = 0; hour < 4; ++hour) {
      const Schedule schedule(fmt::format("{} {} * * *", random() % 60, hour), zone);
      const Time first = schedule.next_after(*parse_date("2023-01-01"));
      Time time = first;
      for (int day = 0; day < 365; ++day) {
        const Time next = schedule.next_after(time);
        ASSERT_LE(std::chrono::abs(next - time - hours(24)), hours(1)) << schedule.name() << format_time(time);
        time = next;
      }
      EXPECT_EQ(time - first, hours(24) * 365) << schedule.name();
    }
  }
}

using ScheduleKey = SuiteFixture;

TEST_F(ScheduleKey, HasOneNameHoweverItIsWritten) {
  const Plan plan = load(R"(
tests:
  a: {run: x, schedule: ["@daily", " 0  0 * * *", {cron: "0 4 * * MON", timezone: Europe/Berlin}]}
  b: {run: x, matrix: {hour: [1, 2]}, schedule: "0 ${{ matrix.hour }} * * *"}
)");
  EXPECT_THAT(plan.jobs()[0].schedules, ElementsAre("0 0 * * * UTC", "0 4 * * mon Europe/Berlin"));
  EXPECT_THAT(plan.jobs()[2].schedules, ElementsAre("0 2 * * * UTC"));
}

TEST_F(ScheduleKey, IsRefusedWithItsPlace) {
  const std::pair<const char*, const char*> cases[] = {
      {"nightly", "1:31: \"nightly\" is not a schedule"},
      {"0 0 4 * * *", "is not a schedule"},
      {"60 * * * *", "minute is from 0 to 59"},
      {"'1, * * * *'", "minute is from 0 to 59"},
      {"'*/0 * * * *'", "step"},
      {"'*/90 * * * *'", "step"},
      {"0 22-2 * * *", "runs backwards"},
      {"0 0 30 2 *", "never due"},
      {"{timezone: UTC}", "needs \"cron\""},
      {"{cron: '@daily', time_zone: UTC}", "did you mean \"timezone\""},
      {"{cron: '@daily', timezone: Europe/Berlim}", "unknown time zone"},
      {"{cron: '@daily', timezone: localtime}", "unknown time zone"},
  };
  for (const auto& [value, message] : cases)
    EXPECT_THAT(refusal(fmt::format("tests: {{t: {{run: x, schedule: {}}}}}", value)), HasSubstr(message));
}

TEST_F(ScheduleKey, APlanIsMadeAgainForAnotherDayWithoutItsFile) {
  const Plan plan = load("tests: {a: {run: x}, b: {needs: a, run: 'echo ${{ run.date }}'}, c: {run: x}}");
  write(kSuiteFile, "[");
  const Plan again = plan.again({.names = {"b"}, .now = *parse_date("2027-02-02")});
  EXPECT_THAT(names(again), ElementsAre("a", "b"));
  EXPECT_EQ(spec(again, 1).work.run, "echo 2027-02-02");
  EXPECT_EQ(spec(plan, 1).work.run, "echo 2027-01-15");
}

}  // namespace
}  // namespace shakedown::suite
