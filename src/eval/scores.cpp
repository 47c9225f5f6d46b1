#include "eval/scores.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "io/error.h"

namespace tacodca::eval {
namespace {

constexpr int kScoresVersion = 1;

/// Calls visit(name, field) for every score.
template <class AnyScores, class Visit>
void for_each_field(AnyScores& s, const Visit& visit) {
  visit("step", s.step);
  visit("r", s.r);
  visit("clips", s.clips);
  visit("loss", s.loss);
  visit("text_gain", s.text_gain);
  visit("focus", s.focus);
  visit("distance_from_line", s.distance_from_line);
  visit("read_in_order", s.read_in_order);
  visit("within_one_token", s.within_one_token);
  visit("straight_line", s.straight_line);
  visit("skips", s.skips);
  visit("repeats", s.repeats);
  visit("stop_rate", s.stop_rate);
  visit("mcd_dtw", s.mcd_dtw);
  visit("mcd_dtw_mean_frame", s.mcd_dtw_mean_frame);
}

template <class Field>
constexpr bool kOptional = std::is_same_v<std::remove_cvref_t<Field>, std::optional<double>>;

}  // namespace

// Teacher forcing on a lively speaker or a live room is mostly what no text could predict, so a good voice
// can score just under these two thresholds. One that a person has set is kept to exactly.

bool Scores::depends_on_words() const {
  constexpr double kMostDistortion = 0.7;  // Against the mean frame's. Shuffled transcripts give 0.9.
  // Attention that nothing forced stays this sharp only on the words that are spoken. Focus is measured on
  // many clips, and the text_gain of a short corpus on one.
  constexpr double kUnforcedFocus = 0.94;
  if (text_gain >= thresholds.text_gain) return true;
  if (thresholds.text_gain != Thresholds().text_gain) return false;
  const bool matches = mcd_dtw <= kMostDistortion * mcd_dtw_mean_frame;
  return (matches && text_gain >= thresholds.text_gain / 2) ||
         (kept_source_attention && focus >= kUnforcedFocus);
}

bool Scores::reads_in_order() const {
  const bool is_fluent =
      thresholds.read_in_order == Thresholds().read_in_order && errors_per_clip() <= 0.1 && stop_rate >= 0.9;
  return read_in_order >= (is_fluent ? 0.75 : 1) * thresholds.read_in_order;
}

std::vector<std::string> reasons_not_aligned(const Scores& scores) {
  std::vector<std::string> reasons;
  const auto require = [&](const char* name, double value, double least, const char* meaning) {
    if (!(value >= least))
      reasons.push_back(fmt::format("{} ({} {:.2f}, under {})", meaning, name, value, least));
  };
  if (!scores.depends_on_words())
    require("text_gain", scores.text_gain, scores.thresholds.text_gain,
            "the sound hardly depends on the words");
  require("focus", scores.focus, scores.thresholds.focus, "attention is blurred or misses tokens");
  if (!scores.reads_in_order())
    require("read_in_order", scores.read_in_order, scores.thresholds.read_in_order,
            "attention skips, stalls or goes back");
  require("distance_from_line", scores.distance_from_line, scores.thresholds.distance_from_line,
          "attention draws a straight line, which speech does not");
  if (scores.within_one_token) {
    require("within_one_token", *scores.within_one_token, scores.thresholds.within_one_token,
            "attention is not where the reference times are");
  }
  return reasons;
}

double free_running_cost(const Scores& scores) {
  constexpr double kWorseThanAnyDistortion = 1000;
  return scores.mcd_dtw * (2 - scores.stop_rate + scores.errors_per_clip() / 2) +
         (aligned(scores) && scores.stop_rate > 0 ? 0 : kWorseThanAnyDistortion);
}

std::vector<std::pair<std::string, double>> measures(const Scores& scores) {
  std::vector<std::pair<std::string, double>> values;
  for_each_field(scores, [&](const char* name, const auto& field) {
    if constexpr (kOptional<decltype(field)>) {
      if (field) values.emplace_back(name, *field);
    } else if (std::string_view(name) != "step") {
      values.emplace_back(name, field);
    }
  });
  return values;
}

std::string describe(const Scores& scores) {
  std::string text;
  for_each_field(scores, [&](const char* name, const auto& field) {
    if constexpr (kOptional<decltype(field)>) {
      text += fmt::format("{:<20}{}\n", name, field ? fmt::format("{:.3f}", *field) : "no reference times");
    } else if constexpr (std::is_integral_v<std::remove_cvref_t<decltype(field)>>) {
      text += fmt::format("{:<20}{}\n", name, field);
    } else {
      text += fmt::format("{:<20}{:.3f}\n", name, field);
    }
  });
  text += aligned(scores) ? "aligned\n" : "not aligned:\n";
  for (const std::string& reason : reasons_not_aligned(scores)) text += "  " + reason + "\n";
  return text;
}

std::string to_json(const Scores& scores) {
  nlohmann::ordered_json json;
  for_each_field(scores, [&](const char* name, const auto& field) {
    if constexpr (kOptional<decltype(field)>) {
      json[name] = field ? nlohmann::ordered_json(*field) : nullptr;
    } else {
      json[name] = field;
    }
  });
  json["kept_source_attention"] = scores.kept_source_attention;
  json["aligned"] = aligned(scores);
  json["reasons"] = reasons_not_aligned(scores);

  json["version"] = kScoresVersion;
  return json.dump();
}

Scores scores_from(const nlohmann::json& json) {
  if (!json.is_object()) throw io::InputError("this is not one JSON object");
  if (json.contains("version") && json["version"] != kScoresVersion) {
    throw io::InputError("these scores have a format version that this tacodca does not read");
  }
  Scores scores;
  for_each_field(scores, [&](const char* name, auto& field) {
    const auto found = json.find(name);
    if (found != json.end() && found->is_number()) {
      field = found->template get<double>();
    } else if (!kOptional<decltype(field)>) {
      throw io::InputError(fmt::format("\"{}\" is missing or not a number", name));
    }
  });
  scores.kept_source_attention = json.value("kept_source_attention", nlohmann::json()) == true;
  if (scores.clips < 1) throw io::InputError("\"clips\" must be at least 1");
  return scores;
}

}  // namespace tacodca::eval
