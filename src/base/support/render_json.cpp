#include <nlohmann/json.hpp>

#include "base/support/render.h"

namespace polyc {
namespace {

using Json = nlohmann::ordered_json;

Json span_json(Span span, const Sources& sources) {
  const SourceFile& file = sources.file(span.file);
  const LineColumn begin = file.locate(span.begin);
  const LineColumn end = file.locate(span.end);
  return {{"file", file.path},        {"line", begin.line},       {"column", begin.column}, {"end_line", end.line},
          {"end_column", end.column}, {"byte_begin", span.begin}, {"byte_end", span.end}};
}

template <typename Element, typename Convert>
Json array_json(const std::vector<Element>& elements, const Convert& convert) {
  Json array = Json::array();
  for (const Element& element : elements) array.push_back(convert(element));
  return array;
}

}  // namespace

std::string render_json(const Diagnostic& diagnostic, const Sources& sources) {
  const auto label_json = [&](const Label& label) {
    return Json{{"span", span_json(label.span, sources)}, {"text", label.text}};
  };
  const auto fix_json = [&](const Fix& fix) {
    return Json{{"title", fix.title}, {"span", span_json(fix.span, sources)}, {"replacement", fix.replacement}};
  };
  const auto variant_json = [](const VariantContext& variant) {
    return Json{{"name", variant.name}, {"bindings", variant.bindings}, {"message", variant.message}};
  };

  const Json object = {{"severity", name_of(diagnostic.severity)},
                       {"code", diagnostic.code.id},
                       {"message", diagnostic.message},
                       {"span", span_json(diagnostic.span, sources)},
                       {"text", diagnostic.caret_text},
                       {"labels", array_json(diagnostic.labels, label_json)},
                       {"notes", diagnostic.notes},
                       {"helps", diagnostic.helps},
                       {"fixes", array_json(diagnostic.fixes, fix_json)},
                       {"variants", array_json(diagnostic.variants, variant_json)},
                       {"rendered", render_text(diagnostic, sources, false)}};
  // A message may quote source that is not UTF-8.
  return object.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace polyc
