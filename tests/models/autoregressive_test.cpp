#include "models/tacotron2/autoregressive.h"

#include "tests/support/tensors.h"
#include "tests/support/tiny_voice.h"

namespace tacodca::model {
namespace {

TEST(AutoregressiveDecoder, WithoutPrenetDropoutTheSeedCountsOnlyOnceAttentionStalls) {
  const Voice voice = testing::tiny_voice({"model.prenet_dropout_in_synthesis=false"});
  const at::NoGradGuard no_grad;
  // A text of one token, which attention cannot leave.
  const std::vector<data::Example> batch{{.tokens = {1}, .dropout_seed = 1},
                                         {.tokens = {1}, .dropout_seed = 2}};
  const ops::Pass pass = voice.model.make_pass(batch, /*training=*/false, {});
  const EncodedText encoded = voice.model.encode(batch, pass);
  const PackedDecoder decoder(voice.model.decoder(), 3, pass.context);
  AutoregressiveDecoder run(decoder, AttentionWindow(encoded.values, encoded.text, 256), pass);
  for (int step = 0; step < 20; ++step) {
    const Tensor frames = run.advance().frames;
    EXPECT_EQ(at::allclose(frames[0], frames[1], 0, 1e-7), step < 16) << step;
  }
}

}  // namespace
}  // namespace tacodca::model
