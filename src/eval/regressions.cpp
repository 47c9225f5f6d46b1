#include "eval/regressions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "io/console.h"
#include "io/error.h"
#include "synth/pictures.h"

namespace tacodca::eval {
namespace {

void set_named(const std::map<std::string, double*>& fields, const char* option, const std::string& written) {
  const std::size_t equals = std::min(written.find('='), written.size());
  const auto field = fields.find(written.substr(0, equals));
  const char* number = written.c_str() + std::min(equals + 1, written.size());
  char* end = nullptr;
  const double value = std::strtod(number, &end);
  if (field == fields.end() || end == number || *end != '\0' || !std::isfinite(value)) {
    throw io::InputError(fmt::format("{} {}: write NAME=NUMBER, with one of {}", option, written,
                                     fmt::join(std::views::keys(fields), ", ")));
  }
  *field->second = value;
}

std::string xml_text(const std::string& text) {
  std::string escaped;
  // The round trip replaces bytes that are not UTF-8.
  const std::string valid = nlohmann::json::parse(
      nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  for (const char c : io::escape_controls(valid))
    escaped += std::string_view("<>&\"").find(c) == std::string_view::npos ? std::string(1, c)
                                                                           : fmt::format("&#{};", int{c});
  return escaped;
}

}  // namespace

void set_limit(Thresholds& thresholds, const std::string& written) {
  set_named({{"text_gain", &thresholds.text_gain},
             {"focus", &thresholds.focus},
             {"read_in_order", &thresholds.read_in_order},
             {"distance_from_line", &thresholds.distance_from_line},
             {"within_one_token", &thresholds.within_one_token}},
            "--threshold", written);
}

void set_limit(Tolerances& tolerances, const std::string& written) {
  set_named({{"within_one_token", &tolerances.within_one_token},
             {"stop_rate", &tolerances.stop_rate},
             {"errors_per_clip", &tolerances.errors_per_clip},
             {"mcd_dtw", &tolerances.mcd_dtw},
             {"failed_sentences", &tolerances.failed_sentences}},
            "--tolerance", written);
}

std::vector<Check> compare(const Evaluation& evaluation, const Baseline& baseline,
                           const Tolerances& tolerances) {
  const Scores& now = evaluation.scores;
  Scores before = baseline.scores;
  before.thresholds = now.thresholds;
  std::vector<Check> checks{
      {"stays aligned", aligned(before) && !aligned(now) ? "the baseline was aligned, and this is not" : ""}};
  // `worse` is 1 where a rise is, and -1 where a fall is. NaN fails.
  const auto check = [&](const char* name, double value, double was, int worse, double tolerance) {
    const bool passes = worse * value <= worse * was + tolerance;
    checks.push_back({name, passes ? "" : fmt::format("{} went from {:.3f} to {:.3f}", name, was, value)});
  };
  if (now.within_one_token && before.within_one_token)
    check("within_one_token", *now.within_one_token, *before.within_one_token, -1,
          tolerances.within_one_token);
  check("stop_rate", now.stop_rate, before.stop_rate, -1, tolerances.stop_rate);
  check("skips and repeats per clip", now.errors_per_clip(), before.errors_per_clip(), 1,
        tolerances.errors_per_clip);
  check("mcd_dtw", now.mcd_dtw, before.mcd_dtw, 1, tolerances.mcd_dtw * before.mcd_dtw + 1e-6);

  double failed = 0;
  double had_failed = 0;
  bool has_sentences = false;
  for (const ClipScore& sentence : evaluation.sentences) {
    if (!baseline.sentences.contains(sentence.id)) continue;
    has_sentences = true;
    failed += sentence.faults() > 0 ? 1 : 0;
    had_failed += baseline.sentences.at(sentence.id).faults > 0 ? 1 : 0;
  }
  if (has_sentences) check("failed_sentences", failed, had_failed, 1, tolerances.failed_sentences);
  return checks;
}

std::vector<Worsened> worsened(const Evaluation& evaluation, const Baseline& baseline) {
  const auto harm = [](const Worsened& pair) {
    const double distortion = pair.now->mcd_dtw - pair.before->mcd_dtw;
    return std::pair(pair.now->faults() - pair.before->faults,
                     std::isnan(distortion) ? HUGE_VAL : distortion);
  };
  std::vector<Worsened> found;
  for (const auto& [scores, readings] :
       {std::tie(evaluation.clips, baseline.clips), std::tie(evaluation.sentences, baseline.sentences)}) {
    for (const ClipScore& score : scores) {
      if (const auto before = readings.find(score.id); before != readings.end())
        found.push_back({&score, &before->second});
    }
  }
  std::erase_if(found, [&](const Worsened& pair) { return harm(pair) <= std::pair(0, 0.0); });
  std::ranges::stable_sort(found, std::greater{}, harm);
  found.resize(std::min(found.size(), kWorstClips));
  return found;
}

std::vector<plot::Heatmap> before_and_after(const std::vector<Worsened>& readings, int r, int baseline_r,
                                            double frames_per_second) {
  std::vector<plot::Heatmap> panels;
  for (const auto& [now, before] : readings) {
    plot::Heatmap& panel = panels.emplace_back(
        synth::alignment_panel(now->alignment, std::vector<std::string>(now->alignment.tokens()),
                               r / frames_per_second, now->id + " (the line is the baseline)"));
    panel.row_labels.clear();
    for (std::int64_t column = 0; column < panel.columns; ++column) {
      const std::int64_t step = column * r / std::max(1, baseline_r);
      panel.overlay.push_back(step < std::ssize(before->path) && before->path[step] < panel.rows
                                  ? static_cast<float>(before->path[step])
                                  : -1);
    }
  }
  return panels;
}

std::string to_junit(const std::string& model, const std::vector<Check>& checks) {
  std::string cases;
  int failures = 0;
  for (const auto& [name, failure] : checks) {
    failures += failure.empty() ? 0 : 1;
    cases += fmt::format("  <testcase classname=\"tacodca.eval\" name=\"{}\">{}</testcase>\n", xml_text(name),
                         failure.empty() ? "" : fmt::format("<failure message=\"{}\"/>", xml_text(failure)));
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"{}\" tests=\"{}\" "
      "failures=\"{}\">\n{}</testsuite>\n",
      xml_text(model), checks.size(), failures, cases);
}

}  // namespace tacodca::eval
