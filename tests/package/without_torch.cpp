// Uses what <tacodca/audio.h> and <tacodca/synth.h> declare, as a consumer would: declarations MODEL VOCODER

#include <tacodca/audio.h>
#include <tacodca/synth.h>

#include <fstream>
#include <iostream>
#include <utility>

#include "expect.h"

namespace {

using namespace tacodca;

void use_audio() {
  const audio::MelSettings settings = audio::mel_preset("tacotron2").value();
  const audio::Wave wave = audio::resample({1000, std::vector<float>(500, 0.1F)}, settings.sample_rate);
  expect(wave.seconds() > 0.4);
  std::ofstream("tone.wav", std::ios::binary) << audio::encode_wav(wave);
  expect(audio::read_audio("tone.wav").samples.size() == wave.samples.size());

  audio::Spectrogram mel = audio::MelExtractor(settings)(wave.samples);
  mel.append(mel.slice(0, 2));
  expect(mel.frame(0) == mel.values.data());
  expect(std::ssize(audio::griffin_lim(mel, settings, {.iterations = 1}).samples) ==
         mel.frames * settings.hop_size);
}

void use_synthesizer(const synth::Synthesizer& voice, const char* vocoder_file) {
  const synth::Spoken spoken = voice.speak("pau a pau", {.text = {.split = false}, .seed = 2, .rate = 1});
  const synth::SpokenSentence& sentence = spoken.sentences.at(0);
  expect(sentence.stopped == spoken.stopped() && sentence.tokens.size() == 3);
  expect(spoken.warnings.empty() == spoken.stopped());
  expect(spoken.mel().frames == voice.r() * std::ssize(sentence.stop_probabilities));
  expect(spoken.words.at(0).end <= sentence.end && sentence.attention.at(0).step == 0);
  expect(voice.lacks_vocoder() && voice.speakers().empty() && voice.default_speaker().empty());
  expect(spoken.wave().samples.size() == voice.vocoder()(spoken.mel()).size());

  const auto vocoder = synth::load_vocoder(voice.settings(), synth::kGriffinLim);
  expect(!vocoder->has_pitch() && vocoder->settings() == voice.settings());
  expect(vocoder->start({})(spoken.mel(), /*last=*/true).size() == spoken.sound.samples.size());
  try {
    synth::load_vocoder({.hop_size = 7}, vocoder_file);
    expect(false);
  } catch (const std::invalid_argument& error) {
    expect(std::string_view(error.what()).find("hop_size") != std::string_view::npos);
  }
}

void use_narrator(const synth::Synthesizer& voice) {
  synth::Narrator narrator(voice);
  expect(narrator.read("# pau a pau", text::Markup::kMarkdown) == 1);
  expect(narrator.read_lines("one|pau b pau").at(0).id == "one" && narrator.tokens_left() == 3);
  int chunks = 0;
  synth::write_narration({.sound = "a.flac", .mel = "a.npy"}, narrator,
                         [&](const synth::Chunk&) { ++chunks; });
  expect(chunks == 1 && std::filesystem::exists("a.flac") && narrator.next().value().last);

  narrator.follow(
      [text = std::optional<std::string>("pau c pau")]() mutable { return std::exchange(text, {}); });
  expect(narrator.next().value().sentence.value().text == "pau c pau" && !narrator.next());
}

}  // namespace

int main(int argc, char** argv) try {
  expect(argc == 3);
  use_audio();
  synth::export_voice(argv[1], "exported.safetensors");
  const synth::Synthesizer voice("exported.safetensors", {.weights = "fp32", .limit_frames_per_token = 4});
  use_synthesizer(voice, argv[2]);
  use_narrator(voice);
  use_attention();
  use_amp();
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
