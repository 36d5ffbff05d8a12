"use strict";
// The family trees of cells: time runs to the right, and a mother lies between her daughters.

class Lineage {
  static top = 18;

  /** `pick` is told of the label and the sample that were clicked. */
  constructor(canvas, pick) {
    const daughters = new Map(objects.map(({ label }) => [label, []]));
    objects.forEach((cell) => daughters.get(cell.parent)?.push(cell));
    this.rows = new Map();
    const place = (cell) => {
      const own = daughters.get(cell.label);
      own.slice(0, 1).forEach(place);
      this.rows.set(cell.label, this.rows.size);
      own.slice(1).forEach(place);
    };
    const founders = objects.filter((cell) => !daughters.has(cell.parent));
    const hasDaughters = (cell) => Number(daughters.get(cell.label).length > 0);
    founders.sort((a, b) => hasDaughters(b) - hasDaughters(a)).forEach(place);

    this.canvas = canvas;
    this.step = Math.min(11, 12000 / this.rows.size); // Browsers limit the height of a canvas.
    canvas.style.height = `${Lineage.top + this.step * this.rows.size}px`;
    canvas.onclick = ({ offsetX, offsetY }) => {
      const cell = objectByLabel.get([...this.rows.keys()][Math.floor((offsetY - Lineage.top) / this.step)]);
      if (!cell) return;
      const first = samples.findIndex(({ index }) => index >= cell.first_frame);
      const last = samples.findLastIndex(({ index }) => index <= cell.last_frame);
      pick(cell.label, clamp(samples.findLastIndex(({ index }) => this.xOf(index) <= offsetX), first, last));
    };
  }

  xOf(frame) {
    const [first, last] = [samples[0].index, samples.at(-1).index];
    return 36 + ((this.canvas.clientWidth - 44) * (frame - first)) / Math.max(last - first, 1);
  }

  draw(sample, picked) {
    const { pen, height } = freshPen(this.canvas);
    const yOf = (label) => Lineage.top + this.step * (this.rows.get(label) + 0.5);
    pen.fillStyle = colors.muted;
    pen.fillText(timeText(samples[0].time), this.xOf(samples[0].index), 11);
    pen.textAlign = "right";
    pen.fillText(timeText(samples.at(-1).time), this.xOf(samples.at(-1).index), 11);
    strokeLine(pen, [[this.xOf(sample.index), 14], [this.xOf(sample.index), height]], colors.muted, 1);
    for (const { label, parent, first_frame: first, last_frame: last, frames_lost: lost } of objects) {
      const mother = objectByLabel.get(parent);
      const from = mother ? Math.min(mother.last_frame, first) : first;
      const track = [[this.xOf(from), yOf(label)], [this.xOf(last) + 0.1, yOf(label)]];
      const color = label === picked ? colors.outline : lost > 0 ? colors.lost : colors.seen;
      strokeLine(pen, mother ? [[this.xOf(from), yOf(parent)], ...track] : track, color, label === picked ? 3 : 1.5);
      if (this.step > 8) pen.fillText(label, this.xOf(from) - 5, yOf(label) + 4);
    }
  }
}
