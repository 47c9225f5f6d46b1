#include "record/folder.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "corpus/files.h"
#include "corpus/table.h"
#include "io/error.h"
#include "io/file.h"
#include "io/hash.h"
#include "io/text_file.h"

namespace tacodca::record {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Take, id, text, seconds, faults)

namespace {

constexpr int kFolderVersion = 1;
constexpr const char* kIndexFile = "recording.json";
constexpr const char* kMetadataFile = "metadata.csv";

std::string id_suffix(std::string_view wav, std::string_view text) {
  return '-' + io::to_hex(io::hash_bytes(wav, io::hash_bytes(text))).substr(0, 12);
}

}  // namespace

Folder::Folder(const std::filesystem::path& path) : path_(io::resolved_path(path)) {
  const bool is_ours = corpus::is_file(path_ / kIndexFile);
  if (!is_ours && (corpus::is_file(path_) || !corpus::entries_of(path_).empty()))
    throw io::InputError(path, "this was not made by `tacodca record`; name a new or empty folder");
  io::require_writable(path_ / kIndexFile);
  std::filesystem::create_directories(path_);
  lock_ = serve::Descriptor(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw io::InputError(path, "another `tacodca record` is using this folder; use its page, or stop it");
  is_ours ? load() : save();
  if (!corpus::is_file(path_ / kMetadataFile)) io::write_file_atomically(path_ / kMetadataFile, "");
  kept();  // A row that cannot be read is better reported now than on the page.
}

void Folder::load() {
  const std::filesystem::path file = path_ / kIndexFile;
  try {
    const nlohmann::json index = nlohmann::json::parse(io::read_text_file(file));
    if (index.at("version") != kFolderVersion)
      throw io::InputError(file, "a newer tacodca wrote this; upgrade, or name another folder");
    index.at("script").get_to(script_);
    index.at("consent_time").get_to(consent_time_);
    index.at("takes").get_to(takes_);
  } catch (const nlohmann::json::exception& error) {
    throw io::InputError(file,
                         fmt::format("is damaged ({}); repair it, or name another folder. `tacodca init` can "
                                     "still train on this one",
                                     error.what()));
  }
}

void Folder::save() const {
  const nlohmann::json index{
      {"version", kFolderVersion}, {"consent_time", consent_time_}, {"script", script_}, {"takes", takes_}};
  io::write_file_atomically(path_ / kIndexFile, index.dump(1) + '\n');
}

void Folder::set_script(std::vector<std::string> script) {
  script_ = std::move(script);
  save();
}

void Folder::give_consent() {
  if (!has_consent()) consent_time_ = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  save();
}

const Take* Folder::find_take(std::string_view wav, std::string_view text) const {
  const std::string suffix = id_suffix(wav, text);
  const auto found =
      std::ranges::find_if(takes_, [&](const Take& take) { return take.id.ends_with(suffix); });
  return found == takes_.end() ? nullptr : &*found;
}

std::string Folder::save_sound(std::string_view wav, std::string_view text) const {
  // With the hash in its name, a file that a crash kept out of recording.json is not overwritten either.
  std::string id = fmt::format("take-{:04}{}", takes_.size() + 1, id_suffix(wav, text));
  io::write_file_atomically(audio_of(id), wav);
  return id;
}

void Folder::add(Take take) {
  takes_.push_back(std::move(take));
  try {
    save();
  } catch (const std::exception&) {
    takes_.pop_back();  // The page sends it again.
    throw;
  }
}

std::vector<corpus::Row> Folder::kept() const {
  const std::filesystem::path file = path_ / kMetadataFile;
  const std::string text = io::read_text_file(file);
  std::vector<corpus::Row> rows;
  if (text.empty()) return rows;
  for (const corpus::Record& record : corpus::split_table(text, file).records) {
    if (record.width() != 2 || record.cell(1).find_first_of("|\n") != std::string_view::npos)
      throw io::InputError(file, record.line,
                           "this row is not a take's id, a bar and its text; correct or remove it");
    const std::string id(record.cell(0));
    rows.push_back({.file = file,
                    .line = record.line,
                    .text = std::string(record.cell(1)),
                    .id = id,
                    .audio = audio_of(id)});
  }
  return rows;
}

void Folder::set_kept(const Take& take, bool is_kept) const {
  std::set<std::string> leaving{take.id};
  for (const Take& other : takes_) {
    if (is_kept && other.text == take.text) leaving.insert(other.id);
  }
  std::vector<corpus::Row> rows = kept();
  std::erase_if(rows, [&](const corpus::Row& row) { return leaving.contains(row.id); });
  if (is_kept) rows.push_back({.text = take.text, .id = take.id});
  io::write_file_atomically(path_ / kMetadataFile, metadata_of(rows));
}

std::string metadata_of(const std::vector<corpus::Row>& rows) {
  std::string text;
  for (const corpus::Row& row : rows) text += row.id + '|' + row.text + '\n';
  return text;
}

}  // namespace tacodca::record
