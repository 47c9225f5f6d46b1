#include "tasks/postnet_frames.h"

#include <set>

#include "audio/quantile.h"
#include "data/loader.h"
#include "data/recording_condition.h"
#include "data/speaker_names.h"
#include "eval/fitness.h"
#include "synth/decoding.h"
#include "tasks/rehearsal_text.h"

namespace tacodca::tasks {
namespace {

/// A minute of speech holds few of a language's sounds in context, so English gets other words too.
std::vector<data::Example> unseen_sentences(const model::Voice& voice, const data::Dataset& dataset,
                                            std::size_t count) {
  const bool has_words = reads_english(voice.frontend.settings());
  std::vector<data::Example> sentences = eval::spliced_sentences(dataset, has_words ? count / 2 : count);
  for (const std::string& sentence : rehearsal_sentences(has_words ? count : 0, ~voice.recipe.train.seed)) {
    const auto tokens = voice.frontend.encode(voice.frontend.clean(sentence).tokens);
    if (tokens.unknown.empty()) sentences.push_back({.tokens = tokens.ids, .dropout_seed = sentences.size()});
  }
  return sentences;
}

Tensor decode_end_to_end(const synth::Generator& generator, data::Batch sentences) {
  synth::Decoding decoding(generator, sentences);
  std::vector<std::vector<float>> values(sentences.size());
  while (!decoding.running().empty()) {
    decoding.step([&](std::size_t index, std::span<const float> frames, bool) {
      values[index].insert(values[index].end(), frames.begin(), frames.end());
    });
  }
  std::vector<Tensor> each(values.size());
  std::ranges::transform(values, each.begin(),
                         [](const std::vector<float>& frames) { return at::tensor(frames); });
  const model::Tacotron2& model = generator.voice().model;
  return at::cat(each).view({-1, model.architecture().frame_width()}).to(model.device());
}

Tensor floor_of(const Tensor& recorded, data::Batch clips, const audio::MelSettings& settings) {
  constexpr double kQuietShare = 0.25;
  constexpr double kUnreachable = 100;
  std::vector<float> filled;
  for (const data::Example& clip : clips)
    filled.push_back(static_cast<float>(data::filled_bands(clip.mel, settings)));
  const auto edge = static_cast<int>(audio::quantile(filled, 0.5));
  const Tensor floor = recorded.quantile(0.5, 0);
  floor.slice(0, 0, edge) = recorded.slice(1, 0, edge).quantile(kQuietShare, 0);
  // The last two bands that have sound already fall off.
  if (edge < settings.bands) floor.slice(0, edge - 2, settings.bands) = kUnreachable;
  return floor;
}

}  // namespace

std::vector<SpeakerFrames> frames_by_speaker(const model::Voice& voice, const data::Dataset& dataset) {
  constexpr std::size_t kClips = 128;
  constexpr std::size_t kMinClipsOfEach = 16;
  constexpr std::size_t kMaxSpeakers = 32;  // They share one postnet, so these stand for any others.
  const at::NoGradGuard no_grad;
  std::set<std::string> names;
  for (const data::Utterance& clip : dataset.train) {
    if (names.size() < kMaxSpeakers && data::is_offered(clip.speaker, dataset.offered))
      names.insert(dataset.speakers.empty() ? "" : clip.speaker);
  }
  const std::size_t count = std::max(kMinClipsOfEach, kClips / names.size());
  std::vector<data::Example> sentences = unseen_sentences(voice, dataset, count);
  const synth::Generator generator(voice);
  std::vector<SpeakerFrames> speakers;
  for (const std::string& name : names) {
    const std::vector<data::Example> clips = data::some_clips(dataset, name, count);
    for (data::Example& sentence : sentences) sentence.conditioning.speaker = clips[0].conditioning.speaker;
    const Tensor recorded = voice.model.denormalise(voice.model.frames_of(clips));
    const Tensor decoded = decode_end_to_end(generator, sentences);
    ops::Ragged speech;
    speech.append(decoded.size(0));
    speakers.push_back(
        {recorded, floor_of(recorded, clips, voice.recipe.audio.mel), decoded,
         voice.model.postnet(decoded, speech, voice.model.make_pass({}, /*training=*/false, {}))});
  }
  return speakers;
}

}  // namespace tacodca::tasks
