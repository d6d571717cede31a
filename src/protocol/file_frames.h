// Files as frames, and frames as files. The launcher and the agent both use these.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "protocol/frames.h"

namespace shakedown::protocol {

// Returns false if no more can be sent.
using SendFrame = std::function<bool(const std::string&)>;

// These two return what went wrong, or nothing. What has vanished or does not exist is passed over.
// With an offset, only the bytes from there on are sent, for a file that has been begun.
std::string send_file(const std::string& path, std::string_view name, const SendFrame& send, int64_t offset = 0);
// Follows links, and enters no folder twice.
std::string send_listing(const std::string& folder, const SendFrame& send);

// Writes the files that arrive, one at a time, with the folders above them.
class FileReceiver {
 public:
  FileReceiver() = default;
  FileReceiver(const FileReceiver&) = delete;
  FileReceiver& operator=(const FileReceiver&) = delete;
  ~FileReceiver() { finish(); }

  // `details` are the data of the `file` frame.
  void begin(const std::string& path, std::string_view details);
  void append(std::string_view bytes);
  void make_folder(const std::string& path);
  void make_link(const std::string& path, const std::string& target);
  // Closes the file. Returns the first thing that went wrong since the last call.
  std::string finish();

 private:
  void close_file();
  void make_room(const std::string& path);
  void note_error(const std::string& path);

  int file_ = -1;
  std::string path_;
  int64_t modified_ms_ = 0;
  std::string error_;
};

}  // namespace shakedown::protocol
