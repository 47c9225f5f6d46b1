#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <random>

#include "io/npy.h"
#include "io/safetensors.h"
#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"

namespace tacodca::io {
namespace {

using namespace tacodca::testing;
using namespace std::string_literals;
using Shape = std::vector<std::int64_t>;

constexpr std::array<float, 6> kFloats{1, 2, 3, 4, 5, 6};
constexpr std::array<std::uint16_t, 3> kHalves{7, 8, 9};
constexpr std::array<std::int64_t, 1> kStep{1234};

std::vector<StoredTensor> sample_tensors() {
  return {{"weight", "F32", {2, 3}, std::as_bytes(std::span(kFloats))},
          {"bias", "BF16", {3}, std::as_bytes(std::span(kHalves))},
          {"step", "I64", {}, std::as_bytes(std::span(kStep))},
          {"none", "F32", {0, 4}, {}}};
}

std::string sample_file() {
  const TempDir dir;
  write_safetensors(dir / "model", sample_tensors(), {{"recipe", "name = \"Żółw\"\n[[[[[[[[[["}});
  return dir.read("model");
}

std::string safetensors_of(const std::string& header, const std::string& data) {
  std::string bytes(8, '\0');
  const std::uint64_t length = header.size();
  std::memcpy(bytes.data(), &length, 8);
  return bytes + header + data;
}

std::string safetensors_refusal(const std::string& bytes) {
  return error_of([&] { SafetensorsFile(bytes, "model"); });
}

const StoredTensor* tensor_named(const SafetensorsFile& file, const std::string& name) {
  const auto found = std::ranges::find(file.tensors(), name, &StoredTensor::name);
  return found == file.tensors().end() ? nullptr : &*found;
}

TEST(Safetensors, TensorsAndMetadataSurvive) {
  const TempDir dir;
  const SafetensorsFile file(dir.write("model", sample_file()));
  EXPECT_EQ(file.metadata().at("recipe"), "name = \"Żółw\"\n[[[[[[[[[[");
  EXPECT_EQ(read_safetensors_metadata(dir / "model"), file.metadata());
  EXPECT_EQ(file.tensors().size(), 4U);
  for (const StoredTensor& expected : sample_tensors()) {
    const StoredTensor* found = tensor_named(file, expected.name);
    ASSERT_NE(found, nullptr);
    EXPECT_EQ(found->dtype, expected.dtype);
    EXPECT_EQ(found->shape, expected.shape);
    EXPECT_TRUE(std::ranges::equal(found->bytes, expected.bytes));
  }
}

TEST(Safetensors, AFileCanBeRewrittenWithItsOldChecksumInTheMetadata) {
  const TempDir dir;
  const SafetensorsFile file = SafetensorsFile(sample_file(), "model");
  auto metadata = file.metadata();
  metadata["folder"] = "caf\xE9";
  write_safetensors(dir / "again", file.tensors(), metadata);
  EXPECT_EQ(SafetensorsFile(dir / "again").metadata().at("folder"), "caf\uFFFD");
}

TEST(Safetensors, AForeignFileLoadsWithoutAChecksumAndComesOutAligned) {
  const std::string header = R"({"a":{"dtype":"U8","shape":[1],"data_offsets":[0,1]},)"
                             R"("b":{"dtype":"F32","shape":[1],"data_offsets":[1,5]}})";
  for (const char* padding : {"", " "}) {
    const auto file = SafetensorsFile(safetensors_of(header + padding, "\x07\0\0\x80\x3F"s), "model");
    const std::byte* bytes = tensor_named(file, "b")->bytes.data();
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(bytes) % alignof(float), 0U);
    float value = 0;
    std::memcpy(&value, bytes, sizeof value);
    EXPECT_EQ(value, 1);
  }
}

TEST(Safetensors, NoFlippedBitGoesUnnoticed) {
  const std::string clean = sample_file();
  const std::size_t key = clean.find("checksum");
  std::mt19937 random(1);
  for (std::size_t offset = 0; offset < clean.size(); ++offset) {
    if (offset >= key && offset < key + 8) continue;  // That leaves an intact file with no checksum.
    std::string bytes = clean;
    bytes[offset] = static_cast<char>(bytes[offset] ^ (1 << random() % 5));
    EXPECT_TRUE(contains(safetensors_refusal(bytes), "model: ")) << offset;
  }
}

TEST(Safetensors, ACutAnywhereIsNoticedEvenFromTheHeaderAlone) {
  const TempDir dir;
  const std::string clean = sample_file();
  for (std::size_t size = 0; size < clean.size(); ++size) {
    EXPECT_TRUE(contains(safetensors_refusal(clean.substr(0, size)), "is damaged"));
    const auto path = dir.write("cut", clean.substr(0, size));
    EXPECT_TRUE(contains(error_of([&] { read_safetensors_metadata(path); }), "is damaged"));
  }
}

TEST(Safetensors, ImpossibleHeadersAreRefusedWithTheirCause) {
  const auto with_entry = [](const std::string& entry) {
    return safetensors_refusal(safetensors_of("{\"a\":" + entry + "}", "1234"));
  };
  EXPECT_TRUE(contains(with_entry("3"), "lacks"));
  EXPECT_TRUE(contains(with_entry(R"({"dtype":"F32","shape":[-1],"data_offsets":[0,4]})"), "lacks"));
  EXPECT_TRUE(contains(with_entry(R"({"dtype":"F33","shape":[1],"data_offsets":[0,4]})"), "cannot be F33"));
  EXPECT_TRUE(contains(with_entry(R"({"dtype":"F32","shape":[4611686018427387905],"data_offsets":[0,4]})"),
                       "cannot be"));
  EXPECT_TRUE(contains(with_entry(R"({"dtype":"F16","shape":[1],"data_offsets":[2,4]})"), "gap"));
  EXPECT_TRUE(contains(with_entry(std::string(100000, '[')), "nests too deeply"));
  EXPECT_TRUE(contains(safetensors_refusal(safetensors_of(R"({"__metadata__":{"a":1}})", "")), "metadata"));
  EXPECT_TRUE(contains(safetensors_refusal("PK\x03\x04 a pickled model"), "PyTorch"));
}

TEST(Safetensors, WritingRefusesTensorsThatCouldNotBeReadBack) {
  const TempDir dir;
  std::vector<StoredTensor> tensors = sample_tensors();
  const auto write = [&] { write_safetensors(dir / "model", tensors, {}); };
  tensors[0].name = "bias";
  EXPECT_TRUE(contains(error_of(write), "named twice"));
  tensors[0] = {"short", "F32", {7}, std::as_bytes(std::span(kFloats))};
  EXPECT_TRUE(contains(error_of(write), "cannot be F32 [7] in 24 bytes"));
  EXPECT_FALSE(std::filesystem::exists(dir / "model"));
}

std::string npy_of(const std::string& dictionary) {
  return "\x93NUMPY\x01\0"s + static_cast<char>(dictionary.size()) + '\0' + dictionary +
         std::string(reinterpret_cast<const char*>(kFloats.data()), sizeof kFloats);
}

TEST(Npy, FilesAreByteForByteWhatNumpyWrites) {
  const TempDir dir;
  write_npy(dir / "mel.npy", kFloats, {2, 3});
  std::string dictionary = "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }";
  dictionary.resize(117, ' ');
  EXPECT_EQ(dir.read("mel.npy"), npy_of(dictionary + "\n"));
}

TEST(Npy, ShapesAreWrittenAsPythonTuples) {
  const TempDir dir;
  write_npy(dir / "a.npy", kFloats, {6});
  EXPECT_TRUE(contains(dir.read("a.npy"), "'shape': (6,), }"));
  write_npy(dir / "a.npy", std::span(kFloats).first(1), {});
  EXPECT_TRUE(contains(dir.read("a.npy"), "'shape': (), }"));
  EXPECT_TRUE(contains(error_of([&] { write_npy(dir / "a.npy", kFloats, {5}); }), "shape (5,)"));
}

}  // namespace
}  // namespace tacodca::io
