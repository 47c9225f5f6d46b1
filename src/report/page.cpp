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

// clang-format off
constexpr std::string_view kPageHead = R"html(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; media-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>tacodca report</title>
<style>)html"
#include "report/style.css.inc"
    R"html(</style>
<body>
<noscript>This report is drawn by a script inside it. Allow JavaScript to see it.</noscript>
<script id="runs" type="application/json">)html";

constexpr std::string_view kPageTail = "</script>\n<script>\n'use strict';"
#include "report/chart.js.inc"
#include "report/curves.js.inc"
#include "report/elements.js.inc"
#include "report/scales.js.inc"
#include "report/sections.js.inc"
    "</script>\n</body>\n</html>\n";
// clang-format on

/// Runs go by the names of their folders, or by their paths as given where those names are the same.
void tell_namesakes_apart(Json& data, std::span<const std::filesystem::path> runs) {
  std::vector<Json> names;
  for (const Json& run : data) names.push_back(run["name"]);
  for (std::size_t index = 0; index < runs.size(); ++index) {
    if (std::ranges::count(names, names[index]) > 1) data[index]["name"] = runs[index].string();
  }
}

/// Without a '<', no text can close the script element or open a comment in it.
void append_script_safe(std::string& page, const Json& data) {
  const std::string text = data.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
  std::size_t done = 0;
  for (std::size_t bracket = text.find('<'); bracket != std::string::npos; bracket = text.find('<', done)) {
    page.append(text, done, bracket - done).append("\\u003c");
    done = bracket + 1;
  }
  page.append(text, done);
}

}  // namespace

void write_report(std::span<const std::filesystem::path> runs, const std::filesystem::path& out) {
  if (runs.empty()) throw io::InputError("there is no run to report on; give a run folder");
  Json data = Json::array();
  for (const std::filesystem::path& run : runs) data.push_back(read_run(run));
  tell_namesakes_apart(data, runs);

  std::string page(kPageHead);
  append_script_safe(page, data);
  page += kPageTail;
  io::write_file_atomically(out, page, /*durable=*/false);
}

}  // namespace tacodca::report
