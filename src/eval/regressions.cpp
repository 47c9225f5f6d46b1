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

enum Worse { kIfLower = -1, kIfHigher = 1 };

/// NaN fails. A score that is at its `worst` on both sides cannot show a regression, so its check is skipped.
Check check_score(const std::string& name, double value, double was, Worse worse, double tolerance,
                  double worst = NAN) {
  constexpr double kRounding = 1e-6;
  if (value == worst && was == worst)
    return {name, "", "it is as bad as it can be, here and in the baseline"};
  const double sign = worse;
  if (sign * value <= sign * was + tolerance + kRounding) return {name};
  return {name, fmt::format("{} went from {:.3f} to {:.3f}", name, was, value)};
}

Check check_alignment(const Scores& now, Scores before) {
  before.thresholds = now.thresholds;
  Check check{"stays aligned"};
  if (aligned(now)) return check;
  if (aligned(before)) {
    check.failure = "the baseline was aligned, and this is not";
  } else {
    check.skipped = "neither the baseline nor this voice is aligned";
  }
  return check;
}

void check_long_texts(const std::vector<LongTextScores>& now, const std::vector<LongTextScores>& before,
                      const Tolerances& tolerances, std::vector<Check>& checks) {
  std::array<double, 2> stops{},
      distortion{};  // This voice's and then the baseline's, on texts that both read.
  bool has_joined_texts = false;
  for (const LongTextScores& test : now) {
    const auto was = std::ranges::find(before, test.name, &LongTextScores::name);
    if (was == before.end()) {
      checks.push_back({test.name, "", "the baseline has no such score; make it again"});
      continue;
    }
    const bool is_joined = test.name != kRepeatedWords;
    Check& check =
        checks.emplace_back(check_score(test.name, test.misread_share(), was->misread_share(), kIfHigher,
                                        is_joined ? tolerances.long_text : tolerances.repeated_words, 1));
    if (!check.failure.empty()) check.failure += ", as the share of its sentences that are misread";
    if (!is_joined || test.texts == 0 || was->texts == 0) continue;
    has_joined_texts = true;
    stops = {stops[0] + test.stopped, stops[1] + was->stopped};
    // With many sentences misread, the two means would be over different ones.
    if (std::max(test.misread_share(), was->misread_share()) < 0.5) distortion = {test.mcd_dtw, was->mcd_dtw};
  }
  for (const LongTextScores& test : before) {
    if (std::ranges::count(now, test.name, &LongTextScores::name) == 0)
      checks.push_back({test.name, "", "it was left out this time"});
  }
  if (has_joined_texts)
    checks.push_back(
        check_score("long_text_stops", stops[0], stops[1], kIfLower, tolerances.long_text_stops, 0));
  if (distortion[1] > 0) {
    checks.push_back(check_score("long_text_mcd_dtw", distortion[0], distortion[1], kIfHigher,
                                 tolerances.long_text_mcd_dtw * distortion[1]));
  }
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
             {"failed_sentences", &tolerances.failed_sentences},
             {"long_text", &tolerances.long_text},
             {"long_text_stops", &tolerances.long_text_stops},
             {"long_text_mcd_dtw", &tolerances.long_text_mcd_dtw},
             {"repeated_words", &tolerances.repeated_words}},
            "--tolerance", written);
}

std::vector<Check> compare(const Evaluation& evaluation, const Baseline& baseline,
                           const Tolerances& tolerances) {
  const Scores& now = evaluation.scores;
  const Scores& before = baseline.scores;
  std::vector<Check> checks{check_alignment(now, before)};
  if (now.within_one_token && before.within_one_token) {
    checks.push_back(check_score("within_one_token", *now.within_one_token, *before.within_one_token,
                                 kIfLower, tolerances.within_one_token));
  } else if (now.within_one_token || before.within_one_token) {
    checks.push_back({"within_one_token", "", "only one of the two was scored with reference times"});
  }
  checks.push_back(
      check_score("stop_rate", now.stop_rate, before.stop_rate, kIfLower, tolerances.stop_rate, 0));
  checks.push_back(check_score("skips and repeats per clip", now.errors_per_clip(), before.errors_per_clip(),
                               kIfHigher, tolerances.errors_per_clip));
  checks.push_back(
      check_score("mcd_dtw", now.mcd_dtw, before.mcd_dtw, kIfHigher, tolerances.mcd_dtw * before.mcd_dtw));
  check_long_texts(evaluation.long_texts, baseline.long_texts, tolerances, checks);

  double sentences = 0, failed = 0, had_failed = 0;
  for (const ClipScore& sentence : evaluation.sentences) {
    if (!baseline.sentences.contains(sentence.id)) continue;
    ++sentences;
    failed += sentence.faults() > 0 ? 1 : 0;
    had_failed += baseline.sentences.at(sentence.id).faults > 0 ? 1 : 0;
  }
  if (sentences > 0) {
    checks.push_back(check_score("failed_sentences", failed, had_failed, kIfHigher,
                                 tolerances.failed_sentences, sentences));
  } else if (!baseline.sentences.empty()) {
    checks.push_back({"failed_sentences", "", "it was left out this time"});
  }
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

std::vector<plot::Heatmap> before_and_after(const Evaluation& evaluation, const std::vector<Check>& checks,
                                            const std::vector<Worsened>& readings, int baseline_r,
                                            double frames_per_second) {
  const int r = evaluation.scores.r;
  std::vector<plot::Heatmap> panels;
  const auto add_panel = [&](const attention::Alignment& alignment, const std::string& title) -> auto& {
    panels.push_back(synth::alignment_panel(alignment, std::vector<std::string>(alignment.tokens()),
                                            r / frames_per_second, title));
    panels.back().row_labels.clear();
    return panels.back();
  };
  for (const LongTextScores& test : evaluation.long_texts) {
    if (test.texts > 0 && !std::ranges::find(checks, test.name, &Check::name)->failure.empty())
      add_panel(test.worst, test.name);
  }
  for (const auto& [now, before] : readings) {
    plot::Heatmap& panel = add_panel(now->alignment, now->id + " (the line is the baseline)");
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
  int failures = 0, skips = 0;
  for (const auto& [name, failure, skipped] : checks) {
    failures += failure.empty() ? 0 : 1;
    skips += skipped.empty() ? 0 : 1;
    const std::string outcome = !failure.empty() ? fmt::format("<failure message=\"{}\"/>", xml_text(failure))
                                : !skipped.empty()
                                    ? fmt::format("<skipped message=\"{}\"/>", xml_text(skipped))
                                    : "";
    cases += fmt::format("  <testcase classname=\"tacodca.eval\" name=\"{}\">{}</testcase>\n", xml_text(name),
                         outcome);
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"{}\" tests=\"{}\" "
      "failures=\"{}\" skipped=\"{}\">\n{}</testsuite>\n",
      xml_text(model), checks.size(), failures, skips, cases);
}

}  // namespace tacodca::eval
