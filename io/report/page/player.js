"use strict";
// Keeps the views, the plots and the slider on one frame. An address that ends in #42 opens at frame 42.

/** The status of each object, or in a crowd the number that have each status. */
function statusKeys(sample, picked) {
  const key = (status, text) => element("span", `key ${status}`, text);
  const objectKey = ({ label, status }) => {
    const { parent } = objectByLabel.get(label);
    return key(status, objects.length === 1 ? status : `object ${label}${parent ? ` (from ${parent})` : ""} ${status}`);
  };
  if (!isCrowd) return sample.objects.map(objectKey);
  const counts = ["tracked", "occluded", "lost"].flatMap((status) => {
    const count = sample.objects.filter((state) => state.status === status).length;
    return count > 0 ? [key(status, `${count} ${status}`)] : [];
  });
  const state = sample.objects.find(({ label }) => label === picked);
  const hint = scene.isVideo ? "Click an object to plot it." : "";
  return [...counts, state ? objectKey(state) : hint];
}

class Player {
  constructor() {
    document.body.style.setProperty("--aspect", scene.width / scene.height);
    this.picked = null;
    this.map = new StrainMap(() => this.show(this.position));
    this.overlay = new Overlay(byId("overlay"), byId("layers"), this.map, (label) => {
      this.picked = label;
      this.show(this.position);
    });
    if (scene.isVideo) {
      byId("space").parentElement.remove();
    } else {
      this.space = new Space(byId("space"), this.map);
    }
    if (isCells) {
      this.lineage = new Lineage(byId("lineage").querySelector("canvas"), (label, position) => {
        this.picked = label;
        this.seek(position);
      });
    } else {
      byId("lineage").remove();
    }
    this.plots = makePlots((position) => this.seek(position));
    if (scene.cuts?.length > 0) this.plots.unshift(new CutPlot(this.map));
    byId("plots").append(...this.plots.map((plot) => plot.figure));

    this.slider = byId("slider");
    this.slider.max = samples.length - 1;
    this.slider.oninput = () => this.seek(this.slider.valueAsNumber);
    byId("play").onclick = () => this.toggle();
    byId("layers").onchange = window.onresize = () => this.show(this.position);
    window.onkeydown = (event) => this.press(event);
    // A patch has no strain yet in its first frame.
    const wanted = location.hash || !scene.fields ? Number(location.hash.slice(1)) : Infinity;
    this.show(Math.max(0, samples.findLastIndex((sample) => sample.index <= wanted)));
  }

  show(position) {
    const sample = samples[position];
    this.position = this.slider.value = position;
    byId("position").value = `frame ${sample.index} · ${timeUnit === "s" ? `${sample.time.toFixed(2)} s` : timeText(sample.time)}`;
    byId("states").replaceChildren(...statusKeys(sample, this.picked));
    const { pen, width, height } = freshPen(byId("statuses"));
    paintStatuses(pen, 0, width, 0, height, ["tracked", "occluded", "lost"]);
    this.map.show(sample);
    this.overlay.draw(sample, this.picked);
    this.space?.draw(sample);
    this.lineage?.draw(sample, this.picked);
    this.plots.forEach((plot) => plot.draw(position, this.picked));
  }

  seek(position) {
    this.pause();
    this.show(clamp(position, 0, samples.length - 1));
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    byId("play").textContent = "Play";
  }

  /** Plays at the recording's own speed, but never so slowly that a sparse sample seems stuck. */
  toggle() {
    if (this.timer) {
      this.pause();
      return;
    }
    const intervalMs = clamp((1000 * (samples.at(-1).time - samples[0].time)) / samples.length, 16, 250);
    const advance = () => {
      this.timer = setTimeout(advance, intervalMs);
      this.show((this.position + 1) % samples.length);
    };
    byId("play").textContent = "Pause";
    advance();
  }

  press(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step && !event.altKey && !event.metaKey) {
      event.preventDefault();
      this.seek(this.position + step);
    } else if (event.key === " " && (event.target === document.body || event.target === this.slider)) {
      event.preventDefault();
      this.toggle();
    }
  }
}

new Player();
