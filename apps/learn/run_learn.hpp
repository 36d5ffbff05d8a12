#pragma once

#include <filesystem>
#include <string>

namespace limber::apps {

struct LearnSettings {
  std::filesystem::path source;
  std::filesystem::path out;
  bool overwrite = false;
};

struct FitSettings {
  std::filesystem::path picture;
  std::filesystem::path shape;
  std::string box;
  std::filesystem::path out;
  bool overwrite = false;
};

void run_learn(const LearnSettings& settings);
void run_fit(const FitSettings& settings);

}  // namespace limber::apps
