#include "middle/plan/divergence.h"

#include <algorithm>

namespace polyc::middle::plan {

bool Divergence::varies(const ir::Expr& value) const {
  if (std::ranges::any_of(value.operands, [&](const ir::Expr& operand) { return varies(operand); })) return true;
  // A cell's own part of the host's memory is reached through a reference that varies.
  return value.is_place() && std::ranges::any_of(memory_.parts_of(value), [&](const Part& part) {
           return !part.object.is_host && part.object.local < now_.varies.size() && now_.varies[part.object.local];
         });
}

void Divergence::set_varying(ir::LocalId id, bool is_varying) {
  now_.varies.resize(std::max<std::size_t>(now_.varies.size(), id + 1));
  now_.varies[id] = is_varying;
}

void Divergence::follow(const ir::Stmt& assignment) {
  const ir::Expr& target = assignment.operands[0];
  const bool is_whole = target.op == ir::Op::Local;
  const bool is_varying = varies(assignment.operands[1]) || (!is_whole && varies(target));
  for (const Part& part : memory_.parts_of(target)) {
    set_varying(part.object.local, is_varying);
    written_.push_back(part.object.local);
  }
}

void Divergence::count_call() {
  ++calls_;
  now_.may_lack_work = now_.may_be_idle = false;
}

void Divergence::leave(Mark start) {
  if (calls_ != start.calls) now_.may_lack_work = now_.may_be_idle;
}

void Divergence::rejoin(Mark parting) {
  for (std::size_t i = parting.writes; i < written_.size(); ++i) set_varying(written_[i], true);
  if (calls_ != parting.calls) now_.may_be_idle = now_.may_lack_work;
}

}  // namespace polyc::middle::plan
