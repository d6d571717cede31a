// The launcher's end of a post office: streams to pods as letters (protocol/letters.h) in a volume or a bucket. However
// many pods there are, it looks into one folder, and a bucket takes one rclone in each direction.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "backend/kubernetes/sockets.h"

namespace shakedown::backend::kubernetes {

class Post {
 public:
  // `office` is as this machine reaches it: a path or a bucket's URL.
  Post(Loop& loop, std::string office);
  Post(const Post&) = delete;
  Post& operator=(const Post&) = delete;
  ~Post();

  // These two block, are safe from any thread, and throw if the office cannot be written.
  // `parcel` is what the attempt's pods start from, by name; it is empty if they have it already.
  void admit(const std::string& resource, const std::map<std::string, std::string_view>& parcel);
  // Removes what is the attempt's, and after the last one the office.
  void dismiss(const std::string& resource);

  // Behaves as Api::exec() does with a pod that has its agent.
  std::unique_ptr<Connection> connect(const std::string& resource, const std::string& pod, OnBytes on_message,
                                      OnReply on_end);

 private:
  struct Line;
  class Stream;

  void make_open_folder(const fs::path& folder) const;
  void sort_letters();
  void write_letters(const std::shared_ptr<Line>& line);
  void read_letters(const std::map<std::string, std::shared_ptr<Line>>& lines);
  void carry(bool outward);
  void end(const std::shared_ptr<Line>& line, std::string why);
  std::map<std::string, std::shared_ptr<Line>> current_lines();

  Loop& loop_;
  std::string office_;
  std::optional<TempFolder> spool_;                     // for a bucket
  fs::path folder_;                                     // the office or the spool
  std::mutex mutex_;                                    // for the lines
  std::map<std::string, std::shared_ptr<Line>> lines_;  // by session
  std::mutex writing_;                                  // to the office, and for the resources
  std::set<std::string> resources_;
  std::shared_ptr<std::atomic<size_t>> unread_ =
      std::make_shared<std::atomic<size_t>>(0);  // bytes that wait for the loop
  std::atomic<bool> closing_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace shakedown::backend::kubernetes
