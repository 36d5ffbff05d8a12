"use strict";
// Confidence, measures and status against time.

const objectColors = [colors.seen, "#60a5fa", "#f472b6", "#a3e635", "#c084fc", "#fb923c"];

/** The unit in which a length reads well, and how many of it make a metre. */
function lengthUnit() {
  const pixel = summary.settings.pixel_size_m ?? 1;
  return pixel < 1e-4 ? ["µm", 1e6] : pixel < 1e-2 ? ["mm", 1e3] : ["m", 1];
}

/** Cells are timed in minutes, unless their film is brief or its times are unknown. */
const [timeUnit, secondsPerUnit] =
  isCells && summary.time_source !== "assumed" && samples.at(-1).time >= 60 ? ["min", 60] : ["s", 1];
const timeText = (seconds) => `${brief(seconds / secondsPerUnit, timeUnit === "s" ? 3 : 4)} ${timeUnit}`;

/** The unit for lengths that are stored in pixels, and how many of it make one. */
function pixelUnit() {
  const [name, perMetre] = lengthUnit();
  return summary.settings.pixel_size_m ? [name, perMetre * summary.settings.pixel_size_m] : ["px", 1];
}

/** The title, unit and factor for a name such as "length_m". */
function describeMeasure(name) {
  const [length, perMetre] = lengthUnit();
  const units = [
    [/_px_per_s$/, `px/${timeUnit}`, secondsPerUnit],
    [/_px3$/, "px³", 1],
    [/_per_px$/, "/px", 1],
    [/_px2$/, "px²", 1],
    [/_px$/, "px", 1],
    [/_m_per_s$/, `${length}/${timeUnit}`, perMetre * secondsPerUnit],
    [/_per_m$/, `/${length}`, 1 / perMetre],
    scene.isVideo ? [/_m3$/, `${length}³`, perMetre ** 3] : [/_m3$/, "cm³", 1e6],
    scene.isVideo && summary.settings.pixel_size_m >= 1e-5 && length === "µm" ? [/_m2$/, "mm²", 1e6] :
    scene.isVideo ? [/_m2$/, `${length}²`, perMetre ** 2] : [/_m2$/, "cm²", 1e4],
    [/_m$/, length, perMetre],
    [/_ms$/, "ms", 1],
    [/(?<=_strain|_share)$/, "%", 100],
  ];
  const [ending, unitName, factor] = units.find(([pattern]) => pattern.test(name)) ?? ["", "", 1];
  const words = name.replace(ending, "").replaceAll("_", " ");
  return { title: words[0].toUpperCase() + words.slice(1), unitName, factor };
}

/** For each sample, the worst status among the objects; in a crowd, the worst that a tenth of them have. */
const worstStatuses = samples.map(({ objects: states }) =>
  ["lost", "occluded", "tracked"].find(
    (status) => states.filter((state) => state.status === status).length > (isCrowd ? states.length / 10 : 0),
  ),
);

/** Fills each sample's stretch of a time axis with the colour of its worst status. */
function paintStatuses(pen, left, width, top, height, statuses) {
  const step = width / Math.max(samples.length - 1, 1);
  worstStatuses.forEach((worst, i) => {
    if (statuses.includes(worst)) {
      const [from, to] = [i - 0.5, i + 0.5].map((at) => Math.round(left + clamp(at * step, 0, width)));
      pen.fillStyle = colors[worst];
      pen.fillRect(from, top, to - from, height);
    }
  });
}

/** A cleared canvas with a vertical axis that ends at round numbers. Places across it run from 0 to 1. */
class Axes {
  static margin = { left: 56, right: 8, top: 8, bottom: 20 };

  constructor(canvas, from, to) {
    const { pen, width, height } = freshPen(canvas);
    const { left, right, top, bottom } = Axes.margin;
    const step = roundStep((to - from) / 4);
    Object.assign(this, { pen, left, top, step, across: width - left - right, up: height - top - bottom });
    this.ticks = [Math.floor(from / step), Math.ceil(to / step)];
  }

  at(share, value) {
    const [first, last] = this.ticks;
    return [this.left + this.across * share, this.top + (this.up * (last - value / this.step)) / (last - first)];
  }

  drawGrid(startText, endText) {
    const { pen, left, across, step, ticks } = this;
    Object.assign(pen, { globalAlpha: 1, fillStyle: colors.muted, textAlign: "right" });
    for (let tick = ticks[0]; tick <= ticks[1]; ++tick) {
      strokeLine(pen, [this.at(0, tick * step), this.at(1, tick * step)], colors.rule, 1);
      pen.fillText(brief(tick * step, 5), left - 7, this.at(0, tick * step)[1] + 4);
    }
    const below = this.top + this.up + Axes.margin.bottom - 3;
    pen.fillText(endText, left + across, below);
    pen.textAlign = "left";
    pen.fillText(startText, left, below);
  }

  drawLine(values, shareOf, color, width) {
    strokeLine(this.pen, values.map((value, i) => this.at(shareOf(i), value ?? NaN)), color, width);
  }
}

class Plot {
  /** `valuesOf` gives a sample's [label, value] pairs. `seek` is told of the sample pointed at. */
  constructor(name, valuesOf, seek, limits = {}) {
    const { title, unitName, factor } = describeMeasure(name);
    Object.assign(this, { unitName, limits });
    const isRateAssumed = name.endsWith("_per_s") && summary.time_source === "assumed";
    const heading = isRateAssumed ? `${title}, at an assumed ${summary.settings.fps} frames a second` : title;
    const known = (sample) => valuesOf(sample).filter(([, value]) => value !== null);
    this.rows = samples.map((sample) => new Map(known(sample).map(([label, value]) => [label, value * factor])));
    this.labels = [...new Set(this.rows.flatMap((row) => [...row.keys()]))];
    this.sorted = this.rows.map((row) => [...row.values()].sort((a, b) => a - b));
    this.readout = element("span", "");
    this.canvas = element("canvas", "");
    this.figure = element("figure", "card", element("figcaption", "", element("h2", "", heading), this.readout), this.canvas);
    this.canvas.onpointerdown = this.canvas.onpointermove = (event) => {
      const { left, right } = Axes.margin;
      const share = (event.offsetX - left) / (this.canvas.clientWidth - left - right);
      if (event.buttons) seek(Math.round(clamp(share, 0, 1) * (samples.length - 1)));
    };
  }

  /** A line for each object. For a crowd: the median, the deciles beside it, and the object picked. */
  lines(picked) {
    const valuesOf = (label) => this.rows.map((row) => row.get(label) ?? null);
    if (!isCrowd || this.labels.length <= 1 || this.limits.isEach) {
      return this.labels.map((label, i) => ({ values: valuesOf(label), color: objectColors[i % objectColors.length], prefix: "" }));
    }
    const quantile = (share) => this.sorted.map((values) => values[Math.round(share * (values.length - 1))] ?? null);
    return [
      ...[0.1, 0.9].map((share) => ({ values: quantile(share), color: colors.muted, isFaint: true })),
      { values: quantile(0.5), color: colors.seen, prefix: "median " },
      ...(picked === null ? [] : [{ values: valuesOf(picked), color: colors.outline, prefix: "" }]),
    ];
  }

  /** At least 2% of the value, so that a steady measure looks steady. */
  rangeOf(lines) {
    const { least, most } = this.limits;
    const values = lines.flatMap((line) => line.values).filter((value) => value !== null);
    const [low, high] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 1];
    const padding = Math.max(0, (0.02 * Math.abs(high) || 1) - (high - low)) / 2;
    const from = least ?? (low >= 0 ? Math.max(0, low - padding) : low - padding);
    return [from, most ?? high + padding];
  }

  draw(current, picked) {
    const lines = this.lines(picked);
    const axes = new Axes(this.canvas, ...this.rangeOf(lines));
    const { pen, left, across, top, up } = axes;
    const shareOf = (i) => i / Math.max(samples.length - 1, 1);
    pen.globalAlpha = 0.16;
    paintStatuses(pen, left, across, top, up, ["occluded", "lost"]);
    axes.drawGrid(timeText(samples[0].time), timeText(samples.at(-1).time));
    const [x] = axes.at(shareOf(current), 0);
    strokeLine(pen, [[x, top], [x, top + up]], colors.muted, 1);

    const keys = lines.flatMap(({ values, color, prefix, isFaint }) => {
      const now = values[current];
      axes.drawLine(values, shareOf, color, isFaint ? 0.7 : 1.6);
      if (isFaint) return [];
      if (now !== null) drawDot(pen, axes.at(shareOf(current), now), color, 4);
      const key = element("span", "key", now === null ? "–" : `${prefix}${brief(now)} ${this.unitName}`);
      key.style.setProperty("--key", color);
      return key;
    });
    this.readout.replaceChildren(...keys);
  }
}

function makePlots(seek) {
  const eachObject = (valueOf) => (sample) => sample.objects.map((state) => [state.label, valueOf(state)]);
  const whole = (valueOf) => (sample) => [[0, valueOf(sample)]];
  const hasBirths = isCells || objects.some((object) => object.parent !== 0);
  const extensions = (sample) => sample.extensometers.map(({ strain }, id) => [id, strain]);
  return [
    ...(scene.extensometers ? [new Plot("extensometer_strain", extensions, seek, { isEach: true })] : []),
    new Plot("confidence", eachObject((state) => state.confidence), seek, { least: 0, most: 1 }),
    ...scene.measures.map((name, k) => new Plot(name, eachObject((state) => state.measures[k]), seek)),
    ...(hasBirths ? [new Plot("objects", whole((sample) => sample.objects.length), seek)] : []),
    new Plot("tracking_time_ms", whole((sample) => (sample === samples[0] ? null : sample.trackMs)), seek, { least: 0 }),
  ];
}
