#include "serve/speech_response.h"

#include <cmath>

#include "audio/wave.h"
#include "report/media.h"
#include "text/unicode.h"

namespace tacodca::serve {
namespace {

/// WAV and FLAC headers state the length, so sound for a text up to this size is made whole before it is
/// sent. That is about a minute of speech. A longer text is sent from its first sound, with the length left
/// open.
constexpr std::int64_t kMaxBufferedCharacters = 1000;
constexpr double kMaxBufferedSeconds = 300;

bool is_sent_whole(const SpeechRequest& request) {
  const std::optional<audio::Format> format = request.format.container;
  return (format == audio::Format::Wav || format == audio::Format::Flac) &&
         std::ssize(text::to_utf32(request.input)) <= kMaxBufferedCharacters;
}

std::string server_sent(const Json& event) { return "data: " + to_line(event) + "\n\n"; }

double thousandths(double value) { return std::round(1000 * value) / 1000; }

Json alignment_event(const synth::SpokenSentence& sentence, std::span<const synth::TimedWord> timed) {
  Json words = Json::array();
  for (const synth::TimedWord& word : timed)
    words.push_back({{"word", word.text}, {"start", word.start}, {"end", word.end}});
  Json weights = Json::array();
  for (const auto& [step, token, value] : sentence.attention) {
    if (value >= 0.01F) weights.push_back({step, token, thousandths(value)});
  }
  return {{"type", "speech.alignment"},   {"text", sentence.text},
          {"start", sentence.start},      {"end", sentence.end},
          {"stopped", sentence.stopped},  {"words", std::move(words)},
          {"tokens", sentence.tokens},    {"steps", sentence.stop_probabilities.size()},
          {"weights", std::move(weights)}};
}

}  // namespace

SpeechResponse::SpeechResponse(Service& service, SpeechRequest request)
    : request_(std::move(request)),
      job_(std::make_unique<Job>(service, service.voices.by_model(request_.model, request_.voice),
                                 request_.markup, request_.options, /*eager=*/!is_sent_whole(request_))) {
  job_->finish(request_.input);
  if (request_.format.container) {
    encoder_.emplace(*request_.format.container, job_->sample_rate(),
                     is_sent_whole(request_) ? kMaxBufferedSeconds : 0,
                     [this](std::string_view bytes) { encoded_ += bytes; });
  } else {
    resampler_.emplace(job_->sample_rate(), kPcmRate);
  }
}

std::string SpeechResponse::media_type() const {
  return std::string(request_.sse ? "text/event-stream" : request_.format.media_type);
}

std::string SpeechResponse::next() {
  const auto [chunks, last] = job_->take();
  std::string bytes = encode(chunks, last);
  if (request_.sse) bytes = as_events(bytes, chunks, last);
  if (last) job_.reset();
  return bytes;
}

std::string SpeechResponse::as_events(std::string_view sound, std::span<const synth::Chunk> chunks,
                                      bool ended) {
  std::string events;
  if (!sound.empty())
    events = server_sent({{"type", "speech.audio.delta"}, {"audio", report::to_base64(sound)}});
  for (const synth::Chunk& chunk : chunks) {
    if (!chunk.sentence) continue;
    tokens_ += std::ssize(chunk.sentence->tokens);
    steps_ += std::ssize(chunk.sentence->stop_probabilities);
    if (request_.options.timed) events += server_sent(alignment_event(*chunk.sentence, chunk.words));
  }
  if (!ended) return events;
  const Json usage{{"input_tokens", tokens_}, {"output_tokens", steps_}, {"total_tokens", tokens_ + steps_}};
  return events + server_sent({{"type", "speech.audio.done"}, {"usage", usage}});
}

std::string SpeechResponse::encode(std::span<const synth::Chunk> chunks, bool ended) {
  if (encoder_) {
    for (const synth::Chunk& chunk : chunks) encoder_->write(chunk.samples);
    if (ended) encoder_->finish();
  } else if (resampler_) {
    for (const synth::Chunk& chunk : chunks) encoded_ += audio::encode_pcm(resampler_->add(chunk.samples));
    if (ended) encoded_ += audio::encode_pcm(resampler_->finish());
  }
  return std::exchange(encoded_, {});
}

}  // namespace tacodca::serve
