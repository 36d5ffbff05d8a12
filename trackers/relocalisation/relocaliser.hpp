#pragma once

#include <optional>
#include <vector>

namespace limber {
class Archive;
}  // namespace limber

namespace limber::tracking {

/// One frame's search for one object. It holds the hypotheses, which are nodes for a mesh and regions for a
/// level set.
class Search {
 public:
  virtual ~Search() = default;

  /// Looks all over the frame. Returns how much of the object may be there, where 1 is the whole.
  virtual double sweep() = 0;

  /// That of the fit that tracking has led to. It is asked after the sweep, and before any other fit.
  [[nodiscard]] virtual double present_cost() const = 0;

  /// Makes hypotheses from the sweep, and returns the cost of a rough fit of each.
  virtual std::vector<double> propose() = 0;

  /// Fits one of them closely, and returns its cost if it is then to be believed.
  virtual std::optional<double> refine(std::size_t hypothesis) = 0;
};

/// Finds an object again, for either loop: hypotheses from all over the frame compete with a fit that is in
/// doubt.
class Relocaliser {
 public:
  struct Candidate {
    double cost = 0;
    std::optional<std::size_t> hypothesis;  ///< None stands for the present fit.
  };

  /// The present fit and the hypotheses that are believed, the best first.
  [[nodiscard]] std::vector<Candidate> rank(Search& search, bool is_on_probation);

  /// Ends a frame.
  void advance();

  void serialise(const Archive& archive);

 private:
  [[nodiscard]] bool is_due(double amount, bool is_on_probation);

  int pause_ = 0;  ///< In frames, from the last search to the next. It grows while they find nothing.
  int waited_ = 0;
  double amount_ = 0;  ///< Of the object that showed in the last search.
};

}  // namespace limber::tracking
