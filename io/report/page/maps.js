"use strict";
// Strain and displacement as colours: of a patch from its field, and of a cloth or a solid from its triangles.

const mapTitles = {
  e_1: "Major strain (Green-Lagrange)",
  e_2: "Minor strain (Green-Lagrange)",
  e_uu: "Strain along u",
  e_vv: "Strain along v",
  e_uv: "Shear strain",
  von_mises: "Von Mises strain",
  log_uu: "Logarithmic strain along u",
  log_vv: "Logarithmic strain along v",
  du: "Displacement along u",
  dv: "Displacement along v",
  sd_du: "Uncertainty of displacement along u",
  sd_dv: "Uncertainty of displacement along v",
  sd_e_uu: "Uncertainty of strain along u",
  sd_e_vv: "Uncertainty of strain along v",
  correlation: "Correlation",
  gauge: "Gauge length",
  opening: "Crack opening",
};

/** Even steps of lightness from dark blue to yellow, so that the order holds in grey and for every eye. */
function mapColor(share) {
  const stops = [[48, 18, 110], [45, 92, 170], [30, 155, 150], [120, 205, 85], [252, 232, 50]];
  const place = clamp(share, 0, 1) * (stops.length - 1);
  const first = Math.min(Math.floor(place), stops.length - 2);
  const channels = stops[first].map((value, k) => Math.round(value + (place - first) * (stops[first + 1][k] - value)));
  return `#${channels.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}

/** Numbers that field_data.cpp has packed into 16 bits between their least and their most. */
function unpackSeries({ least, most, codes }) {
  return Array.from(unpackFlat(codes, Uint16Array), (code) => (code === 65535 ? NaN : least + ((most - least) * code) / 65534));
}

/** The principal Green-Lagrange strains in a triangle's plane. */
function triangleStrains(rest, now) {
  const metric = ([a, b, c]) => {
    const [x, y] = [minus(b, a), minus(c, a)];
    return [dot(x, x), dot(x, y), dot(y, y)];
  };
  const [[E, F, G], [e, f, g]] = [metric(rest), metric(now)];
  const area = E * G - F * F;
  const mean = (G * e - 2 * F * f + E * g) / area / 2;
  const half = Math.sqrt(Math.max(mean * mean - (e * g - f * f) / area, 0));
  return { e_1: (mean + half - 1) / 2, e_2: (mean - half - 1) / 2 };
}

class StrainMap {
  constructor(redraw) {
    const hasSurface = objects.some((object) => object.triangles?.length > 0);
    this.names = Object.keys(mapTitles).filter((name) => (scene.fields ? name in scene.fields : hasSurface && /^e_\d/.test(name)));
    byId("map").hidden = this.names.length === 0;
    this.choice = byId("quantity");
    this.choice.append(...this.names.map((name) => new Option(mapTitles[name], name)), new Option("No map", ""));
    byId("map").onchange = redraw;
    this.rests = new Map(samples[0].objects.map((state) => [state.label, unpackPoints(state.vertices ?? "")]));
    this.wholeRanges = {};
  }

  get name() {
    return this.choice.value;
  }

  /** The name of the unit, and how many of it make one of the stored values. */
  unit() {
    if (scene.fields?.[this.name]) return pixelUnit();
    if (this.name === "correlation") return ["", 1];
    return Math.max(...this.range.map(Math.abs)) < 0.01 ? ["µε", 1e6] : ["%", 100];
  }

  /** One value for each triangle of an object's mesh or field, or NaN. */
  valuesOf(state) {
    if (state.field) {
      const values = unpackSeries(state.field.values[this.name]);
      const mean = (corners) => corners.reduce((sum, value) => sum + value) / 3;
      // An opening is known only on the crack, and all else only off it.
      const combine = this.name === "opening" ? (corners) => Math.max(...corners.filter(Number.isFinite)) : mean;
      return unpack(state.field.triangles, Uint16Array, 3).map((cell) => combine(Array.from(cell, (vertex) => values[vertex])));
    }
    const [rest, now] = [this.rests.get(state.label), unpackPoints(state.vertices)];
    const firsts = objectByLabel.get(state.label).triangles ?? [];
    return objectIn(state).triangles.map((cell, i) => {
      if (!firsts[i]?.every((vertex) => cell.includes(vertex))) return NaN; // It has no shape at rest.
      const corners = (vertices) => Array.from(cell, (vertex) => vertices[vertex]);
      return state.status !== "lost" && isSeen(cell, now) ? triangleStrains(corners(rest), corners(now))[this.name] : NaN;
    });
  }

  /** A field's is its whole range. A mesh's leaves out the hundredth at either end, where slivers are. */
  rangeOver(some) {
    const ends = some.flatMap((sample) =>
      sample.objects.flatMap((state) => {
        if (state.field) return [state.field.values[this.name].least, state.field.values[this.name].most];
        const values = Float64Array.from(this.valuesOf(state)).filter(Number.isFinite).sort();
        return [0.01, 0.99].map((share) => values[Math.round(share * (values.length - 1))]);
      }),
    ).filter(Number.isFinite);
    return ends.length > 0 ? [Math.min(...ends), Math.max(...ends)] : [0, 0];
  }

  /** Sets the range for a sample, and draws the colour bar. */
  show(sample) {
    byId("bar").style.visibility = this.name ? "visible" : "hidden";
    if (!this.name) return;
    const later = samples.length > 1 ? samples.slice(1) : samples; // Nothing is measured in the first.
    this.range = byId("fixed").checked ? (this.wholeRanges[this.name] ??= this.rangeOver(later)) : this.rangeOver([sample]);
    const [unitName, factor] = this.unit();
    [byId("least").textContent, byId("most").textContent] = this.range.map((end) => `${brief(end * factor)} ${unitName}`);
    byId("scale").style.background = `linear-gradient(to right, ${[0, 0.25, 0.5, 0.75, 1].map(mapColor)})`;
  }

  /** For each triangle its colour, or null. */
  colorsOf(state) {
    if (!this.name) return [];
    const [least, most] = this.range;
    return this.valuesOf(state).map((value) => (Number.isFinite(value) ? mapColor((value - least) / (most - least || 1)) : null));
  }

  /** `pixels` are the vertices of `triangles`, in the pen's units. */
  paint(pen, state, triangles, pixels, lineWidth) {
    pen.lineWidth = lineWidth;
    this.colorsOf(state).forEach((color, i) => {
      const corners = Array.from(triangles[i], (vertex) => pixels[vertex]);
      if (color && !(objectByLabel.get(state.label).isClosed && facesAway(corners))) {
        pen.beginPath();
        trace(pen, [...corners, corners[0]]);
        pen.fillStyle = pen.strokeStyle = color;
        pen.fill();
        pen.stroke(); // Closes the seams.
      }
    });
  }
}

/** The mapped quantity along each line cut, in the present frame. */
class CutPlot {
  constructor(map) {
    this.map = map;
    this.heading = element("h2", "");
    this.canvas = element("canvas", "");
    this.figure = element("figure", "card", element("figcaption", "", this.heading), this.canvas);
  }

  draw(position) {
    this.figure.hidden = !this.map.name;
    if (!this.map.name) return;
    const [[unitName, factor], [lengthName, perPixel]] = [this.map.unit(), pixelUnit()];
    this.heading.textContent = `${mapTitles[this.map.name]} along the line cuts${unitName && `, ${unitName}`}`;
    const cuts = samples[position].cuts.map((cut) => unpackSeries(cut[this.map.name]).map((value) => value * factor));
    const lengths = scene.cuts.map(([u, v, toU, toV]) => Math.hypot(toU - u, toV - v));
    const known = cuts.flat().filter(Number.isFinite);
    const [least, most] = known.length > 0 ? [Math.min(...known), Math.max(...known)] : [0, 1];
    const axes = new Axes(this.canvas, least, most > least ? most : least + 1);
    axes.drawGrid("0", `${brief(Math.max(...lengths) * perPixel)} ${lengthName}`);
    cuts.forEach((values, id) => {
      const share = lengths[id] / Math.max(...lengths) / (values.length - 1);
      axes.drawLine(values, (i) => i * share, objectColors[id % objectColors.length], 1.6);
    });
  }
}
