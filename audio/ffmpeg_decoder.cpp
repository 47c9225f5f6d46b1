#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <stdexcept>

#include "audio/container.h"
#include "audio/decoder.h"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
}

namespace tacodca::audio {
namespace {

/// Playlists and the other formats that name further files are left out.
constexpr const char* kContainers =
    "aac,ac3,aiff,amr,ape,asf,avi,caf,eac3,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav,wv";

/// FFmpeg's functions. Linking them would load dozens of video codecs at every start.
struct Ffmpeg {
  void* library = load();

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name, not an expression.
#define TACODCA_LOADED(name) decltype(&::name) name = reinterpret_cast<decltype(&::name)>(find(#name))
  TACODCA_LOADED(av_find_best_stream);
  TACODCA_LOADED(av_find_input_format);
  TACODCA_LOADED(av_frame_alloc);
  TACODCA_LOADED(av_frame_free);
  TACODCA_LOADED(av_free);
  TACODCA_LOADED(av_get_packed_sample_fmt);
  TACODCA_LOADED(av_log_set_level);
  TACODCA_LOADED(av_malloc);
  TACODCA_LOADED(av_packet_alloc);
  TACODCA_LOADED(av_packet_free);
  TACODCA_LOADED(av_packet_unref);
  TACODCA_LOADED(av_read_frame);
  TACODCA_LOADED(av_strdup);
  TACODCA_LOADED(avcodec_alloc_context3);
  TACODCA_LOADED(avcodec_find_decoder);
  TACODCA_LOADED(avcodec_free_context);
  TACODCA_LOADED(avcodec_open2);
  TACODCA_LOADED(avcodec_parameters_to_context);
  TACODCA_LOADED(avcodec_receive_frame);
  TACODCA_LOADED(avcodec_send_packet);
  TACODCA_LOADED(avformat_alloc_context);
  TACODCA_LOADED(avformat_close_input);
  TACODCA_LOADED(avformat_find_stream_info);
  TACODCA_LOADED(avformat_open_input);
  TACODCA_LOADED(avio_alloc_context);
  TACODCA_LOADED(avio_context_free);
#undef TACODCA_LOADED

  Ffmpeg() { av_log_set_level(AV_LOG_QUIET); }

  static void* load() {
    const std::string name = "avformat.so." + std::to_string(LIBAVFORMAT_VERSION_MAJOR);
    for (const char* prefix : {"libtacodca-", "lib"}) {  // The Python wheel has its own copy.
      if (void* found = dlopen((prefix + name).c_str(), RTLD_LAZY | RTLD_LOCAL)) return found;
    }
    throw std::runtime_error(dlerror());
  }

  void* find(const char* name) const {
    void* function = dlsym(library, name);
    if (function == nullptr) throw std::runtime_error(dlerror());
    return function;
  }
};

const Ffmpeg& ffmpeg() {
  static const Ffmpeg loaded;
  return loaded;
}

int channels_of(const AVFrame& frame) {
#if LIBAVUTIL_VERSION_INT < AV_VERSION_INT(57, 28, 100)  // Ubuntu 22.04 has FFmpeg 4.4.
  return frame.channels;
#else
  return frame.ch_layout.nb_channels;
#endif
}

template <class Sample>
void append_frame(const AVFrame& frame, bool is_planar, float zero, float scale, std::vector<float>& block) {
  const int width = channels_of(frame);
  for (int index = 0; index < frame.nb_samples; ++index) {
    for (int channel = 0; channel < width; ++channel) {
      const auto* samples = reinterpret_cast<const Sample*>(frame.extended_data[is_planar ? channel : 0]);
      block.push_back((static_cast<float>(samples[is_planar ? index : index * width + channel]) - zero) /
                      scale);
    }
  }
}

class FfmpegDecoder : public Decoder {
 public:
  explicit FfmpegDecoder(std::string_view bytes) : cursor_{bytes} {}
  FfmpegDecoder(const FfmpegDecoder&) = delete;
  FfmpegDecoder& operator=(const FfmpegDecoder&) = delete;
  ~FfmpegDecoder() override {
    av_.av_frame_free(&frame_);
    av_.av_packet_free(&packet_);
    av_.avcodec_free_context(&codec_);
    av_.avformat_close_input(&file_);
    if (input_ != nullptr) av_.av_free(input_->buffer);
    av_.avio_context_free(&input_);
  }

  bool open(std::string& reason) {
    if (!open_container()) return false;
    track_ = av_.av_find_best_stream(file_, AVMEDIA_TYPE_AUDIO, -1, -1, nullptr, 0);
    const AVCodec* codec =
        track_ < 0 ? nullptr : av_.avcodec_find_decoder(file_->streams[track_]->codecpar->codec_id);
    if (codec == nullptr) {
      reason = track_ < 0 ? "it has no sound track" : "its codec is unknown";
      return false;
    }
    codec_ = av_.avcodec_alloc_context3(codec);
    if (av_.avcodec_parameters_to_context(codec_, file_->streams[track_]->codecpar) < 0) return false;
    codec_->pkt_timebase = file_->streams[track_]->time_base;
    // The first frame tells the format: the header of HE-AAC, for one, gives half of the rate.
    if (av_.avcodec_open2(codec_, codec, nullptr) < 0 || !decode_frame()) return false;
    sample_rate = frame_->sample_rate;
    channels = channels_of(*frame_);
    return true;
  }

  void read(std::vector<float>& block) override {
    block.clear();
    for (; has_frame_ && std::ssize(block) < kMaxBlockSamples; decode_frame()) {
      if (frame_->sample_rate != sample_rate || channels_of(*frame_) != channels) {
        if (!block.empty()) return;
        sample_rate = frame_->sample_rate;
        channels = channels_of(*frame_);
      }
      const AVSampleFormat type = av_.av_get_packed_sample_fmt(static_cast<AVSampleFormat>(frame_->format));
      const bool is_planar = type != frame_->format;
      if (type == AV_SAMPLE_FMT_U8) append_frame<std::uint8_t>(*frame_, is_planar, 128, 128, block);
      if (type == AV_SAMPLE_FMT_S16) append_frame<std::int16_t>(*frame_, is_planar, 0, 0x1p15F, block);
      if (type == AV_SAMPLE_FMT_S32) append_frame<std::int32_t>(*frame_, is_planar, 0, 0x1p31F, block);
      if (type == AV_SAMPLE_FMT_S64) append_frame<std::int64_t>(*frame_, is_planar, 0, 0x1p63F, block);
      if (type == AV_SAMPLE_FMT_FLT) append_frame<float>(*frame_, is_planar, 0, 1, block);
      if (type == AV_SAMPLE_FMT_DBL) append_frame<double>(*frame_, is_planar, 0, 1, block);
      decoded_seconds_ += static_cast<double>(frame_->nb_samples) / sample_rate;
    }
  }

  /// A demuxer skips damage and takes a cut for the end, so the times of the packets have to tell.
  bool was_whole() const override {
    constexpr double kSlackSeconds = 0.25;
    constexpr double kClockDrift = 0.002;
    const bool states_its_length =
        file_->duration > 0 && file_->duration_estimation_method != AVFMT_DURATION_FROM_BITRATE;
    const double stated = states_its_length ? static_cast<double>(file_->duration) / AV_TIME_BASE : 0;
    // The length of the last packet may be missing, or too great.
    const double reached = std::max(all_.end, std::max(sound_.first, 0.0) + decoded_seconds_);
    const bool has_gaps = (sound_.last - sound_.first) * (1 - kClockDrift) > decoded_seconds_ + kSlackSeconds;
    return !is_damaged_ && !has_gaps && stated < reached + kSlackSeconds;
  }

 private:
  struct TimeSpan {
    double first = HUGE_VAL;
    double last = 0;  ///< Where the last packet starts.
    double end = 0;

    void add(const AVPacket& packet, AVRational time_base) {
      if (packet.pts == AV_NOPTS_VALUE || (packet.flags & AV_PKT_FLAG_DISCARD) != 0) return;
      const double start = static_cast<double>(packet.pts) * av_q2d(time_base);
      first = std::min(first, start);
      last = std::max(last, start);
      end = std::max(end, start + static_cast<double>(packet.duration) * av_q2d(time_base));
    }
  };

  bool open_container() {
    constexpr int kBufferBytes = 1 << 15;
    const auto read_bytes = [](void* cursor, std::uint8_t* out, int count) {
      count = static_cast<int>(static_cast<ByteCursor*>(cursor)->read(out, count));
      return count > 0 ? count : AVERROR_EOF;
    };
    const auto seek = [](void* pointer, std::int64_t offset, int whence) -> std::int64_t {
      auto* cursor = static_cast<ByteCursor*>(pointer);
      return (whence & AVSEEK_SIZE) != 0 ? std::ssize(cursor->bytes)
                                         : cursor->seek(offset, whence & ~AVSEEK_FORCE);
    };
    input_ = av_.avio_alloc_context(static_cast<unsigned char*>(av_.av_malloc(kBufferBytes)), kBufferBytes, 0,
                                    &cursor_, read_bytes, nullptr, seek);
    file_ = av_.avformat_alloc_context();
    if (input_ == nullptr || file_ == nullptr || packet_ == nullptr || frame_ == nullptr)
      throw std::bad_alloc();
    file_->pb = input_;
    file_->format_whitelist = av_.av_strdup(kContainers);
    file_->protocol_whitelist = av_.av_strdup("none");
    // A short MP3 has too few frames to be recognised.
    auto* format = is_mp3(cursor_.bytes) ? av_.av_find_input_format("mp3") : nullptr;
    return av_.avformat_open_input(&file_, "", format, nullptr) >= 0 &&
           av_.avformat_find_stream_info(file_, nullptr) >= 0;
  }

  bool decode_frame() {
    for (int status = 0; (status = av_.avcodec_receive_frame(codec_, frame_)) != 0;) {
      if (status == AVERROR(EAGAIN) && !has_ended_) {
        send_packet();
        continue;
      }
      if (status != AVERROR_EOF) note_failure();
      if (status == AVERROR_EOF || has_ended_) return has_frame_ = false;
    }
    is_damaged_ |= junk_bytes_ > 0 && decoded_seconds_ > 0;
    junk_bytes_ = 0;
    return has_frame_ = frame_->sample_rate > 0 && channels_of(*frame_) > 0;
  }

  void send_packet() {
    int status = 0;
    do {
      av_.av_packet_unref(packet_);
      status = av_.av_read_frame(file_, packet_);
      if (status >= 0) all_.add(*packet_, file_->streams[packet_->stream_index]->time_base);
    } while (status >= 0 && packet_->stream_index != track_);
    has_ended_ = status < 0;
    is_damaged_ |= has_ended_ && status != AVERROR_EOF;
    if (!has_ended_) sound_.add(*packet_, codec_->pkt_timebase);
    if (av_.avcodec_send_packet(codec_, has_ended_ ? nullptr : packet_) < 0) note_failure();
  }

  /// An MP3 has no container, so padding or part of a frame may come before its sound and after it.
  void note_failure() {
    constexpr std::ptrdiff_t kMaxJunkBytes = 4096;
    junk_bytes_ += 1 + std::ranges::count_if(std::span(packet_->data, packet_->size),
                                             [](std::uint8_t byte) { return byte != 0; });
    is_damaged_ |= codec_->codec_id != AV_CODEC_ID_MP3 || junk_bytes_ > kMaxJunkBytes;
  }

  const Ffmpeg& av_ = ffmpeg();
  ByteCursor cursor_;
  AVIOContext* input_ = nullptr;
  AVFormatContext* file_ = nullptr;
  AVCodecContext* codec_ = nullptr;
  AVPacket* packet_ = av_.av_packet_alloc();
  AVFrame* frame_ = av_.av_frame_alloc();
  int track_ = -1;
  bool has_frame_ = false;
  bool has_ended_ = false;
  bool is_damaged_ = false;
  std::ptrdiff_t junk_bytes_ = 0;  // Since the last good frame.
  TimeSpan all_;                   // The packets of every track.
  TimeSpan sound_;                 // The packets of the track that is decoded.
  double decoded_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Decoder> open_with_ffmpeg(std::string_view bytes, std::string& reason) try {
  auto decoder = std::make_unique<FfmpegDecoder>(bytes);
  return decoder->open(reason) ? std::move(decoder) : nullptr;
} catch (const std::runtime_error& error) {
  reason = std::string("FFmpeg cannot be loaded: ") + error.what();
  return nullptr;
}

}  // namespace tacodca::audio
