#include "data/forced_aligner.h"

#include <algorithm>
#include <cmath>

#include "audio/gaussians.h"
#include "audio/viterbi.h"
#include "io/parallel.h"

namespace tacodca::data {
namespace {

constexpr int kFeatures = audio::kCepstralFeatures;
constexpr int kStates = 3;
constexpr int kPause = 2;
constexpr double kMaxFrames = 110'000;
constexpr int kIterations = 24;
constexpr int kIterationsWithoutNeighbours = 16;
constexpr std::int32_t kAny = -1;

// What these count against a path. A silent letter takes a frame, or whole words would go missing.
constexpr float kOneFrame = -1;
constexpr float kNoFrame = -15;
constexpr float kPauseAtAMark = -2;
constexpr float kPauseInAWord = -10;

/// Every pause is the first half of the padding symbol.
std::array<std::int32_t, 3> sound_of(std::span<const std::int32_t> tokens, int state, bool with_neighbour) {
  const int token = state / kStates;
  const int half = state % kStates;
  if (half == kPause) return {text::kPaddingId, 0, kAny};
  const int beside = token + 2 * half - 1;
  const std::int32_t neighbour =
      beside < 0 || beside == std::ssize(tokens) ? text::kPaddingId : tokens[beside];
  return {tokens[token], half, with_neighbour ? neighbour : kAny};
}

/// The quietest frames are pauses, and the spoken tokens share the others evenly.
std::vector<int> flat_states(std::span<const std::int32_t> tokens, std::span<const float> features,
                             const std::vector<bool>& is_speech) {
  // A pause lies under this share of the way from the quietest frame to the loudest.
  constexpr float kPauseLevel = 0.2F;
  std::vector<int> spoken;
  for (int token = 0; token < std::ssize(tokens); ++token) {
    if (is_speech[tokens[token]]) spoken.insert(spoken.end(), {kStates * token, kStates * token + 1});
  }
  std::vector<float> levels;
  for (std::size_t at = 0; at < features.size(); at += kFeatures) levels.push_back(features[at]);
  const auto [least, most] = std::ranges::minmax(levels);
  const auto is_loud = [limit = std::lerp(least, most, kPauseLevel)](float level) { return level >= limit; };
  const std::size_t loud = std::ranges::count_if(levels, is_loud);
  std::vector<int> states(levels.size(), kPause);
  for (std::size_t frame = 0, taken = 0; frame < levels.size() && !spoken.empty(); ++frame) {
    if (is_loud(levels[frame])) states[frame] = spoken[taken++ * spoken.size() / loud];
  }
  return states;
}

}  // namespace

ForcedAligner::ForcedAligner(const Dataset& dataset, int threads) {
  const bool given_phones = dataset.frontend.settings().input == "phones";  // Such as SAMPA's "@" and "{".
  for (const std::string& symbol : dataset.frontend.symbols().names()) {
    is_speech_.push_back(text::Cleaned{.tokens = {symbol}}.has_speech() ||
                         (given_phones && symbol.find_first_of(" .,;:!?") == std::string::npos));
  }
  double frames = 0;
  for (const Utterance& utterance : dataset.train) frames += utterance.frames;
  const double stride = std::max(1.0, frames / kMaxFrames);
  std::vector<Clip> clips;
  for (std::size_t taken = 0, index = 0; index < dataset.train.size();
       index = static_cast<std::size_t>(stride * static_cast<double>(++taken))) {
    const Utterance& utterance = dataset.train[index];
    Clip& clip = clips.emplace_back(
        Clip{utterance.tokens, audio::cepstral_features(dataset.mel(utterance), 0, utterance.frames)});
    clip.states = flat_states(clip.tokens, clip.features, is_speech_);
  }
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    if (iteration > 0)
      io::parallel_for(clips.size(), threads,
                       [&](std::size_t clip) { clips[clip].states = viterbi(clips[clip]); });
    estimate(clips, iteration >= kIterationsWithoutNeighbours);
  }
}

void ForcedAligner::estimate(std::span<const Clip> clips, bool with_neighbours) {
  const auto visit_frames = [&](bool in_context, const auto& visit) {
    for (const Clip& clip : clips) {
      for (std::size_t frame = 0; frame < clip.states.size(); ++frame)
        visit(sound_of(clip.tokens, clip.states[frame], in_context), &clip.features[frame * kFeatures]);
    }
  };
  audio::FrameSum all;
  std::map<Sound, audio::FrameSum> sums;
  for (std::int32_t symbol = 0; symbol < std::ssize(is_speech_); ++symbol) {
    for (const int half : {0, 1}) sums[{symbol, half, kAny}];
  }
  visit_frames(with_neighbours, [&](const Sound& sound, const float* frame) {
    all.add(frame);
    sums[sound].add(frame);
    if (sound[2] != kAny) sums[{sound[0], sound[1], kAny}].add(frame);
  });
  std::vector<double> counts(kMaxPairs + 1);
  for (const auto& [sound, sum] : sums) counts.push_back(sound[2] == kAny ? 0 : sum.count);
  std::ranges::nth_element(counts, counts.begin() + kMaxPairs, std::greater{});
  std::erase_if(sums, [&](const auto& each) {
    return each.first[2] != kAny && each.second.count <= counts[kMaxPairs];
  });
  columns_.clear();
  std::vector<audio::FeatureVector> means;
  for (const auto& [sound, sum] : sums) {  // A sound with any neighbour comes before those with one.
    means.push_back(
        sum.mean(sound[2] == kAny ? all.mean({}) : means[columns_.at({sound[0], sound[1], kAny})]));
    columns_[sound] = static_cast<int>(means.size()) - 1;
  }
  audio::SharedCovariance covariance;
  visit_frames(with_neighbours, [&](const Sound& sound, const float* frame) {
    covariance.add(frame, means[column_of(sound)]);
  });
  discriminant_ = std::make_shared<const std::vector<float>>(covariance.discriminant(means));
}

int ForcedAligner::column_of(Sound sound) const {
  if (!columns_.contains(sound)) sound[2] = kAny;
  return columns_.at(sound);
}

std::pair<std::vector<float>, std::vector<int>> ForcedAligner::score(const Clip& clip) const {
  std::vector<int> distinct;
  std::vector<int> places(kStates * clip.tokens.size());
  for (int state = 0; state < std::ssize(places); ++state) {
    const int column = column_of(sound_of(clip.tokens, state, true));
    places[state] = static_cast<int>(std::ranges::find(distinct, column) - distinct.begin());
    if (places[state] == std::ssize(distinct)) distinct.push_back(column);
  }
  std::vector<float> weights;
  for (int row = 0; row <= kFeatures; ++row) {
    for (const int column : distinct) weights.push_back((*discriminant_)[row * columns_.size() + column]);
  }
  return {audio::score_frames(clip.features, weights), std::move(places)};
}

std::vector<int> ForcedAligner::viterbi(const Clip& clip) const {
  using audio::HmmState;
  const auto [scores, places] = score(clip);
  std::vector<HmmState> hmm;
  std::vector<int> labels;  // What each of those states is in Clip::states.
  const auto add = [&](int label, std::array<HmmState::Arc, 3> arcs) {
    hmm.push_back({label == HmmState::kNonEmitting ? label : places[label], arcs});
    labels.push_back(label);
    return static_cast<int>(hmm.size()) - 1;
  };
  const auto self = [&] { return HmmState::Arc{static_cast<int>(hmm.size()), 0}; };
  const auto join = [&](std::array<HmmState::Arc, 3> arcs) { return add(HmmState::kNonEmitting, arcs); };

  int before = add(kPause, {self()});  // Silence before the first token counts as its pause.
  for (int token = 0; token < std::ssize(clip.tokens); ++token) {
    const bool is_speech = is_speech_[clip.tokens[token]];
    int after = before;
    if (is_speech) {
      const int first = add(kStates * token, {self(), {before, 0}});
      const int second = add(kStates * token + 1, {self(), {first, 0}, {before, kOneFrame}});
      after = join({{{second, 0}, {first, kOneFrame}, {before, kNoFrame}}});
    }
    const bool is_last = token + 1 == std::ssize(clip.tokens);
    const float entry = is_last ? 0 : is_speech ? kPauseInAWord : kPauseAtAMark;
    const int pause = add(kStates * token + kPause, {self(), {after, entry}});
    before = join({{{pause, 0}, {after, 0}}});
  }
  std::vector<int> path = audio::best_path(hmm, scores, std::ranges::max(places) + 1);
  for (int& state : path) state = labels[state];
  return path;
}

std::vector<ForcedAligner::Frames> ForcedAligner::sounds_of(std::span<const std::int32_t> tokens,
                                                            const audio::Spectrogram& mel) const {
  const std::vector<int> states = viterbi({tokens, audio::cepstral_features(mel, 0, mel.frames)});
  std::vector<Frames> sounds(tokens.size());
  for (int frame = 0; frame < mel.frames; ++frame) {
    if (states[frame] % kStates == kPause) continue;
    Frames& sound = sounds[states[frame] / kStates];
    sound = {sound.end == 0 ? frame : sound.first, frame + 1};
  }
  return sounds;
}

ForcedAligner::Path ForcedAligner::align(const Example& example) const {
  return viterbi({example.tokens, audio::cepstral_features(example.mel, 0, example.mel.frames)});
}

void ForcedAligner::label(Example& example, const Path& path, bool with_states) const {
  const auto frames = static_cast<std::size_t>(example.mel.frames);
  for (std::size_t frame = 0; frame < frames; ++frame) {
    const int state = path[frame * path.size() / frames];
    example.spoken_tokens.push_back(state / kStates);
    if (with_states) example.phone_states.push_back(column_of(sound_of(example.tokens, state, true)));
  }
  if (with_states) example.classifier = discriminant_;
}

}  // namespace tacodca::data
