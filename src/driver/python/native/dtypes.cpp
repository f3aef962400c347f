#include "driver/python/native/dtypes.h"

#include <unordered_map>
#include <utility>

#include "driver/python/native/text.h"

namespace polyc::python {
namespace {

/// Names needn't be valid Unicode.
std::string utf8_of(nb::handle text) {
  return to_string(nb::cast<nb::bytes>(text.attr("encode")("utf-8", "backslashreplace")));
}

/// From a `polyc._types.Described`.
npy::Dtype from_described(nb::handle described) {
  const nb::object fields = described.attr("fields");
  npy::Dtype dtype = {.kind = nb::cast<char>(described.attr("kind")),
                      .size = nb::cast<std::uint64_t>(described.attr("size")),
                      .is_structured = !fields.is_none(),
                      .name = utf8_of(described.attr("name"))};
  if (!dtype.is_structured) return dtype;
  for (const nb::handle each : fields) {
    npy::Field field = {utf8_of(each[0]), nb::cast<std::uint64_t>(each[1]), from_described(each[2])};
    for (const nb::handle extent : nb::object(each[3])) field.shape.push_back(nb::cast<std::uint64_t>(extent));
    dtype.fields.push_back(std::move(field));
  }
  return dtype;
}

}  // namespace

SharedDtype read_dtype(nb::handle dtype) {
  constexpr std::size_t kMostKept = 256;
  // Each holds its object, so that no other gets that address. Guarded by the GIL, and outlasts the interpreter.
  using Kept = std::unordered_map<PyObject*, std::pair<nb::object, SharedDtype>>;
  static auto* const kept = new Kept;
  if (const auto found = kept->find(dtype.ptr()); found != kept->end()) return found->second.second;

  static std::uint64_t last_key = 0;
  const nb::object described = nb::module_::import_("polyc._types").attr("describe")(dtype);
  auto read = std::make_shared<const KeyedDtype>(KeyedDtype{from_described(described), ++last_key});
  // These go last, since freeing one may run any Python code.
  const Kept dropped = kept->size() < kMostKept ? Kept() : std::exchange(*kept, {});
  kept->try_emplace(dtype.ptr(), nb::borrow(dtype), read);
  return read;
}

}  // namespace polyc::python
