#include <algorithm>
#include <climits>
#include <cstdint>
#include <sstream>

#include "fixture.h"
#include "messages.poly.h"

namespace {

using namespace messages_poly;
using poly::Buffer;

using Faults = OnDevice;

TEST_F(Faults, NameTheFileLineCellVariantAndValuesAndThenTheNextLaunchWorks) {
  std::vector<float> samples(1000, 1);
  samples[990] = 9;
  Buffer<float> signal(device, samples);
  Buffer<float> output(device, 1000);
  EXPECT_EQ(fault_text([&] { filter.run(device, 1000, signal, output); }),
            "messages.poly:5: index 1000 is out of bounds for length 1000 (cell 990, variant Loud)");

  samples[990] = 2;
  signal.copy_from(samples);
  filter.run(device, 1000, signal, output);
  EXPECT_EQ(output.to_host(), samples);
}

TEST_F(Faults, OneOfManyComesWhole) {
  const Buffer<std::int32_t> dividends(device, ramp<std::int32_t>(100000));
  const Buffer<std::int32_t> zeros(device, 100000);
  Buffer<std::int32_t> quotients(device, 100000);
  const std::optional<poly::Fault> fault =
      fault_of(device, [&] { divide.run(device, 100000, dividends, zeros, quotients); });
  ASSERT_TRUE(fault);
  EXPECT_EQ(fault->message(), "attempt to divide by zero: " + std::to_string(fault->cell()) + " / 0");
  EXPECT_EQ(fault->line(), 16U);
  EXPECT_EQ(fault->variant(), "");
}

TEST_F(Faults, OnTheCpuRunThrowsItsOwnOnce) {
  const poly::Device cpu = poly::Device::cpu();
  Buffer<std::int32_t> numbers(cpu, {INT_MIN, -1, 0});
  const std::string text =
      error_of([&] { divide.run(cpu, 1, numbers.element(0), numbers.element(1), numbers.element(2)); });
  EXPECT_NE(text.find("messages.poly:16: attempt to divide with overflow: -2147483648 / -1 (cell 0)"),
            std::string::npos)
      << text;
  EXPECT_NO_THROW(numbers.to_host());
  EXPECT_NO_THROW(cpu.synchronize());
}

TEST_F(Faults, APanicShowsItsValues) {
  const Buffer<Order> orders(device, {Order::Wait(), Order::Move(-2, 7), Order::Move(1, 1)});
  Buffer<float> output(device, 3);
  EXPECT_EQ(fault_text([&] { obey.run(device, 3, orders, output); }),
            "messages.poly:27: can't obey Move { speed: -2.0, steps: 7 } (cell 1)");
}

TEST_F(Faults, AnInvalidTagFromTheHost) {
  Order order;
  order.tag = static_cast<Order::Tag>(77);
  Buffer<float> output(device, 1);
  const std::optional<poly::Fault> fault =
      fault_of(device, [&] { obey.run(device, 1, Buffer<Order>(device, {order}), output); });
  ASSERT_TRUE(fault);
  EXPECT_EQ(fault->message(), "invalid enum tag 77");
}

TEST_F(Faults, EachCellsLineIsPrintedWhole) {
  const Buffer<float> values(device, ramp<float>(300));
  testing::internal::CaptureStdout();
  report.run(device, values.size(), values);
  device.synchronize();
  std::istringstream printed(testing::internal::GetCapturedStdout());

  std::vector<std::string> lines;
  for (std::string line; std::getline(printed, line);) lines.push_back(line);
  ASSERT_EQ(lines.size(), 300U);
  for (const int cell : ramp<int>(300)) {
    const std::string wanted = "cell " + std::to_string(cell) + " has " + std::to_string(cell) + ".00";
    EXPECT_EQ(std::count(lines.begin(), lines.end(), wanted), 1) << wanted;
  }
}

TEST_F(Faults, LaunchesMayPrintMoreThanAGpuHoldsAtOnce) {
  constexpr int kCells = 1000;
  constexpr int kLaunches = 70;
  const Buffer<float> values(device, kCells);
  Buffer<float> unused(device, 1);
  testing::internal::CaptureStdout();
  for (int i = 0; i < kLaunches; ++i) {
    report.run(device, kCells, values);
    unused = Buffer<float>(device, 1);  // Freeing waits, as a framework might, and prints nothing.
  }
  device.synchronize();
  const std::string printed = testing::internal::GetCapturedStdout();
  EXPECT_EQ(std::count(printed.begin(), printed.end(), '\n'), kCells * kLaunches);
}

}  // namespace
