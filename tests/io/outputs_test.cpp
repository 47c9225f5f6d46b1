#include "io/outputs.h"

#include <gtest/gtest.h>

#include <csignal>
#include <map>

#include "io/file.h"
#include "io/partial_files.h"
#include "tests/support/error_of.h"
#include "tests/support/temp_dir.h"

namespace tacodca::io {
namespace {

using namespace tacodca::testing;
namespace fs = std::filesystem;
using Tree = std::map<std::string, std::string>;

/// Hidden entries too. A folder reads as "/".
Tree tree_of(const TempDir& dir) {
  Tree tree;
  for (const fs::path& entry : fs::recursive_directory_iterator(dir.path()))
    tree[entry.lexically_relative(dir.path())] = fs::is_directory(entry) ? "/" : dir.read(entry);
  return tree;
}

std::string refusal_to_write(const fs::path& file, std::string_view extensions = ".wav") {
  return error_of([&] { Outputs().writes(file, extensions); });
}

TEST(Outputs, EveryNameOfAnInputOrOfAnotherOutputIsRefused) {
  const TempDir dir;
  const fs::path clip = dir.write("in/clip.wav", "sound");
  fs::create_symlink("in/clip.wav", dir / "soft.wav");
  fs::create_hard_link(clip, dir / "hard.wav");
  fs::create_directory_symlink("in", dir / "via");
  for (const char* name : {"in/clip.wav", "in/./clip.wav", "in//clip.wav", "absent/../in/clip.wav",
                           "soft.wav", "absent/../soft.wav", "hard.wav", "via/clip.wav"}) {
    Outputs read_first;
    read_first.reads(clip);
    EXPECT_TRUE(contains(error_of([&] { read_first.writes(dir / name, ".wav"); }), "is an input")) << name;
    Outputs written_first;
    written_first.writes(dir / name, ".wav");
    EXPECT_TRUE(contains(error_of([&] { written_first.writes(clip, ".wav"); }), "the output")) << name;
    written_first.begin();
    EXPECT_TRUE(contains(error_of([&] { read_file(clip, 100); }), "is an input")) << name;
  }
}

TEST(Outputs, NewOutputsMayNotShareAPlaceButDevicesMay) {
  const TempDir dir;
  fs::create_symlink("new", dir / "dangling");
  Outputs outputs;
  outputs.writes(dir / "new", ".wav");
  outputs.writes_folder(dir / "mels", {"*.wav"}, false);
  for (const char* name : {"new", "dangling", "new/below", "mels", "mels/a.wav"})
    EXPECT_TRUE(contains(error_of([&] { outputs.writes(dir / name, ".wav"); }), "the output")) << name;
  for (const fs::path& name : {dir / "mels/other", fs::path("/dev/null"), fs::path("/dev/null")})
    EXPECT_EQ(error_of([&] { outputs.writes(name, ".wav"); }), "no error") << name;
}

TEST(Outputs, OnlyTheExtensionOfAnotherFormatIsRefused) {
  const TempDir dir;
  for (const char* name : {"a.m4b", "a.M4A", "a.aac", "a.npy", "a.txt"})
    EXPECT_TRUE(contains(refusal_to_write(dir / name), "end its name with .wav")) << name;
  for (const char* name : {"a.wav", "a.WAV", "a", "take.2", "a.tmp"})
    EXPECT_EQ(refusal_to_write(dir / name), "no error") << name;
}

TEST(Outputs, ARunKeepsItsOwnFilesWhetherOrNotTheyExistYet) {
  const TempDir dir;
  dir.write("run/run.json", "{}");
  for (const char* name :
       {"best.safetensors", "metrics.jsonl", "recipe.toml", "checkpoints/step-000000001.safetensors",
        "vocoder/best.safetensors", "vocoder/source.safetensors", "recordings/a.wav"}) {
    EXPECT_TRUE(contains(refusal_to_write(dir / "run" / name), "a run keeps")) << name;
    EXPECT_EQ(refusal_to_write(dir / "other" / name, ".safetensors .jsonl .toml .wav"), "no error") << name;
  }
  for (const char* name : {"hello.wav", "samples/mine.wav"})
    EXPECT_EQ(refusal_to_write(dir / "run" / name), "no error");
}

class DeclaredOutputs : public ::testing::Test {
 protected:
  void SetUp() override {
    for (const char* name : {"a.srt", "mels/1.npy", "mels/2.npy", "mels/notes.txt"}) dir.write(name, "old");
    before = tree_of(dir);
  }

  void write_all(Outputs& outputs) const {
    outputs.writes(dir / "a.srt", ".srt");
    outputs.writes_folder(dir / "mels", {"*.npy"}, /*replace=*/true);
    outputs.writes_folder(dir / "corpus/", {"wavs"}, /*replace=*/false);
    outputs.writes(dir / "z.wav", ".wav");
    outputs.begin();
    for (const char* name : {"a.srt", "mels/1.npy", "corpus/wavs/1.wav", "z.wav"})
      write_file_atomically(dir / name, "new");
  }

  TempDir dir;
  Tree before;
};

TEST_F(DeclaredOutputs, AppearTogetherAndLeaveNoStaleFile) {
  Outputs outputs;
  write_all(outputs);
  EXPECT_EQ(dir.read("a.srt") + dir.read("mels/1.npy"), "oldold");
  outputs.commit();
  EXPECT_EQ(tree_of(dir), (Tree{{"a.srt", "new"},
                                {"corpus", "/"},
                                {"corpus/wavs", "/"},
                                {"corpus/wavs/1.wav", "new"},
                                {"mels", "/"},
                                {"mels/1.npy", "new"},
                                {"mels/notes.txt", "old"},
                                {"z.wav", "new"}}));
}

TEST_F(DeclaredOutputs, LeaveNothingWithoutACommit) {
  {
    Outputs outputs;
    write_all(outputs);
  }
  EXPECT_EQ(tree_of(dir), before);
}

TEST_F(DeclaredOutputs, LeaveNothingAfterASignal) {
  const auto interrupted = [&] {
    Outputs outputs;
    remove_partial_files_on_signals();
    write_all(outputs);
    std::raise(SIGTERM);
  };
  EXPECT_EXIT(interrupted(), ::testing::KilledBySignal(SIGTERM), "");
  EXPECT_EQ(tree_of(dir), before);
}

TEST_F(DeclaredOutputs, AreTakenBackIfTheLastCannotBePutInPlace) {
  {
    Outputs outputs;
    write_all(outputs);
    fs::remove(dir / "mels/2.npy");
    EXPECT_THROW(outputs.commit(), std::runtime_error);
  }
  before.erase("mels/2.npy");
  EXPECT_EQ(tree_of(dir), before);
}

TEST_F(DeclaredOutputs, AFolderWithEarlierOutputsIsRefusedUnlessAsked) {
  EXPECT_TRUE(contains(error_of([&] { Outputs().writes_folder(dir / "mels", {"*.npy"}, false); }),
                       "already holds 1.npy and 1 more like it"));
  Outputs outputs;
  outputs.reads(dir / "mels/2.npy");
  EXPECT_TRUE(
      contains(error_of([&] { outputs.writes_folder(dir / "mels", {"*.npy"}, true); }), "is an input"));
}

}  // namespace
}  // namespace tacodca::io
