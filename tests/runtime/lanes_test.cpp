// Which calls on a GPU could depend on a fault. It is all bookkeeping, so it needs no GPU.
#include <gtest/gtest.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "poly/host/lanes.h"
#include "poly/poly.h"

namespace {

namespace detail = poly::detail;

class Lanes : public testing::Test {
 protected:
  using Kind = detail::Inquiry::Kind;

  detail::Origin new_stream(std::uint64_t thread, bool is_exposed) {
    queues.emplace_back(poly::Device::cpu().backend()).set_exposed(is_exposed);
    return {thread, &queues.back(), queues.size()};
  }

  static detail::Origin by_thread(std::uint64_t thread, detail::Origin origin) {
    origin.thread = thread;
    return origin;
  }

  static detail::Origin captured(detail::Origin origin) { return {origin.thread, origin.queue, 0, 1}; }

  detail::Use new_buffer() {
    return {buffers.emplace_back(std::make_shared<detail::Allocation>(poly::Device::cpu().backend(), 0)).get()};
  }

  detail::Lane& launch(const detail::Origin& origin, detail::Use input, detail::Use output) {
    output.kind = detail::Use::Kind::Write;
    output.next = &input;
    detail::Lane* const known = lanes.lane_of(origin);
    detail::Lane& lane = known != nullptr ? *known : lanes.assign(origin);
    ++lane.under_way;
    lanes.note(lane, &output, true);
    return lane;
  }

  detail::Lane* fault(const detail::Origin& origin, const detail::Use& output) {
    detail::Lane& lane = launch(origin, new_buffer(), output);
    lanes.set_fault(lane, lane.last);
    return &lane;
  }

  detail::Lane* raised_by_use(const detail::Origin& origin, const detail::Use& use) {
    return lanes.find_fault({Kind::Data, origin, &use});
  }

  detail::Lane* raised_by_wait(const detail::Origin& origin) { return lanes.find_fault({Kind::Stream, origin}); }

  std::deque<detail::CpuQueue> queues;
  std::vector<std::shared_ptr<detail::Allocation>> buffers;
  detail::Lanes lanes;
  const detail::Use x = new_buffer();
  const detail::Use y = new_buffer();
  const detail::Use z = new_buffer();
};

TEST_F(Lanes, AFaultFollowsItsDataThroughStreamsAndThreads) {
  detail::Lane& first = launch(new_stream(1, false), new_buffer(), x);
  detail::Lane& second = launch(new_stream(2, false), x, y);
  launch(new_stream(3, false), y, z);
  lanes.set_fault(second, second.last);
  lanes.set_fault(first, first.last);
  EXPECT_EQ(raised_by_use(new_stream(4, false), z), &first);
  lanes.settle(0, lanes.last_number());
  EXPECT_EQ(raised_by_use(new_stream(4, false), z), &first) << "a wait that doesn't throw it keeps it";
  lanes.set_fault(first, 0);
  EXPECT_EQ(raised_by_use(new_stream(4, false), z), &second);
  EXPECT_EQ(raised_by_use(new_stream(4, false), x), nullptr);
}

TEST_F(Lanes, ThreadsThatShareOnlyAStreamOrAnInputKeepTheirFaults) {
  const detail::Origin shared = new_stream(1, true);
  launch(shared, new_buffer(), x);
  lanes.settle(shared.stream, lanes.last_number());
  detail::Lane& faulty = launch(shared, x, y);
  launch(by_thread(2, shared), x, z);
  lanes.set_fault(faulty, faulty.last);
  EXPECT_EQ(raised_by_use(by_thread(2, shared), z), nullptr);
  EXPECT_EQ(raised_by_use(shared, new_buffer()), &faulty);
  EXPECT_EQ(raised_by_wait(by_thread(2, shared)), &faulty);
}

TEST_F(Lanes, AFaultDoesNotSpoilWhatWasWrittenBeforeIt) {
  const detail::Origin producer = new_stream(1, false);
  launch(producer, new_buffer(), x);
  const detail::Lane* faulty = fault(producer, y);
  launch(new_stream(2, false), x, z);
  EXPECT_EQ(raised_by_use(new_stream(3, false), z), nullptr);
  launch(producer, new_buffer(), x);
  EXPECT_EQ(raised_by_use(new_stream(3, false), x), faulty);
}

TEST_F(Lanes, OneHandleMayNameAStreamOfEachThread) {
  const detail::Origin own = new_stream(1, true);
  fault(own, x);
  EXPECT_EQ(raised_by_wait({2, own.queue, own.stream + 1}), nullptr);
}

TEST_F(Lanes, AThreadMayHaveJoinedTheStreamsWhoseHandlesItHas) {
  const detail::Lane* faulty = fault(new_stream(1, true), x);
  EXPECT_EQ(raised_by_wait(new_stream(1, true)), faulty);
  EXPECT_EQ(raised_by_wait(new_stream(1, false)), nullptr);
  EXPECT_EQ(raised_by_wait(new_stream(2, true)), nullptr);
  EXPECT_EQ(raised_by_use(new_stream(1, true), y), nullptr);
}

TEST_F(Lanes, TheUsersMemoryMayHoldWhatItsThreadOrStreamWrote) {
  const detail::Origin origin = new_stream(1, true);
  const detail::Use elsewhere{nullptr, 5000, 6000};
  const detail::Lane* faulty = fault(origin, {nullptr, 1000, 2000});
  launch(new_stream(1, false), elsewhere, y);
  EXPECT_EQ(raised_by_use(new_stream(1, false), elsewhere), faulty);
  EXPECT_EQ(raised_by_use(by_thread(2, origin), elsewhere), faulty);
  EXPECT_EQ(raised_by_use(new_stream(2, true), elsewhere), nullptr);
  EXPECT_EQ(raised_by_use(new_stream(2, true), {nullptr, 1500, 1600}), faulty);
  EXPECT_EQ(raised_by_use(new_stream(2, true), y), faulty);
}

TEST_F(Lanes, AGraphKeepsItsBuffersAndItsFaultUntilItIsGone) {
  detail::Lane& graph = launch(captured(new_stream(1, true)), x, y);
  launch(new_stream(2, false), new_buffer(), y);
  lanes.settle(0, lanes.last_number());
  EXPECT_TRUE(lanes.needs_device_wait(y));
  lanes.set_fault(graph, graph.last);
  EXPECT_EQ(raised_by_use(new_stream(2, false), y), &graph);
  EXPECT_EQ(raised_by_use(new_stream(2, false), x), nullptr);
  EXPECT_EQ(raised_by_wait(new_stream(3, true)), &graph);

  std::vector<std::shared_ptr<detail::Allocation>> freed;
  lanes.retire(graph, freed);
  EXPECT_TRUE(freed.empty());
  lanes.set_fault(graph, 0);
  lanes.retire(graph, freed);
  EXPECT_EQ(freed.size(), 2U);
  EXPECT_FALSE(lanes.needs_device_wait(y));
}

TEST_F(Lanes, AGraphReadsWhatIsWrittenAfterItsCapture) {
  launch(captured(new_stream(1, true)), x, y);
  const detail::Lane* faulty = fault(new_stream(2, false), x);
  EXPECT_EQ(raised_by_use(new_stream(3, false), y), faulty);
}

TEST_F(Lanes, TwoStreamsThatWriteOneBufferAreBothWaitedFor) {
  launch(new_stream(1, false), x, y);
  EXPECT_FALSE(lanes.needs_device_wait(y));
  launch(new_stream(1, false), x, y);
  EXPECT_TRUE(lanes.needs_device_wait(y));
  lanes.settle(0, lanes.last_number());
  EXPECT_FALSE(lanes.needs_device_wait(y));
}

TEST_F(Lanes, AWriterThatEndsFirstDoesNotHideAnothersFault) {
  detail::Lane& slow = launch(new_stream(1, false), x, y);
  const detail::Origin quick = new_stream(1, false);
  launch(quick, x, y);
  lanes.settle(quick.stream, lanes.last_number());
  lanes.set_fault(slow, slow.last);
  EXPECT_EQ(raised_by_use(quick, y), &slow);
}

TEST_F(Lanes, OneThatServesAnotherOriginForgetsTheLast) {
  const detail::Lane* first = &launch(new_stream(1, false), x, y);
  lanes.settle(0, lanes.last_number());
  EXPECT_EQ(fault(new_stream(2, false), z), first);
  EXPECT_EQ(raised_by_use(new_stream(3, false), y), nullptr);
}

}  // namespace
