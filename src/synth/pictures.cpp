#include "synth/pictures.h"

#include <fmt/format.h>

#include <algorithm>

namespace tacodca::synth {
namespace {

constexpr int kMaxPicturedTokens = 2000;
constexpr int kMaxPicturedSteps = 10'000;
constexpr int kMaxPicturedSentences = 4;

template <class Weight>
plot::Heatmap attention_panel(const std::vector<Weight>& weights, int steps,
                              std::span<const std::string> tokens, double step_seconds, std::string title) {
  plot::Heatmap panel{.columns = std::min(steps, kMaxPicturedSteps),
                      .rows = std::min(static_cast<int>(tokens.size()), kMaxPicturedTokens),
                      .title = std::move(title),
                      .x_label = "seconds",
                      .y_label = "token",
                      .x_scale = step_seconds};
  if (panel.columns < steps || panel.rows < std::ssize(tokens)) panel.title.insert(0, "the start of: ");
  panel.row_labels.assign(tokens.begin(), tokens.begin() + panel.rows);
  panel.values.resize(static_cast<std::size_t>(panel.columns) * panel.rows);
  for (const auto& [step, token, value] : weights) {
    if (step < panel.columns && token < panel.rows) panel.values[step * panel.rows + token] = value;
  }
  return panel;
}

}  // namespace

plot::Heatmap alignment_panel(const attention::Alignment& alignment, const std::vector<std::string>& tokens,
                              double step_seconds, std::string title) {
  return attention_panel(alignment.weights(), alignment.steps(), std::span(tokens).first(alignment.tokens()),
                         step_seconds, std::move(title));
}

plot::Heatmap spectrogram_panel(const audio::Spectrogram& mel, const audio::MelSettings& settings) {
  return {mel.frames,
          mel.bands,
          mel.values,
          "log-mel spectrogram",
          "seconds",
          "mel band",
          1 / settings.frames_per_second()};
}

void SpeechPicture::add(const Chunk& chunk) {
  if (sentences_ < kMaxPicturedSentences) mel_.append(chunk.mel);
  if (!chunk.sentence || ++sentences_ > kMaxPicturedSentences) return;
  const SpokenSentence& sentence = *chunk.sentence;
  const auto steps = static_cast<int>(sentence.stop_probabilities.size());
  panels_.push_back(attention_panel(sentence.attention, steps, sentence.tokens,
                                    (sentence.end - sentence.start) / steps, sentence.cleaned));
  panels_.push_back(spectrogram_panel(mel_.slice(mel_.frames - sentence.frames, mel_.frames), settings_));
  mel_ = {};
}

void SpeechPicture::write(const std::filesystem::path& path) {
  if (sentences_ > kMaxPicturedSentences)
    panels_[0].title.insert(0,
                            fmt::format("the first {} of {} sentences: ", kMaxPicturedSentences, sentences_));
  plot::write_heatmaps_png(path, panels_);
}

}  // namespace tacodca::synth
