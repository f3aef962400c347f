// Which calls on a GPU could depend on a fault. It is all bookkeeping, so it needs no GPU.
#include <gtest/gtest.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "poly/host/strands.h"
#include "poly/poly.h"

namespace {

namespace detail = poly::detail;

class Strands : public testing::Test {
 protected:
  using Kind = detail::Inquiry::Kind;

  detail::Caller new_stream(std::uint64_t thread, bool is_exposed) {
    queues.emplace_back(poly::Device::cpu().backend()).set_exposed(is_exposed);
    return {thread, &queues.back(), queues.size()};
  }

  static detail::Caller by_thread(std::uint64_t thread, detail::Caller caller) {
    caller.thread = thread;
    return caller;
  }

  static detail::Caller captured(detail::Caller caller) { return {caller.thread, caller.queue, 0, 1}; }

  detail::Use new_buffer() {
    return {buffers.emplace_back(std::make_shared<detail::Allocation>(poly::Device::cpu().backend(), 0)).get()};
  }

  detail::Strand& launch(const detail::Caller& caller, detail::Use input, detail::Use output) {
    output.kind = detail::Use::Kind::Write;
    output.next = &input;
    detail::Strand* const known = strands.strand_of(caller);
    detail::Strand& strand = known != nullptr ? *known : strands.assign(caller);
    ++strand.under_way;
    strands.note(strand, &output, true);
    return strand;
  }

  detail::Strand* fault(const detail::Caller& caller, const detail::Use& output) {
    detail::Strand& strand = launch(caller, new_buffer(), output);
    strands.set_fault(strand, strand.last);
    return &strand;
  }

  detail::Strand* raised_by_use(const detail::Caller& caller, const detail::Use& use) {
    return strands.find_fault({Kind::Data, caller, &use});
  }

  detail::Strand* raised_by_wait(const detail::Caller& caller) { return strands.find_fault({Kind::Stream, caller}); }

  std::deque<detail::CpuQueue> queues;
  std::vector<std::shared_ptr<detail::Allocation>> buffers;
  detail::Strands strands;
  const detail::Use x = new_buffer();
  const detail::Use y = new_buffer();
  const detail::Use z = new_buffer();
};

TEST_F(Strands, AFaultFollowsItsDataThroughStreamsAndThreads) {
  detail::Strand& first = launch(new_stream(1, false), new_buffer(), x);
  detail::Strand& second = launch(new_stream(2, false), x, y);
  launch(new_stream(3, false), y, z);
  strands.set_fault(second, second.last);
  strands.set_fault(first, first.last);
  EXPECT_EQ(raised_by_use(new_stream(4, false), z), &first);
  strands.settle(0, strands.last_number());
  EXPECT_EQ(raised_by_use(new_stream(4, false), z), &first) << "a wait that doesn't throw it keeps it";
  strands.set_fault(first, 0);
  EXPECT_EQ(raised_by_use(new_stream(4, false), z), &second);
  EXPECT_EQ(raised_by_use(new_stream(4, false), x), nullptr);
}

TEST_F(Strands, ThreadsThatShareOnlyAStreamOrAnInputKeepTheirFaults) {
  const detail::Caller shared = new_stream(1, true);
  launch(shared, new_buffer(), x);
  strands.settle(shared.stream, strands.last_number());
  detail::Strand& faulty = launch(shared, x, y);
  launch(by_thread(2, shared), x, z);
  strands.set_fault(faulty, faulty.last);
  EXPECT_EQ(raised_by_use(by_thread(2, shared), z), nullptr);
  EXPECT_EQ(raised_by_use(shared, new_buffer()), &faulty);
  EXPECT_EQ(raised_by_wait(by_thread(2, shared)), &faulty);
}

TEST_F(Strands, AFaultDoesNotSpoilWhatWasWrittenBeforeIt) {
  const detail::Caller producer = new_stream(1, false);
  launch(producer, new_buffer(), x);
  const detail::Strand* faulty = fault(producer, y);
  launch(new_stream(2, false), x, z);
  EXPECT_EQ(raised_by_use(new_stream(3, false), z), nullptr);
  launch(producer, new_buffer(), x);
  EXPECT_EQ(raised_by_use(new_stream(3, false), x), faulty);
}

TEST_F(Strands, OneHandleMayNameAStreamOfEachThread) {
  const detail::Caller own = new_stream(1, true);
  fault(own, x);
  EXPECT_EQ(raised_by_wait({2, own.queue, own.stream + 1}), nullptr);
}

TEST_F(Strands, AThreadMayHaveJoinedTheStreamsWhoseHandlesItHas) {
  const detail::Strand* faulty = fault(new_stream(1, true), x);
  EXPECT_EQ(raised_by_wait(new_stream(1, true)), faulty);
  EXPECT_EQ(raised_by_wait(new_stream(1, false)), nullptr);
  EXPECT_EQ(raised_by_wait(new_stream(2, true)), nullptr);
  EXPECT_EQ(raised_by_use(new_stream(1, true), y), nullptr);
}

TEST_F(Strands, TheUsersMemoryMayHoldWhatItsThreadOrStreamWrote) {
  const detail::Caller caller = new_stream(1, true);
  const detail::Use elsewhere{nullptr, 5000, 6000};
  const detail::Strand* faulty = fault(caller, {nullptr, 1000, 2000});
  launch(new_stream(1, false), elsewhere, y);
  EXPECT_EQ(raised_by_use(new_stream(1, false), elsewhere), faulty);
  EXPECT_EQ(raised_by_use(by_thread(2, caller), elsewhere), faulty);
  EXPECT_EQ(raised_by_use(new_stream(2, true), elsewhere), nullptr);
  EXPECT_EQ(raised_by_use(new_stream(2, true), {nullptr, 1500, 1600}), faulty);
  EXPECT_EQ(raised_by_use(new_stream(2, true), y), faulty);
}

TEST_F(Strands, AGraphKeepsItsBuffersAndItsFaultUntilItIsGone) {
  detail::Strand& graph = launch(captured(new_stream(1, true)), x, y);
  launch(new_stream(2, false), new_buffer(), y);
  strands.settle(0, strands.last_number());
  EXPECT_TRUE(strands.needs_device_wait(y));
  strands.set_fault(graph, graph.last);
  EXPECT_EQ(raised_by_use(new_stream(2, false), y), &graph);
  EXPECT_EQ(raised_by_use(new_stream(2, false), x), nullptr);
  EXPECT_EQ(raised_by_wait(new_stream(3, true)), &graph);

  std::vector<std::shared_ptr<detail::Allocation>> freed;
  strands.retire(graph, freed);
  EXPECT_TRUE(freed.empty());
  strands.set_fault(graph, 0);
  strands.retire(graph, freed);
  EXPECT_EQ(freed.size(), 2U);
  EXPECT_FALSE(strands.needs_device_wait(y));
}

TEST_F(Strands, AGraphReadsWhatIsWrittenAfterItsCapture) {
  launch(captured(new_stream(1, true)), x, y);
  const detail::Strand* faulty = fault(new_stream(2, false), x);
  EXPECT_EQ(raised_by_use(new_stream(3, false), y), faulty);
}

TEST_F(Strands, TwoStreamsThatWriteOneBufferAreBothWaitedFor) {
  launch(new_stream(1, false), x, y);
  EXPECT_FALSE(strands.needs_device_wait(y));
  launch(new_stream(1, false), x, y);
  EXPECT_TRUE(strands.needs_device_wait(y));
  strands.settle(0, strands.last_number());
  EXPECT_FALSE(strands.needs_device_wait(y));
}

TEST_F(Strands, AWriterThatEndsFirstDoesNotHideAnothersFault) {
  detail::Strand& slow = launch(new_stream(1, false), x, y);
  const detail::Caller quick = new_stream(1, false);
  launch(quick, x, y);
  strands.settle(quick.stream, strands.last_number());
  strands.set_fault(slow, slow.last);
  EXPECT_EQ(raised_by_use(quick, y), &slow);
}

TEST_F(Strands, OneThatServesAnotherCallerForgetsTheLast) {
  const detail::Strand* first = &launch(new_stream(1, false), x, y);
  strands.settle(0, strands.last_number());
  EXPECT_EQ(fault(new_stream(2, false), z), first);
  EXPECT_EQ(raised_by_use(new_stream(3, false), y), nullptr);
}

}  // namespace
