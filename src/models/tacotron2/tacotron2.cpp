#include "models/tacotron2/tacotron2.h"

namespace tacodca::model {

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
      decoder_(parameters_, "", architecture.settings, architecture.settings.encoder_dim, architecture.bands,
               architecture.max_r),
      mel_mean_(parameters_.statistic("mel.mean", at::zeros({architecture.bands}))),
      mel_deviation_(parameters_.statistic("mel.deviation", at::ones({architecture.bands}))) {
  const config::ModelSettings& settings = architecture.settings;
  if (settings.postnet_layers > 0)
    postnet_ = layers_of(settings).postnet(parameters_, settings, architecture.bands);
  if (architecture.ddc_r > 0) {
    coarse_decoder_.emplace(parameters_, "coarse_decoder.", settings, settings.encoder_dim,
                            architecture.bands, architecture.ddc_r);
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
  Tensor values = encoder_(ops::upload(tokens, device()), text, pass, speakers);
  return {std::move(text), std::move(values)};
}

Tensor Tacotron2::postnet(const Tensor& frames, const ops::Ragged& speech, const ops::Pass& pass) const {
  return postnet_.correction ? frames + postnet_.correction(frames, speech, pass) : frames;
}

Prediction Tacotron2::teacher_force(data::Batch batch, int r, const ops::Pass& pass) const {
  ops::Ragged speech;
  const Tensor mels = ops::empty_for_upload({data::frame_count(batch), architecture_.bands}, device());
  for (const data::Example& example : batch) {
    TORCH_CHECK(example.mel.bands == architecture_.bands, example.id, " has ", example.mel.bands,
                " mel bands, and the model ", architecture_.bands);
    std::ranges::copy(example.mel.values, mels.data_ptr<float>() + speech.rows() * architecture_.bands);
    speech.append(example.mel.frames);
  }
  const Tensor targets = ops::upload(mels, device()).sub_(mel_mean_).div_(mel_deviation_);

  EncodedText encoded = encode(batch, pass);
  Decoded decoded = decoder_.teacher_force(encoded.values, encoded.text, targets, speech, r, pass, batch);
  Tensor after_postnet = postnet(decoded.frames, speech, pass);
  std::optional<Decoded> coarse;
  if (coarse_decoder_ && pass.training) {
    coarse = coarse_decoder_->teacher_force(encoded.values.detach(), encoded.text, targets, speech,
                                            architecture_.ddc_r, pass);
  }
  return {std::move(encoded), std::move(speech),        targets,
          std::move(decoded), std::move(after_postnet), std::move(coarse)};
}

void Tacotron2::set_mel_statistics(const std::vector<float>& mean, const std::vector<float>& deviation) {
  mel_mean_.copy_(at::tensor(mean));
  mel_deviation_.copy_(at::tensor(deviation));
}

audio::Spectrogram Tacotron2::to_spectrogram(const Tensor& normalised_frames) const {
  const Tensor frames = denormalise(normalised_frames.to(device())).cpu().contiguous();
  audio::Spectrogram mel(static_cast<int>(frames.size(0)), architecture_.bands);
  std::copy_n(frames.const_data_ptr<float>(), mel.values.size(), mel.values.begin());
  return mel;
}

}  // namespace tacodca::model
