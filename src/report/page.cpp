#include "report/page.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "io/error.h"
#include "io/file.h"
#include "report/run_data.h"

namespace tacodca::report {
namespace {

constexpr std::string_view kMarkup =
#include "report/page.html.inc"
    ;
constexpr std::string_view kStyle =
#include "report/style.css.inc"
    ;
constexpr std::string_view kScript = "'use strict';\n"
#include "report/chart.js.inc"
#include "report/curves.js.inc"
#include "report/elements.js.inc"
#include "report/scales.js.inc"
#include "report/sections.js.inc"
    ;

/// Runs go by the names of their folders, or by their paths as given where those names are the same.
void tell_namesakes_apart(Json& data, std::span<const std::filesystem::path> runs) {
  std::vector<Json> names;
  for (const Json& run : data) names.push_back(run["name"]);
  for (std::size_t index = 0; index < runs.size(); ++index) {
    if (std::ranges::count(names, names[index]) > 1) data[index]["name"] = runs[index].string();
  }
}

/// Without a '<', no text can close the script element or open a comment in it.
std::string script_safe(const Json& data) {
  const std::string text = data.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
  std::string safe;
  std::size_t done = 0;
  for (std::size_t bracket = text.find('<'); bracket != std::string::npos; bracket = text.find('<', done)) {
    safe.append(text, done, bracket - done).append("\\u003c");
    done = bracket + 1;
  }
  return safe.append(text, done);
}

}  // namespace

void write_report(std::span<const std::filesystem::path> runs, const std::filesystem::path& out,
                  const DifferingKeys& keys) {
  if (runs.empty()) throw io::InputError("there is no run to report on; give a run folder");
  Json data = Json::array();
  for (const std::filesystem::path& run : runs) data.push_back(read_run(run));
  tell_namesakes_apart(data, runs);
  for (std::size_t run = 0; keys && run < runs.size(); ++run) {
    Json& own = data[run]["keys"] = Json::array();
    for (const std::vector<std::string>& row : *keys)
      own.push_back(Json::array({row[0], bounded_text(row[1 + run])}));
  }

  std::string page(kMarkup);
  // From the end backwards, so that no tag is looked for in what has been put in.
  const auto fill = [&](std::string_view tag, std::string_view content) {
    page.insert(page.find(tag) + tag.size(), content);
  };
  fill("<script>", kScript);
  fill(R"(type="application/json">)", script_safe(data));
  fill("<style>", kStyle);
  io::write_file_atomically(out, page, /*durable=*/false);
}

}  // namespace tacodca::report
