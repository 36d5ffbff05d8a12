"use strict";
// Keeps the views, the plots and the slider on one frame. An address that ends in #42 opens at frame 42.

class Player {
  constructor() {
    document.body.style.setProperty("--aspect", scene.width / scene.height);
    this.overlay = new Overlay(byId("overlay"), byId("layers"));
    this.space = new Space(byId("space"));
    this.plots = makePlots((position) => this.seek(position));
    byId("plots").append(...this.plots.map((plot) => plot.figure));

    this.slider = byId("slider");
    this.slider.max = samples.length - 1;
    this.slider.oninput = () => this.seek(this.slider.valueAsNumber);
    byId("play").onclick = () => this.toggle();
    byId("layers").onchange = window.onresize = () => this.show(this.position);
    window.onkeydown = (event) => this.press(event);
    this.show(Math.max(0, samples.findLastIndex((sample) => sample.index <= Number(location.hash.slice(1)))));
  }

  show(position) {
    const sample = samples[position];
    this.position = this.slider.value = position;
    byId("position").value = `frame ${sample.index} · ${sample.time.toFixed(2)} s`;
    byId("states").replaceChildren(
      ...sample.objects.map(({ status }, i) =>
        element("span", `key ${status}`, objects.length > 1 ? `object ${objects[i].label} ${status}` : status),
      ),
    );
    const { pen, width, height } = freshPen(byId("statuses"));
    paintStatuses(pen, 0, width, 0, height, ["tracked", "occluded", "lost"]);
    this.overlay.draw(sample);
    this.space.draw(sample);
    this.plots.forEach((plot) => plot.draw(position));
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
