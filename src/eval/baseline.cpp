#include "eval/baseline.h"

#include <fmt/format.h>

#include "io/error.h"
#include "io/hash.h"
#include "io/text_file.h"

namespace tacodca::eval {
namespace {

constexpr std::uintmax_t kMaxBaselineBytes = 64 << 20;

/// The key leaves out the tokens and the mel, so that voices with other text or audio settings can be
/// compared.
std::string key_of(const ClipScore& score) {
  return score.clip == nullptr
             ? ""
             : io::to_hex(io::hash_bytes(fmt::format("{} {:.2f}", score.clip->written, score.clip->seconds)));
}

nlohmann::ordered_json readings_json(const std::vector<ClipScore>& scores) {
  auto rows = nlohmann::ordered_json::array();
  for (const ClipScore& score : scores)
    rows.push_back({{"id", score.id},
                    {"key", key_of(score)},
                    {"mcd_dtw", score.mcd_dtw},
                    {"skips", score.skips},
                    {"repeats", score.repeats},
                    {"stopped", score.stopped},
                    {"path", score.alignment.peaks()}});
  return rows;
}

std::map<std::string, Reading> readings_from(const nlohmann::json& json, const char* list) {
  std::map<std::string, Reading> readings;
  if (!json.contains(list)) return readings;
  for (const nlohmann::json& row : json[list]) {
    const ClipScore score{
        .skips = row.at("skips"), .repeats = row.at("repeats"), .stopped = row.at("stopped")};
    readings[row.at("id")] = {row.at("key"), row.at("mcd_dtw").is_null() ? NAN : row["mcd_dtw"].get<double>(),
                              score.faults(), row.at("path")};
  }
  return readings;
}

std::vector<LongTextScores> long_texts_from(const nlohmann::json& json) {
  std::vector<LongTextScores> tests;
  if (!json.contains("long_texts")) return tests;
  for (const auto& [name, test] : json["long_texts"].items()) {
    tests.push_back({name, test.at("texts"), test.at("stopped"), test.at("skips"), test.at("repeats"),
                     test.at("sentences"), test.at("misread"),
                     test.at("mcd_dtw").is_null() ? 0 : test["mcd_dtw"].get<double>()});
  }
  return tests;
}

}  // namespace

nlohmann::ordered_json to_baseline_json(const Evaluation& evaluation) {
  auto json = nlohmann::ordered_json::parse(to_json(evaluation.scores));
  for (const auto& [name, scores] : evaluation.speakers)
    json["speakers"][name] = nlohmann::ordered_json::parse(to_json(scores));
  json["long_texts"] = nlohmann::ordered_json::object();
  for (const LongTextScores& test : evaluation.long_texts) {
    json["long_texts"][test.name] = {{"texts", test.texts},
                                     {"stopped", test.stopped},
                                     {"skips", test.skips},
                                     {"repeats", test.repeats},
                                     {"sentences", test.sentences},
                                     {"misread", test.misread},
                                     {"mcd_dtw", test.mcd_dtw > 0 ? test.mcd_dtw : NAN}};
  }
  json["clip_readings"] = readings_json(evaluation.clips);
  json["sentence_readings"] = readings_json(evaluation.sentences);
  return json;
}

Baseline read_baseline(const std::filesystem::path& path) {
  const std::string text = io::read_text_file(path);
  try {
    if (text.size() > kMaxBaselineBytes) throw io::InputError("this is over 64 MB, too large for scores");
    const nlohmann::json json = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
    return {scores_from(json), readings_from(json, "clip_readings"), readings_from(json, "sentence_readings"),
            long_texts_from(json)};
  } catch (const std::exception& error) {
    throw io::InputError(
        path, std::string(error.what()) + "; make a baseline with `tacodca eval MODEL --json > FILE`");
  }
}

std::string other_clips(const Evaluation& evaluation, const Baseline& baseline) {
  if (baseline.clips.empty()) return {};
  for (const ClipScore& clip : evaluation.clips) {
    const auto found = baseline.clips.find(clip.id);
    if (found == baseline.clips.end()) return "it was not scored on the clip " + clip.id;
    if (found->second.key != key_of(clip))
      return fmt::format("its clip {} has another transcript or recording", clip.id);
  }
  if (baseline.clips.size() != evaluation.clips.size())
    return fmt::format("it was scored on {} clips, not {}", baseline.clips.size(), evaluation.clips.size());
  for (const ClipScore& sentence : evaluation.sentences) {
    if (!baseline.sentences.contains(sentence.id))
      return fmt::format("it did not read the sentence \"{}\"", sentence.id);
  }
  return {};
}

}  // namespace tacodca::eval
