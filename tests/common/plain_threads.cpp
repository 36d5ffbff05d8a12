// The thread sanitizer cannot see how TBB hands work over, and would take all of it for races. Under it,
// OpenCV's parallel loops therefore run on plain threads.

#include <opencv2/core.hpp>
#include <opencv2/core/parallel/parallel_backend.hpp>

#include "core/parallel.hpp"

namespace limber::test {
namespace {

class PlainThreads final : public cv::parallel::ParallelForAPI {
 public:
  void parallel_for(int tasks, FN_parallel_for_body_cb_t body, void* data) override {
    for_each_in_parallel(
        tasks, threads_,
        [&](std::size_t task) { body(static_cast<int>(task), static_cast<int>(task) + 1, data); }, {});
  }

  [[nodiscard]] int getThreadNum() const override { return 0; }
  [[nodiscard]] int getNumThreads() const override { return threads_; }
  int setNumThreads(int threads) override { return threads_.exchange(threads); }
  [[nodiscard]] const char* getName() const override { return "plain"; }

 private:
  std::atomic<int> threads_ = 2;
};

[[gnu::constructor]] void use_plain_threads() {
  cv::parallel::setParallelForBackend(std::make_shared<PlainThreads>());
}

}  // namespace
}  // namespace limber::test
