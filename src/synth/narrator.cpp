#include "synth/narrator.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "io/parallel.h"
#include "io/progress.h"
#include "ops/rows.h"
#include "synth/pause.h"
#include "synth/wave_file.h"
#include "text/documents/written.h"

namespace tacodca::synth {
namespace {

SpokenPiece piece_with(audio::Spectrogram mel, int pause_frames = 0) {
  return {{}, std::move(mel), attention::Alignment(0), /*stopped=*/true, pause_frames};
}

text::SpeechPiece with_tokens(text::SpeechPiece piece, const text::SymbolTable& symbols) {
  piece.tokens.clear();
  for (const std::int32_t id : piece.ids) piece.tokens.push_back(symbols.names().at(id));
  return piece;
}

bool changes_pitch(const text::Sentence& sentence) {
  return std::ranges::any_of(sentence.spans,
                             [](const text::Span& span) { return span.prosody.semitones != 0; });
}

}  // namespace

Narrator::Narrator(Synthesizer synthesizer, const Vocoder& vocoder, NarrationOptions options)
    : synthesizer_(std::move(synthesizer)),
      vocoder_(vocoder.transposed(options.semitones)),
      options_(std::move(options)) {
  // A document may name the speaker of every sentence, so none is needed yet.
  const std::vector<std::string> speakers = synthesizer_.speakers();
  form_ =
      form_for(options_.speak.speaker.empty() && !speakers.empty() ? speakers[0] : options_.speak.speaker);
}

/// It speaks nothing, but has the synthesizer check the options.
Spoken Narrator::form_for(const std::string& speaker) const {
  SpeakOptions options = options_.speak;
  options.speaker = speaker;
  options.show_progress = false;
  return synthesizer_.speak_each({text::Speech()}, options).front();
}

text::Document Narrator::read(std::string_view raw, text::Markup markup, const std::string& name) const {
  text::Document document = text::prepare_document(
      synthesizer_.frontend(), raw, {markup, name, options_.speak.text, synthesizer_.speakers()});
  const auto is_unnamed = [](const text::Sentence& sentence) {
    return sentence.speaker.empty() && !sentence.piece.ids.empty();
  };
  if (std::ranges::any_of(document.sentences, is_unnamed)) form_for(options_.speak.speaker);
  const auto pitched = std::ranges::find_if(document.sentences, changes_pitch);
  if (pitched != document.sentences.end() && !vocoder_.is_source_filter()) {
    document.warnings.push_back(
        fmt::format("{}:{}: the pitch stays as it is, since only a voice's own vocoder can change it", name,
                    pitched->piece.line));
  }
  return document;
}

std::vector<Passage> Narrator::speak(std::span<const text::Sentence> sentences) {
  std::map<std::string, std::vector<std::size_t>> by_speaker;
  for (std::size_t index = 0; index < sentences.size(); ++index) {
    if (!sentences[index].piece.ids.empty()) by_speaker[sentences[index].speaker].push_back(index);
  }
  std::vector<SpokenPiece> pieces(sentences.size(), piece_with({0, form_.settings.bands}));
  for (const auto& [speaker, indices] : by_speaker) {
    SpeakOptions options = options_.speak;
    options.show_progress = false;
    if (!speaker.empty()) options.speaker = speaker;
    std::vector<text::Speech> texts(1);
    for (const std::size_t index : indices)
      texts[0].pieces.push_back(with_tokens(sentences[index].piece, synthesizer_.frontend().symbols()));
    Spoken spoken = std::move(synthesizer_.speak_each(std::move(texts), options).front());
    for (std::size_t i = 0; i < indices.size(); ++i) pieces[indices[i]] = std::move(spoken.pieces[i]);
  }
  std::vector<Passage> passages;
  passages.reserve(sentences.size());
  for (std::size_t index = 0; index < sentences.size(); ++index)
    passages.push_back(place(std::move(pieces[index]), sentences[index]));
  return passages;
}

void Narrator::narrate(const text::Document& document, const PassageSink& sink, std::size_t batch_sentences) {
  std::optional<io::ProgressBar> bar;
  if (options_.speak.show_progress) bar.emplace("speaking", std::ssize(document.sentences));
  for (std::span<const text::Sentence> rest = document.sentences; !rest.empty();) {
    const std::size_t count = std::clamp<std::size_t>(batch_sentences, 1, rest.size());
    sink(speak(rest.first(count)));
    rest = rest.subspan(count);
    if (bar) {
      bar->update(
          std::ssize(document.sentences) - std::ssize(rest),
          io::format_duration(seconds_at(static_cast<double>(frames_), form_.settings)) + " of speech");
    }
  }
}

std::vector<Passage> Narrator::take(Spoken spoken) {
  std::vector<Passage> passages;
  passages.reserve(spoken.pieces.size());
  for (SpokenPiece& piece : spoken.pieces) passages.push_back(place(std::move(piece), {}));
  return passages;
}

Passage Narrator::place(SpokenPiece piece, text::Sentence sentence) {
  const double break_frames_per_second = form_.settings.frames_per_second() / form_.rate;
  const auto break_frames = static_cast<int>(std::lround(sentence.break_seconds * break_frames_per_second));
  const int pause =
      std::exchange(owed_pause_frames_, sentence.runs_on ? 0 : pause_frames(form_, piece.text.pause));
  piece.pause_frames = 0;
  sentence.piece = piece.text;
  Passage passage{std::move(piece), pause + break_frames};
  for (const text::Mark& mark : sentence.marks) {
    const double frame =
        static_cast<double>(frames_ + pause) + std::round(mark.break_seconds * break_frames_per_second);
    if (mark.offset == 0) passage.marks.push_back({mark.name, seconds_at(frame, form_.settings)});
  }
  frames_ += passage.silence_frames;
  if (!sentence.piece.ids.empty() && (options_.timed || !sentence.spans.empty()))
    follow_words(passage, sentence);
  frames_ += passage.piece.mel.frames;
  return passage;
}

/// Finds the frames of the words, gives them their prosody, and times them.
void Narrator::follow_words(Passage& passage, const text::Sentence& sentence) const {
  const std::vector<text::WrittenWord> words = text::find_written_words(synthesizer_.frontend(), sentence);
  std::vector<double> starts = token_start_frames(passage.piece, form_.r);
  const auto token_at = [&](std::size_t offset) {
    return text::token_at(words, offset, static_cast<int>(sentence.piece.ids.size()));
  };
  audio::Spectrogram& mel = passage.piece.mel;
  if (std::ranges::any_of(sentence.spans,
                          [](const text::Span& span) { return span.prosody != text::Prosody{}; })) {
    for (const text::Span& span : sentence.spans)
      passage.prosody.push_back(
          {std::min(mel.frames, static_cast<int>(std::lround(starts[token_at(span.begin)]))), span.prosody});
    apply_rates(mel, passage.prosody, starts);
  }

  const auto time_of = [&](double frame) {
    return seconds_at(static_cast<double>(frames_) + frame, form_.settings);
  };
  std::vector<TimedWord> captions;
  for (const text::WrittenWord& word : words) {
    passage.words.push_back(
        {word.text, time_of(starts[word.first_token]), time_of(starts[word.end_token]), sentence.piece.line});
    captions.push_back(passage.words.back());
    captions.back().text = word.caption;
  }
  passage.cues = readable_cues(captions, time_of(mel.frames));
  for (const text::Mark& mark : sentence.marks) {
    if (mark.offset > 0) passage.marks.push_back({mark.name, time_of(starts[token_at(mark.offset)])});
  }
}

void Narrator::play(std::span<const Passage> passages, const SoundSink& sink) const {
  const int hop = form_.settings.hop_size;
  // HiFi-GAN uses every thread for one sentence; the others take a sentence to a thread.
  const std::size_t at_once = vocoder_.is_neural() && !vocoder_.is_source_filter() ? 1 : 32;
  const auto streams = [&](const Passage& passage) {
    constexpr int kMostFramesHeld = 2048;
    return vocoder_.is_source_filter() && passage.prosody.empty() &&
           passage.piece.mel.frames > kMostFramesHeld;
  };
  for (std::size_t first = 0; first < passages.size(); first += at_once) {
    const auto some = passages.subspan(first, std::min(at_once, passages.size() - first));
    std::vector<std::vector<float>> sounds(some.size());
    const auto vocode = [&](std::size_t i) {
      if (!streams(some[i]))
        sounds[i] = vocode_with(some[i].piece.mel, some[i].prosody, vocoder_, options_.semitones, hop);
    };
    if (vocoder_.is_neural()) {  // On LibTorch's threads, where its operations start no more.
      ops::parallel_for_each(std::ssize(some), /*multiplies_each=*/100'000'000, vocode);
    } else {
      io::parallel_for(some.size(), options_.threads, vocode);
    }
    for (std::size_t i = 0; i < some.size(); ++i) {
      sink(std::vector<float>(static_cast<std::size_t>(some[i].silence_frames) * hop));
      streams(some[i]) ? stream_mel(some[i].piece.mel, vocoder_, sink) : sink(sounds[i]);
    }
  }
}

audio::Spectrogram Narrator::mel_of(std::span<const Passage> passages) const {
  Spoken spoken = form_;
  for (const Passage& passage : passages) {
    spoken.pieces.push_back(piece_with({}, passage.silence_frames));
    spoken.pieces.push_back(piece_with(passage.piece.mel));
  }
  return spoken.mel();
}

}  // namespace tacodca::synth
