"use strict";
// Confidence, measures and status against time.

const objectColors = [colors.seen, "#60a5fa", "#f472b6", "#a3e635", "#c084fc", "#fb923c"];

/** The title, unit and factor for a name such as "length_m". */
function describeMeasure(name) {
  const units = [
    [/_(m_s|m_per_s|mps)$/, "m/s", 1],
    [/_m3$/, "cm³", 1e6],
    [/_m2$/, "cm²", 1e4],
    [/_m$/, "m", 1],
    [/_ms$/, "ms", 1],
  ];
  const [ending, unitName, factor] = units.find(([pattern]) => pattern.test(name)) ?? ["", "", 1];
  const words = name.replace(ending, "").replaceAll("_", " ");
  return { title: words[0].toUpperCase() + words.slice(1), unitName, factor };
}

/** Fills each sample's stretch of a time axis with the colour of the worst status among the objects. */
function paintStatuses(pen, left, width, top, height, statuses) {
  const step = width / Math.max(samples.length - 1, 1);
  samples.forEach((sample, i) => {
    const worst = ["lost", "occluded", "tracked"].find((status) => sample.objects.some((o) => o.status === status));
    if (statuses.includes(worst)) {
      const [from, to] = [i - 0.5, i + 0.5].map((at) => Math.round(left + clamp(at * step, 0, width)));
      pen.fillStyle = colors[worst];
      pen.fillRect(from, top, to - from, height);
    }
  });
}

class Plot {
  static margin = { left: 46, right: 8, top: 8, bottom: 20 };

  /** `valuesOf` gives a sample's value for each line, or null. `seek` is told of the sample pointed at. */
  constructor(name, valuesOf, seek, { least, most } = {}) {
    const { title, unitName, factor } = describeMeasure(name);
    this.unitName = unitName;
    this.rows = samples.map((sample) => valuesOf(sample).map((value) => (value === null ? null : value * factor)));
    this.chooseRange(least, most);
    this.readout = element("span", "");
    this.canvas = element("canvas", "");
    this.figure = element("figure", "card", element("figcaption", "", element("h2", "", title), this.readout), this.canvas);
    this.canvas.onpointerdown = this.canvas.onpointermove = (event) => {
      const { left, right } = Plot.margin;
      const share = (event.offsetX - left) / (this.canvas.clientWidth - left - right);
      if (event.buttons) seek(Math.round(clamp(share, 0, 1) * (samples.length - 1)));
    };
  }

  /** At least 2% of the value, so that a steady measure looks steady. */
  chooseRange(least, most) {
    const values = this.rows.flat().filter((value) => value !== null);
    const [low, high] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 1];
    const padding = Math.max(0, (0.02 * Math.abs(high) || 1) - (high - low)) / 2;
    const from = least ?? (low >= 0 ? Math.max(0, low - padding) : low - padding);
    const to = most ?? high + padding;
    this.step = roundStep((to - from) / 4);
    this.ticks = [Math.floor(from / this.step), Math.ceil(to / this.step)];
  }

  draw(current) {
    const { pen, width, height } = freshPen(this.canvas);
    const { left, right, top, bottom } = Plot.margin;
    const [across, up] = [width - left - right, height - top - bottom];
    const [first, last] = this.ticks;
    const x = (i) => left + (across * i) / Math.max(samples.length - 1, 1);
    const y = (value) => top + (up * (last - value / this.step)) / (last - first);

    pen.globalAlpha = 0.16;
    paintStatuses(pen, left, across, top, up, ["occluded", "lost"]);
    Object.assign(pen, { globalAlpha: 1, fillStyle: colors.muted, textAlign: "right" });
    for (let tick = first; tick <= last; ++tick) {
      const level = y(tick * this.step);
      strokeLine(pen, [[left, level], [left + across, level]], colors.rule, 1);
      pen.fillText(brief(tick * this.step, 5), left - 7, level + 4);
    }
    pen.fillText(`${brief(samples.at(-1).time)} s`, left + across, height - 3);
    pen.textAlign = "left";
    pen.fillText(`${brief(samples[0].time)} s`, left, height - 3);
    strokeLine(pen, [[x(current), top], [x(current), top + up]], colors.muted, 1);

    const keys = this.rows[current].map((now, line) => {
      const color = objectColors[line % objectColors.length];
      strokeLine(pen, this.rows.flatMap((row, i) => (row[line] === null ? [] : [[x(i), y(row[line])]])), color, 1.6);
      if (now !== null) drawDot(pen, [x(current), y(now)], color, 4);
      const key = element("span", "key", now === null ? "–" : `${brief(now)} ${this.unitName}`);
      key.style.setProperty("--key", color);
      return key;
    });
    this.readout.replaceChildren(...keys);
  }
}

function makePlots(seek) {
  const measure = (name, k) => new Plot(name, (sample) => sample.objects.map((o) => o.measures[k]), seek);
  return [
    new Plot("confidence", (sample) => sample.objects.map((o) => o.confidence), seek, { least: 0, most: 1 }),
    ...objects[0].measures.map(measure),
    new Plot("tracking_time_ms", (sample) => [sample.index === 0 ? null : sample.trackMs], seek, { least: 0 }),
  ];
}
