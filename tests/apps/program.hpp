#pragma once

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace limber::test {

/// Another process, whose standard output is read line by line. It is ended when this is destroyed.
class Program {
 public:
  explicit Program(std::vector<std::string> arguments, const std::filesystem::path& folder = ".") {
    std::vector<char*> pointers(arguments.size() + 1);
    std::transform(arguments.begin(), arguments.end(), pointers.begin(),
                   [](std::string& each) { return each.data(); });
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0 || (id_ = fork()) < 0) {
      throw std::runtime_error("cannot start " + arguments.front());
    }
    if (id_ == 0) {
      if (chdir(folder.c_str()) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0) {
        execvp(pointers.front(), pointers.data());
      }
      _exit(127);
    }
    close(ends[1]);
    output_ = fdopen(ends[0], "r");
  }
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() {
    send(SIGTERM);
    finish();
  }

  /// Without its line end. Empty once there is no more.
  std::string line() {
    std::string text;
    for (int letter = std::fgetc(output_); letter != EOF && letter != '\n'; letter = std::fgetc(output_)) {
      text += static_cast<char>(letter);
    }
    return text;
  }

  void send(int signal) const {
    if (id_ > 0) {
      kill(id_, signal);
    }
  }

  /// Stops reading, and waits for its exit status.
  int finish() {
    if (id_ > 0) {
      std::fclose(output_);
      waitpid(std::exchange(id_, 0), &status_, 0);
    }
    return WIFEXITED(status_) ? WEXITSTATUS(status_) : -1;
  }

 private:
  pid_t id_ = 0;
  std::FILE* output_ = nullptr;
  int status_ = 0;
};

}  // namespace limber::test
