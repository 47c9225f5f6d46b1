#include "synth/renderer.h"

#include "audio/limiter.h"
#include "synth/full_stop.h"
#include "synth/prosody.h"

namespace tacodca::synth {
namespace {

/// Numbers the decoded tokens as the written ones. A full stop that was added counts as the last of those.
std::vector<AttentionWeight> on_written_tokens(std::span<const AttentionWeight> weights, int skipped,
                                               int tokens) {
  std::vector<AttentionWeight> kept;
  for (AttentionWeight weight : weights) {
    weight.token = std::min(skipped + weight.token, tokens - 1);
    if (!kept.empty() && kept.back().step == weight.step && kept.back().token == weight.token) {
      kept.back().value += weight.value;
    } else {
      kept.push_back(weight);
    }
  }
  return kept;
}

}  // namespace

Renderer::Renderer(const Synthesizer& synthesizer, const SpeakOptions& options,
                   const text::Sentence& sentence, bool eager)
    : synthesizer_(synthesizer),
      options_(options),
      sentence_(sentence),
      has_prosody_(std::ranges::any_of(
          sentence.spans, [](const text::Span& span) { return span.prosody != text::Prosody{}; })),
      postnet_(synthesizer.generator()),
      stretch_(options.rate),
      vocode_(options.sound ? synthesizer.vocoder().start({options.semitones, eager}) : nullptr) {}

Chunk Renderer::add(const audio::Spectrogram& frames, Generated* result) {
  const bool last = result != nullptr;
  postnet_.add(frames.values);
  Chunk chunk{.mel = postnet_.take(last)};
  if (options_.rate != 1) chunk.mel = stretch_(chunk.mel);
  frames_ += chunk.mel.frames;
  if (last) chunk.sentence = describe(*result);
  if (has_prosody_) {
    held_.append(std::exchange(chunk.mel, {0, chunk.mel.bands}));
    if (last) apply_prosody(chunk);
  } else if (vocode_) {
    chunk.samples = vocode_(chunk.mel, last);
  }
  chunk.samples = audio::limit_peaks(std::move(chunk.samples));
  return chunk;
}

SpokenSentence Renderer::describe(Generated& result) {
  text::Sentence written = sentence_;
  written.piece.tokens.clear();
  for (const std::int32_t id : written.piece.ids)
    written.piece.tokens.push_back(synthesizer_.frontend().symbols().names().at(id));
  const auto tokens = static_cast<int>(written.piece.ids.size());
  const int skipped = skipped_tokens(synthesizer_.frontend(), written.piece);

  if (options_.timed || has_prosody_) {
    words_ = text::find_written_words(synthesizer_.frontend(), written);
    result.alignment.shorten(tokens - skipped);
    const int decoded_frames = result.alignment.steps() * synthesizer_.r();
    token_starts_.assign(skipped + 1, 0);
    for (const double end : attention::token_end_frames(result.alignment, synthesizer_.r(), decoded_frames))
      token_starts_.push_back(end * frames_ / decoded_frames);
  }
  return {.text = std::move(written.piece.raw),
          .cleaned = std::move(written.piece.cleaned),
          .line = written.piece.line,
          .tokens = std::move(written.piece.tokens),
          .attention = on_written_tokens(result.weights, skipped, tokens),
          .stop_probabilities = std::move(result.stop_probabilities),
          .stopped = result.stopped,
          .skips = result.errors.skips,
          .repeats = result.errors.repeats};
}

void Renderer::apply_prosody(Chunk& chunk) {
  std::vector<ProsodyChange> changes;
  for (const text::Span& span : sentence_.spans) {
    const int token = text::token_at(words_, span.begin, static_cast<int>(sentence_.piece.ids.size()));
    changes.push_back({std::min(frames_, static_cast<int>(std::lround(token_starts_[token]))), span.prosody});
  }
  chunk.mel = std::move(held_);
  apply_rates(chunk.mel, changes, token_starts_);
  if (vocode_) chunk.samples = vocode_with(chunk.mel, changes, synthesizer_.vocoder(), options_.semitones);
}

}  // namespace tacodca::synth
