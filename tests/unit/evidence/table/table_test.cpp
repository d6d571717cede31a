#include "evidence/table/table.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "base/escape.h"
#include "evidence/table/csv.h"
#include "evidence/table/series.h"
#include "support/support.h"

namespace shakedown::evidence {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsNan;
using ::testing::ThrowsMessage;

std::vector<double> rates_in(std::string_view text, const TableOptions& options = {}) {
  const DataTable table = parse_table(text, "t.csv", options);
  const TableColumn* column = table.find({"rate"});
  return column != nullptr ? column->numbers : std::vector<double>();
}

std::string first_date_in(const std::string& cells) {
  const DataTable table = parse_table("date;rate\n" + cells, "t.csv");
  return table.times.empty() || !table.times[0] ? "none" : format_time(*table.times[0]);
}

TEST(Table, ReadsTheSameNumbersHoweverTheFileWasSaved) {
  for (const char* text : {
           "day,rate\nMon,1260.5\nTue,7\nWed,-0.25\n",
           "\xEF\xBB\xBFrate\r\n1260.5\r\n7\r\n-0.25",
           "rate\r1260,5\r7\r-0,25\r",
           "day;rate\nMon;1.260,5\nTue;7\nWed;-0,25\n;\n;\n",
           "sep=;\nday;rate;\nMon;1\u00A0260,5;\nTue;\uFF17;\nWed;\u22120,25;\n",
           "day\tRate \nM\xE4r\t1'260.5\n\nTue\t7E0\n  \nWed\t-2.5e-1\n",
           "\"day\", \"rate\"\n\"a,\nb\", \"1,260.5\"\n\"c\"\"\", \"7\"\n\"d\", \"-.25\"\n",
           "day,rate\nMon,\"1260,5\"\nTue,7\nWed,\"-0,25\"\n",
           "Nightly results, by day\n\nday,rate,note\nMon,1260.5 GB/s,\nTue,7 GB/s,x\nWed,-0.25 GB/s\nTotal,1267.25,\n",
           "Report,Nightly\nRows,3\n\nday,rate\nMon,1260.5\nTue,7\nWed,-0.25\nSource: the lab\n",
           "Run,Speed,\nday,rate,loss\n,GB/s,-\nMon,1260.5,2\nTue,7,2\nWed,-0.25,2\n",
           "```csv\nday,rate\nMon,1260.5\nday,rate\nTue,7\n# a comment\nWed,-0.25\n```\n",
           "day rate\nMon   1260.5\nTue 7\nWed -0.25\n",
       }) {
    EXPECT_THAT(rates_in(text), ElementsAre(1260.5, 7, -0.25)) << text;
  }
}

TEST(Table, KeepsGapsInTheirRows) {
  EXPECT_THAT(rates_in("d,rate\na,\nb,n/a\nc,#DIV/0!\nd,2\ne,NaN\nf,3\n"),
              ElementsAre(IsNan(), IsNan(), IsNan(), 2, IsNan(), 3));
  EXPECT_THAT(rates_in("rate\n5\n\"\"\n3\n"), ElementsAre(5, IsNan(), 3));
  EXPECT_THAT(rates_in("rate\n-\n5\n3\n"), ElementsAre(IsNan(), 5, 3));
}

TEST(Table, WarnsOfACellThatIsNoNumberOrInAnotherUnit) {
  const DataTable table = parse_table("d,rate\na,about 2\nb,2 s\nc,3 s\nd,900 ms\n", "t.csv");
  EXPECT_THAT(table.columns.at(1).numbers, ElementsAre(IsNan(), 2, 3, IsNan()));
  EXPECT_THAT(table.warnings, ElementsAre(HasSubstr("t.csv:2: \"about 2\"")));
}

TEST(Table, SaysWhenACommaCouldBeEitherMark) {
  const char* text = "d;rate\na;1,234\nb;1,250\n";
  EXPECT_THAT(parse_table(text, "t.csv").guesses, ElementsAre(HasSubstr("--decimal")));
  EXPECT_THAT(rates_in(text, {.decimal_mark = '.'}), ElementsAre(1234, 1250));
  EXPECT_THAT(rates_in("loss;rate\n0,5;1.234\n0,7;1.250\n"), ElementsAre(1234, 1250));
}

TEST(Table, NamesColumnsThatHaveNoHeader) {
  const DataTable table = parse_table("1.5,2.5\n1.6,2.6\n", "t.csv");
  EXPECT_EQ(table.columns.at(1).name, "column 2");
  EXPECT_THAT(table.columns[1].numbers, ElementsAre(2.5, 2.6));
}

TEST(Table, ReadsDatesInManySpellings) {
  for (const char* date :
       {"2026-01-31", "2026/1/31", "31.01.2026", "31/01/2026", "1/31/26", "31 Jan 2026", "31-Jan-26",
        "Sat, 31 January 2026", "Jan 31, 2026 12:00 AM", "2026-01-31 00:00:00.000000 UTC", "2026-01-31T05:30:00+05:30",
        "2026-01-30 19:00-05", "20260131", "46053", "1769817600", "1769817600000"}) {
    EXPECT_EQ(first_date_in(std::string(date) + ";1.5\n"), "2026-01-31T00:00:00Z") << date;
  }
  EXPECT_EQ(first_date_in("2026-02-30;1.5\n"), "none");
}

TEST(Table, TellsDayFromMonthByTheWholeColumnOrSaysThatItCannot) {
  EXPECT_EQ(first_date_in("02/01/2026;1.5\n02/13/2026;1.5\n"), "2026-02-01T00:00:00Z");
  EXPECT_EQ(first_date_in("02/01/2026;1.5\n13/01/2026;1.5\n"), "2026-01-02T00:00:00Z");
  EXPECT_THAT(parse_table("date,a\n02/01/2026,1\n02/02/2026,5\n", "t.csv").guesses, ElementsAre(HasSubstr("--dates")));
}

TEST(Table, RejectsWhatItCannotReadSafely) {
  EXPECT_THAT([] { parse_table("a,b\n1,\"2\n3,4\n", "t.csv"); },
              ThrowsMessage<InputError>(HasSubstr("t.csv:2: a quote")));
  EXPECT_THAT([] { parse_table("a,b\n1,2\n1,2,5\n3,4\n", "t.csv"); },
              ThrowsMessage<InputError>(HasSubstr("t.csv:3: this row has 3")));
  EXPECT_THAT([] { parse_table("", "t.csv"); }, ThrowsMessage<InputError>(HasSubstr("no rows")));
}

TEST(TableSeries, LeaveOutRowNumbersAndIds) {
  DataTable table =
      parse_table(",run,commit,rate\n0,10,1234567,5\n1,12,12e4567,5\n2,13,abc1234,6\n3,20,7654321,5\n", "t.csv");
  const auto all = series_in(table);
  ASSERT_EQ(all.size(), 1);
  EXPECT_EQ(all[0].name, "rate");
  EXPECT_THAT(table.warnings, IsEmpty());
}

TEST(TableSeries, DoNotTakeARateForADate) {
  DataTable table =
      parse_table("tokens per day,rate_at_peak\n2100000000,45100\n2000000000,45000\n2200000000,45300\n", "t.csv");
  const auto all = series_in(table);
  ASSERT_EQ(all.size(), 2);
  EXPECT_THAT(all[1].values, ElementsAre(45100, 45000, 45300));
}

TEST(TableSeries, RunOldestFirstAndKeepJobsApart) {
  DataTable table =
      parse_table("date,job,rate\n2026-01-02,a,2\n2026-01-02,b,20\n2026-01-01,a,1\n2026-01-01,b,10\n", "t.csv");
  const auto all = series_in(table);
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(all[1].name, "b rate");
  EXPECT_THAT(all[1].values, ElementsAre(10, 20));
  EXPECT_THAT(all[1].rows, ElementsAre(3, 1));
}

TEST(Csv, KeepsTextFromBecomingAFormulaOrANumber) {
  EXPECT_EQ(csv_text_cell("=1+1"), "'=1+1");
  EXPECT_EQ(csv_text_cell(" @x,\"y\""), "\"' @x,\"\"y\"\"\"");
  EXPECT_EQ(csv_text_cell("1234e56"), "'1234e56");
  EXPECT_EQ(csv_text_cell("train"), "train");
}

TEST(Csv, ReadsBackTheTextThatItWrote) {
  testing::check_property([] {
    const std::string text = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("=-'\",;a1"))) + "\nx";
    const CsvText csv = split_csv("a,b\nc," + csv_text_cell(text) + "\n", "t.csv");
    RC_ASSERT(unguarded_text(csv.rows.at(1).cells.at(1)) == text);
  });
}

TEST(Table, ReadsOrRejectsAnyText) {
  testing::check_property(
      [] {
        std::string text;
        for (const char* piece : *rc::gen::container<std::vector<const char*>>(rc::gen::element<const char*>(
                 ",", ";", "\n", "\n", "\"", "1", "2.5", " ", "date", "Total", "1/2/2026", "-", "\xE4", "sep=")))
          text += piece;
        try {
          DataTable table = parse_table(text, "t.csv");
          for (const TableSeries& series : series_in(table)) RC_ASSERT(series.values.size() == table.lines.size());
        } catch (const InputError& error) {
          RC_ASSERT(std::string(error.what()).starts_with("t.csv"));
        }
      },
      300);
}

}  // namespace
}  // namespace shakedown::evidence
