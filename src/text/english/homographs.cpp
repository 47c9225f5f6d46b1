// A tagger estimates the parts of speech around the word, and a linear classifier weighs those and the nearby
// words. scripts/english/homographs.py makes the same features.

#include "text/english/homographs.h"

#include <algorithm>
#include <cmath>

#include "text/english/network.h"
#include "text/unicode.h"

namespace tacodca::text::english {
namespace {

using Features = std::vector<std::pair<std::string, float>>;

/// The tokens around a homograph, by their offset from it.
struct Neighbours {
  std::span<const std::u32string> tokens;
  std::ptrdiff_t place = 0;

  std::u32string_view written(int offset) const {
    const std::ptrdiff_t index = place + offset;
    return index >= 0 && index < std::ssize(tokens) ? tokens[index] : std::u32string_view();
  }
  std::string word(int offset) const { return to_utf8(lowercase(written(offset))); }
  std::string ending(int offset, std::size_t letters) const {
    const std::u32string_view whole = written(offset);
    return to_utf8(lowercase(whole.substr(whole.size() - std::min(letters, whole.size()))));
  }
  std::string shape(int offset) const {
    const char32_t first = at(written(offset), 0);
    const char32_t before = at(written(offset - 1), 0);
    if (!is_upper(first)) return is_letter(first) ? "lower" : "sign";
    return is_letter(before) || before == ',' ? "title" : "first";
  }
};

std::vector<float> tag_scores(const Network& tagger, const Neighbours& near, int centre) {
  std::vector<float> input;
  for (int offset = centre - 4; offset < centre + 4; ++offset) {
    tagger.embed("w " + near.word(offset), input);
    tagger.embed("3 " + near.ending(offset, 3), input);
    tagger.embed(near.shape(offset) + ' ' + near.ending(offset, 1), input);
  }
  return tagger.classify(std::move(input));
}

Features features_of(const Neighbours& near) {
  constexpr int kTopicReach = 12;
  static const Network kTagger(tagger_bytes());
  const std::string own = near.word(0) + ": ";
  Features features;
  const auto add_shared_and_own = [&](const std::string& name, float value) {
    features.emplace_back(name, value);
    features.emplace_back(own + name, value);
  };
  const std::vector<float> before = tag_scores(kTagger, near, -1);
  const std::vector<float> here = tag_scores(kTagger, near, 0);
  const std::vector<float> after = tag_scores(kTagger, near, 1);
  for (std::size_t index = 0; index < here.size(); ++index) {
    const std::string tag(kTagger.labels()[index]);
    features.emplace_back("log " + tag, std::max(here[index], -8.0F) / 4);
    add_shared_and_own("is " + tag, std::exp(here[index]));
    features.emplace_back("after " + tag, std::exp(before[index]));
    features.emplace_back("before " + tag, std::exp(after[index]));
  }
  for (const std::string& name :
       {std::string("bias"), "< " + near.word(-1), "> " + near.word(1), "<< " + near.word(-2),
        "< " + near.word(-2) + ' ' + near.word(-1), "> " + near.word(1) + ' ' + near.word(2),
        "shape-1 " + near.shape(-1), "shape0 " + near.shape(0), "shape1 " + near.shape(1)}) {
    add_shared_and_own(name, 1);
  }
  for (int offset = -kTopicReach; offset <= kTopicReach; ++offset) {
    if (offset == 0 || near.written(offset).size() <= 2) continue;
    Features::value_type topic(own + "near " + to_utf8(lowercase(near.written(offset).substr(0, 5))), 0.5F);
    if (std::ranges::count(features, topic) == 0) features.push_back(std::move(topic));
  }
  return features;
}

}  // namespace

char choose_reading(std::span<const std::u32string> tokens, std::ptrdiff_t place, const Entry& entry) {
  static const Network kWeights(homograph_bytes());  // Each feature's embedding is its one weight.
  const Features features = features_of({tokens, place});
  std::pair<float, char> best{0, 0};
  for (const auto& other : entry.others) {
    std::vector<float> weights;
    float score = 0;
    for (const auto& [name, value] : features) {
      kWeights.embed(std::string{other.first, ' '} + name, weights);
      score += value * weights.back();
    }
    best = std::max(best, {score, other.first});
  }
  return best.second;
}

}  // namespace tacodca::text::english
