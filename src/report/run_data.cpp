#include "report/run_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <map>

#include "io/error.h"
#include "io/run_layout.h"
#include "report/media.h"
#include "report/steps.h"
#include "report/thresholds.h"

namespace tacodca::report {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kPictureBudgetBytes = 12 << 20;
constexpr std::size_t kAudioBudgetBytes = 6 << 20;  // For each evaluation's samples, and for the worst clips.
constexpr std::size_t kMaxSamples = 12;
constexpr std::size_t kMaxWorstClips = 20;
constexpr std::size_t kMaxSpeakers = 128;
constexpr std::size_t kMaxReasons = 10;
constexpr std::size_t kMaxRollbacks = 100;

constexpr std::array kHeldOutCurves{"loss",
                                    "text_gain",
                                    "focus",
                                    "distance_from_line",
                                    "read_in_order",
                                    "within_one_token",
                                    "straight_line",
                                    "skips",
                                    "repeats",
                                    "stop_rate",
                                    "mcd_dtw",
                                    "mcd_dtw_mean_frame",
                                    "frames_per_second"};

struct EvaluationHistory {
  std::map<std::string, Curve> curves;
  Json latest;
  Json best;
  std::map<std::int64_t, std::string> verdicts;  ///< Only at the steps of the pictures.
};

void require_run(const io::RunLayout& run) {
  constexpr const char* kRemedy = "give a folder that `tacodca train` wrote (its --out)";
  std::error_code error;
  if (!fs::is_directory(run.folder, error)) {
    throw io::InputError(run.folder,
                         fmt::format("{}; {}", error ? error.message() : "this is not a folder", kRemedy));
  }
  for (const fs::path& part : {run.metrics(), run.evaluations(), run.rollbacks(), run.checkpoint_folder(),
                               run.alignment_picture(0).parent_path(), run.vocoder().folder}) {
    if (fs::exists(part, error)) return;
  }
  throw io::InputError(run.folder, fmt::format("this is not a run, as it has no metrics.jsonl; {}", kRemedy));
}

/// Full precision would double the size of the curves.
double six_digits(double value) {
  const std::string text = fmt::format("{:.6g}", value);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

Json points_of(const Curve& curve) {
  Json points = Json::array();
  for (const Curve::Bucket& bucket : curve.buckets()) {
    points.push_back({bucket.first_step, bucket.last_step,
                      six_digits(bucket.sum / static_cast<double>(bucket.count)), six_digits(bucket.low),
                      six_digits(bucket.high)});
  }
  return points;
}

std::string verdict_of(const Json& record) {
  if (record.contains("verdict")) return bounded_text(record["verdict"]);
  return record.contains("aligned") && record["aligned"] == true ? "aligned" : "not aligned";
}

EvaluationHistory read_evaluations(const fs::path& log, const std::vector<std::int64_t>& pictured_steps) {
  EvaluationHistory history;
  for_each_record(log, [&](Json& record) {
    const auto step = record["step"].get<std::int64_t>();
    for (const char* name : kHeldOutCurves) {
      if (record[name].is_number()) history.curves[name].add(step, record[name].get<double>());
    }
    if (std::ranges::binary_search(pictured_steps, step)) history.verdicts[step] = verdict_of(record);

    Json kept = plain_fields(
        record, {"step", "clips", "loss", "text_gain", "focus", "read_in_order", "within_one_token", "skips",
                 "repeats", "stop_rate", "mcd_dtw", "frames_per_second", "likely_causes"});
    kept["verdict"] = verdict_of(record);
    kept["worst"] =
        plain_rows(record, "worst", kMaxWorstClips,
                   {"id", "text", "written", "mcd_dtw", "skips", "repeats", "stopped", "file", "recording"});
    kept["samples"] = plain_rows(record, "samples", kMaxSamples, {"text", "file"});
    Json& speakers = kept["speakers"] = Json::array();
    for (const auto& [name, own] : record["speakers"].items()) {
      if (!own.is_object() || speakers.size() == kMaxSpeakers) continue;
      speakers.push_back(
          plain_fields(own, {"clips", "aligned", "loss", "mcd_dtw", "skips", "repeats", "stop_rate"}));
      speakers.back()["name"] = bounded_text(name);
    }
    Json& reasons = kept["reasons"] = Json::array();
    for (const Json& reason : record["reasons"]) {
      if (reason.is_string() && reasons.size() < kMaxReasons) reasons.push_back(bounded_text(reason));
    }
    if (record["best"] == true) {
      history.best = kept;
      history.best.erase("worst");
    }
    history.latest = std::move(kept);
  });
  if (!history.best.is_null() && history.best["step"] == history.latest["step"])
    history.best["samples"].clear();
  return history;
}

Json with_audio(Json evaluation, const fs::path& run) {
  if (evaluation.is_null()) return evaluation;
  Embedder embedder(run, MediaType::kWav, kAudioBudgetBytes);
  for (Json& sample : evaluation["samples"]) {
    const std::string file = bounded_text(sample["file"]);
    sample["url"] = embedder.url_of(run / file);
  }
  return evaluation;
}

/// Worst first, so that it is the milder ones that a spent budget leaves out.
void embed_worst_clips(Json& clips, const fs::path& run) {
  Embedder embedder(run, MediaType::kWav, kAudioBudgetBytes);
  for (Json& clip : clips) {
    for (const std::string field : {"file", "recording"}) {
      if (clip.contains(field)) clip[field + "_url"] = embedder.url_of(run / bounded_text(clip[field]));
    }
  }
}

/// The validation of the vocoder that the run speaks through, or else the latest. Null if there is none.
Json read_vocoder(const io::RunLayout& stage) {
  Json shown;
  for_each_record(stage.evaluations(), [&](Json& record) {
    if (!shown.is_null() && shown["best"] == true && record["best"] != true) return;
    shown = plain_fields(record, {"step", "clips", "best", "spectral_distance", "pitch_errors",
                                  "griffin_lim_spectral_distance", "griffin_lim_pitch_errors"});
    shown["samples"] =
        plain_rows(record, "samples", kMaxSamples, {"text", "recording", "griffin_lim", "file"});
  });
  if (shown.is_null()) return shown;
  Embedder embedder(stage.folder, MediaType::kWav, kAudioBudgetBytes);
  for (Json& sample : shown["samples"]) {
    for (const char* sound : {"recording", "griffin_lim", "file"})
      sample[sound] = embedder.url_of(stage.folder / bounded_text(sample[sound]));
  }
  return shown;
}

/// Null unless the run has ended, and has not gone on since.
Json read_outcome(const fs::path& run, std::int64_t last_step) {
  Json outcome;
  for_each_record(run / kOutcomeFile, [&](const Json& record) {
    if (record["step"] != last_step) return;
    outcome = plain_fields(record, {"unfit", "text", "file", "recording_text", "recording"});
    Embedder embedder(run, MediaType::kWav, kAudioBudgetBytes);
    for (const std::string field : {"file", "recording"})
      outcome[field + "_url"] = embedder.url_of(run / bounded_text(outcome[field]));
  });
  return outcome;
}

/// Newest first, so that it is the early ones that a spent budget leaves out.
Json embed_pictures(const io::RunLayout& run, const std::vector<std::int64_t>& steps,
                    const std::map<std::int64_t, std::string>& verdicts) {
  Embedder embedder(run.folder, MediaType::kPng, kPictureBudgetBytes);
  Json pictures = Json::array();
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    std::string url = embedder.url_of(run.alignment_picture(*step));
    if (url.empty()) continue;
    const std::string verdict = verdicts.contains(*step) ? verdicts.at(*step) : "";
    pictures.insert(pictures.begin(), Json{{"step", *step}, {"url", std::move(url)}, {"verdict", verdict}});
  }
  return pictures;
}

Json read_rollbacks(const fs::path& log) {
  Json rollbacks = Json::array();
  for_each_record(log, [&](const Json& record) {
    if (rollbacks.size() == kMaxRollbacks) rollbacks.erase(0);
    rollbacks.push_back(plain_fields(record, {"step", "to_step", "reason"}));
  });
  return rollbacks;
}

Json describe_steps(const StepHistory& steps) {
  Json run = {{"last_step", steps.last_step}, {"skipped", Json::array()}, {"stages", Json::array()}};
  run["curves"] = {{"loss", points_of(steps.loss)},
                   {"grad_norm", points_of(steps.grad_norm)},
                   {"loss_scale", points_of(steps.loss_scale)},
                   {"learning_rate", points_of(steps.learning_rate)}};
  for (const Curve::Bucket& skips : steps.skipped.buckets()) {
    run["skipped"].push_back({skips.first_step, skips.last_step, skips.count});
  }
  for (const Stage& stage : steps.stages) {
    run["stages"].push_back({{"step", stage.first_step}, {"r", stage.r}, {"batch_size", stage.batch_size}});
  }
  return run;
}

}  // namespace

Json read_run(const fs::path& folder) {
  const io::RunLayout layout{folder};
  require_run(layout);
  const StepHistory steps = read_steps(layout.metrics());
  const std::vector<std::int64_t> pictured_steps =
      picture_steps(folder, steps.last_step > 0 ? steps.last_step : std::numeric_limits<std::int64_t>::max());
  EvaluationHistory evaluations = read_evaluations(layout.evaluations(), pictured_steps);

  Json run = describe_steps(steps);
  run["name"] = fs::canonical(folder).filename().string();
  for (const auto& [name, curve] : evaluations.curves) run["curves"]["held_out/" + name] = points_of(curve);
  run["rollbacks"] = read_rollbacks(layout.rollbacks());
  run["pictures"] = embed_pictures(layout, pictured_steps, evaluations.verdicts);
  for (const auto& [score, least] : kAlignedThresholds)
    run["thresholds"][fmt::format("held_out/{}", score)] = least;
  if (!evaluations.latest.is_null()) embed_worst_clips(evaluations.latest["worst"], folder);
  run["outcome"] = read_outcome(folder, steps.last_step);
  run["vocoder"] = read_vocoder(layout.vocoder());
  run["latest"] = with_audio(std::move(evaluations.latest), folder);
  run["best"] = with_audio(std::move(evaluations.best), folder);
  return run;
}

}  // namespace tacodca::report
