#include "eval/fitness.h"

#include <fmt/format.h>

#include "audio/cepstrum.h"
#include "data/speaker_names.h"
#include "io/random.h"
#include "synth/generate.h"

namespace tacodca::eval {

std::vector<data::Example> spliced_sentences(const data::Dataset& dataset, std::uint64_t count) {
  constexpr std::ptrdiff_t kMostTokensOfEach = 40;
  const std::optional<std::int32_t> space = dataset.frontend.symbols().find(" ");
  // The first space from a place on, or in text that has none there, that place.
  const auto word_end = [&](const std::vector<std::int32_t>& tokens, std::ptrdiff_t place) {
    const auto found = std::find(tokens.begin() + place, tokens.end(), space);
    return found == tokens.end() ? tokens.begin() + place : found;
  };
  const std::vector<data::Utterance>& clips = dataset.train;
  std::vector<const data::Utterance*> starts;
  for (const data::Utterance& clip : clips) {
    if (data::is_offered(clip.speaker, dataset.offered)) starts.push_back(&clip);
  }
  std::vector<data::Example> sentences;
  for (std::uint64_t index = 0; index < count; ++index) {
    const data::Utterance& start = *starts[io::derive_key(index, 0) % starts.size()];
    std::size_t other = io::derive_key(index, 1) % clips.size();
    while (clips[other].speaker != start.speaker) other = (other + 1) % clips.size();
    const std::vector<std::int32_t>& end = clips[other].tokens;
    std::vector<std::int32_t> tokens(
        start.tokens.begin(),
        word_end(start.tokens, std::min(kMostTokensOfEach, std::ssize(start.tokens) / 2)));
    tokens.insert(tokens.end(),
                  word_end(end, std::max(std::ssize(end) - kMostTokensOfEach, std::ssize(end) / 2)),
                  end.end());
    sentences.push_back(
        {.tokens = std::move(tokens), .dropout_seed = index, .conditioning = {dataset.speaker_of(start)}});
  }
  return sentences;
}

NewSentenceScores read_sentences(const model::Voice& voice, data::Batch sentences,
                                 const ops::ExecutionContext& context) {
  NewSentenceScores reading{static_cast<int>(sentences.size())};
  constexpr std::size_t kSentencesAtOnce = 4;  // So that it needs less memory than a training step.
  const synth::Generator generate(voice, {}, context);
  std::vector<synth::Generated> spoken;
  for (std::size_t first = 0; first < sentences.size(); first += kSentencesAtOnce) {
    std::ranges::move(
        generate(sentences.subspan(first, std::min(kSentencesAtOnce, sentences.size() - first))),
        std::back_inserter(spoken));
  }
  for (std::size_t index = 0; index < sentences.size(); ++index) {
    reading.stalled += spoken[index].stopped_unaided() ? 0 : 1;
    reading.misread += spoken[index].errors.skips + spoken[index].errors.repeats > 0 ? 1 : 0;
    if (sentences[index].mel.frames == 0) continue;
    reading.drift =
        reading.drift.value_or(0) +
        audio::mcd_dtw(spoken[index].mel, sentences[index].mel, voice.recipe.audio.mel) / reading.sentences;
  }
  return reading;
}

std::vector<std::string> faults_of(const Scores& held_out, const NewSentenceScores& reading) {
  constexpr double kMostFaultyShare = 0.15;
  std::vector<std::string> faults;
  if (!held_out.depends_on_words()) {
    faults.emplace_back("its sound hardly depends on the words");
  } else if (!aligned(held_out)) {
    faults.emplace_back("its attention does not follow the speech");
  }
  // The held-out clips count too, as they may be longer or harder than the new sentences.
  const int count = reading.sentences + held_out.clips;
  const auto require_few = [&](const char* fault, long sentences, long clips) {
    // Either all the sentences show it, or enough held-out clips do by themselves.
    if (static_cast<double>(sentences + clips) > kMostFaultyShare * count ||
        clips > std::max(3, held_out.clips / 3))
      faults.push_back(fmt::format("it {} in {} of {} sentences", fault, sentences + clips, count));
  };
  require_few("stalls or does not stop", reading.stalled,
              std::lround((1 - held_out.stop_rate) * held_out.clips));
  require_few("skips or repeats words", reading.misread,
              std::min(held_out.clips, held_out.skips + held_out.repeats));
  return faults;
}

double cost_of(const Scores& held_out, const NewSentenceScores& reading) {
  constexpr double kWorseThanAnyFitVoice = 100;
  constexpr double kDriftWeight = 0.25;  // Some drift is the new speaker's own accent.
  const double faulty_share = static_cast<double>(reading.stalled + reading.misread) / reading.sentences;
  return free_running_cost(held_out) + held_out.mcd_dtw * faulty_share +
         kDriftWeight * reading.drift.value_or(0) +
         (faults_of(held_out, reading).empty() ? 0 : kWorseThanAnyFitVoice);
}

}  // namespace tacodca::eval
