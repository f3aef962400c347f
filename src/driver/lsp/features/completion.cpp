#include "driver/lsp/features/completion.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "driver/lsp/analysis/repair.h"
#include "driver/lsp/analysis/tokens.h"
#include "driver/lsp/features/kernel_options.h"
#include "driver/lsp/features/param_attributes.h"
#include "driver/lsp/features/variant_view.h"
#include "driver/lsp/features/wording.h"
#include "front/syntax/macros.h"

namespace polyc::lsp {
namespace {

enum Rank : std::uint8_t { kVariantRank, kLocalRank, kOwnRank, kLibraryRank, kKeywordRank, kSomeVariantsRank };

Rank rank_of(const Referent& referent) {
  if (referent.kind == Referent::Kind::Variant) return kVariantRank;
  if (referent.kind == Referent::Kind::Primitive) return kLibraryRank;
  if (referent.kind != Referent::Kind::Item) return kLocalRank;
  if (referent.def != nullptr && referent.def->kind == DefKind::Case && !referent.def->is_library) return kLocalRank;
  return referent.def != nullptr && referent.def->is_library ? kLibraryRank : kOwnRank;
}

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char c : text) {
    const bool is_space = c == ' ' || c == '\n' || c == '\t';
    if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : c;
  }
  return line;
}

class Completer {
 public:
  Completer(Analysis& analysis, Span cursor)
      : analysis_(analysis), cursor_(cursor), owner_(body_around(analysis, cursor.file, cursor.begin)) {}

  std::vector<Completion> run() && {
    offers_ = analysis_.survey().offers;
    bool is_value = false;
    for (const ast::Expr& expr : analysis_.program().exprs) {
      if (!overlaps(expr.span, cursor_)) continue;
      is_value = is_value || (expr.span == cursor_ && expr.is<ast::PathExpr>());
      if (const auto* literal = expr.as<ast::StructLiteral>()) offer_fields(expr.id, literal->fields);
      note_refutable(expr);
    }
    for (const ast::Pattern& pattern : analysis_.program().patterns) {
      if (const auto* fields = pattern.as<ast::StructPattern>()) offer_fields(pattern.id, fields->fields);
      if (pattern.span == cursor_ && is_refutable_) offer_cases(pattern);
    }
    gather();
    if (is_value) add_expression_words();
    return std::move(list_);
  }

 private:
  std::vector<const Body*> bodies() {
    return owner_ != nullptr ? analysis_.bodies(*owner_) : std::vector<const Body*>();
  }

  void note_refutable(const ast::Expr& expr) {
    const auto holds_cursor = [&](const auto& arm) { return overlaps(arm.pattern->span, cursor_); };
    if (const auto* match = expr.as<ast::Match>()) is_refutable_ |= std::ranges::any_of(match->arms, holds_cursor);
    if (const auto* match = expr.as<ast::Polymatch>()) is_refutable_ |= std::ranges::any_of(match->arms, holds_cursor);
    if (const auto* let = expr.as<ast::Let>()) is_refutable_ |= holds_cursor(*let);
  }

  /// Those that a struct literal or pattern doesn't have yet.
  template <typename Field>
  void offer_fields(NodeId node, const std::vector<Field>& written) {
    if (std::ranges::none_of(written, [&](const Field& field) { return field.name.span == cursor_; })) return;
    for (const Body* body : bodies()) {
      const Instance* item = body->nodes.contains(node) ? (*body)[node].template as<Instance>() : nullptr;
      const CaseDef* of = item != nullptr ? item->def->as<CaseDef>() : nullptr;
      for (std::uint32_t i = 0; of != nullptr && i < of->fields.size(); ++i) {
        const std::string& name = of->fields[i].name;
        if (std::ranges::any_of(written, [&](const Field& field) { return field.name.text == name; })) continue;
        if (!analysis_.items().is_visible(of->fields[i].visible_in, *owner_->scope)) continue;
        offers_.push_back({name, {Referent::Kind::Field, of, i, analysis_.items().field_types(*of)[i]}, body->variant});
      }
    }
  }

  /// The cases of the type that is being matched.
  void offer_cases(const ast::Pattern& pattern) {
    for (const Body* body : bodies()) {
      Type type = type_of_node(*body, pattern.id);
      while (type != nullptr && type->is(TypeKind::Ref)) type = type->pointee();
      const AdtDef* adt = type != nullptr && type->is(TypeKind::Adt) ? type->def->as<AdtDef>() : nullptr;
      if (adt == nullptr || !adt->is_enum) continue;
      for (const CaseDef* each : adt->cases) {
        const bool is_in_view = analysis_.items().find_value(each->name, {owner_->scope}) == each;
        const std::string& prefix = adt->set != nullptr ? adt->set->name : adt->name;
        offers_.push_back({is_in_view ? each->name : prefix + "::" + each->name, {.def = each}, body->variant});
      }
    }
  }

  /// Makes one completion of each name, whichever variants offer it.
  void gather() {
    std::map<std::string_view, std::vector<const Survey::Offer*>> by_name;
    std::set<VariantIndex> reaching;
    for (const Survey::Offer& offer : offers_) {
      by_name[offer.name].push_back(&offer);
      if (offer.variant) reaching.insert(*offer.variant);
    }
    for (const auto& [name, offers] : by_name) {
      const Survey::Offer& best =
          *std::ranges::min(offers, {}, [](const auto* each) { return rank_of(each->referent); });
      Completion item{spelled(best.name), category_of(best.referent), "", documentation(best.referent),
                      rank_of(best.referent)};
      if (best.referent.type == nullptr) item.detail = on_one_line(declaration_text(analysis_, best.referent));
      if (best.variant) describe_by_variant(offers, best, reaching.size(), item);
      if (item.detail.empty() && best.referent.type != nullptr) item.detail = to_string(best.referent.type);
      list_.push_back(std::move(item));
    }
  }

  void describe_by_variant(const std::vector<const Survey::Offer*>& offers, const Survey::Offer& best,
                           std::size_t reaching, Completion& item) {
    const auto* function = owner_ != nullptr ? owner_->as<FnDef>() : nullptr;
    if (function == nullptr || !function->is_poly()) return;
    ByVariant types(function->body_count());
    std::set<VariantIndex> having;
    for (const Survey::Offer* offer : offers) {
      if (!offer->variant || *offer->variant >= types.size()) continue;
      having.insert(*offer->variant);
      const bool is_alike = offer->referent.kind == best.referent.kind && offer->referent.type != nullptr;
      if (is_alike) types[*offer->variant] = to_string(offer->referent.type);
    }
    if (varies(types)) item.detail = phrase(*function, types);
    if (having.size() == reaching) return;
    if (item.detail.empty() && best.referent.type != nullptr) item.detail = to_string(best.referent.type);
    item.detail = fmt::format("only in {}: {}", variant_names(*function, {having.begin(), having.end()}), item.detail);
    item.rank = kSomeVariantsRank;
  }

  void add_expression_words() {
    const bool is_poly = owner_ != nullptr && owner_->kind == DefKind::Fn && owner_->as<FnDef>()->is_poly();
    const bool is_selector = std::ranges::count(list_, Category::Variant, &Completion::category) != 0;
    if (is_selector && is_poly)
      list_.push_back({"_", Category::Keyword, "this function's own variant", "", kVariantRank});
    if (is_poly) list_.push_back({.name = "polymatch", .rank = kKeywordRank});
    for (const char* word : {"break", "continue", "else", "false", "for", "if", "let", "loop", "match", "move", "mut",
                             "return", "true", "unsafe", "while"}) {
      list_.push_back({.name = word, .rank = kKeywordRank});
    }
    if (is_selector) return;
    for (const syntax::Macro& macro : syntax::kMacros) {
      list_.push_back({.name = fmt::format("{}!", macro.name), .category = Category::Macro, .rank = kKeywordRank});
    }
  }

  Analysis& analysis_;
  Span cursor_;
  const Def* owner_;
  bool is_refutable_ = false;
  std::vector<Survey::Offer> offers_;
  std::vector<Completion> list_;
};

/// `1.` starts a number, but `pair.0.` and `x1.` don't.
bool ends_in_number(std::string_view text) {
  const std::size_t start = text.find_last_not_of("0123456789_") + 1;
  if (start == text.size() || std::isdigit(static_cast<unsigned char>(text[start])) == 0) return false;
  const std::string_view before = text.substr(0, start);
  return before.empty() || before.ends_with("..") || (!is_name_part(before.back()) && before.back() != '.');
}

bool asks_for_a_name(std::string_view before) {
  if (!before.ends_with('.')) return before.ends_with("::") || before.ends_with("::[");
  before.remove_suffix(1);
  return !before.ends_with('.') && !ends_in_number(before);
}

bool may_start_item(std::string_view before) {
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const std::string_view words = line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
  return words.empty() || words == "pub " || words == "poly ";
}

}  // namespace

Completions complete(Workspace& workspace, const std::string& path, std::string_view text, std::uint32_t offset,
                     bool is_triggered) {
  Completions result{offset, {}};
  std::uint32_t end = offset;
  while (result.begin > 0 && is_name_part(text[result.begin - 1])) --result.begin;
  while (end < text.size() && is_name_part(text[end])) ++end;
  const std::string_view before = text.substr(0, result.begin);
  if (const auto options = complete_option(text, result.begin)) return {result.begin, *options};
  if (const auto attributes = complete_param_attribute(text, result.begin)) return {result.begin, *attributes};
  const bool is_number = result.begin != offset && std::isdigit(static_cast<unsigned char>(text[result.begin])) != 0;
  if (is_number || is_in_prose(text, result.begin) || (is_triggered && !asks_for_a_name(before))) return result;

  const Probe probed = probe(workspace, path, text, result.begin, end);
  if (probed.analysis) result.list = Completer(*probed.analysis, probed.cursor).run();
  if (!probed.analysis && may_start_item(before)) {
    for (const char* word :
         {"const", "enum", "enumset", "fn", "impl", "mod", "poly", "pub", "static", "struct", "trait", "type", "use"}) {
      result.list.push_back({.name = word});
    }
  }
  return result;
}

}  // namespace polyc::lsp
