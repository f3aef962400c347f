#include "front/declare/refusals.h"

#include <algorithm>
#include <array>
#include <span>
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
    RefusedNames{" rayon ", "", {"its parallel iterators are in its own library", "write `use poly::par::*;`"}},
};

constexpr std::string_view kFixedCount = "a parallel iterator knows its number of items from the start";
constexpr std::string_view kNoOrder = "the items of a parallel iterator run in no order, and all of them run";

constexpr std::array kRefusedOnParallelIterators{
    RefusedNames{
        " filter filter_map positions ",
        "",
        {kFixedCount, "`map` the unwanted items to the identity, such as 0 for `sum`, or use an `if` in `for_each`"}},
    RefusedNames{
        " flat_map flat_map_iter flatten flatten_iter ",
        "",
        {kFixedCount, "reduce each item's own items inside `map`, or count through all of them with one range"}},
    RefusedNames{
        " fold fold_with fold_chunks fold_chunks_with try_fold try_fold_with ",
        "",
        {"its result would depend on how the items are shared out", "`map` each item to a value, and `reduce` those"}},
    RefusedNames{" collect collect_into_vec collect_vec_list unzip unzip_into_vecs partition partition_map ",
                 "",
                 {kHeap.reason,
                  "fill a slice or an array: `out.par_iter_mut().zip(items).for_each(|(out, item)| *out = item)`"}},
    RefusedNames{" find find_any find_first find_last find_map_any find_map_first find_map_last position position_any "
                 "position_first position_last ",
                 "",
                 {kNoOrder, "`map` each item to an `Option`, and take the first with `reduce(|| None, Option::or)`"}},
    RefusedNames{" try_for_each try_reduce try_reduce_with while_some take_while take_any take_any_while skip_while "
                 "skip_any skip_any_while panic_fuse ",
                 "",
                 {kNoOrder, "`map` each item to an `Option` or a `Result`, and `reduce` those"}},
    RefusedNames{" for_each_with for_each_init map_with map_init try_for_each_with try_for_each_init ",
                 "",
                 {"a lane keeps no state from one item to the next", "make the state inside the closure"}},
    RefusedNames{
        " rev skip step_by chain chunks interleave interleave_shortest intersperse ",
        "",
        {"a parallel iterator keeps each item at its place in its slice",
         "slice or `par_chunks` first, or work out each index from a range: `(0..n).into_par_iter().map(|i| …)`"}},
    RefusedNames{" zip_eq ", "", {"`zip` ends with the shorter side", "`assert_eq!` the lengths, and `zip`"}},
    RefusedNames{" inspect update ", "", {"`map` does the same", "do it in `map`, and give the item back"}},
    RefusedNames{" with_min_len with_max_len by_uniform_blocks by_exponential_blocks ",
                 "",
                 {"the kernel's plan shares out the items", "leave this call out"}},
};

constexpr std::array kRefusedOnOthers{
    RefusedNames{" par_bridge ", "", {kFixedCount, "start from `par_iter` on a slice, or `into_par_iter` on a range"}},
    RefusedNames{
        " par_split par_split_mut par_split_inclusive par_chunk_by par_chunk_by_mut par_rchunks par_rchunks_mut "
        "par_rchunks_exact par_rchunks_exact_mut ",
        "",
        {"it only parts a slice evenly, from its start", "use `par_chunks`, or slice it by the indices of a range"}},
    RefusedNames{
        " par_sort par_sort_by par_sort_by_key par_sort_unstable par_sort_unstable_by par_sort_unstable_by_key ",
        "",
        {"it has no parallel sort", "use `sort_unstable` or its `_by` forms, which one thread runs"}},
};

std::optional<Refusal> find_among(std::span<const RefusedNames> groups, std::string_view name, bool with_modules) {
  const std::string word = " " + std::string(name) + " ";
  const auto group = std::ranges::find_if(groups, [&](const RefusedNames& candidate) {
    return candidate.names.find(word) != std::string_view::npos ||
           (with_modules && candidate.modules.find(word) != std::string_view::npos);
  });
  if (group == groups.end()) return std::nullopt;
  return group->refusal;
}

}  // namespace

std::optional<Refusal> find_refusal(std::string_view name, bool is_in_library_path) {
  return find_among(kRefusedNames, name, is_in_library_path);
}

std::optional<Refusal> find_rayon_refusal(std::string_view name, bool is_on_parallel_iterator) {
  if (is_on_parallel_iterator) return find_among(kRefusedOnParallelIterators, name, false);
  return find_among(kRefusedOnOthers, name, false);
}

std::optional<Refusal> find_method_refusal(std::string_view name) {
  if (name == "as_ptr" || name == "as_mut_ptr") return find_refusal("ptr", true);
  constexpr auto kAllocating =
      std::to_array<std::string_view>({"collect", "concat", "to_owned", "to_string", "to_vec"});
  if (std::ranges::find(kAllocating, name) == kAllocating.end()) return std::nullopt;
  return kHeap;
}

}  // namespace polyc::declare
