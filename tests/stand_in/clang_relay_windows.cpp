// Stands in for clang.exe under Wine, and hands each call to Linux's Clang. Wine can start a Linux
// program but not wait for it, so the two talk through files in the current folder.
#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <windows.h>

#include <filesystem>
#include <fstream>
#include <iostream>

int main(int argc, char** argv) {
  const std::string name = "relay-" + std::to_string(GetCurrentProcessId());
  _setmode(0, _O_BINARY);
  std::ofstream(name + ".in", std::ios::binary) << std::cin.rdbuf();
  std::string command = "/usr/bin/clang";
  for (int i = 1; i < argc; ++i) command += std::string(" '") + argv[i] + "'";
  std::ofstream(name + ".sh", std::ios::binary)
      << command << " <" << name << ".in >" << name << ".out 2>&1; echo $? >" << name
      << ".soon; mv " << name << ".soon " << name << ".status\n";
  _spawnl(_P_NOWAIT, "Z:\\bin\\sh", "sh", (name + ".sh").c_str(), nullptr);
  while (!std::filesystem::exists(name + ".status")) Sleep(10);

  int status = 1;
  std::ifstream(name + ".status") >> status;
  std::cout << std::ifstream(name + ".out", std::ios::binary).rdbuf();  // with CRLF, as Clang's has
  for (const char* ending : {".in", ".sh", ".out", ".status"})
    std::filesystem::remove(name + ending);
  return status;
}
