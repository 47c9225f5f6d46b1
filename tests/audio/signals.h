#pragma once

#include <cmath>
#include <initializer_list>
#include <numbers>
#include <random>
#include <span>

#include "audio/wave.h"

/// Made-up sounds. Levels are RMS, in dB relative to full scale.
namespace tacodca::testing {

inline constexpr double kTau = 2 * std::numbers::pi;

inline double level_db(std::span<const float> samples) {
  double energy = 0;
  for (const double sample : samples) energy += sample * sample;
  return 10 * std::log10(energy / static_cast<double>(samples.size()));
}

inline audio::Wave at_level(audio::Wave wave, double db) {
  const auto gain = static_cast<float>(std::pow(10, (db - level_db(wave.samples)) / 20));
  for (float& sample : wave.samples) sample *= gain;
  return wave;
}

/// `value_at` maps seconds to a sample.
template <class Function>
audio::Wave sampled(double seconds, int rate, Function value_at) {
  audio::Wave wave{rate, std::vector<float>(std::lround(seconds * rate))};
  for (std::size_t index = 0; index < wave.samples.size(); ++index) {
    wave.samples[index] = static_cast<float>(value_at(static_cast<double>(index) / rate));
  }
  return wave;
}

inline audio::Wave silence(double seconds, int rate) {
  return sampled(seconds, rate, [](double) { return 0; });
}

inline audio::Wave tone(double hz, double seconds, double db, int rate) {
  const double amplitude = std::numbers::sqrt2 * std::pow(10, db / 20);
  return sampled(seconds, rate, [&](double time) { return amplitude * std::sin(kTau * hz * time); });
}

inline audio::Wave hiss(double seconds, double db, int rate, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal(0, std::pow(10, db / 20));
  return sampled(seconds, rate, [&](double) { return normal(random); });
}

/// Harmonics of a gliding pitch, swelling and fading four times a second.
inline audio::Wave voice(double seconds, double db, int rate) {
  const auto value_at = [](double time) {
    const double turns = 140 * time + 2 * std::sin(kTau * time);
    double sum = 0;
    for (int harmonic = 1; harmonic <= 12; ++harmonic) sum += std::sin(kTau * harmonic * turns) / harmonic;
    return sum * (1 + 0.5 * std::sin(kTau * 4 * time));
  };
  return at_level(sampled(seconds, rate, value_at), db);
}

/// An "s": dense partials from 4.5 to 7.5 kHz.
inline audio::Wave sibilant(double seconds, double db, int rate) {
  const auto value_at = [](double time) {
    double sum = 0;
    for (int partial = 0; partial < 30; ++partial) {
      sum += std::sin(kTau * (4500 + 101 * partial) * time + partial * partial);
    }
    return sum;
  };
  return at_level(sampled(seconds, rate, value_at), db);
}

inline audio::Wave joined(std::initializer_list<audio::Wave> parts) {
  audio::Wave whole{parts.begin()->sample_rate, {}};
  for (const audio::Wave& part : parts) {
    whole.samples.insert(whole.samples.end(), part.samples.begin(), part.samples.end());
  }
  return whole;
}

inline audio::Wave with_hiss(audio::Wave wave, double db, unsigned seed = 1) {
  const audio::Wave noise = hiss(wave.seconds(), db, wave.sample_rate, seed);
  for (std::size_t index = 0; index < wave.samples.size(); ++index)
    wave.samples[index] += noise.samples[index];
  return wave;
}

/// NaN if either has one, and infinity if their sizes differ.
inline double mean_difference(std::span<const float> first, std::span<const float> second) {
  if (first.size() != second.size()) return INFINITY;
  double sum = 0;
  for (std::size_t index = 0; index < first.size(); ++index) sum += std::abs(first[index] - second[index]);
  return first.empty() ? 0 : sum / static_cast<double>(first.size());
}

}  // namespace tacodca::testing
