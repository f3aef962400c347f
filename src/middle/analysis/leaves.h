// Numbers the scalars and references inside a machine type, so that an analysis can follow each on its own.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "base/model/type.h"

namespace polyc::middle {

/// An enum has its tag first, and then the fields of every case. A reference to a slice has its address and then its
/// length. All the elements of an array or slice share the leaves of one.
struct LeafLayout {
  std::uint32_t count = 1;
  std::vector<std::vector<std::uint32_t>> first_of_field = {};  ///< By case, and then by field.
  bool fields_overlap = false;                                  ///< A record had too many leaves to number.
};

class LeafLayouts {
 public:
  const LeafLayout& of(Type type);

 private:
  LeafLayout of_record(Type type);

  std::unordered_map<Type, LeafLayout> layouts_;
};

}  // namespace polyc::middle
