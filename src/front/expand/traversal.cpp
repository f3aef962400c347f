#include "front/expand/traversal.h"

#include <optional>
#include <variant>
#include <vector>

#include "front/syntax/fields.h"

namespace polyc::expand {
namespace {

struct Descent {
  Traversal& traversal;

  template <typename Part>
  void into(const Part& part) {
    ast::for_each_field(part, [&](const auto& field) { reach(field); });
  }
  template <typename Node>
  void into_form(const Node& node) {
    std::visit([&](const auto& form) { into(form); }, node.form);
  }

  void reach(const ast::Path& path) { traversal.visit(path); }
  template <typename Node>
  void reach(const Node* node) {
    if (node != nullptr) traversal.visit(*node);
  }
  template <typename Part>
  void reach(const std::vector<Part>& parts) {
    for (const Part& part : parts) reach(part);
  }
  template <typename Part>
  void reach(const std::optional<Part>& part) {
    if (part) reach(*part);
  }
  template <typename Part>
  void reach(const Part& part) {
    if constexpr (ast::HasFields<Part>) into(part);
  }
};

}  // namespace

void Traversal::descend(const ast::Item& item) { Descent{*this}.into_form(item); }
void Traversal::descend(const ast::Expr& expr) { Descent{*this}.into_form(expr); }
void Traversal::descend(const ast::Pattern& pattern) { Descent{*this}.into_form(pattern); }
void Traversal::descend(const ast::Type& type) { Descent{*this}.into_form(type); }
void Traversal::descend(const ast::Path& path) { Descent{*this}.into(path); }
void Traversal::descend(const ast::PathSegment& segment) { Descent{*this}.into(segment); }
void Traversal::descend(const ast::Generics& generics) { Descent{*this}.into(generics); }

}  // namespace polyc::expand
