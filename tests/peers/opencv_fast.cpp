// OpenCV's FAST on one thread, as the corners lab's peer: opencv_fast PICTURE|WxH THRESHOLD
// It prints the corners as --save-corners writes them, and its median time on stderr.
#include <fmt/format.h>

#include <opencv2/core.hpp>
#include <vector>

#include "labs/corners/grey_picture.hpp"
#include "measure/stopwatch.hpp"

// Type 9_16. Declared here because the package with its header brings in all of OpenCV's GUI.
namespace cv {
// NOLINTNEXTLINE(readability-identifier-naming)
void FAST(InputArray image, std::vector<KeyPoint>& found, int threshold, bool suppress);
}  // namespace cv

int main(int argc, char** argv) {
  using namespace embers;
  if (argc != 3) return 2;
  GreyPicture picture = std::filesystem::exists(argv[1]) ? load_grey_picture(argv[1])
                                                         : generate_picture(parse_range(argv[1]));
  const cv::Mat image(static_cast<int>(picture.height), static_cast<int>(picture.width), CV_8UC1,
                      picture.pixels.data());
  cv::setNumThreads(1);
  std::vector<cv::KeyPoint> found;
  std::vector<double> times(21);
  for (double& ms : times) {
    const Stopwatch watch;
    cv::FAST(image, found, std::stoi(argv[2]), false);
    ms = watch.elapsed_ms();
  }
  fmt::print("x,y\n");
  for (const cv::KeyPoint& corner : found) fmt::print("{},{}\n", corner.pt.x, corner.pt.y);
  fmt::print(stderr, "OpenCV {}: {} corners in {:.2f} ms\n", CV_VERSION, found.size(),
             summarise(times).median);
}
