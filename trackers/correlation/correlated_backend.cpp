#include "trackers/correlation/correlated_backend.hpp"

#include "core/archive.hpp"
#include "trackers/correlation/correlator.hpp"
#include "trackers/estimation/stage_timer.hpp"
#include "trackers/results/outline_measures.hpp"
#include "trackers/status/status_machine.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/observation.hpp"

namespace limber::tracking {
namespace {

/// How far a pixel of the first frame is from the nearest measured sample, up to half the field's side.
class MeasuredDistance {
 public:
  explicit MeasuredDistance(const Field& field) : field_(&field) {
    cv::Mat1b is_unmeasured(field.rows, field.columns);
    std::ranges::transform(field.samples, is_unmeasured.begin(), [](const FieldSample& sample) {
      return sample.state != FieldSample::State::measured;
    });
    cv::distanceTransform(is_unmeasured, samples_, cv::DIST_L2, cv::DIST_MASK_3);
  }

  [[nodiscard]] double px_at(const Eigen::Vector2d& pixel) const {
    const Eigen::Array2d place = (pixel - field_->origin) / field_->spacing_px;
    const cv::Point nearest =
        vision::nearest_pixel(place.max(0).min(Eigen::Array2d(samples_.cols - 1, samples_.rows - 1)));
    return field_->spacing_px * std::min<double>(samples_(nearest), std::sqrt(samples_.total()) / 2);
  }

 private:
  const Field* field_;
  cv::Mat1f samples_;
};

/// One patch: its field, and where its points lay in the first frame.
struct Specimen {
  dic::Correlator correlator;
  std::vector<Eigen::Vector2d> first_pixels;
  OutlineMeasures measures;

  /// A point that the field has not measured stays where the mesh has it.
  void apply_to(Result& result) const {
    result.field = correlator.field();
    const Points& rest = correlator.rest_vertices();
    for (Eigen::Index vertex = 0; rest.cols() == result.mesh.vertices.cols() && vertex < rest.cols();
         ++vertex) {
      if (const FieldSample sample = result.field->at(rest.col(vertex).head<2>());
          sample.state == FieldSample::State::measured) {
        result.mesh.vertices.col(vertex).head<2>() =
            rest.col(vertex).head<2>() + sample.displacement_px.cast<double>();
        result.vertex_visible[vertex] = true;
      }
    }
    const MeasuredDistance distance(*result.field);
    for (std::size_t place = 0; place < std::min(result.points.size(), first_pixels.size()); ++place) {
      TrackedPoint& point = result.points[place];
      FieldSample& sample = point.sample.emplace(result.field->at(first_pixels[place]));
      point.strain = sample.strain();
      if (sample.displacement_px.allFinite()) {
        point.pixel = first_pixels[place] + sample.displacement_px.cast<double>();
        point.position << point.pixel, 0;
        point.visible = sample.state == FieldSample::State::measured;
        point.covariance.setZero();
        point.covariance.diagonal().head<2>() = sample.uncertainty_px.cast<double>().cwiseAbs2();
      } else {
        // The mesh takes noise for texture, and the strain between for that of its surroundings.
        constexpr double unseen_strain = 0.02;
        point.covariance.diagonal().head<2>().array() +=
            square(unseen_strain * distance.px_at(first_pixels[place]));
        sample.displacement_px = (point.pixel - first_pixels[place]).cast<float>();
        sample.uncertainty_px = point.covariance.diagonal().head<2>().cwiseSqrt().cast<float>();
      }
      point.uncertainty = std::sqrt(point.covariance.trace());
    }
  }
};

class CorrelatedBackend final : public Backend {
 public:
  CorrelatedBackend(const BackendInputs& inputs, std::unique_ptr<Backend> meshes)
      : meshes_(std::move(meshes)), results_(meshes_->results()) {
    for (std::size_t index = 0; Result & result : results_) {
      Specimen& specimen = specimens_.emplace_back(
          Specimen{{inputs.first.color, inputs.objects[index++].mask, result.mesh, inputs.options},
                   {},
                   OutlineMeasures(inputs.options.pixel_size_m)});
      std::ranges::transform(result.points, std::back_inserter(specimen.first_pixels), &TrackedPoint::pixel);
      specimen.apply_to(result);
      result.measures = specimen.measures.next(result);
      result.timings.push_back({"correlate", 0});
    }
  }

  std::vector<Result>& track(const Frame& frame) override {
    results_ = meshes_->track(frame);
    for (std::size_t index = 0; Result & result : results_) {
      StageTimer timer;
      Specimen& specimen = specimens_[index++];
      // Where the mesh is contradicted, a few cells that correlate may be a repeat of the pattern.
      const double found_share =
          specimen.correlator.measure(frame.color, result.mesh.vertices,
                                      result.status == Status::lost ? parameters::assessment.most_of_it : 0);
      const Assessment assessment = as_correlated({result.status, result.confidence}, found_share);
      result.status = assessment.status;
      result.confidence = assessment.confidence;
      specimen.apply_to(result);
      result.measures = specimen.measures.next(result);
      timer.end("correlate");
      result.timings.push_back(timer.all().front());
    }
    return results_;
  }

  [[nodiscard]] const std::vector<Result>& results() const override { return results_; }

  void serialise(const Archive& archive) override {
    meshes_->serialise(archive);
    for (std::size_t index = 0; index < specimens_.size(); ++index) {
      Specimen& specimen = specimens_[index];
      const Archive part = archive / index / "field";
      const bool has_field = specimen.correlator.serialise(part);
      std::optional first_pixels = specimen.first_pixels;
      part.serialise("first_pixels", first_pixels);
      Result& result = results_[index];
      if (archive.is_read()) {
        specimen.first_pixels = first_pixels.value_or(specimen.first_pixels);
        const std::vector<Measure> names = result.measures;
        result = meshes_->results()[index];
        result.measures.insert(result.measures.end(), names.begin() + std::ssize(result.measures),
                               names.end());
        result.timings.push_back({"correlate", 0});
        result.field = specimen.correlator.field();
      }
      if (!has_field) {  // Its points keep the strain that they were saved with.
        specimen.measures.serialise(archive / index / "sensor");
        continue;
      }
      specimen.measures.serialise(part);
      part.choice("status", result.status, static_cast<int>(Status::lost) + 1);
      part.serialise("confidence", result.confidence);
      for (Measure& measure : result.measures) {
        (part / "measures").as_given().hint(measure.name, measure.value);
      }
      if (archive.is_read()) {
        specimen.apply_to(result);
      }
    }
  }

 private:
  std::unique_ptr<Backend> meshes_;
  std::vector<Specimen> specimens_;
  std::vector<Result> results_;
};

}  // namespace

std::unique_ptr<Backend> with_fields(const BackendInputs& inputs, std::unique_ptr<Backend> meshes) {
  return std::make_unique<CorrelatedBackend>(inputs, std::move(meshes));
}

}  // namespace limber::tracking
