#pragma once

#include <sys/types.h>

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace ketseal::conformance {

constexpr size_t kAnswerBytes = size_t{1} << 24;

// Another program, which is talked to in lines. It shares our standard error. It and whatever it starts are
// killed when this goes, or when a signal ends this process. Only one may live at a time.
class Child {
 public:
  // Looks the program up in PATH, with no shell. Throws a file error if it cannot start.
  explicit Child(const std::vector<std::string>& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // Sends the text, and gives the next line. Throws a check error that says how the program failed.
  std::string exchange(std::string_view text, std::chrono::duration<double> timeout);

 private:
  struct Descriptor {
    int number = -1;
    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { close(); }
    void close();
  };

  static void open_pipe(Descriptor& reading, Descriptor& writing);
  void take_signal(int number, void (*handler)(int));
  void receive();
  // Gives it a moment to end by itself, and says how it did.
  std::string ending() const;

  pid_t pid_ = 0;
  Descriptor input_;
  Descriptor output_;
  std::string received_;
  std::vector<int> taken_signals_;
};

}  // namespace ketseal::conformance
