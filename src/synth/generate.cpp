#include "synth/generate.h"

#include "synth/decoding.h"
#include "synth/streaming_postnet.h"
#include "tacodca/amp.h"

namespace tacodca::synth {
namespace {

bool has_int8_decoder(const model::Voice& voice, const std::string& weights) {
  return weights == "int8" || (weights == "auto" && voice.recipe.model.int8_decoder);
}

model::PackedDecoder pack_decoder(const model::Voice& voice, const std::string& weights,
                                  ops::ExecutionContext context) {
  const at::NoGradGuard no_grad;
  const ops::NoAutocast no_autocast;
  const bool is_narrow = weights == "bf16" || weights == "int8";
  if (!is_narrow && weights != "auto" && weights != "fp32") {
    throw std::invalid_argument("unknown weights \"" + weights + "\"; choose auto, fp32, bf16 or int8");
  }
  context.device = voice.model.device();
  context.precision = weights == "bf16" ? amp::Precision::kBf16 : amp::Precision::kFp32;
  if (has_int8_decoder(voice, weights)) context.integers = ops::Integers::kInt8;
  if (!context.device.is_cpu() && is_narrow)
    throw std::invalid_argument(weights + " weights are for the CPU; add --device cpu");
  return {voice.model.decoder(), voice.r, context};
}

}  // namespace

Generator::Generator(const model::Voice& voice, GenerateOptions options, const ops::ExecutionContext& context)
    : voice_(voice),
      options_(std::move(options)),
      packed_(std::make_shared<ops::PackedWeights>(ops::tensors_of(voice.model.parameters().weights()))),
      context_(context.fp32()),
      decoder_(pack_decoder(voice, options_.weights, context)) {
  if (options_.weights == "bf16") context_.precision = amp::choose_precision("auto");
  if (has_int8_decoder(voice, options_.weights)) context_.integers = ops::Integers::kInt16;
  context_.packed = packed_.get();
}

std::int64_t Generator::step_limit(const data::Example& example) const {
  const auto count = static_cast<double>(example.tokens.size());
  const double frames = options_.limit_frames_per_token > 0
                            ? options_.limit_frames_per_token * count
                            : std::min(39 * count, 3 * voice_.pace_of(example.conditioning) * count +
                                                       voice_.recipe.audio.mel.frames_per_second());
  return std::max<std::int64_t>(1, static_cast<std::int64_t>(frames) / voice_.r);
}

ops::Pass Generator::make_pass(data::Batch batch) const {
  return voice_.model.make_pass(batch, /*training=*/false, context_);
}

model::AutoregressiveDecoder Generator::encode(data::Batch batch) const {
  const at::NoGradGuard no_grad;
  const ops::NoAutocast no_autocast;
  const ops::Pass pass = make_pass(batch);
  const model::EncodedText encoded = voice_.model.encode(batch, pass);
  const std::int64_t window_tokens =
      voice_.model.decoder().attention().has_window() ? options_.band_tokens : encoded.text.rows();
  return {decoder_, model::AttentionWindow(encoded.values, encoded.text, window_tokens), pass};
}

std::vector<Generated> Generator::operator()(data::Batch batch) const {
  constexpr int kPostnetFrames = 2048;
  Decoding decoding(*this, batch);
  std::vector<StreamingPostnet> postnets(batch.size(), StreamingPostnet(*this));
  std::vector<audio::Spectrogram> mels(batch.size());
  while (!decoding.running().empty()) {
    decoding.step([&](std::size_t index, std::span<const float> frames, bool ended) {
      postnets[index].add(frames);
      if (ended || postnets[index].ready(false) >= kPostnetFrames)
        mels[index].append(postnets[index].take(ended));
    });
  }
  std::vector<Generated> results;
  for (std::size_t index = 0; index < batch.size(); ++index) {
    results.push_back(decoding.take(index));
    results.back().mel = std::move(mels[index]);
  }
  return results;
}

}  // namespace tacodca::synth
