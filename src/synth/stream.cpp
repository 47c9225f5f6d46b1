#include "synth/stream.h"

#include "io/error.h"
#include "ops/rows.h"
#include "synth/full_stop.h"
#include "synth/subtitles.h"
#include "synth/vocoder.h"

namespace tacodca::synth {
namespace {

void require_within(double value, double least, double most, std::string_view name) {
  if (std::isnan(value) || value < least || value > most)
    throw io::InputError(fmt::format("{} must be from {} to {}", name, least, most));
}

double pause_seconds(text::Pause pause) {
  return pause == text::Pause::kClause ? 0.1 : pause == text::Pause::kSentence ? 0.3 : 0.7;
}

}  // namespace

Stream::Stream(Synthesizer synthesizer, SpeakOptions options, Pace pace)
    : synthesizer_(std::move(synthesizer)), options_(std::move(options)), pace_(pace) {
  require_within(options_.rate, 0.25, 4, "--rate");
  require_within(options_.lead_in_seconds, 0, 10, "--lead-in");
  require_within(options_.batch_size, 1, 1024, "batch_size");
  require_within(options_.chunk_seconds, 0.1, 3600, "chunk_seconds");
  require_pitch(synthesizer_.vocoder(), options_.semitones);
  // Only the voice's own vocoder, on the CPU, gives the same samples in chunks of another size.
  if (pace_ == Pace::kSteady &&
      !(synthesizer_.vocoder().has_pitch() && synthesizer_.generator().voice().model.device().is_cpu()))
    pace_ = Pace::kEager;
  // A document may name the speaker of every sentence, so none is needed yet.
  if (!options_.speaker.empty()) synthesizer_.generator().voice().conditioning(options_.speaker);
  // Whoever gives phones gives the silences among them too.
  if (synthesizer_.frontend().settings().input == "phones") options_.lead_in_seconds = 0;
}

Stream::Utterances Stream::prepare(std::vector<text::Sentence> sentences, bool whole) const {
  const model::Voice& voice = synthesizer_.generator().voice();
  Utterances utterances;
  for (text::Sentence& sentence : sentences) {
    Utterance& utterance = *utterances.emplace_back(std::make_shared<Utterance>());
    if (sentence.piece.ids.empty()) {  // It only holds a break, or marks.
      utterance.begun = true;
      utterance.result = Generated{{}, attention::Alignment(0)};
    } else {
      utterance.example = {
          .tokens = with_full_stop(voice.frontend, sentence.piece),
          .dropout_seed = io::derive_key(options_.seed, 0),
          .conditioning = voice.conditioning(sentence.speaker.empty() ? options_.speaker : sentence.speaker)};
      utterance.expected_frames = voice.pace_of(utterance.example.conditioning) *
                                  static_cast<double>(utterance.example.tokens.size());
    }
    utterance.sentence = std::move(sentence);
  }
  if (whole && !utterances.empty()) utterances.back()->last = true;
  return utterances;
}

std::optional<Chunk> Stream::next() {
  if (rendered_.empty()) {
    if (pending_.empty()) return std::nullopt;
    while (!can_take()) decode_more();
    std::deque<Part> parts;
    while (can_take() && (parts.empty() || parts.back().result)) parts.push_back(take());
    const at::Device device = synthesizer_.generator().voice().model.device();
    ops::parallel_for_each(std::ssize(parts), /*multiplies_each=*/100'000'000, [&](std::int64_t index) {
      if (!device.is_cpu()) ops::open_device(device.str());  // The choice of GPU belongs to a thread.
      render(parts[index]);
    });
    rendered_ = std::move(parts);
  }
  Part part = std::move(rendered_.front());
  rendered_.pop_front();
  return place(std::move(part));
}

void Stream::decode_more() {
  if (!batch_ || batch_->running().empty()) {
    std::vector<std::shared_ptr<Utterance>> rows;
    for (auto next = pending_.begin(); next != pending_.end() && std::ssize(rows) < options_.batch_size;
         ++next) {
      if (!(*next)->begun) rows.push_back(*next);
    }
    batch_.emplace(synthesizer_.generator(), rows);
  }
  batch_->decode(chunk_frames());
  batch_->deliver();
}

int Stream::chunk_frames() const {
  constexpr double kMaxEagerFrames = 256;
  double frames = 2 * kMaxEagerFrames * options_.rate;  // Most sentences are then one chunk.
  if (pace_ == Pace::kBulk)
    frames = options_.chunk_seconds * options_.rate * synthesizer_.settings().frames_per_second();
  if (pace_ == Pace::kEager)
    frames = std::clamp(static_cast<double>(frames_taken_), kFirstChunkFrames * std::max(1.0, options_.rate),
                        kMaxEagerFrames * options_.rate);
  return std::max(1, static_cast<int>(frames));
}

bool Stream::can_take() const {
  return !pending_.empty() && (pending_[0]->result || pending_[0]->decoded.frames > chunk_frames());
}

Stream::Part Stream::take() {
  Utterance& utterance = *pending_.front();
  const int count = std::min(utterance.decoded.frames, chunk_frames());
  Part part{pending_.front(), /*first=*/!utterance.renderer, utterance.decoded.slice(0, count)};
  utterance.decoded = utterance.decoded.slice(count, utterance.decoded.frames);
  utterance.expected_frames -= count;
  frames_taken_ += count;
  if (utterance.decoded.frames == 0) {
    part.result = std::move(utterance.result);
    pending_.pop_front();
  }
  return part;
}

void Stream::render(Part& part) const {
  Utterance& utterance = *part.utterance;
  if (utterance.sentence.piece.ids.empty()) return;
  if (part.first)
    utterance.renderer =
        std::make_unique<Renderer>(synthesizer_, options_, utterance.sentence, pace_ != Pace::kBulk);
  part.chunk = utterance.renderer->add(part.frames, part.result ? &*part.result : nullptr);
}

Chunk Stream::place(Part part) {
  Chunk& chunk = part.chunk;
  if (part.first) begin_sentence(part.utterance->sentence, chunk);
  frames_placed_ += chunk.mel.frames;
  if (part.result) end_sentence(*part.utterance, chunk);
  return std::move(chunk);
}

int Stream::silence_frames(double seconds) const {
  const int r = synthesizer_.r();
  return r * static_cast<int>(std::lround(seconds * synthesizer_.settings().frames_per_second() / r));
}

double Stream::seconds_at(double frame) const {
  return std::round(1000 * frame / synthesizer_.settings().frames_per_second()) / 1000;
}

void Stream::begin_sentence(const text::Sentence& sentence, Chunk& chunk) {
  const audio::MelSettings& settings = synthesizer_.settings();
  const auto break_frames = [&](double seconds) {
    return static_cast<int>(std::lround(seconds * settings.frames_per_second() / options_.rate));
  };
  const int asked = break_frames(sentence.break_seconds);
  const int silence =
      frames_placed_ == 0 ? std::max(asked, silence_frames(options_.lead_in_seconds)) : pause_frames_ + asked;
  sentence_start_ = frames_placed_ + silence;
  for (const text::Mark& mark : sentence.marks) {
    const auto frame = static_cast<double>(sentence_start_ - asked + break_frames(mark.break_seconds));
    if (mark.offset == 0) chunk.marks.push_back({mark.name, seconds_at(frame)});
  }

  const double floor = std::log(settings.log_floor) / settings.nepers_per_unit();
  audio::Spectrogram padded(silence, settings.bands);
  std::ranges::fill(padded.values, static_cast<float>(floor));
  if (chunk.mel.frames > 0) padded.append(chunk.mel);
  chunk.mel = std::move(padded);
  if (options_.sound)
    chunk.samples.insert(chunk.samples.begin(), static_cast<std::size_t>(silence) * settings.hop_size, 0);
}

void Stream::end_sentence(const Utterance& utterance, Chunk& chunk) {
  const text::Sentence& sentence = utterance.sentence;
  const std::int64_t frames = frames_placed_ - sentence_start_;
  pause_frames_ = sentence.runs_on ? 0 : silence_frames(pause_seconds(sentence.piece.pause) / options_.rate);
  chunk.last = utterance.last;
  if (chunk.last) frames_placed_ = 0;
  if (!chunk.sentence) return;

  const auto time_of = [&](double frame) { return seconds_at(static_cast<double>(sentence_start_) + frame); };
  chunk.sentence->frames = static_cast<int>(frames);
  chunk.sentence->start = time_of(0);
  chunk.sentence->end = time_of(static_cast<double>(frames));
  if (!options_.timed) return;

  const std::vector<text::WrittenWord>& words = utterance.renderer->words();
  const std::vector<double>& starts = utterance.renderer->token_starts();
  std::vector<TimedWord> captions;
  for (const text::WrittenWord& word : words) {
    const double start = time_of(starts[word.first_token]);
    const double end = time_of(starts[word.end_token]);
    chunk.words.push_back({word.text, start, end, sentence.piece.line});
    captions.push_back({word.caption, start, end});
  }
  chunk.cues = readable_cues(captions, chunk.sentence->end);
  for (const text::Mark& mark : sentence.marks) {
    const int token = text::token_at(words, mark.offset, static_cast<int>(sentence.piece.ids.size()));
    if (mark.offset > 0) chunk.marks.push_back({mark.name, time_of(starts[token])});
  }
}

}  // namespace tacodca::synth
