#include "tasks/outcome.h"

#include <nlohmann/json.hpp>

#include "eval/evaluate.h"
#include "io/file.h"
#include "io/safetensors.h"
#include "report/run_data.h"
#include "synth/generate.h"
#include "tasks/rehearsal_text.h"

namespace tacodca::tasks {
namespace {

/// The first that the voice can say whole, of the user's sentence, an English one, and a held-out clip's.
std::string new_sentence(const model::Voice& voice, const data::Utterance& held_out) {
  std::vector<std::string> sentences = voice.recipe.train.test_sentences;
  if (reads_english(voice.frontend.settings()))
    sentences.emplace_back(
        "This is my new voice. I was never taught this sentence, but I can read it to you.");
  for (const std::string& sentence : sentences) {
    if (voice.frontend.encode(voice.frontend.clean(sentence).tokens).unknown.empty()) return sentence;
  }
  return held_out.written;
}

}  // namespace

std::string unfitness_of(const std::filesystem::path& model) {
  return io::read_safetensors_metadata(io::model_file(model))["unfit"];
}

void record_outcome(const io::RunLayout& run, const data::Dataset& dataset, std::int64_t step) {
  const std::span<const data::Utterance> clips = eval::evaluation_clips(dataset);
  const data::Utterance& clip = *std::ranges::max_element(clips, {}, &data::Utterance::frames);
  const synth::Synthesizer synthesizer(run.folder);
  const model::Voice& voice = synthesizer.generator().voice();
  const std::string sentence = new_sentence(voice, clip);
  const synth::Spoken spoken = synthesizer.speak(
      sentence, {.text = {.drop_unknown = true}, .speaker = dataset.speakers.empty() ? "" : clip.speaker});

  const std::filesystem::path sound = "samples/finished.wav";
  const std::filesystem::path recording = io::RunLayout().recording(clip.id);
  io::write_file_atomically(run.folder / sound, audio::encode_wav(spoken.sound));
  io::write_file_atomically(run.folder / recording,
                            audio::encode_wav({voice.recipe.audio.mel.sample_rate, dataset.samples(clip)}));
  const nlohmann::ordered_json outcome{{"version", 1},
                                       {"step", step},
                                       {"unfit", unfitness_of(run.folder)},
                                       {"text", sentence},
                                       {"file", sound.generic_string()},
                                       {"recording_text", clip.written},
                                       {"recording", recording.generic_string()}};
  io::write_file_atomically(run.folder / report::kOutcomeFile,
                            outcome.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

}  // namespace tacodca::tasks
