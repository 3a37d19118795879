#include "demo/scenes/galaxy/models.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>
#include <numbers>
#include <random>

namespace embers {
namespace {

constexpr double whole_turn = 2 * std::numbers::pi;

struct Mass {
  glm::dvec3 position;
  glm::dvec3 velocity;
  double mass;
};

// The standard distributions differ between libraries, and a seed should not.
class Dice {
 public:
  explicit Dice(uint32_t seed) : bits_(seed) {}

  double uniform() { return (static_cast<double>(bits_()) + 0.5) * 0x1p-32; }

  double normal() {
    const double size = std::sqrt(-2 * std::log(uniform()));
    return size * std::cos(whole_turn * uniform());
  }

  glm::dvec3 scatter() { return glm::dvec3{normal(), normal(), normal()}; }

 private:
  std::mt19937 bits_;
};

// Many light stars and a few heavy ones, over a factor of ten.
std::vector<Mass> stars_weighing(double total, uint64_t count, Dice& dice) {
  std::vector<Mass> stars(count);
  double sum = 0;
  for (Mass& star : stars) sum += star.mass = 1 / (1 - 0.9 * dice.uniform());
  for (Mass& star : stars) star.mass *= total / sum;
  return stars;
}

struct DiscKind {
  double stars_share;  // of the mass; the rest is one heavy centre
  double orbit;        // the mean speed, as a share of a circular orbit's
  double scatter;      // of the speeds, likewise
  double bulge;        // the share of the innermost stars whose orbits are tilted out of the plane
};
// Cool enough to grow spiral arms.
constexpr DiscKind spiral_disc{0.22, 1, 0.035, 0.9};
// Heavy enough to grow a bar, and warm enough not to break into clumps first.
constexpr DiscKind barred_disc{0.97, 0.86, 0.27, 0};

std::vector<Mass> make_disc(const GalaxyRecipe& recipe, uint64_t count, double mass, double size,
                            Dice& dice, const DiscKind& kind = spiral_disc) {
  if (count == 0) return {};
  std::vector<Mass> stars = stars_weighing(kind.stars_share * mass, count - 1, dice);
  const double centre = (1 - kind.stars_share) * mass;
  double inside = 0;
  for (size_t i = 0; i < stars.size(); ++i) {
    const double share = (static_cast<double>(i) + dice.uniform()) / static_cast<double>(count);
    const double radius = size * (0.01 - 0.65 * std::log(1 - 0.96 * std::pow(share, 0.8)));
    // A gentle two-armed crowding gives the arms a start.
    double angle = whole_turn * dice.uniform();
    angle += 0.22 * std::sin(2 * angle + 5 * std::log(radius));
    const glm::dvec3 outward(std::cos(angle), 0, std::sin(angle));
    const double softened = radius * radius + recipe.softening * recipe.softening;
    const double speed =
        radius * std::sqrt(recipe.gravity * (centre + 1.15 * inside) / std::pow(softened, 1.5));
    stars[i].position = outward * radius + glm::dvec3(0, 0.015 * size * dice.normal(), 0);
    stars[i].velocity =
        speed * (kind.orbit * glm::dvec3(outward.z, 0, -outward.x) + kind.scatter * dice.scatter());
    if (kind.bulge > 0 && dice.uniform() < kind.bulge * std::exp(-3 * radius / size)) {
      const double node = whole_turn * dice.uniform();
      const glm::dquat tilt =
          glm::angleAxis(0.7 * dice.normal(), glm::dvec3(std::cos(node), 0, std::sin(node)));
      stars[i].position = tilt * stars[i].position;
      stars[i].velocity = tilt * stars[i].velocity;
    }
    inside += stars[i].mass;
  }
  // Last, or in a sum of floats the stars' small pulls would be rounded away beside its own.
  stars.push_back({glm::dvec3(0), glm::dvec3(0), centre});
  return stars;
}

// Two discs on a bound orbit, spinning the way they circle, which draws out long tails.
std::vector<Mass> make_collision(const GalaxyRecipe& recipe, Dice& dice) {
  std::vector<Mass> one = make_disc(recipe, recipe.count - recipe.count / 2, 0.55, 0.42, dice);
  std::vector<Mass> other = make_disc(recipe, recipe.count / 2, 0.45, 0.38, dice);
  std::vector<Mass> both;
  for (size_t i = 0; i < one.size(); ++i) {
    both.push_back(one[i]);
    if (i >= other.size()) break;
    const auto tilted = [](glm::dvec3 v) {
      return glm::dvec3(v.x, 0.8 * v.y - 0.6 * v.z, 0.6 * v.y + 0.8 * v.z);
    };
    both.push_back(
        {tilted(other[i].position) + glm::dvec3(3, 0, 0),
         tilted(other[i].velocity) + std::sqrt(recipe.gravity) * glm::dvec3(-0.22, 0, -0.4),
         other[i].mass});
  }
  return both;
}

// Plummer's sphere in the usual units, where its energy is -1/4. The outermost 2% is left out.
std::vector<Mass> make_plummer(const GalaxyRecipe& recipe, Dice& dice) {
  constexpr double scale = 3 * std::numbers::pi / 16;
  std::vector<Mass> stars = stars_weighing(1, recipe.count, dice);
  for (size_t i = 0; i < stars.size(); ++i) {
    const double share =
        0.98 * (static_cast<double>(i) + dice.uniform()) / static_cast<double>(stars.size());
    const double radius = scale / std::sqrt(std::pow(share, -2.0 / 3) - 1);
    double of_escape = dice.uniform();
    while (0.1 * dice.uniform() > of_escape * of_escape * std::pow(1 - of_escape * of_escape, 3.5))
      of_escape = dice.uniform();
    const double escape = std::sqrt(2 * recipe.gravity / std::hypot(radius, scale));
    stars[i].position = radius * glm::normalize(dice.scatter());
    stars[i].velocity = of_escape * escape * glm::normalize(dice.scatter());
  }
  return stars;
}

// Equal masses at rest, evenly through a cube of side 2. Each lies on a slightly larger cube than
// the last.
std::vector<Mass> make_cube(uint64_t count, Dice& dice) {
  std::vector<Mass> stars(count, {glm::dvec3(0), glm::dvec3(0), 1 / static_cast<double>(count)});
  for (size_t i = 0; i < count; ++i) {
    glm::dvec3 point = 2.0 * glm::dvec3{dice.uniform(), dice.uniform(), dice.uniform()} - 1.0;
    point /= std::max({std::abs(point.x), std::abs(point.y), std::abs(point.z)});
    stars[i].position =
        point * std::cbrt((static_cast<double>(i) + dice.uniform()) / static_cast<double>(count));
  }
  return stars;
}

}  // namespace

std::vector<Star> make_galaxy(const GalaxyRecipe& recipe) {
  Dice dice(recipe.seed);
  std::vector<Mass> masses;
  if (recipe.model == GalaxyModel::disc) masses = make_disc(recipe, recipe.count, 1, 1, dice);
  if (recipe.model == GalaxyModel::collision) masses = make_collision(recipe, dice);
  if (recipe.model == GalaxyModel::plummer) masses = make_plummer(recipe, dice);
  if (recipe.model == GalaxyModel::cube) masses = make_cube(recipe.count, dice);
  if (recipe.model == GalaxyModel::bar)
    masses = make_disc(recipe, recipe.count, 1, 1, dice, barred_disc);

  Mass whole{glm::dvec3(0), glm::dvec3(0), 0};
  for (const Mass& one : masses) {
    whole = {whole.position + one.mass * one.position, whole.velocity + one.mass * one.velocity,
             whole.mass + one.mass};
  }
  std::vector<Star> stars;
  stars.reserve(masses.size());
  for (const Mass& one : masses) {
    const glm::vec3 at = one.position - whole.position / whole.mass;
    const glm::vec3 pace = one.velocity - whole.velocity / whole.mass;
    stars.push_back({{{at.x, at.y, at.z}, {pace.x, pace.y, pace.z}}, static_cast<float>(one.mass)});
  }
  return stars;
}

}  // namespace embers
