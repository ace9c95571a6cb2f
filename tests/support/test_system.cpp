#include <doctest/doctest.h>

#include <filesystem>
#include <iterator>
#include <string>

#include "support/files.h"
#include "support/memory.h"
#include "tests/common/scratch.h"

using namespace ketseal;
using test::failure_of;
namespace fs = std::filesystem;

namespace {

struct Folder : test::ScratchFolder {
  OutputFile output(const std::string& name, const std::string& text, bool secret = false) const {
    return {path / name, [text](const Sink& sink) { sink(text); }, secret};
  }
  auto files() const { return std::distance(fs::directory_iterator(path), fs::directory_iterator()); }
};

}  // namespace

TEST_CASE_FIXTURE(Folder, "a file is read whole, up to its limit") {
  const std::string text(200000, 'x');
  CHECK(read_file(write("a", text), text.size()) == text);
  CHECK(failure_of([&] { read_file(path / "a", 1024); }).ends_with("is larger than the limit of 1 KiB"));
  CHECK(failure_of([] { read_file("/dev/zero", 1024); }).starts_with("limit: "));
  CHECK(failure_of([&] { read_file(path / "b", 1); }).ends_with("/b: No such file or directory"));
  CHECK(failure_of([&] { read_file(path, 1); }).ends_with(": Is a directory"));
}

TEST_CASE_FIXTURE(Folder, "files are written with their modes and nothing else is left") {
  write_files({output("a", "one", true), output("b", "")}, Overwrite::never);
  CHECK(read("a") == "one");
  CHECK(read("b").empty());
  CHECK(fs::status(path / "a").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(files() == 2);
}

TEST_CASE_FIXTURE(Folder, "an earlier file is replaced only on request") {
  write("same", "one");
  write("other", "old");
  const std::vector outputs = {output("same", "one"), output("new", "two"), output("other", "new")};
  CHECK(failure_of([&] { write_files(outputs, Overwrite::never); }).ends_with("/other already exists"));
  CHECK(read("same") == "one");
  CHECK(read("other") == "old");
  CHECK(files() == 2);

  write_files({outputs[0], outputs[1]}, Overwrite::never);
  CHECK(read("new") == "two");
  write_files(outputs, Overwrite::always);
  CHECK(read("other") == "new");
  CHECK(files() == 3);
}

TEST_CASE_FIXTURE(Folder, "a fault while writing changes no file") {
  write("a", "old");
  const OutputFile broken = {path / "b", [](const Sink& sink) {
                               sink("half");
                               throw Error(ErrorKind::device, "lost");
                             }};
  CHECK(failure_of([&] { write_files({output("a", "new"), broken}, Overwrite::always); }) == "device: lost");
  CHECK(failure_of([&] {
          write_files({output("a", "new"), output("no/b", "")}, Overwrite::always);
        }).ends_with("/no/b: No such file or directory"));
  CHECK(read("a") == "old");
  CHECK(files() == 1);
}

TEST_CASE_FIXTURE(Folder, "replacing through a link keeps the link") {
  fs::create_symlink(write("a", "old"), path / "link");
  write_files({output("link", "new")}, Overwrite::always);
  CHECK(fs::is_symlink(path / "link"));
  CHECK(read("a") == "new");
}

TEST_CASE_FIXTURE(Folder, "available memory is the least that any limit leaves") {
  write("proc/meminfo", "MemTotal: 9000 kB\nMemFree: 10 kB\nMemAvailable: 8000 kB\n");
  CHECK(available_memory(path) == 8192000);

  SUBCASE("cgroups version 2, with the limit on a group above") {
    write("proc/self/cgroup", "0::/a/b\n");
    write("sys/fs/cgroup/a/b/memory.max", "max\n");
    write("sys/fs/cgroup/a/memory.max", "5000\n");
    write("sys/fs/cgroup/a/memory.current", "4000\n");
    write("sys/fs/cgroup/a/memory.stat", "anon 1000\ninactive_file 700\nactive_file 200\n");
    CHECK(available_memory(path) == 1900);
  }
  SUBCASE("cgroups version 1, as a container sees it") {
    write("proc/self/cgroup", "5:cpu,cpuacct:/x\n4:memory:/docker/id\n");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
    write("sys/fs/cgroup/memory/memory.usage_in_bytes", "6000\n");
    CHECK(available_memory(path) == 0);
    write("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 1500\n");
    CHECK(available_memory(path) == 500);
  }
}

TEST_CASE("a refusal for memory gives the size") {
  CHECK(format_bytes(1000) == "1000 bytes");
  CHECK(format_bytes(0x1.8p30) == "1.5 GiB");
  CHECK(failure_of([] { require_memory(0x1p62, "it"); }).starts_with("memory: it needs 4 EiB, and "));
  CHECK(failure_of([] { require_memory(0x1p25, "it"); }) == "no error");
}
