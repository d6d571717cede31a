#include "evidence/log/input.h"

#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "base/error.h"
#include "base/unicode.h"

namespace shakedown::evidence {
namespace {

using namespace std::string_view_literals;

// Small enough that a piece is still in the core's cache when it is scanned.
constexpr size_t kPieceBytes = size_t{128} << 10;
constexpr size_t kHeadBytes = 4096;
constexpr int kMostCompressionLayers = 3;

using Piece = std::array<char, kPieceBytes>;

}  // namespace

// One stage of decoding, which can look at its start before it is read.
class InputStage {
 public:
  explicit InputStage(std::string& problem) : problem_(problem) {}
  virtual ~InputStage() = default;

  std::string_view head() {
    if (held_.empty()) held_ = next();
    if (held_.size() >= kHeadBytes || ended_) return held_;
    gathered_ = std::string(held_);
    held_ = {};
    while (gathered_.size() < kHeadBytes && !ended_) gathered_ += next();
    return held_ = gathered_;
  }

  std::string_view next() {
    if (!held_.empty()) return std::exchange(held_, {});
    if (ended_) return {};
    const std::string_view piece = produce();
    ended_ |= piece.empty();
    return piece;
  }

 protected:
  virtual std::string_view produce() = 0;

  void fail(std::string problem) {
    if (problem_.empty()) problem_ = std::move(problem);
    ended_ = true;
  }

 private:
  std::string& problem_;
  std::string gathered_;
  std::string_view held_;
  bool ended_ = false;
};

namespace {

class FileStage final : public InputStage {
 public:
  FileStage(const fs::path& path, int64_t start, std::string& problem)
      : InputStage(problem),
        fd_(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (!fd_ || (start > 0 && ::lseek(fd_.get(), start, SEEK_SET) < 0)) fail_with_errno();
  }

 private:
  void fail_with_errno() { fail("cannot be read: " + std::generic_category().message(errno)); }

  std::string_view produce() override {
    // A short first read, since most files in a folder are dropped on sight.
    const size_t wanted = std::exchange(first_, false) ? 4 * kHeadBytes : kPieceBytes;
    ssize_t size = 0;
    do {
      size = ::read(fd_.get(), piece_->data(), wanted);
    } while (size < 0 && errno == EINTR);
    if (size < 0) fail_with_errno();
    return {piece_->data(), static_cast<size_t>(std::max<ssize_t>(size, 0))};
  }

  Fd fd_;
  bool first_ = true;
  std::unique_ptr<Piece> piece_ = std::make_unique_for_overwrite<Piece>();
};

class Decompressor : public InputStage {
 public:
  Decompressor(std::unique_ptr<InputStage> source, std::string& problem)
      : InputStage(problem), source_(std::move(source)) {}

 protected:
  struct Progress {
    size_t read = 0;
    size_t written = 0;
    bool between_frames = false;
    bool damaged = false;
  };
  virtual Progress decompress(std::string_view bytes, Piece& out) = 0;

 private:
  std::string_view produce() override {
    while (true) {
      if (pending_.empty()) pending_ = source_->next();
      if (between_frames_ && !pending_.empty()) {
        // Tapes and some uploaders pad with zeros.
        pending_.remove_prefix(std::min(pending_.find_first_not_of('\0'), pending_.size()));
        if (pending_.empty()) continue;
      }
      const bool exhausted = pending_.empty();
      if (exhausted && between_frames_) return {};
      const Progress progress = decompress(pending_, *piece_);
      pending_.remove_prefix(progress.read);
      offset_ += progress.read;
      between_frames_ = progress.between_frames;
      const bool stuck = progress.read == 0 && progress.written == 0 && !between_frames_;
      if (progress.damaged || (stuck && !exhausted)) {
        fail(fmt::format("is damaged near compressed byte {}; what comes before was read", offset_));
      } else if (stuck) {
        fail(fmt::format("is cut off after {} compressed bytes; what comes before was read", offset_));
      } else if (progress.written == 0) {
        continue;
      }
      return {piece_->data(), progress.written};
    }
  }

  std::unique_ptr<InputStage> source_;
  std::string_view pending_;
  size_t offset_ = 0;
  bool between_frames_ = false;
  std::unique_ptr<Piece> piece_ = std::make_unique_for_overwrite<Piece>();
};

class GzipStage final : public Decompressor {
 public:
  using Decompressor::Decompressor;

 private:
  Progress decompress(std::string_view bytes, Piece& out) override {
    if (fresh_) {
      isal_inflate_init(&state_);
      state_.crc_flag = ISAL_GZIP;
    }
    state_.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data()));
    state_.avail_in = bytes.size();
    state_.next_out = reinterpret_cast<uint8_t*>(out.data());
    state_.avail_out = out.size();
    const int status = isal_inflate(&state_);
    fresh_ = state_.block_state == ISAL_BLOCK_FINISH;
    return {bytes.size() - state_.avail_in, out.size() - state_.avail_out, fresh_, status < 0};
  }

  inflate_state state_{};
  bool fresh_ = true;
};

class ZstdStage final : public Decompressor {
 public:
  using Decompressor::Decompressor;

 private:
  Progress decompress(std::string_view bytes, Piece& out) override {
    ZSTD_inBuffer from{bytes.data(), bytes.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const size_t status = ZSTD_decompressStream(context_.get(), &to, &from);
    return {from.pos, to.pos, status == 0, ZSTD_isError(status) != 0};
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class TextStage final : public InputStage {
 public:
  TextStage(std::unique_ptr<InputStage> source, std::string& problem)
      : InputStage(problem), source_(std::move(source)), decoder_(source_->head()) {}

  bool changes_bytes() const { return decoder_.changes_bytes(); }

 private:
  std::string_view produce() override {
    for (std::string_view bytes = source_->next(); !bytes.empty(); bytes = source_->next()) {
      if (const std::string_view text = decoder_.decode(bytes); !text.empty()) return text;
    }
    return {};
  }

  std::unique_ptr<InputStage> source_;
  TextDecoder decoder_;
};

}  // namespace

Input::Input(const fs::path& path, int64_t start) : stage_(std::make_unique<FileStage>(path, start, problem_)) {
  const InputStage* const file = stage_.get();
  for (int layer = 0; layer < kMostCompressionLayers; ++layer) {
    const std::string_view head = stage_->head();
    if (head.starts_with("\x1F\x8B\x08")) {
      stage_ = std::make_unique<GzipStage>(std::move(stage_), problem_);
    } else if (head.starts_with("\x28\xB5\x2F\xFD") || head.starts_with("\x50\x2A\x4D\x18")) {
      stage_ = std::make_unique<ZstdStage>(std::move(stage_), problem_);
    }
  }
  const std::string_view head = stage_->head();
  if (head.starts_with("\xFD\x37zXZ") || head.starts_with("BZh91AY") || head.starts_with("PK\x03\x04"sv)) {
    problem_ = "is an xz, bzip2 or zip file; unpack it first (gzip and zstd are read as they are)";
  }
  const bool packed = stage_.get() != file;
  auto text = std::make_unique<TextStage>(std::move(stage_), problem_);
  is_verbatim_ = !packed && !text->changes_bytes();
  stage_ = std::move(text);
}

Input::~Input() = default;

std::string_view Input::head() { return stage_->head(); }
std::string_view Input::next() { return stage_->next(); }

bool looks_binary(std::string_view head) {
  head = head.substr(0, kHeadBytes);
  // A run of zeros is a hole, which a crash or a log rotation leaves in a text file.
  const auto is_control = [](char byte) {
    return static_cast<unsigned char>(byte) < 0x20 && (byte < '\a' || byte > '\r') && byte != '\x1b';
  };
  auto odd = static_cast<size_t>(std::ranges::count_if(head, is_control));
  for (size_t at = head.find('\0'); at != std::string_view::npos; at = head.find('\0', at + 1))
    odd -= at == 0 || head[at - 1] == '\0';
  return odd * 25 > head.size();
}

}  // namespace shakedown::evidence
