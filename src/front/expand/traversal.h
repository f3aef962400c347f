#pragma once

#include "front/syntax/items.h"

namespace polyc::expand {

/// Reaches every part of the tree. Each `descend` calls `visit` on the nearest nodes and paths inside its argument.
class Traversal {
 public:
  virtual ~Traversal() = default;

  virtual void visit(const ast::Item& item) = 0;
  virtual void visit(const ast::Expr& expr) = 0;
  virtual void visit(const ast::Pattern& pattern) = 0;
  virtual void visit(const ast::Type& type) = 0;
  virtual void visit(const ast::Path& path) = 0;

 protected:
  void descend(const ast::Item& item);
  void descend(const ast::Expr& expr);
  void descend(const ast::Pattern& pattern);
  void descend(const ast::Type& type);
  void descend(const ast::Path& path);
  void descend(const ast::PathSegment& segment);
  void descend(const ast::Generics& generics);
};

}  // namespace polyc::expand
