#include "evidence/log/packed_masking.h"

#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <memory>
#include <string>
#include <system_error>

#include "base/error.h"
#include "evidence/log/input.h"
#include "protocol/posix.h"

namespace shakedown::evidence {
namespace {

// Both formats allow any number of whole streams in a row. Each of these gives nothing if it fails.
std::string as_gzip(std::string_view text) {
  std::string packed(2 * text.size() + 1024, '\0');
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->gzip_flag = IGZIP_GZIP;
  stream->end_of_stream = 1;
  stream->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(text.data()));
  stream->avail_in = text.size();
  stream->next_out = reinterpret_cast<uint8_t*>(packed.data());
  stream->avail_out = packed.size();
  packed.resize(isal_deflate_stateless(stream.get()) == COMP_OK ? stream->total_out : 0);
  return packed;
}

std::string as_zstd(std::string_view text) {
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  const size_t size = ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1);
  packed.resize(ZSTD_isError(size) != 0 ? 0 : size);
  return packed;
}

bool holds_packed_secret(const fs::path& path, protocol::Masker masker) {
  Input input(path);
  if (input.is_verbatim() || looks_binary(input.head()) || input.head().find('\0') != std::string_view::npos)
    return false;
  for (auto bytes = input.next(); !bytes.empty() && !masker.found_any(); bytes = input.next()) masker.feed(bytes);
  masker.finish();
  return masker.found_any();
}

bool write_masked(const fs::path& path, const fs::path& draft, protocol::Masker masker) {
  const std::string magic = protocol::read_at(open_file(path, O_RDONLY).get(), 0, 2);
  const bool is_zstd = magic == "\x28\xB5" || magic == "P*";
  const Fd out = open_file(draft, O_WRONLY | O_CREAT | O_EXCL);
  const auto put = [&](const std::string& text) {
    if (text.empty()) return true;
    const std::string bytes = magic == "\x1F\x8B" ? as_gzip(text) : is_zstd ? as_zstd(text) : text;
    return !bytes.empty() && protocol::write_bytes(out.get(), bytes);
  };
  Input input(path);
  for (auto bytes = input.next(); !bytes.empty(); bytes = input.next()) {
    if (!put(masker.feed(bytes))) return false;
  }
  // A whole copy of a damaged file would hide the damage.
  return put(masker.finish()) && input.problem().empty();
}

}  // namespace

bool mask_packed_file(const fs::path& path, const protocol::Masker& masker) {
  if (!holds_packed_secret(path, masker)) return true;
  const fs::path draft = path.parent_path() / ".masked";
  std::error_code error;
  fs::remove(draft, error);
  try {
    if (write_masked(path, draft, masker)) {
      fs::rename(draft, path, error);
      if (!error) return true;
    }
  } catch (const SystemError&) {
    error.clear();
  }
  fs::remove(draft, error);
  return false;
}

}  // namespace shakedown::evidence
