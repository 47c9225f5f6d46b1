// Text to WAV: speak MODEL TEXT OUT.wav

#include <tacodca/synth.h>

#include <fstream>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("usage: speak MODEL TEXT OUT.wav");
  const tacodca::synth::Synthesizer synthesizer(argv[1]);
  const tacodca::synth::Spoken spoken = synthesizer.speak(argv[2]);
  if (!spoken.stopped()) std::cerr << "the voice did not stop by itself\n";

  std::ofstream file(argv[3], std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file << tacodca::audio::encode_wav(spoken.wave(/*threads=*/1)) << std::flush;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
