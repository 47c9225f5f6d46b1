#include "io/safetensors.h"
#include "tests/fuzz/harness.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* input, std::size_t size) {
  using namespace tacodca;
  return fuzz::run(input, size, [](std::string_view bytes) {
    const auto file = io::SafetensorsFile(std::string(bytes), "weights");
    for (const io::StoredTensor& tensor : file.tensors()) {
      // Every byte is read, for the sanitizer.
      const std::vector<std::byte> copy(tensor.bytes.begin(), tensor.bytes.end());
      fuzz::require(copy.size() <= bytes.size() &&
                        (&tensor == file.tensors().data() || (&tensor)[-1].name < tensor.name),
                    "tensors lie in the file, and are sorted by name");
    }
  });
}
