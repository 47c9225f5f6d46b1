#include "models/tacotron2/tacotron2.h"

#include "audio/pitch.h"

namespace tacodca::model {
namespace {

/// `mel` for each band, and then the pitch's two if the frames have them.
Tensor frame_statistic(const Architecture& architecture, double mel, double octave, double voicing) {
  const Tensor all =
      at::cat({at::full({architecture.bands}, mel), at::tensor({octave, voicing}, at::kFloat)});
  return all.narrow(0, 0, architecture.frame_width()).clone();
}

}  // namespace

ops::Pass Tacotron2::make_pass(data::Batch batch, bool training, const ops::ExecutionContext& context) const {
  ops::Pass pass{context, training};
  pass.context.device = device();
  for (const data::Example& example : batch) pass.dropout_seeds.push_back(example.dropout_seed);
  return pass;
}

Tacotron2::Tacotron2(const Architecture& architecture, std::uint64_t seed, at::Device device)
    : architecture_(architecture),
      parameters_(seed, device),
      encoder_(parameters_, architecture.settings, architecture.symbols),
      speaker_embedding_(architecture.speakers == 0
                             ? Tensor()
                             : parameters_.uniform("speaker.embedding",
                                                   {architecture.speakers, architecture.settings.encoder_dim},
                                                   0.3)),
      recording_weight_(
          architecture.settings.recording_condition
              ? parameters_.uniform("speaker.recording", {2, architecture.settings.encoder_dim}, 0.15)
              : Tensor()),
      decoder_(parameters_, "", architecture.settings, architecture.settings.encoder_dim,
               architecture.frame_width(), architecture.max_r),
      mel_mean_(
          parameters_.statistic("mel.mean", frame_statistic(architecture, 0, audio::kMiddleOctave, 0.5))),
      mel_deviation_(parameters_.statistic("mel.deviation", frame_statistic(architecture, 1, 0.3, 0.5))) {
  const config::ModelSettings& settings = architecture.settings;
  if (settings.postnet_layers > 0)
    postnet_ = layers_of(settings).postnet(parameters_, settings, architecture.frame_width());
  if (architecture.ddc_r > 0) {
    coarse_decoder_.emplace(parameters_, "coarse_decoder.", settings, settings.encoder_dim,
                            architecture.frame_width(), architecture.ddc_r);
  }
}

EncodedText Tacotron2::encode(data::Batch batch, const ops::Pass& pass) const {
  ops::Ragged text;
  std::vector<std::int64_t> tokens;
  for (const data::Example& example : batch) {
    text.append(std::ssize(example.tokens));
    tokens.insert(tokens.end(), example.tokens.begin(), example.tokens.end());
  }
  Tensor speakers;
  if (speaker_embedding_.defined()) {
    const Tensor all = rehearsed_speakers_.defined() ? at::cat({speaker_embedding_, rehearsed_speakers_})
                                                     : speaker_embedding_;
    speakers = ops::gather_rows(all, text, [&](std::int64_t utterance, std::int64_t) {
      return std::int64_t{batch[utterance].conditioning.speaker};
    });
  }
  if (recording_weight_.defined()) {
    const ops::NoAutocast no_autocast;
    std::vector<float> conditions;
    for (const data::Example& example : batch)
      conditions.insert(conditions.end(),
                        {example.conditioning.recording.narrowness, example.conditioning.recording.noise});
    const Tensor rooms =
        ops::gather_rows(ops::upload(conditions, device()).view({-1, 2}).mm(recording_weight_), text,
                         [](std::int64_t utterance, std::int64_t) { return utterance; });
    speakers = speakers.defined() ? speakers + rooms : rooms;
  }
  Tensor values = encoder_(ops::upload(tokens, device()), text, pass, speakers);
  return {std::move(text), std::move(values)};
}

Tensor Tacotron2::postnet(const Tensor& frames, const ops::Ragged& speech, const ops::Pass& pass) const {
  return postnet_.correction ? frames + postnet_.correction(frames, speech, pass) : frames;
}

Tensor Tacotron2::frames_of(data::Batch batch) const {
  const int bands = architecture_.bands;
  const Tensor mels =
      ops::empty_for_upload({data::frame_count(batch), architecture_.frame_width()}, device());
  float* next = mels.data_ptr<float>();
  for (const data::Example& example : batch) {
    const audio::Spectrogram& mel = example.mel;
    TORCH_CHECK(mel.bands == bands, example.id, " has ", mel.bands, " mel bands, and the model ", bands);
    for (int frame = 0; frame < mel.frames; ++frame) {
      next = std::copy_n(mel.frame(frame), bands, next);
      if (!architecture_.settings.pitch) continue;
      TORCH_CHECK(mel.pitch_at(frame).hz > 0, example.id, " lacks the pitch that the model learns");
      *next++ = std::log2(mel.pitch[frame].hz);
      *next++ = mel.pitch[frame].voicing;
    }
  }
  return ops::upload(mels, device()).sub_(mel_mean_).div_(mel_deviation_);
}

Prediction Tacotron2::teacher_force(data::Batch batch, int r, const ops::Pass& pass) const {
  ops::Ragged speech;
  for (const data::Example& example : batch) speech.append(example.mel.frames);
  const Tensor targets = frames_of(batch);
  EncodedText encoded = encode(batch, pass);
  Decoded decoded = decoder_.teacher_force(encoded.values, encoded.text, targets, speech, r, pass, batch);
  Tensor after_postnet = postnet(decoded.frames, speech, pass);
  std::optional<Decoded> coarse;
  if (coarse_decoder_ && pass.training) {
    coarse = coarse_decoder_->teacher_force(encoded.values.detach(), encoded.text, targets, speech,
                                            architecture_.ddc_r, pass);
  }
  return {std::move(encoded), std::move(speech),  targets, std::move(decoded), std::move(after_postnet),
          std::move(coarse),  architecture_.bands};
}

void Tacotron2::set_mel_statistics(const std::vector<float>& mean, const std::vector<float>& deviation) {
  mel_part(mel_mean_).copy_(at::tensor(mean));
  mel_part(mel_deviation_).copy_(at::tensor(deviation));
}

void Tacotron2::shift_means(const Tensor& bands, double octaves) {
  mel_mean_ += frame_statistic(architecture_, 0, octaves, 0).to(device());
  mel_part(mel_mean_) += bands.to(device());
}

audio::Spectrogram Tacotron2::to_spectrogram(const Tensor& normalised_frames) const {
  const Tensor frames = denormalise(normalised_frames.to(device())).cpu().contiguous();
  audio::Spectrogram mel(static_cast<int>(frames.size(0)), architecture_.bands);
  const float* next = frames.const_data_ptr<float>();
  for (int frame = 0; frame < mel.frames; ++frame, next += frames.size(1)) {
    std::copy_n(next, mel.bands, mel.frame(frame));
    if (!architecture_.settings.pitch) continue;
    const double hz = std::clamp<double>(std::exp2(next[mel.bands]), audio::kMinPitchHz, audio::kMaxPitchHz);
    mel.pitch.push_back({static_cast<float>(hz), std::clamp(next[mel.bands + 1], 0.0F, 1.0F)});
  }
  return mel;
}

}  // namespace tacodca::model
