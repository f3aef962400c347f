// MessagePack, whose strings hold any bytes.
#include "driver/jit/encoding.h"

#include <nlohmann/json.hpp>

#include "base/model/settings.h"

namespace polyc {

inline void to_json(nlohmann::json& json, const Plan& plan) {
  for (const Setting& setting : plan_parts()) json[std::string(setting.name)] = setting.part.get(plan);
}

inline void from_json(const nlohmann::json& json, Plan& plan) {
  for (const Setting& setting : plan_parts()) {
    setting.part.set(plan, json.at(std::string(setting.name)).get<std::uint32_t>());
  }
}

}  // namespace polyc

namespace poly {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Combining, copied, room, most_copies, neighbours, repaying_cells, has_registers,
                                   is_light, may_widen)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Walking, cells, may_reorder, held)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Spreading::Length, param, divisor)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Spreading, is_spread, least_lanes, is_measured, may_cluster, has_passes, is_light,
                                   has_whole_rows, fixed_lanes, lengths)

}  // namespace poly

namespace polyc::emit {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MessageTables, texts, variants, files)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Loadable, cuda, cpu, tables, prints, entries, device_only, joins_in_block, combining,
                                   walking, column_axes, includes_headers, has_unknown_headers, header_digests,
                                   rust_library, ptx, ptx_entries, why_no_ptx)

}  // namespace polyc::emit

namespace polyc::jit {

inline void to_json(nlohmann::json&, const DataType&);
inline void from_json(const nlohmann::json&, DataType&);
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DataField, name, offset, type)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DataCase, name, tag, fields)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DataType, kind, name, doc, size, align, length, inner, fields, cases, payload_offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Parameter, name, kind, type, own_size, most_items, axes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StructParameter, name, type, doc)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Overload, name, type_args, doc, params, is_unchecked, overload_name, plan, reason,
                                   tuned_for, has_twin, twin_plan, needs_many_cells, spreading, pool_bytes, structs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Message, is_error, code, text, colored_text, json)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Input, path, digest)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TestCase, name, should_panic, expected)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Translation, inputs, warnings, overloads, tests, code)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CudaImage, bytes, symbols, log)

namespace {

std::string packed(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_msgpack(value, bytes);
  return bytes;
}

}  // namespace

std::string encode(const Translation& translation) { return packed(translation); }
std::string encode(const CudaImage& image) { return packed(image); }

Translation decode_translation(const std::string& bytes) {
  return nlohmann::json::from_msgpack(bytes).get<Translation>();
}

CudaImage decode_cuda_image(const std::string& bytes) { return nlohmann::json::from_msgpack(bytes).get<CudaImage>(); }

}  // namespace polyc::jit
