// The few file operations of the host runner, which links nothing of base/, so that it stays small and builds alone.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown::protocol {

// Empty if it cannot be read.
std::string read_text(const std::string& path);
std::string read_descriptor(int fd);
std::string read_at(int fd, int64_t offset, size_t most);
// These two return false with errno set.
bool write_bytes(int fd, std::string_view bytes);
bool replace_file(const std::string& path, std::string_view bytes);
std::vector<std::string> list_folder(const std::string& path);
std::string link_target(const std::string& path);
inline std::string own_path() { return link_target("/proc/self/exe"); }

// Leaves out empty fields.
std::vector<std::string_view> fields_of(std::string_view text, char separator);
// The number that `text` starts with, or 0.
int64_t leading_number(std::string_view text);
// "cannot ACTION: " and errno's text.
std::string errno_message(const std::string& action);

int64_t wall_clock_ms();
int64_t steady_clock_ms();

}  // namespace shakedown::protocol
