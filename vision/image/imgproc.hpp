#pragma once

// OpenCV's imgproc, with the measures of shapes that version 5 has moved to a module of their own.

#include <opencv2/imgproc.hpp>

#if CV_VERSION_MAJOR >= 5
#include <opencv2/geometry/2d.hpp>
#endif
