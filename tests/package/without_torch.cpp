// Uses what version 1 of <tacodca/audio.h> and <tacodca/synth.h> declares: declarations MODEL VOCODER
// It compiles against that release too. Add to it, and change nothing.

#include <tacodca/audio.h>
#include <tacodca/synth.h>

#include <fstream>
#include <iostream>
#include <utility>

#include "expect.h"

namespace {

using namespace tacodca;

void use_audio() {
  const audio::MelSettings settings = audio::mel_preset(audio::mel_preset_names().front()).value();
  audio::validate({22050, 1024, 1024, 256, 80, 0, 8000, true, false, 1e-5});
  expect(settings.frames_per_second() > 0 &&
         audio::CleanupSettings{true, 40, 50, 0} == audio::CleanupSettings());
  const audio::Wave wave =
      audio::resample({audio::kMinSampleRate, std::vector<float>(500, 0.1F)}, settings.sample_rate);
  expect(wave.seconds() > 0.4 && wave.sample_rate < audio::kMaxSampleRate &&
         wave.samples.size() < audio::kMaxAudioSamples);
  expect(audio::encode_pcm(wave.samples).size() == audio::encode_pcm(wave.samples, 2).size());
  const std::string bytes = audio::encode_wav(wave);
  const audio::DecodedAudio decoded = audio::decode_audio(bytes, "name");
  expect(bytes.size() < audio::kMaxAudioFileBytes && decoded.channels == 1 && !decoded.truncated);
  std::ofstream("tone.wav", std::ios::binary) << bytes;
  expect(audio::read_audio("tone.wav").samples == decoded.wave.samples);
  using Kind = audio::AudioError::Kind;
  for (const Kind kind : {Kind::Unreadable, Kind::Empty, Kind::NonFinite, Kind::TooLong})
    expect(audio::AudioError(kind, "").kind() == kind);

  const audio::MelExtractor extract(settings);
  audio::Spectrogram mel = extract(wave.samples);
  expect(mel.frames == audio::frame_count(wave.samples.size(), extract.settings()) &&
         audio::padding_samples(settings) > 0);
  mel.append(mel.slice(0, 2));
  mel.append(audio::Spectrogram(1, mel.bands));
  expect(mel.frame(0) == mel.values.data());
  expect(!audio::griffin_lim(mel, settings, audio::GriffinLimOptions{.iterations = 1, .seed = 1})
              .samples.empty());

  const audio::Stft stft(settings);
  std::vector<float> magnitudes(stft.bins()), bands(settings.bands);
  const audio::Stft::FrameVisitor visit = [&](int, std::span<std::complex<float>> spectrum) {
    spectrum[0] = audio::power(1) + audio::magnitude(1);
  };
  stft.analyze(wave.samples, visit);
  expect(!stft.synthesize(8, visit).empty() && !stft.resynthesize(wave.samples, visit).empty());
  const audio::MelFilterbank filterbank(settings);
  filterbank.apply(magnitudes, bands);
  filterbank.apply_transposed(bands, magnitudes);
  audio::ChunkedVocoder chunks(
      audio::ChunkedVocoder::Method{
          .vocode = [](const audio::Spectrogram& some) { return std::vector<float>(some.frames); },
          .hop_size = 1,
          .context_frames = 1},
      16);
  const std::size_t first = chunks.add(mel).size();
  expect(first + chunks.finish().size() == static_cast<std::size_t>(mel.frames));
}

void use_text() {
  const text::TextSettings settings{"characters", "en", "auto", true, true, {}, {"a", "b", " ", "."}, false};
  text::Frontend frontend(settings);
  expect(frontend.settings() == settings && frontend.espeak_warning().empty());
  const text::Cleaned cleaned = frontend.clean("Ab.");
  expect(cleaned.has_speech() &&
         frontend.clean_all(std::vector<std::string>{"Ab."}, 1)[0].text == cleaned.text);
  const text::SymbolTable table = text::SymbolTable::from_tokens(cleaned.tokens);
  expect(table.find("a") != text::kPaddingId && table.size() == 4 && table.names()[0].empty() &&
         table != text::SymbolTable({"a"}));
  frontend.set_symbols(table);
  expect(text::Frontend::from_json(frontend.to_json()).symbols() == table);
  const text::Encoded encoded = frontend.encode(std::vector<std::string>{"a", "ж"});
  const text::UnknownSymbol& unknown = encoded.unknown.at(0);
  expect(encoded.ids.size() == 1 && unknown.code_point == text::code_points_of(unknown.symbol) &&
         unknown.count == 1);
  std::vector<text::UnknownSymbol> total;
  text::merge_unknown(total, encoded.unknown, 3);
  expect(total[0].first_line == 3 && !text::unknown_symbol_table(total).empty());

  const std::vector<text::Piece> pieces = text::split_sentences("Ab.", text::kDefaultPieceLength);
  expect(pieces[0].text == "Ab." && pieces[0].line == 1 && pieces[0].pause != text::Pause::kClause &&
         pieces[0].pause != text::Pause::kSentence);
  const text::SpeechOptions options{
      .split = true, .drop_unknown = false, .max_piece_length = text::kMaxSpeechBytes};
  const text::Speech speech = text::prepare_pieces(frontend, pieces, options, "Ab.");
  const text::SpeechPiece& piece = speech.pieces.at(0);
  expect(speech.dropped.empty() && piece.raw == "Ab." && piece.cleaned == "ab." &&
         piece.tokens.size() == piece.ids.size() && piece.pause == text::Pause::kParagraph);
  expect(text::prepare_lines(frontend, "a\nb", options).size() == 2);
  try {
    text::refuse_silence(total);
  } catch (const std::invalid_argument& error) {
    expect(*error.what() != '\0');
  }
}

void use_synth(const char* model, const char* vocoder_file) {
  const synth::Speaker speaker(
      model, synth::GenerateOptions{.weights = "fp32", .limit_frames_per_token = 4, .band_tokens = 64});
  const synth::SpeakOptions options{.text = {}, .seed = 1, .show_progress = false, .rate = 1};
  const synth::Spoken spoken = speaker.speak("pau a pau", options);
  const synth::SpokenPiece& piece = spoken.pieces.at(0);
  expect(spoken.tokens() == std::ssize(piece.text.ids) && piece.stopped == spoken.stopped() &&
         piece.pause_frames == 0 && piece.errors.skips >= 0);
  expect(spoken.dropped.empty() && spoken.settings == speaker.settings() && spoken.rate == 1 &&
         piece.mel.frames == spoken.r * piece.alignment.steps());
  expect(speaker.speak_each({text::prepare_speech(speaker.frontend(), "pau a pau")}, options)
             .at(0)
             .mel()
             .values == spoken.mel().values);

  const synth::Vocoder vocoder(speaker.settings(), synth::kGriffinLim);
  expect(spoken.wave(1).samples == spoken.wave(vocoder, 1).samples && vocoder(piece.mel).seconds() > 0 &&
         vocoder.in_chunks(64).finish().empty());
  expect(synth::Vocoder(synth::Vocoder::settings_of(vocoder_file), vocoder_file).is_neural());
  std::size_t heard = 0;
  const synth::TextFeed feed = [text = std::optional<std::string>("pau a pau")]() mutable {
    return std::exchange(text, std::nullopt);
  };
  const synth::SoundSink sink = [&](std::span<const float> samples) { heard += samples.size(); };
  expect(speaker.stream(feed, vocoder, sink, options).tokens() == spoken.tokens() && heard > 0);

  const std::vector<synth::TimedWord> words = synth::time_words(speaker.frontend(), spoken);
  expect(!words.at(0).text.empty() && words[0].start <= words[0].end && words[0].line == 1 &&
         synth::kTimestampsVersion >= 1);
  expect(!synth::to_json(words).empty() && !synth::to_srt(words).empty());
  synth::export_voice(model, "exported.safetensors");
  expect(synth::Speaker("exported.safetensors").settings() == speaker.settings());
}

}  // namespace

int main(int argc, char** argv) try {
  expect(argc == 3);
  use_audio();
  use_text();
  use_synth(argv[1], argv[2]);
  use_attention();
  use_amp();
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
