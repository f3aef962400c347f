// Cuts kernels into phases, so that a scheduler can keep a warp's lanes busy while cells loop and choose differently.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <unordered_set>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/ir/index_type.h"
#include "base/support/diagnostics.h"
#include "base/support/rounding.h"
#include "middle/analysis/flatten.h"
#include "middle/cut/choice.h"
#include "middle/cut/codes.h"
#include "middle/cut/frames.h"
#include "middle/cut/preludes.h"
#include "middle/cut/sifting.h"
#include "middle/cut/step.h"
#include "middle/cut/waiting.h"
#include "middle/passes.h"
#include "poly/device/sort_scratch.h"

namespace polyc::middle {
namespace cut {
namespace {

/// In expressions, with every call written out.
constexpr std::size_t kMostKernelSize = 200'000;
/// What a block can have without asking the driver for more, less the queues' ends and some room for foreign code.
constexpr std::uint64_t kPoolBytes = 47 << 10;
/// Smaller blocks with a full pool each would leave a multiprocessor too few warps.
constexpr std::uint32_t kLeastPoolBlock = 128;
/// Unless a pool is asked for. With more, a multiprocessor would have too few warps, and too little cache.
constexpr std::uint64_t kMostResidentBytes = 64;

/// A kernel that is cut, and not yet in its module.
struct Attempt {
  Plan plan;
  ir::Cut cut;
  std::vector<std::unique_ptr<ir::Function>> functions;
};

/// In C++, where an `Index` takes `index_size` bytes. A `Variant` is wider there too.
std::uint64_t bytes_of(Type record, std::uint64_t index_size) {
  std::uint64_t bytes = 0;
  std::uint64_t align = 1;
  for (const RecordField& field : record->record->cases[0].fields) {
    const std::uint64_t width = ir::is_index(field.type) ? index_size : sizeof(int);
    const bool differs = ir::is_index(field.type) || field.type->is(TypeKind::Variant);
    bytes += differs ? width : size_of(field.type);
    align = std::max(align, differs ? width : align_of(field.type));
  }
  return round_up(bytes, align);
}

/// Of shared memory, without the queues' ends.
std::uint64_t pool_bytes(const ir::Cut& cut, std::uint32_t slots, std::uint64_t index_size) {
  constexpr std::uint64_t kVector = 16;
  const std::uint64_t cell = bytes_of(cut.frame, index_size) + index_size;
  const std::uint64_t slot = round_up(cell, kVector) + bytes_of(cut.resident, index_size);
  return slots * slot + std::bit_ceil(slots) * 2ULL * cut.queues;
}

/// The most slots up to `wanted` for which a block has room.
std::uint32_t fitting_slots(const ir::Cut& cut, Sort sort, std::uint32_t wanted, std::uint64_t index_size) {
  const std::uint64_t room = kPoolBytes - (sort != Sort::Tile ? poly::device::kSortRoom : 0);
  while (wanted >= Plan::kWarp && pool_bytes(cut, wanted, index_size) > room) wanted -= Plan::kWarp;
  return wanted;
}

/// As `Cut::given_bytes`.
std::uint32_t bytes_if_joined(const ir::Cut& cut, const Plan& plan, const Sweep& sweep) {
  // A multiprocessor holds few pools that are this large, and so loses no warps if they are joined.
  constexpr std::uint64_t kLeastBytes = 38 << 10;
  // After shorter steps, so many warps would race for the queues too often.
  constexpr double kLeastStep = 800;
  constexpr std::uint64_t kEndsBytes = 512;
  const std::uint64_t compact = pool_bytes(cut, plan.slots, sizeof(std::uint32_t));
  // Three blocks get the queues of two.
  const bool can_join = plan.block <= Plan().block && 3 * plan.block <= 2 * std::bit_ceil(cut.general_slots);
  if (!can_join || compact < kLeastBytes || cost_of_step(sweep) < kLeastStep) return 0;
  const std::uint64_t general = pool_bytes(cut, cut.general_slots, sizeof(std::uint64_t));
  return static_cast<std::uint32_t>(std::max(compact, general) + kEndsBytes);
}

class Cutter {
 public:
  Cutter(ir::Kernel& kernel, ir::Module& module, Types& types, const Observer& observe)
      : kernel_(kernel), module_(module), types_(types), observe_(observe) {}

  /// Returns why it wasn't cut, if it wasn't.
  Obstacle run() {
    if (!ir::fits_inlined(*kernel_.function, kMostKernelSize)) return Obstacle::TooLong;
    if (may_wait_for_other_cells(*kernel_.function)) return Obstacle::Waits;
    const SiteFinder finder(kernel_);
    const bool is_asked = kernel_.plan.phases != Phases::None;
    for (const Choice& choice : is_asked ? choices_for(finder, kernel_.plan) : promising_choices(finder, kernel_)) {
      std::optional<Attempt> attempt = cut_by(finder, choice, is_asked);
      if (attempt) return accept(std::move(*attempt), is_asked ? "" : choice.reason);
    }
    if (obstacle_to_pool_ != Obstacle::None) return obstacle_to_pool_;
    if (finder.find_finest().are_too_many) return Obstacle::TooManyPhases;
    return is_asked ? Obstacle::NoSites : Obstacle::LittleGain;
  }

 private:
  std::optional<Attempt> cut_by(const SiteFinder& finder, const Choice& choice, bool is_asked) {
    std::unordered_set<const ir::Function*> holders = finder.find(choice.phases, choice.grain).holders;
    add_holders_of_sieves(*kernel_.function, holders);
    const ir::Function flat = flatten(*kernel_.function, holders, types_);
    ir::Kernel flat_kernel = kernel_;
    flat_kernel.function = &flat;
    // With its calls written out, more of a kernel may seem to vary.
    const SiteFinder flat_finder(flat_kernel);
    Sites sites = flat_finder.find(choice.phases, choice.grain);
    for (std::uint32_t grain = 2 * choice.grain; sites.are_too_many && grain <= Plan::kMaxGrain; grain *= 2) {
      sites = flat_finder.find(choice.phases, grain);
    }
    if (sites.is_empty()) return std::nullopt;
    PhaseGraph graph = split(flat, sites, types_);
    FrameContext context = {choice.phases, {}, {}, module_, types_};
    for (ir::LocalId id = 1; id <= flat.param_count; ++id) {
      context.given.insert(id);
      if (kernel_.params[id - 1].is_record()) context.fleeting.insert(id);
    }
    const auto add_given = [&](const char* name, Type type) {
      return ir::local(type, *context.given.insert(ir::add_local(graph.function, {name, type})).first);
    };
    const Type u32 = types_.simple(TypeKind::U32);
    const Crowd crowd = {add_given("first", u32), add_given("lanes", u32), add_given("has_more", types_.boolean())};
    if (choice.phases == Phases::Pool) add_preludes(graph, context.fleeting, crowd.first);
    const Sweep sweep = order_phases(graph, choice.phases);
    add_pauses(graph, sweep, choice.phases, crowd, types_);
    const Frames frames = add_frames(graph, sweep, context);

    Attempt attempt = {kernel_.plan,
                       {.frame = frames.record_of(Home::Frame),
                        .resident = frames.record_of(Home::Resident),
                        .queues = sweep.queues,
                        .patience = patience_of(graph, sweep)}};
    for (const Phase& phase : graph.phases) {
      attempt.cut.has_nested_loops |= phase.is_head;
      if (phase.kind == Phase::Kind::Rounds) attempt.cut.loops.push_back(phase.span);
      if (phase.kind == Phase::Kind::Arm) attempt.cut.arms.push_back(phase.span);
    }
    if (!complete(attempt, choice, is_asked)) {
      obstacle_to_pool_ = sweep.queues > Plan::kWarp ? Obstacle::TooManyPhases : Obstacle::FrameTooLarge;
      return std::nullopt;
    }
    if (choice.phases == Phases::Pool) attempt.cut.given_bytes = bytes_if_joined(attempt.cut, attempt.plan, sweep);
    sift_loops(graph, flat, sites, types_);
    flat_kernel.plan = attempt.plan;
    flat_kernel.cut = attempt.cut;
    if (attempt.plan.sort == Sort::Tile) flat_kernel.key = nullptr;
    if (observe_) observe_({flat_kernel, obstacle_to_pool_, &sites, frames.kept});
    attempt.functions = make_functions(std::move(graph), sweep, frames, crowd, types_);
    return attempt;
  }

  /// Fills in the plan. False if the cells don't fit a pool.
  bool complete(Attempt& attempt, const Choice& choice, bool is_asked) const {
    Plan& plan = attempt.plan;
    plan.tile = 0;
    plan.phases = choice.phases;
    plan.grain = choice.grain;
    plan.block = round_up(plan.block, Plan::kWarp);
    if (plan.cells == 1) plan.cells = choice.cells;
    if (choice.phases == Phases::Refill) {
      plan.slots = 0;
      return true;
    }
    if (attempt.cut.queues > Plan::kWarp) return false;

    const std::uint32_t asked = plan.slots != 0 ? plan.slots : kernel_.asked.slots.value_or(0);
    const bool is_free = !is_asked && asked == 0;
    if (is_free && size_of(attempt.cut.resident) > kMostResidentBytes) return false;
    // With a warp's worth for each queue beyond what the threads hold, some queue is always full.
    const std::uint32_t spare =
        std::clamp(attempt.cut.queues * Plan::kWarp, 2 * Plan::kWarp, std::max(plan.block, 8 * Plan::kWarp));
    for (;; plan.block -= Plan::kWarp) {
      const std::uint32_t wanted = asked != 0 ? std::max(asked, plan.block) : plan.block + spare;
      plan.slots = fitting_slots(attempt.cut, plan.sort, wanted, sizeof(std::uint32_t));
      attempt.cut.general_slots = fitting_slots(attempt.cut, plan.sort, wanted, sizeof(std::uint64_t));
      const bool can_run = attempt.cut.general_slots >= plan.block;
      const bool is_smallest = kernel_.asked.block || plan.block <= kLeastPoolBlock;
      if (can_run && (plan.slots >= plan.block + spare / 2 || asked != 0 || (is_asked && is_smallest))) return true;
      if (is_free ? is_smallest : kernel_.asked.block || plan.block == Plan::kWarp) return false;
    }
  }

  Obstacle accept(Attempt attempt, const std::string& reason) {
    attempt.cut.step = attempt.functions.back().get();
    std::ranges::move(attempt.functions, std::back_inserter(module_.functions));
    kernel_.cut = std::move(attempt.cut);
    kernel_.plan = attempt.plan;
    if (!reason.empty()) kernel_.reason = reason;
    return Obstacle::None;
  }

  ir::Kernel& kernel_;
  ir::Module& module_;
  Types& types_;
  const Observer& observe_;
  Obstacle obstacle_to_pool_ = Obstacle::None;
};

}  // namespace
}  // namespace cut

void cut_kernels(ir::Module& module, Types& types, Diagnostics& diagnostics, const cut::Observer& observe) {
  using cut::Obstacle;
  for (ir::Kernel& kernel : module.kernels) {
    if (kernel.plan.items != 0) continue;
    const bool is_asked = kernel.plan.phases != Phases::None;
    const Obstacle obstacle =
        is_asked || kernel.may_be_cut ? cut::Cutter(kernel, module, types, observe).run() : Obstacle::None;
    if (kernel.cut) continue;
    const std::string reason = fmt::format("it isn't cut into phases, because {}", describe(obstacle));
    if (is_asked) {
      kernel.plan = {.bodies = kernel.plan.bodies, .block = kernel.plan.block};
      kernel.reason = reason;
    } else if (obstacle != Obstacle::None && obstacle != Obstacle::LittleGain) {
      kernel.reason += "; " + reason;
    }
    if (is_asked && (kernel.asked.schedule == Schedule::Refill || kernel.asked.schedule == Schedule::Pool)) {
      diagnostics.warning(codes::kNotCut, kernel.function->span, "`{}` runs in order, because {}", kernel.path.back(),
                          describe(obstacle));
    }
    if (observe) observe({kernel, obstacle});
  }
}

}  // namespace polyc::middle
