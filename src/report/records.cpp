#include "report/records.h"

#include "report/lines.h"

namespace tacodca::report {
namespace {

constexpr std::size_t kMaxTextBytes = 2000;

/// The parser would refuse a whole evaluation for one bad byte in a clip's id.
std::string with_valid_utf8(std::string_view bytes) {
  return Json::parse(Json(bytes).dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace));
}

}  // namespace

void for_each_record(const std::filesystem::path& log, const std::function<void(Json&)>& visit) {
  for_each_line(log, [&](std::string_view line) {
    Json record = Json::parse(with_valid_utf8(line), nullptr, /*allow_exceptions=*/false);
    if (record.contains("step") && record["step"].is_number_unsigned()) visit(record);
  });
}

Json plain_fields(const Json& record, std::initializer_list<const char*> names) {
  Json fields = Json::object();
  for (const char* name : names) {
    const auto found = record.find(name);
    if (found == record.end()) continue;
    if (found->is_string()) fields[name] = bounded_text(*found);
    if (found->is_number() || found->is_boolean()) fields[name] = *found;
  }
  return fields;
}

Json plain_rows(const Json& record, const char* list, std::size_t limit,
                std::initializer_list<const char*> names) {
  Json rows = Json::array();
  const auto found = record.find(list);
  if (found == record.end() || !found->is_array()) return rows;
  for (const Json& item : *found) {
    if (item.is_object() && rows.size() < limit) rows.push_back(plain_fields(item, names));
  }
  return rows;
}

std::string bounded_text(const Json& value) {
  if (!value.is_string()) return {};
  const auto& text = value.get_ref<const std::string&>();
  if (text.size() <= kMaxTextBytes) return text;
  std::size_t end = kMaxTextBytes;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
  return text.substr(0, end) + "…";
}

}  // namespace tacodca::report
