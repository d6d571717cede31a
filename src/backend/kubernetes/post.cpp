#include "backend/kubernetes/post.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "backend/kubernetes/startup.h"
#include "backend/transfer/shared.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "protocol/letters.h"

namespace shakedown::backend::kubernetes {
namespace {

using namespace std::chrono_literals;

constexpr int kNothingThere = 3;  // rclone's status

// Returns what went wrong, if anything.
std::string move_letters(const std::string& from, const std::string& to, const std::atomic<bool>& cancelled) {
  const ProgramResult result =
      run_program(rclone_program({"move", "--no-check-dest", "--order-by=name", "--transfers=32", "--retries=1",
                                  "--include", protocol::kLetterGlob, from, to}),
                  {.cancelled = &cancelled});
  return result.ok() || result.status == kNothingThere ? "" : fmt::format("rclone: {}", trim(result.err));
}

}  // namespace

struct Post::Line {
  std::string session;
  fs::path folder;
  OnBytes on_message;
  OnReply on_end;
  std::atomic<bool> wanted = true;
  std::string outgoing;  // under the post's mutex
  int64_t sent = 0;      // these two are the sorting thread's
  int64_t received = 0;
};

class Post::Stream final : public Connection {
 public:
  Stream(Post& post, std::shared_ptr<Line> line) : post_(post), line_(std::move(line)) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() override { line_->wanted = false; }

  void send(std::shared_ptr<const std::string> bytes) override {
    const std::scoped_lock lock(post_.mutex_);
    line_->outgoing += *bytes;
  }

  // A letter may wait behind those of hundreds of other pods.
  Duration longest_silence() const override { return 5min; }

 private:
  Post& post_;
  std::shared_ptr<Line> line_;
};

Post::Post(Loop& loop, std::string office) : loop_(loop), office_(std::move(office)), folder_(office_) {
  if (is_bucket(office_)) {
    folder_ = spool_.emplace().path() / "out";
    make_folders(folder_);
    for (const bool outward : {false, true}) threads_.emplace_back([this, outward] { carry(outward); });
  }
  threads_.emplace_back([this] {
    for (; !closing_; std::this_thread::sleep_for(200ms)) sort_letters();
  });
}

Post::~Post() { closing_ = true; }

// The pods may run as another user, so these folders are as open as the volume itself, but let anyone remove a letter.
void Post::make_open_folder(const fs::path& folder) const {
  struct stat above{};
  if (stat(folder.parent_path().c_str(), &above) == 0 && mkdir(folder.c_str(), 0777) == 0) {
    if (!spool_) chmod(folder.c_str(), (above.st_mode & (0777 | S_ISGID)) | S_IRWXU);
  } else if (errno != EEXIST) {
    throw_errno("create", folder.native(), errno);
  }
}

void Post::admit(const std::string& resource, const std::map<std::string, std::string_view>& parcel) {
  {
    const std::scoped_lock lock(writing_);
    resources_.insert(resource);
    make_open_folder(folder_);
    make_open_folder(folder_ / resource);
    if (!spool_) make_open_folder(folder_ / kLauncherInbox);
  }
  if (parcel.empty()) return;
  const fs::path folder = spool_ ? spool_->path() / resource : folder_ / resource / kParcelFolder;
  make_open_folder(folder);
  for (const auto& [name, bytes] : parcel) {
    write_file(folder / name, bytes);
    chmod((folder / name).c_str(), 0644);
  }
  if (!spool_) return;
  call_rclone(
      {"move", "--no-check-dest", folder, rclone_path(fmt::format("{}/{}/{}", office_, resource, kParcelFolder))});
}

void Post::dismiss(const std::string& resource) {
  // For the last letter, without which a pod lingers when it is deleted.
  std::this_thread::sleep_for(spool_ ? 3s : 1s);
  const std::scoped_lock lock(writing_);
  resources_.erase(resource);
  remove_tree(folder_ / resource);
  if (spool_) {
    call_rclone({"delete", rclone_path(office_ + "/" + resource)});
    if (resources_.empty()) call_rclone({"delete", rclone_path(office_ + "/" + kLauncherInbox)});
  } else if (resources_.empty()) {
    // A pod may still be writing there, so what resists is left to `gc`.
    std::error_code error;
    fs::remove_all(folder_ / kLauncherInbox, error);
    if (error) fs::remove_all(folder_ / kLauncherInbox, error);
    fs::remove(folder_, error);
  }
}

std::unique_ptr<Connection> Post::connect(const std::string& resource, const std::string& pod, OnBytes on_message,
                                          OnReply on_end) {
  auto line = std::make_shared<Line>();
  // Of several that a pod finds at once, it takes the last by name.
  line->session = fmt::format("{:014}-{}", current_time().time_since_epoch().count(), random_hex(12));
  line->folder = folder_ / resource / pod;
  line->on_message = std::move(on_message);
  line->on_end = std::move(on_end);
  loop_.post([line] {
    if (line->wanted) line->on_message(kStandardOutput + std::string("ready\n"));
  });
  const std::scoped_lock lock(mutex_);
  lines_[line->session] = line;
  return std::make_unique<Stream>(*this, line);
}

std::map<std::string, std::shared_ptr<Post::Line>> Post::current_lines() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(lines_, [](const auto& each) { return !each.second->wanted && each.second->outgoing.empty(); });
  return lines_;
}

void Post::sort_letters() {
  const auto lines = current_lines();
  for (const auto& [session, line] : lines) write_letters(line);
  if (!lines.empty()) read_letters(lines);
}

void Post::write_letters(const std::shared_ptr<Line>& line) {
  std::string bytes;
  {
    const std::scoped_lock lock(mutex_);
    bytes.swap(line->outgoing);
  }
  try {
    if (!bytes.empty() && line->sent == 0) make_open_folder(line->folder);
    for (size_t at = 0; at < bytes.size(); at += protocol::kBytesInLetter) {
      const std::string_view part = std::string_view(bytes).substr(at, protocol::kBytesInLetter);
      if (!protocol::write_letter(line->folder, line->session, line->sent++, part))
        throw_errno("write to", line->folder.native(), errno);
    }
  } catch (const std::runtime_error& error) {
    end(line, error.what());
  }
}

void Post::read_letters(const std::map<std::string, std::shared_ptr<Line>>& lines) {
  constexpr size_t kMostUnread = size_t{256} << 20;
  const fs::path inbox = spool_ ? spool_->path() / "in" : folder_ / kLauncherInbox;
  for (const protocol::Letter& letter : protocol::letters_in(inbox)) {
    const auto found = lines.find(letter.session);
    if (found == lines.end() || letter.number < found->second->received) {
      unlink(letter.path.c_str());
      continue;
    }
    const std::shared_ptr<Line>& line = found->second;
    const auto bytes = letter.number == line->received && *unread_ < kMostUnread ? take_letter(letter) : std::nullopt;
    if (!bytes) continue;
    ++line->received;
    if (bytes->empty()) end(line, "the pod ended the session");
    *unread_ += bytes->size() + 1;
    loop_.post([line, unread = unread_, message = kStandardOutput + *bytes] {
      *unread -= message.size();
      if (line->wanted) line->on_message(message);
    });
  }
}

void Post::carry(bool outward) {
  const std::string inbox = rclone_path(office_ + "/" + kLauncherInbox);
  const auto has_letters = [this] {
    std::error_code vanished;
    for (fs::recursive_directory_iterator at(folder_, vanished), last; at != last; at.increment(vanished)) {
      if (glob_matches(protocol::kLetterGlob, at->path().filename())) return true;
    }
    return false;
  };
  for (Time worked = current_time(); !closing_; std::this_thread::sleep_for(outward ? 200ms : 500ms)) {
    std::string error;
    try {
      if (outward && has_letters()) {
        const std::scoped_lock lock(writing_);
        error = move_letters(folder_, rclone_path(office_), closing_);
      } else if (!outward && !current_lines().empty()) {
        error = move_letters(inbox, folder_.parent_path() / "in", closing_);
      }
    } catch (const std::runtime_error& trouble) {
      error = trouble.what();
    }
    if (!error.empty() && current_time() - worked < 1min) continue;
    worked = current_time();
    if (error.empty()) continue;
    for (const auto& [session, line] : current_lines()) end(line, error);
  }
}

void Post::end(const std::shared_ptr<Line>& line, std::string why) {
  loop_.post([line, reply = Reply{0, std::move(why)}] {
    if (line->wanted) line->on_end(reply);
  });
}

}  // namespace shakedown::backend::kubernetes
