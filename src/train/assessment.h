#pragma once

#include "audio/wave.h"
#include "eval/evaluate.h"
#include "eval/verdict.h"
#include "train/state.h"

namespace tacodca::train {

/// Free-running speech to listen to.
struct Sample {
  std::string text;
  audio::Spectrogram mel;
  audio::Wave wave;
  std::vector<text::UnknownSymbol> dropped;  ///< Of the text, because the corpus lacks them.
};

/// How a run stands at one step.
struct Assessment {
  eval::Evaluation evaluation;
  eval::Verdict verdict = eval::Verdict::kAligning;
  bool best = false;  ///< Whether no earlier voice of the run spoke as well.
  std::vector<Sample> samples;
};

/// Scores `clips`, and speaks train.test_sentences, or without any a middling one of the clips.
Assessment assess(const State& state, const data::Dataset& dataset, std::span<const data::Utterance> clips);

/// For people: a line, and the likely causes if all is not well.
std::string describe(const Assessment& assessment);

/// One line of evaluations.jsonl. `sample_files` are relative to the run folder.
std::string to_json(const Assessment& assessment, const std::vector<std::string>& sample_files,
                    double frames_per_second);

}  // namespace tacodca::train
