#include "synth/generate.h"

#include "amp/autocast.h"
#include "ops/rows.h"
#include "synth/stop_rule.h"

namespace tacodca::synth {
namespace {

model::PackedDecoder pack(const model::Voice& voice, const std::string& weights,
                          ops::ExecutionContext context) {
  const at::NoGradGuard no_grad;
  const ops::NoAutocast no_autocast;
  if (weights != "fp32" && weights != "bf16" && weights != "int8") {
    throw std::invalid_argument("unknown weights \"" + weights + "\"; choose fp32, bf16 or int8");
  }
  context.device = voice.model.device();
  context.precision = weights == "bf16" ? amp::Precision::kBf16 : amp::Precision::kFp32;
  context.int8_weights = weights == "int8";
  if (!context.device.is_cpu()) {
    if (weights != "fp32")
      throw std::invalid_argument(weights + " weights are for the CPU; add --device cpu");
    context.kernels = ops::Kernels::kReference;
  }
  return {voice.model.decoder(), voice.r, context};
}

/// Puts an utterance through the postnet as it grows, in memory that does not grow with it.
class StreamingPostnet {
 public:
  StreamingPostnet(const model::Tacotron2& model, const ops::Pass& pass)
      : model_(model), pass_(pass), held_(0, model.architecture().bands) {}

  void add(const float* frames, int count) {
    held_.values.insert(held_.values.end(), frames, frames + std::ptrdiff_t{count} * held_.bands);
    held_.frames += count;
  }
  /// How many frames the postnet has all that it needs for.
  int ready(bool ended) const { return held_.frames - done_ - (ended ? 0 : model_.postnet_context_frames()); }

  audio::Spectrogram take(int count) {
    ops::Ragged speech;
    speech.append(held_.frames);
    const Tensor seen = at::tensor(held_.values).view({held_.frames, held_.bands}).to(model_.device());
    audio::Spectrogram after_postnet =
        model_.to_spectrogram(model_.postnet(seen, speech, pass_).narrow(0, done_, count));
    const int spent = std::max(0, done_ + count - model_.postnet_context_frames());
    held_ = held_.slice(spent, held_.frames);
    done_ += count - spent;
    return after_postnet;
  }

 private:
  const model::Tacotron2& model_;
  const ops::Pass& pass_;
  audio::Spectrogram held_;
  int done_ = 0;  // Of those held, which the next frames see.
};

}  // namespace

Generator::Generator(const model::Voice& voice, GenerateOptions options, const ops::ExecutionContext& context)
    : voice_(voice),
      options_(std::move(options)),
      context_(context.fp32()),
      decoder_(pack(voice, options_.weights, context)) {
  if (options_.weights != "fp32") context_.precision = amp::choose_precision("auto");
}

std::int64_t Generator::step_limit(const data::Example& example) const {
  const auto count = static_cast<double>(example.tokens.size());
  const double frames = options_.limit_frames_per_token > 0
                            ? options_.limit_frames_per_token * count
                            : std::min(39 * count, 3 * voice_.pace_of(example.speaker) * count +
                                                       voice_.recipe.audio.mel.frames_per_second());
  return std::max<std::int64_t>(1, static_cast<std::int64_t>(frames) / voice_.r);
}

std::vector<Generated> Generator::operator()(data::Batch batch, const Listener& listener) const {
  const int frames_at_a_time = listener ? 64 : 2048;
  const at::NoGradGuard no_grad;
  const ops::NoAutocast no_autocast;
  const ops::Pass pass = voice_.model.make_pass(batch, /*training=*/false, context_);
  const model::EncodedText encoded = voice_.model.encode(batch, pass);
  const std::int64_t window_tokens =
      voice_.model.decoder().attention().has_window() ? options_.band_tokens : encoded.text.rows();
  model::FreeRun run(decoder_, model::AttentionWindow(encoded.values, encoded.text, window_tokens), pass);
  const model::AttentionWindow& window = run.window();

  const auto tokens_per_step = [&](std::size_t index) {
    return voice_.r / voice_.pace_of(batch[index].speaker);
  };
  std::vector<Generated> results;
  std::vector<StopRule> stop_rules;
  std::vector<StreamingPostnet> postnets;
  for (const std::int64_t tokens : encoded.text.lengths()) {
    stop_rules.emplace_back(tokens, tokens_per_step(results.size()));
    results.push_back({{}, attention::Alignment(static_cast<int>(tokens))});
    postnets.emplace_back(voice_.model, pass);
  }

  while (!window.utterances().empty()) {
    const model::FreeRun::Step step = run.advance();
    const ops::Rows new_frames(step.frames), alignments(step.alignments);
    const auto stop_probabilities = step.stop_probabilities.accessor<float, 1>();
    std::vector<std::int64_t> going_on;
    for (std::int64_t row = 0; row < std::ssize(window.utterances()); ++row) {
      const std::int64_t index = window.utterances()[row];
      attention::Alignment& alignment = results[index].alignment;
      postnets[index].add(new_frames[row], voice_.r);
      alignment.append(alignments[row], static_cast<int>(window.first_token(row)),
                       static_cast<int>(window.memory().lengths[row]));
      results[index].stopped =
          stop_rules[index].stops_after(alignment.peaks().back(), stop_probabilities[row]);
      const bool ended = results[index].stopped || alignment.steps() >= step_limit(batch[index]);
      if (!ended) going_on.push_back(row);
      if (!ended && postnets[index].ready(false) < frames_at_a_time) continue;
      const audio::Spectrogram more = postnets[index].take(postnets[index].ready(ended));
      results[index].mel.append(more);
      if (listener) listener(index, more);
    }
    run.keep(going_on);
  }
  for (std::size_t index = 0; index < results.size(); ++index)
    results[index].errors = attention::reading_errors(results[index].alignment, tokens_per_step(index));
  return results;
}

}  // namespace tacodca::synth
