#include "synth/arrays.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <system_error>

#include "audio/pitch.h"
#include "io/error.h"
#include "io/file.h"
#include "io/npy.h"

namespace tacodca::synth {
namespace {

std::string_view bytes_of(std::span<const float> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

std::vector<float> band_of(const audio::Spectrogram& mel, int band, int frames) {
  std::vector<float> row(frames);
  for (int frame = 0; frame < frames; ++frame) row[frame] = mel.frame(frame)[band];
  return row;
}

void require_temporary_file(bool works) {
  if (!works) throw std::system_error(errno, std::generic_category(), "cannot hold the mel in /tmp");
}

}  // namespace

void MelWriter::add(const audio::Spectrogram& more) {
  held_.append(more);
  int first = 0;
  for (; first + kBlockFrames <= held_.frames; first += kBlockFrames, ++block_count_) {
    if (!blocks_) blocks_.reset(std::tmpfile());
    const audio::Spectrogram block = held_.slice(first, first + kBlockFrames);
    for (int band = 0; band < block.bands; ++band) {
      require_temporary_file(blocks_ && std::fwrite(band_of(block, band, kBlockFrames).data(), sizeof(float),
                                                    kBlockFrames, blocks_.get()) == kBlockFrames);
    }
  }
  if (first > 0) held_ = held_.slice(first, held_.frames);
}

void MelWriter::write(const std::filesystem::path& path) {
  io::stream_file_atomically(path, [&](const io::ByteSink& append) {
    std::string bytes = io::npy_header({held_.bands, block_count_ * kBlockFrames + held_.frames});
    std::vector<float> row(kBlockFrames);
    for (int band = 0; band < held_.bands; ++band) {
      for (std::int64_t block = 0; block < block_count_; ++block) {
        const std::int64_t offset = (block * held_.bands + band) * std::ssize(bytes_of(row));
        require_temporary_file(std::fseek(blocks_.get(), offset, SEEK_SET) == 0 &&
                               std::fread(row.data(), sizeof(float), row.size(), blocks_.get()) ==
                                   row.size());
        append(std::exchange(bytes, {}).append(bytes_of(row)));
      }
      bytes += bytes_of(band_of(held_, band, held_.frames));
    }
    append(bytes);
  });
}

void write_mel(const std::filesystem::path& path, const audio::Spectrogram& mel) {
  MelWriter writer;
  writer.add(mel);
  writer.write(path);
}

void AttentionWriter::add(const SpokenSentence& sentence) {
  for (const auto& [step, token, value] : sentence.attention)
    weights_.push_back({steps_ + step, tokens_ + token, value});
  steps_ += static_cast<int>(sentence.stop_probabilities.size());
  tokens_ += static_cast<int>(sentence.tokens.size());
  if (std::int64_t{steps_} * tokens_ <= std::int64_t{1} << 29) return;
  throw io::InputError(path_,
                       "the attention of this text would pass 2 GiB; speak it in parts, as with --each-line");
}

void AttentionWriter::write() const {
  constexpr std::size_t kBytesAtOnce = 1 << 20;
  io::stream_file_atomically(path_, [&](const io::ByteSink& append) {
    std::string bytes = io::npy_header({steps_, tokens_});
    auto weight = weights_.begin();
    for (int step = 0; step < steps_; ++step) {
      std::vector<float> row(tokens_);
      for (; weight != weights_.end() && weight->step == step; ++weight) row[weight->token] = weight->value;
      bytes += bytes_of(row);
      if (bytes.size() <= kBytesAtOnce) continue;
      append(bytes);
      bytes.clear();
    }
    append(bytes);
  });
}

std::vector<float> pitch_of_frames(audio::Wave wave, int frames, const audio::MelSettings& settings) {
  const audio::PitchTrack track = audio::track_pitch(std::move(wave));
  std::vector<float> hz(frames);
  for (int frame = 0; frame < frames; ++frame) {
    const double seconds = (frame + (settings.centered ? 0 : 0.5)) / settings.frames_per_second();
    if (track.voiced_at(seconds)) hz[frame] = track.hz_at(seconds);
  }
  return hz;
}

void write_mel_settings(const std::filesystem::path& path, const audio::MelSettings& settings, int r) {
  const nlohmann::ordered_json json{{"version", 1},
                                    {"sample_rate", settings.sample_rate},
                                    {"fft_size", settings.fft_size},
                                    {"window_size", settings.window_size},
                                    {"hop_size", settings.hop_size},
                                    {"bands", settings.bands},
                                    {"min_hz", settings.min_hz},
                                    {"max_hz", settings.max_hz},
                                    {"centered", settings.centered},
                                    {"log10", settings.log10},
                                    {"log_floor", settings.log_floor},
                                    {"window", "hann"},
                                    {"spectrum", "magnitude"},
                                    {"mel_scale", "slaney"},
                                    {"r", r}};
  io::write_file_atomically(path, json.dump(1) + '\n');
}

}  // namespace tacodca::synth
