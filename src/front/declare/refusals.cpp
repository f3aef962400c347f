#include "front/declare/refusals.h"

#include <algorithm>
#include <array>
#include <string>

namespace polyc::declare {
namespace {

struct RefusedNames {
  std::string_view names;    ///< Each between spaces.
  std::string_view modules;  ///< Likewise. Refused only below `core` and `std`.
  Refusal refusal;
};

constexpr Refusal kHeap{"it has no heap types", "use an array, or a slice of a buffer that the host passes in"};

constexpr std::array kRefusedNames{
    RefusedNames{
        " Vec Box String Rc Arc Weak Cow VecDeque LinkedList BinaryHeap HashMap HashSet BTreeMap BTreeSet CString "
        "ToString ToOwned ",
        " vec boxed string rc collections alloc ", kHeap},
    RefusedNames{" char ", "", {"it has no characters", "use `u8` for a byte of text, or `u32` for a code point"}},
    RefusedNames{" str ", "", {"it has no strings outside macros", "use a slice of `u8`, or an enum"}},
    RefusedNames{" i128 u128 f128 ", "", {"it has no 128-bit numbers", "use a pair of 64-bit numbers"}},
    RefusedNames{" Drop ManuallyDrop ", "", {"it has no destructors", "call a method where the value's life ends"}},
    RefusedNames{
        " Deref DerefMut ", "", {"only references can be dereferenced", "write a method that returns the reference"}},
    RefusedNames{" Cell RefCell UnsafeCell OnceCell Mutex RwLock ",
                 " cell ",
                 {"only atomics change behind a shared reference", "pass `&mut`, or use an atomic"}},
    RefusedNames{" NonNull ", " ptr ", {"it has no raw pointers", "use a reference or an index"}},
    RefusedNames{"",
                 " env fs io net os path process thread time ffi ",
                 {"a kernel has no operating system", "do this on the host"}},
    RefusedNames{" Future ", " future task ", {"it has no `async`", "call the function directly"}},
};

}  // namespace

std::optional<Refusal> find_refusal(std::string_view name, bool is_in_library_path) {
  const std::string word = " " + std::string(name) + " ";
  const auto group = std::ranges::find_if(kRefusedNames, [&](const RefusedNames& candidate) {
    return candidate.names.find(word) != std::string_view::npos ||
           (is_in_library_path && candidate.modules.find(word) != std::string_view::npos);
  });
  if (group == kRefusedNames.end()) return std::nullopt;
  return group->refusal;
}

std::optional<Refusal> find_method_refusal(std::string_view name) {
  if (name == "as_ptr" || name == "as_mut_ptr") return find_refusal("ptr", true);
  constexpr auto kAllocating =
      std::to_array<std::string_view>({"collect", "concat", "to_owned", "to_string", "to_vec"});
  if (std::ranges::find(kAllocating, name) == kAllocating.end()) return std::nullopt;
  return kHeap;
}

}  // namespace polyc::declare
