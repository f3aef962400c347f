// What a host must know of a program's kernels to call them. It is plain data, which the cache keeps.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/model/kernel.h"
#include "base/model/params.h"

namespace polyc::jit {

struct DataField;
struct DataCase;

/// A type as it lies in the host's memory.
struct DataType {
  enum class Kind : std::uint8_t { Bool, Signed, Unsigned, Float, BrainFloat, Array, Struct, Enum };

  Kind kind = Kind::Struct;
  std::string name;  ///< As Poly writes it: `f32`, `[u8; 4]`, `(u8, f32)`, `Option<u32>`.
  std::string doc;
  std::uint64_t size = 0;  ///< In a buffer, an element of no size takes one byte.
  std::uint64_t align = 1;
  std::uint64_t length = 0;          ///< Of an array.
  std::vector<DataType> inner;       ///< An array's element, or an enum's tag, which is at offset 0.
  std::vector<DataField> fields;     ///< Of a struct or tuple, without those of no size.
  std::vector<DataCase> cases;       ///< Of an enum.
  std::uint64_t payload_offset = 0;  ///< Where an enum's cases start. Its `size` if none has a field.

  bool is_scalar() const { return kind != Kind::Array && kind != Kind::Struct && kind != Kind::Enum; }
  const DataType& element() const { return inner.front(); }
  const DataType& tag() const { return inner.front(); }
};

struct DataField {
  std::string name;          ///< A tuple field's is its decimal index.
  std::uint64_t offset = 0;  ///< From the start of the struct or enum.
  DataType type;
};

struct DataCase {
  std::string name;
  std::uint64_t tag = 0;  ///< Its bits, in the tag's type.
  std::vector<DataField> fields;
};

inline const DataType& usize_type() {
  static const DataType type = {.kind = DataType::Kind::Unsigned, .name = "usize", .size = 8, .align = 8};
  return type;
}

struct Parameter {
  std::string name;
  ParamKind kind = ParamKind::Value;  ///< One that takes an argument.
  DataType type;                      ///< Of the value, or of one element: `u32` for `&[AtomicU32]`.
  std::uint64_t own_size = 0;         ///< As in `poly::Param`.
  std::uint64_t most_items = 0;       ///< That one cell can append.
  std::uint64_t axes = 0;             ///< Of a grid.

  const poly::ParamProperties& properties() const { return properties_of(kind); }
  bool is_per_cell() const { return properties().is_per_cell(); }
  bool is_row() const { return properties().is_row(); }
  poly::Second second() const { return properties().slots.second(); }
  bool is_written() const { return properties().is_written(); }
};

/// A struct of buffers. Its fields are the parameters and structs whose names start with its own and a dot.
struct StructParameter {
  std::string name;
  std::string type;  ///< As Poly writes it, without a `&`.
  std::string doc;
};

/// A kernel, or one instance of a generic kernel.
struct Overload {
  std::string name;  ///< With its modules: `blur::rows`. A generic kernel's overloads share it, and stand together.
  std::vector<std::string> type_args;
  std::string doc;
  std::vector<Parameter> params;  ///< One for each argument of a launch, so without `&Space`.
  bool is_unchecked = false;      ///< As in `ir::Kernel`.
  std::string overload_name;      ///< Such as `maths::add<f32>`: its key in `CompileOptions::plans`.
  Plan plan;
  std::string reason;     ///< Why it has that plan, for people.
  std::string tuned_for;  ///< As in `ir::Kernel`, as are the rest.
  bool has_twin = false;
  Plan twin_plan;
  bool needs_many_cells = false;
  poly::Spreading spreading;
  std::uint32_t pool_bytes = 0;
  std::vector<StructParameter> structs;
};

/// An error or warning, in each form that a host may want to show.
struct Message {
  bool is_error = false;
  std::string code;
  std::string text;
  std::string colored_text;
  std::string json;
};

/// What a kernel takes of a GPU, as ptxas counts it.
struct Resources {
  std::uint64_t registers = 0;  ///< For each thread, as are the next three.
  std::uint64_t local_bytes = 0;
  std::uint64_t spill_store_bytes = 0;
  std::uint64_t spill_load_bytes = 0;
  std::uint64_t shared_bytes = 0;  ///< For each block.
};

}  // namespace polyc::jit
