#include "serve/speech_response.h"

#include <cmath>

#include "report/media.h"
#include "synth/timestamps.h"

namespace tacodca::serve {
namespace {

std::string server_sent(const Json& event) { return "data: " + to_line(event) + "\n\n"; }

double thousandths(double value) { return std::round(1000 * value) / 1000; }

}  // namespace

SpeechResponse::SpeechResponse(Service& service, SpeechRequest request)
    : request_(std::move(request)),
      job_(std::make_unique<Job>(service, service.voices.by_model(request_.model, request_.voice),
                                 request_.speed, request_.seed)) {
  job_->count(request_.input);
  job_->stream().say(text::prepare_speech(job_->frontend(), request_.input, job_->text_options()));
  job_->stream().close();
  if (request_.format.container) {
    encoder_.emplace(*request_.format.container, job_->sample_rate(),
                     [this](std::string_view bytes) { encoded_ += bytes; });
  } else {
    resampler_.emplace(job_->sample_rate(), kPcmRate);
  }
}

std::string SpeechResponse::media_type() const {
  return std::string(request_.sse ? "text/event-stream" : request_.format.media_type);
}

std::string SpeechResponse::next() {
  synth::Portion portion = job_->take();
  const bool last = portion.ended;
  std::string bytes = encode(portion);
  if (request_.sse) bytes = as_events(bytes, std::move(portion));
  if (last) job_.reset();
  return bytes;
}

std::string SpeechResponse::as_events(std::string_view sound, synth::Portion portion) {
  std::string events;
  if (!sound.empty())
    events = server_sent({{"type", "speech.audio.delta"}, {"audio", report::to_base64(sound)}});
  for (synth::SpokenPiece& piece : portion.pieces) {
    tokens_ += piece.alignment.tokens();
    steps_ += piece.alignment.steps();
    if (request_.alignment) events += server_sent(alignment_event(std::move(piece)));
  }
  if (!portion.ended) return events;
  const Json usage{{"input_tokens", tokens_}, {"output_tokens", steps_}, {"total_tokens", tokens_ + steps_}};
  return events + server_sent({{"type", "speech.audio.done"}, {"usage", usage}});
}

std::string SpeechResponse::encode(const synth::Portion& portion) {
  if (resampler_) {
    const std::string bytes = audio::encode_pcm(resampler_->add(portion.samples));
    return portion.ended ? bytes + audio::encode_pcm(resampler_->finish()) : bytes;
  }
  encoder_->write(portion.samples);
  if (portion.ended) encoder_->finish();
  return std::exchange(encoded_, {});
}

Json SpeechResponse::alignment_event(synth::SpokenPiece piece) {
  synth::Spoken alone = job_->stream().form();
  const synth::SpokenPiece& sentence = alone.pieces.emplace_back(std::move(piece));
  const double start = static_cast<double>(frames_before_) / alone.settings.frames_per_second();
  frames_before_ += alone.frames();

  Json words = Json::array();
  for (const synth::TimedWord& word : synth::time_words(job_->frontend(), alone)) {
    words.push_back({{"word", word.text},
                     {"start", thousandths(start + word.start)},
                     {"end", thousandths(start + word.end)}});
  }
  Json weights = Json::array();
  for (const auto& [step, token, value] : sentence.alignment.weights()) {
    if (value >= 0.01F) weights.push_back({step, token, thousandths(value)});
  }
  return {{"type", "speech.alignment"},
          {"text", sentence.text.raw},
          {"start", thousandths(start)},
          {"end", thousandths(start + sentence.mel.frames / alone.settings.frames_per_second())},
          {"stopped", sentence.stopped},
          {"words", std::move(words)},
          {"tokens", sentence.text.tokens},
          {"steps", sentence.alignment.steps()},
          {"weights", std::move(weights)}};
}

}  // namespace tacodca::serve
