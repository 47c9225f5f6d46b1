#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "audio/noise.h"
#include "config/recipe.h"
#include "corpus/problem.h"
#include "corpus/summary.h"
#include "data/dataset.h"

namespace tacodca::corpus {

struct CheckOptions {
  int threads = 1;
  const text::Frontend* frontend = nullptr;  ///< A trained model's text set-up and symbols, used as they are.
  bool features = true;  ///< False computes no mels, and leaves the dataset's mel statistics empty.
};

struct SymbolSummary {
  std::string symbol;
  std::size_t count = 0;
  std::filesystem::path file;  ///< Where it first appears.
  long line = 0;
  bool known = true;  ///< False when a trained model's table lacks it.
};

struct CheckResult {
  data::Dataset dataset;
  std::vector<Problem> problems;  ///< In the order of files and lines.
  std::vector<CorpusSummary> corpora;
  std::vector<SpeakerSummary> speakers;  ///< Largest first; empty when no corpus names any.
  std::vector<SymbolSummary> symbols;    ///< Commonest first.
  std::string text_note;     ///< What was chosen for the text settings left at "auto"; may be empty.
  audio::NoiseLevels noise;  ///< The levels before any cleaning.
  std::size_t unusable_rows = 0;
  double seconds = 0;                 ///< The length of the usable clips, before trimming.
  std::size_t features_computed = 0;  ///< Clips that were decoded in this run.
  std::size_t features_reused = 0;    ///< Clips that the cache already held.

  std::size_t utterances() const { return dataset.train.size() + dataset.held_out.size(); }
};

/// Reads the recipe's corpora, looks at every row and fills the feature cache.
/// A bad row becomes a Problem and is left out; only what stops the whole reading throws io::InputError.
/// The dataset is empty when no row is usable.
CheckResult check_corpus(const config::Recipe& recipe, const CheckOptions& options = {});

/// Each corpus's layout and first rows. describe() and describe_briefly() begin with this.
std::string describe_corpora(const std::vector<CorpusSummary>& corpora);

/// The whole report, for people.
std::string describe(const CheckResult& result, const config::Recipe& recipe);

/// A few lines for the start of training, which still name every row left out.
std::string describe_briefly(const CheckResult& result, const config::Recipe& recipe);

/// One JSON object, valid whatever bytes the input had.
std::string to_json(const CheckResult& result, const config::Recipe& recipe);

}  // namespace tacodca::corpus
