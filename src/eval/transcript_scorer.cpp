#include "eval/transcript_scorer.h"

#include <numeric>

#include "eval/time_warp.h"
#include "synth/full_stop.h"
#include "synth/generate.h"

namespace tacodca::eval {
namespace {

/// The space or mark nearest to `token`, if one is close enough to hold a pause that was heard there.
std::optional<int> nearest_break(const model::Voice& voice, std::span<const std::int32_t> tokens, int token) {
  for (const int place : {token, token + 1, token - 1, token + 2, token - 2}) {
    if (place >= 0 && place < std::ssize(tokens) &&
        !text::Cleaned{.tokens = {voice.frontend.symbols().names()[tokens[place]]}}.has_speech())
      return place;
  }
  return std::nullopt;
}

/// Carries the times of the reading's tokens over to the recording.
TokenTimes warped_times(const model::Voice& voice, std::span<const std::int32_t> tokens,
                        const synth::Generated& reading, const std::vector<int>& reading_frames) {
  constexpr double kShortestPauseSeconds = 0.16;  // A shorter silence may be the closure of a consonant.
  const std::vector<double> ends =
      attention::token_end_frames(reading.alignment, voice.r, reading.mel.frames);
  const auto token_at = [&](double frame) {
    return static_cast<int>(std::upper_bound(ends.begin(), ends.end() - 1, frame + 0.5) - ends.begin());
  };
  const auto frames = static_cast<int>(reading_frames.size());
  TokenTimes times{std::vector<double>(tokens.size())};
  std::vector<int> spoken(frames);  // The token at each frame.
  int last_frame = frames;
  for (int first = 0, end = 0; first < frames; first = end + 1) {
    for (end = first; end < frames && reading_frames[end] == TimeWarp::kQuiet;) ++end;
    const double from = first == 0 ? 0 : reading_frames[first - 1];
    const double to = end == frames ? reading.mel.frames - 1 : reading_frames[end];
    for (int frame = first; frame <= std::min(end, frames - 1); ++frame)
      spoken[frame] = token_at(std::lerp(from, to, (frame - first + 1.0) / (end - first + 1)));
    if (end - first < kShortestPauseSeconds * voice.recipe.audio.mel.frames_per_second()) continue;
    if (first == 0) {
      times.start_frame = end;
      std::fill_n(spoken.begin(), end, 0);
    } else if (end == frames) {
      last_frame = first;
    } else if (const auto pause = nearest_break(voice, tokens, token_at((from + to) / 2))) {
      std::fill(spoken.begin() + first, spoken.begin() + end, *pause);
      for (int frame = first - 1; frame >= 0 && spoken[frame] > *pause; --frame) spoken[frame] = *pause;
    }
  }
  for (int frame = 0, token = 0; frame < last_frame; ++frame)
    ++times.end_frames[token = std::max(token, spoken[frame])];
  std::partial_sum(times.end_frames.begin(), times.end_frames.end(), times.end_frames.begin());
  return times;
}

/// The mean suspicion, and the median of each time.
TranscriptMatch consensus_of(const std::vector<TranscriptMatch>& matches) {
  TranscriptMatch all{0, matches[0].times};
  for (const TranscriptMatch& match : matches) all.suspicion += match.suspicion / std::ssize(matches);
  std::vector<double> ends(matches.size());
  for (std::size_t token = 0; token < all.times.end_frames.size(); ++token) {
    std::ranges::transform(matches, ends.begin(),
                           [&](const auto& match) { return match.times.end_frames[token]; });
    std::ranges::sort(ends);
    all.times.end_frames[token] = ends[ends.size() / 2];
  }
  return all;
}

}  // namespace

std::vector<TranscriptMatch> match_transcripts(const model::Voice& voice, data::Batch clips,
                                               bool by_strangers) {
  const std::vector<int> offered = voice.offered_rows();
  const auto speakers = static_cast<int>(offered.size());
  const int readers = by_strangers ? std::clamp(speakers, 1, 3) : 1;
  std::vector<data::Example> texts;
  for (const data::Example& clip : clips) {
    for (int reader = 0; reader < readers; ++reader) {
      texts.push_back({.tokens = synth::with_full_stop(voice.frontend, {.ids = clip.tokens}),
                       .conditioning = clip.conditioning});
      if (by_strangers) texts.back().conditioning.speaker = offered[reader * speakers / readers];
    }
  }
  std::vector<synth::Generated> readings = synth::Generator(voice)(texts);
  std::vector<TranscriptMatch> matches(clips.size());
  at::parallel_for(0, std::ssize(clips), 1, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t index = first; index < end; ++index) {
      const data::Example& clip = clips[index];
      const int skipped = synth::skipped_tokens(voice.frontend, {.ids = clip.tokens});
      const std::span read = std::span(clip.tokens).subspan(skipped);
      std::vector<TranscriptMatch> own;
      for (synth::Generated& reading : std::span(readings).subspan(index * readers, readers)) {
        reading.alignment.shorten(static_cast<int>(read.size()));
        const TimeWarp warp = time_warp(clip.mel, reading.mel, voice.recipe.audio.mel);
        own.push_back({warp.suspicion, warped_times(voice, read, reading, warp.reading_frames)});
      }
      matches[index] = consensus_of(own);
      TokenTimes& times = matches[index].times;  // The opening marks that were not read take no time.
      times.end_frames.insert(times.end_frames.begin(), skipped, times.start_frame);
    }
  });
  return matches;
}

TranscriptScorer::TranscriptScorer(const std::filesystem::path& model)
    : voice_(std::make_shared<const model::Voice>(model::load_voice(model))) {}

std::optional<double> TranscriptScorer::suspicion(const audio::Wave& clip, std::string_view text) const {
  constexpr std::size_t kFewestTokens = 12;  // A word or two can sound much the same backwards.
  const text::Speech speech =
      text::prepare_pieces(voice_->frontend, {{std::string(text)}}, {.drop_unknown = true});
  const auto spoils_a_word = [](const text::UnknownSymbol& symbol) { return !symbol.word.empty(); };
  if (speech.pieces.empty() || speech.pieces[0].ids.size() < kFewestTokens ||
      std::ranges::any_of(speech.dropped, spoils_a_word))
    return std::nullopt;
  const audio::MelSettings& settings = voice_->recipe.audio.mel;
  std::vector<float> samples = audio::resample(clip, settings.sample_rate).samples;
  samples.resize(std::max<std::size_t>(samples.size(), settings.fft_size));
  const std::array example{
      data::Example{.tokens = speech.pieces[0].ids, .mel = audio::MelExtractor(settings)(samples)}};
  return match_transcripts(*voice_, example, /*by_strangers=*/true)[0].suspicion;
}

}  // namespace tacodca::eval
