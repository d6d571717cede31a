#include "protocol/disruption.h"

#include <gtest/gtest.h>

namespace shakedown::protocol {
namespace {

TEST(Orders, ComeBackWholeAndNeverFromAPart) {
  for (const char* process : {"", "python  train.py --x"}) {
    const Order order{Order::Kind::pick, 2, 13, "SIGILL", 1500, process};
    const std::string line = order_line(order);
    EXPECT_EQ(read_order(line), order);
    for (size_t size = 0; size < line.size(); ++size) EXPECT_FALSE(read_order(line.substr(0, size))) << size;
  }
  EXPECT_FALSE(read_order("stop"));
}

TEST(Marks, AreReadOnlyAtTheStartOfALine) {
  for (int kind = 0; kind <= static_cast<int>(Mark::Kind::missed); ++kind) {
    const Mark mark{static_cast<Mark::Kind>(kind), 12};
    EXPECT_EQ(read_mark(mark_line(mark, "SIGILL")), mark);
    EXPECT_FALSE(read_mark("+ echo " + mark_line(mark)));
  }
}

}  // namespace
}  // namespace shakedown::protocol
