#include "eval/scores.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "io/error.h"
#include "io/text_file.h"

namespace tacodca::eval {
namespace {

constexpr int kScoresVersion = 1;
constexpr std::uintmax_t kMaxScoresBytes = 1 << 20;

constexpr double kLeastTextGain = 0.1;
constexpr double kLeastFocus = 0.85;
constexpr double kLeastDistanceFromLine = 0.35;
constexpr double kLeastReadInOrder = 0.8;
constexpr double kLeastWithinOneToken = 0.9;

double errors_per_clip(const Scores& scores) {
  return static_cast<double>(scores.skips + scores.repeats) / scores.clips;
}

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

std::vector<std::string> reasons_not_aligned(const Scores& scores) {
  std::vector<std::string> reasons;
  const auto require = [&](const char* name, double value, double least, const char* meaning) {
    if (!(value >= least))
      reasons.push_back(fmt::format("{} ({} {:.2f}, under {})", meaning, name, value, least));
  };
  require("text_gain", scores.text_gain, kLeastTextGain, "the sound hardly depends on the words");
  require("focus", scores.focus, kLeastFocus, "attention is blurred or misses tokens");
  require("read_in_order", scores.read_in_order, kLeastReadInOrder, "attention skips, stalls or goes back");
  require("distance_from_line", scores.distance_from_line, kLeastDistanceFromLine,
          "attention draws a straight line, which speech does not");
  if (scores.within_one_token) {
    require("within_one_token", *scores.within_one_token, kLeastWithinOneToken,
            "attention is not where the reference times are");
  }
  return reasons;
}

double free_running_cost(const Scores& scores) {
  constexpr double kWorseThanAnyDistortion = 1000;
  return scores.mcd_dtw * (2 - scores.stop_rate + errors_per_clip(scores) / 2) +
         (aligned(scores) && scores.stop_rate > 0 ? 0 : kWorseThanAnyDistortion);
}

std::vector<std::string> regressions(const Scores& scores, const Scores& baseline) {
  std::vector<std::string> found;
  const auto compare = [&](const char* name, double now, double before, double allowed_change) {
    if (!(allowed_change > 0 ? now <= before + allowed_change : now >= before + allowed_change)) {
      found.push_back(fmt::format("{} went from {:.3f} to {:.3f}", name, before, now));
    }
  };
  if (aligned(baseline) && !aligned(scores)) found.emplace_back("the baseline was aligned, and this is not");
  if (scores.within_one_token && baseline.within_one_token) {
    compare("within_one_token", *scores.within_one_token, *baseline.within_one_token, -0.02);
  }
  compare("stop_rate", scores.stop_rate, baseline.stop_rate, -0.05);
  compare("skips and repeats per clip", errors_per_clip(scores), errors_per_clip(baseline), 0.1);
  compare("mcd_dtw", scores.mcd_dtw, baseline.mcd_dtw, 0.05 * baseline.mcd_dtw + 1e-6);
  return found;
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

std::string to_json(const Scores& scores, const std::vector<std::string>* found_regressions) {
  nlohmann::ordered_json json;
  for_each_field(scores, [&](const char* name, const auto& field) {
    if constexpr (kOptional<decltype(field)>) {
      json[name] = field ? nlohmann::ordered_json(*field) : nullptr;
    } else {
      json[name] = field;
    }
  });
  json["aligned"] = aligned(scores);
  json["reasons"] = reasons_not_aligned(scores);
  if (found_regressions != nullptr) json["regressions"] = *found_regressions;
  json["version"] = kScoresVersion;
  return json.dump();
}

Scores read_scores(const std::filesystem::path& path) {
  const auto refusal = [&](const std::string& what) {
    return io::InputError(path, what + "; make a baseline with `tacodca eval MODEL --json > FILE`");
  };
  const std::string text = io::read_text_file(path);
  if (text.size() > kMaxScoresBytes) throw refusal("this is over 1 MB, too large for scores");
  const nlohmann::json json = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!json.is_object()) throw refusal("this is not one JSON object");
  if (json.contains("version") && json["version"] != kScoresVersion) {
    throw refusal("these scores have a format version that this tacodca does not read");
  }
  Scores scores;
  for_each_field(scores, [&](const char* name, auto& field) {
    const auto found = json.find(name);
    if (found != json.end() && found->is_number()) {
      field = found->template get<double>();
    } else if (!kOptional<decltype(field)>) {
      throw refusal(fmt::format("\"{}\" is missing or not a number", name));
    }
  });
  if (scores.clips < 1) throw refusal("\"clips\" must be at least 1");
  return scores;
}

}  // namespace tacodca::eval
