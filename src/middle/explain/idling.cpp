#include "middle/explain/idling.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_set>

#include "base/ir/build.h"
#include "base/ir/module.h"
#include "base/ir/queries.h"
#include "middle/cut/sites.h"
#include "middle/explain/idling_words.h"
#include "middle/explain/user_walk.h"

namespace polyc::explain {
namespace {

using middle::cut::Finding;
using middle::cut::Sites;
using middle::cut::Verdict;

/// The `else if` that follows, or null.
const ir::Stmt* next_link(const ir::Stmt& branch) {
  if (branch.kind != ir::StmtKind::If || branch.else_body().size() != 1) return nullptr;
  return branch.else_body()[0].kind == ir::StmtKind::If ? branch.else_body().data() : nullptr;
}

class SpotFinder {
 public:
  explicit SpotFinder(const middle::cut::Decision& decision) : decision_(decision) {
    const middle::cut::SiteFinder finder(decision.kernel);
    in_order_ = finder.find(Phases::None, 0);
    judged_ = decision.sites != nullptr ? *decision.sites : finder.find_finest();
  }

  Idling run() && {
    walk_as_written(*decision_.kernel.function, [&](const ir::Stmt& stmt, const Whereabouts& at) { note(stmt, at); });
    Idling idling = {.frame = frame_facts(decision_)};
    for (const auto& [span, site] : found_) {
      if (site.finding.verdict == Verdict::Even) {
        idling.even.push_back(span);
      } else {
        idling.spots.push_back(spot_of(site, span, decision_));
      }
    }
    return idling;
  }

 private:
  void note(const ir::Stmt& stmt, const Whereabouts& at) {
    if (!in_order_.findings.contains(&stmt) || links_.contains(&stmt)) return;
    Seen site = {in_order_.findings.at(&stmt), ir::is_loop(stmt)};
    Finding& finding = site.finding;
    if (finding.verdict != Verdict::Even || decision_.sites != nullptr)
      finding.verdict = judged_.findings.at(&stmt).verdict;
    for (const ir::Stmt* link = next_link(stmt); parts(&stmt) && parts(link); link = next_link(*link)) {
      links_.insert(link);
      finding.ways += in_order_.findings.at(link).ways - 1;
      finding.verdict = std::max(finding.verdict, judged_.findings.at(link).verdict);
    }
    const bool is_cheap = finding.cost < middle::cut::kLeastSafeGrain;
    if (is_cheap && (finding.verdict == Verdict::Even || (!site.is_loop && finding.verdict < Verdict::Sifted))) return;

    site.is_merged = at.selector != Span{} && !site.is_loop && tests_variant(stmt);
    const Span own = site.is_merged ? at.selector : at.span;
    site.is_sorted = std::ranges::any_of(decision_.kernel.sorted_by, [&](Span choice) {
      // A key that tells a branch's cells apart by something in its arms has made that branch's choice too.
      return own == choice ||
             (!site.is_loop && own.file == choice.file && own.begin <= choice.begin && choice.end <= own.end);
    });
    // The copies of a line in several instances may fare differently.
    Seen& known = found_.try_emplace(at.span, site).first->second;
    if (std::tie(known.finding.verdict, known.finding.cost) < std::tie(finding.verdict, finding.cost)) known = site;
  }

  bool parts(const ir::Stmt* branch) const {
    return in_order_.findings.contains(branch) && in_order_.findings.at(branch).verdict != Verdict::Even;
  }

  static bool tests_variant(const ir::Stmt& branch) {
    bool does = false;
    ir::for_each_expr(branch.operands[0], [&](const ir::Expr& expr) { does |= expr.type->is(TypeKind::Variant); });
    return does;
  }

  const middle::cut::Decision& decision_;
  Sites in_order_;
  Sites judged_;
  std::unordered_set<const ir::Stmt*> links_;
  std::map<Span, Seen> found_;
};

}  // namespace

Idling find_idling(const middle::cut::Decision& decision) { return SpotFinder(decision).run(); }

}  // namespace polyc::explain
