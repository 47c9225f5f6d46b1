#include "tasks/rehearsal.h"

#include "io/error.h"
#include "io/progress.h"
#include "io/random.h"
#include "synth/generate.h"
#include "tasks/rehearsal_text.h"
#include "tasks/saved_batch.h"
#include "tasks/speaker_match.h"

namespace tacodca::tasks {
namespace {

constexpr const char* kRehearsalVersion = "1";
constexpr std::size_t kHeldOutSentences = 32;
constexpr std::int64_t kMaxRehearsed = 800;
constexpr std::size_t kSpokenAtOnce = 32;

std::vector<std::int32_t> tokens_for(const model::Voice& voice, const std::string& text) {
  return voice.frontend.encode(voice.frontend.clean(text).tokens).ids;
}

Tensor speakers_of(const model::Voice& voice) {
  const Tensor rows = ops::StateDict{voice.model.parameters().all()}.find("speaker.embedding");
  return rows.defined() ? rows.detach().cpu().clone() : at::zeros({1, voice.recipe.model.encoder_dim});
}

/// The source's offered speakers, but for those whom the new voice starts as: they would hold it back.
std::vector<int> speakers_to_rehearse(const model::Voice& source, const model::Voice& voice) {
  const Tensor is_a_start = (speakers_of(source).unsqueeze(1) == speakers_of(voice)).all(2).any(1);
  std::vector<int> rows = source.offered_rows();
  std::erase_if(rows, [&](int row) { return is_a_start[row].item<bool>(); });
  return rows.empty() ? source.offered_rows() : rows;
}

/// The texts that the source reads without a fault. Half are spoken as if `recorded` as the corpus was.
/// Otherwise the condition alone would tell the corpus from them, and in a studio the voice would not be its
/// own.
std::vector<data::Example> speak_as_source(const model::Voice& source, const model::Voice& voice,
                                           std::span<const std::string> texts,
                                           data::RecordingCondition recorded) {
  const synth::Generator generate(source);
  const std::vector<int> speakers = speakers_to_rehearse(source, voice);
  std::vector<data::Example> spoken;
  io::ProgressBar bar("Rehearsing", std::ssize(texts));
  for (std::size_t first = 0; first < texts.size(); first += kSpokenAtOnce) {
    std::vector<data::Example> batch;
    for (std::size_t index = first; index < std::min(texts.size(), first + kSpokenAtOnce); ++index) {
      batch.push_back(
          {.id = fmt::format("rehearsal-{}", index),
           .tokens = tokens_for(source, texts[index]),
           .dropout_seed = index,
           .conditioning = {speakers[index % speakers.size()],
                            index / speakers.size() % 2 == 0 ? recorded : data::RecordingCondition()}});
    }
    std::vector<synth::Generated> generated = generate(batch);
    for (std::size_t row = 0; row < batch.size(); ++row) {
      data::Example& example = batch[row];
      example.tokens = tokens_for(voice, texts[first + row]);
      example.mel = std::move(generated[row].mel);
      example.conditioning.speaker += static_cast<int>(voice.speakers.size());
      if (generated[row].is_faultless() && !example.tokens.empty()) spoken.push_back(std::move(example));
    }
    bar.advance(std::ssize(batch));
  }
  return spoken;
}

Rehearsal with_held_out(std::vector<data::Example> examples, Tensor speakers) {
  std::vector<data::Example> held_out(examples.end() - kHeldOutSentences, examples.end());
  examples.resize(examples.size() - kHeldOutSentences);
  return {std::move(examples), std::move(held_out), std::move(speakers)};
}

}  // namespace

Rehearsal make_rehearsal(const model::Voice& source, const model::Voice& voice,
                         const data::Dataset& dataset) {
  const at::NoGradGuard no_grad;
  const config::TrainSettings& train = voice.recipe.train;
  for (const text::TextSettings& text : {source.frontend.settings(), voice.frontend.settings()}) {
    if (!reads_english(text))
      throw io::InputError(voice.recipe.file,
                           "train.rehearsal needs both voices to read English; set it to 0");
  }
  const std::int64_t count =
      std::clamp<std::int64_t>(train.steps * train.rehearsal, kHeldOutSentences, kMaxRehearsed);
  std::vector<data::Example> examples = speak_as_source(
      source, voice, rehearsal_sentences(count + kHeldOutSentences, train.seed), usual_recording(dataset));
  if (examples.size() <= kHeldOutSentences) {
    throw io::InputError(
        voice.recipe.file,
        "the model to start from misreads too much to be rehearsed; set train.rehearsal to 0");
  }

  return with_held_out(std::move(examples), speakers_of(source));
}

void write_rehearsal(const Rehearsal& rehearsal, const std::filesystem::path& file) {
  ops::StateDict stored{{{kRehearsedSpeakers, rehearsal.speakers}},
                        {{"format", "tacodca-rehearsal"}, {"version", kRehearsalVersion}}};
  std::vector<data::Example> all = rehearsal.examples;
  all.insert(all.end(), rehearsal.held_out.begin(), rehearsal.held_out.end());
  write_examples(all, stored);
  stored.write(file);
}

Rehearsal read_rehearsal(const std::filesystem::path& file) {
  if (!std::filesystem::exists(file))
    throw io::InputError(file, "this is gone; copy it back, or go on without it by --set train.rehearsal=0");
  ops::StateDict stored = ops::StateDict::read(file);
  if (stored.metadata["version"] != kRehearsalVersion)
    throw io::InputError(file, "it has a format version that this tacodca does not read; upgrade tacodca");
  return with_held_out(read_examples(stored), stored.find(kRehearsedSpeakers).clone());
}

}  // namespace tacodca::tasks
