#include "audio/encoder.h"

#include <fmt/format.h>
#include <sndfile.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "audio/resample.h"
#include "audio/wave.h"

namespace tacodca::audio {

class Encoder::Codec {
 public:
  Codec(Append append, Overwrite overwrite) : append_(std::move(append)), overwrite_(std::move(overwrite)) {}
  virtual ~Codec() = default;
  virtual void write(std::span<const float> samples) = 0;
  virtual void finish() = 0;

 protected:
  Append append_;
  Overwrite overwrite_;
};

namespace {

int encoded_rate(Format format, int sample_rate) {
  const auto next_of = [&](std::initializer_list<int> rates) {
    return *std::lower_bound(rates.begin(), rates.end() - 1, sample_rate);
  };
  if (format == Format::Opus) return next_of({8000, 12000, 16000, 24000, 48000});
  if (format == Format::Mp3) return next_of({8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000});
  return sample_rate;
}

int sndfile_format(Format format) {
  if (format == Format::Flac) return SF_FORMAT_FLAC | SF_FORMAT_PCM_16;
  if (format == Format::Mp3) return SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III;
  return SF_FORMAT_OGG | (format == Format::Opus ? SF_FORMAT_OPUS : SF_FORMAT_VORBIS);
}

/// The file that libsndfile believes it writes. It only collects, so that no sink throws through C code.
struct PendingBytes {
  std::size_t delivered = 0;
  std::size_t position = 0;
  std::string appended;
  std::vector<std::pair<std::size_t, std::string>> overwritten;

  std::size_t size() const { return delivered + appended.size(); }

  void write(std::string_view bytes) {
    if (position < delivered) {
      const std::size_t count = std::min(bytes.size(), delivered - position);
      overwritten.emplace_back(position, bytes.substr(0, count));
      bytes.remove_prefix(count);
      position += count;
    }
    if (bytes.empty()) return;
    appended.resize(std::max(appended.size(), position - delivered + bytes.size()));
    bytes.copy(&appended[position - delivered], bytes.size());
    position += bytes.size();
  }

  static PendingBytes& of(void* self) { return *static_cast<PendingBytes*>(self); }

  static SF_VIRTUAL_IO callbacks() {
    return {
        .get_filelen = [](void* self) -> sf_count_t { return of(self).size(); },
        .seek = [](sf_count_t offset, int whence, void* self) -> sf_count_t {
          PendingBytes& file = of(self);
          return file.position = offset + (whence == SEEK_SET   ? 0
                                           : whence == SEEK_CUR ? file.position
                                                                : file.size());
        },
        .read = [](void*, sf_count_t, void*) -> sf_count_t { return 0; },
        .write =
            [](const void* bytes, sf_count_t count, void* self) {
              of(self).write({static_cast<const char*>(bytes), static_cast<std::size_t>(count)});
              return count;
            },
        .tell = [](void* self) -> sf_count_t { return of(self).position; },
    };
  }
};

/// libsndfile's streamed WAV would state a length of zero, which players believe.
class WavCodec : public Encoder::Codec {
 public:
  WavCodec(int sample_rate, Encoder::Append append, Encoder::Overwrite overwrite)
      : Codec(std::move(append), std::move(overwrite)), sample_rate_(sample_rate) {}

  void write(std::span<const float> samples) override {
    if (overwrite_ && written_ + samples.size() > kMaxAudioSamples) {
      throw std::invalid_argument(
          fmt::format("a WAV file holds at most {:.1f} hours at {} Hz; write .flac or .opus instead",
                      kMaxAudioSamples / 3600.0 / sample_rate_, sample_rate_));
    }
    if (samples.empty()) return;
    append_((written_ == 0 ? open_header() : "") + encode_pcm(samples));
    written_ += samples.size();
  }

  void finish() override {
    if (written_ == 0) {
      append_(wav_header(sample_rate_, 0));
    } else if (overwrite_) {
      overwrite_(0, wav_header(sample_rate_, written_));
    }
  }

 private:
  /// Both sizes are all ones, which readers take for "to the end".
  std::string open_header() const {
    std::string header = wav_header(sample_rate_, 0);
    return header.replace(4, 4, 4, '\xFF').replace(header.size() - 4, 4, 4, '\xFF');
  }

  int sample_rate_;
  std::size_t written_ = 0;
};

class SndfileCodec : public Encoder::Codec {
 public:
  SndfileCodec(Format format, int sample_rate, Encoder::Append append, Encoder::Overwrite overwrite)
      : Codec(std::move(append), std::move(overwrite)),
        lossless_(format == Format::Flac),
        resampler_(sample_rate, encoded_rate(format, sample_rate)) {
    SF_INFO info{
        .samplerate = encoded_rate(format, sample_rate), .channels = 1, .format = sndfile_format(format)};
    SF_VIRTUAL_IO callbacks = PendingBytes::callbacks();
    file_.reset(sf_open_virtual(&callbacks, SFM_WRITE, &info, &pending_));
    if (!file_) {
      throw std::invalid_argument(fmt::format("libsndfile cannot write this format at {} Hz ({}); write WAV",
                                              info.samplerate, sf_strerror(nullptr)));
    }
    if (format == Format::Mp3) {
      // At a constant bit rate, players seek exactly, and know a stream's length from its size.
      set(SFC_SET_COMPRESSION_LEVEL, info.samplerate >= 32000 ? 0.77 : 0.63);  // 96, 64 or 32 kbit/s.
      set(SFC_SET_BITRATE_MODE, int{SF_BITRATE_MODE_CONSTANT});
    }
    if (format == Format::Opus && !overwrite_) set(SFC_SET_OGG_PAGE_LATENCY_MS, 100.0);
  }

  void write(std::span<const float> samples) override {
    constexpr std::size_t kBlock = 8192;  // libvorbis puts all that it is given on the stack.
    for (std::size_t first = 0; first < samples.size(); first += kBlock) {
      const auto block = samples.subspan(first, std::min(kBlock, samples.size() - first));
      std::vector<float> clipped(block.size());
      std::ranges::transform(block, clipped.begin(), [](float sample) {
        return std::isfinite(sample) ? std::clamp(sample, -1.0F, 1.0F) : 0;
      });
      encode(resampler_.add(clipped));
      deliver();
    }
  }

  void finish() override {
    encode(resampler_.finish());
    if (!started_) encode(std::array{0.0F});  // The headers come with the first sample.
    if (const int error = sf_close(file_.release()); error != 0) fail(sf_error_number(error));
    deliver();
  }

 private:
  template <class Value>
  void set(int command, Value value) {
    sf_command(file_.get(), command, &value, sizeof value);
  }

  [[noreturn]] static void fail(const char* reason) {
    throw std::runtime_error(fmt::format("cannot encode the sound: {}", reason));
  }

  void encode(std::span<const float> samples) {
    if (samples.empty()) return;
    started_ = true;
    const sf_count_t written =
        lossless_ ? write_as_pcm(samples) : sf_write_float(file_.get(), samples.data(), std::ssize(samples));
    if (written != std::ssize(samples)) fail(sf_strerror(file_.get()));
  }

  /// Rounded as a WAV file's samples are; libsndfile would scale by 32,767.
  sf_count_t write_as_pcm(std::span<const float> samples) {
    return sf_write_short(file_.get(), reinterpret_cast<const short*>(encode_pcm(samples).data()),
                          std::ssize(samples));
  }

  void deliver() {
    for (const auto& [offset, bytes] : std::exchange(pending_.overwritten, {})) {
      if (overwrite_) overwrite_(offset, bytes);
    }
    const std::string bytes = std::exchange(pending_.appended, {});
    pending_.delivered += bytes.size();
    if (!bytes.empty()) append_(bytes);
  }

  bool lossless_;
  bool started_ = false;
  Resampler resampler_;
  PendingBytes pending_;  // Before the file, which writes to it as it closes.
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file_{nullptr, sf_close};
};

}  // namespace

Format format_of(const std::filesystem::path& file) {
  std::string extension = file.extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (extension == ".flac") return Format::Flac;
  if (extension == ".ogg") return Format::Vorbis;
  if (extension == ".opus") return Format::Opus;
  return extension == ".mp3" ? Format::Mp3 : Format::Wav;
}

Encoder::Encoder(Format format, int sample_rate, Append append, Overwrite overwrite) {
  if (format == Format::Wav) {
    codec_ = std::make_unique<WavCodec>(sample_rate, std::move(append), std::move(overwrite));
  } else {
    codec_ = std::make_unique<SndfileCodec>(format, sample_rate, std::move(append), std::move(overwrite));
  }
}

Encoder::~Encoder() = default;

void Encoder::write(std::span<const float> samples) {
  if (!codec_) throw std::logic_error("the encoder has finished");
  codec_->write(samples);
}

void Encoder::finish() {
  if (const std::unique_ptr<Codec> codec = std::move(codec_)) codec->finish();
}

}  // namespace tacodca::audio
