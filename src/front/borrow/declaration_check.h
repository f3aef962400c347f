#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "front/borrow/relator.h"

namespace polyc::borrow {

/// Gathers what one declaration needs of its lifetimes, and reports the first need that it may not assume.
class DeclarationCheck {
 public:
  /// `lifetimes` names the universal regions after `'static`, of which there are `count`.
  DeclarationCheck(Traits& traits, Environment environment, RegionShapes& shapes, std::vector<std::string> lifetimes,
                   std::size_t count);

  Relator& relator() { return relator_; }
  /// The error for the requirements that follow.
  void expect(Span span, Code code, std::string message);
  void finish();

 private:
  struct Failure {
    Code code;
    std::string message;
  };

  void report(const Constraint& relation);

  Diagnostics& diagnostics_;
  Diagnostics::VariantScope variant_;
  std::vector<std::string> lifetimes_;
  Constraints constraints_;
  Relator relator_;
  std::map<Span, Failure> failures_;
};

}  // namespace polyc::borrow
