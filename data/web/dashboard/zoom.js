// Zooming into a range of x. The range is in the address, and holds for all the charts of a page.

const LEAST_DRAG_PIXELS = 8;

class Zoom {
  /** @type {Set<Zoom>} */
  static all = new Set();

  /**
   * @param {ChartPlan} plan
   * @param {AbortSignal} signal
   */
  constructor(plan, signal) {
    const places = plan.datasets.flatMap(({ data }) => (data.length > 0 ? [data[0].x, data.at(-1).x] : []));
    /** @type {{min: number, max: number}} */
    this.whole = { min: Math.min(...places), max: Math.max(...places), ...plan.x };
    /** @type {import("chart.js").Chart | null} */
    this.chart = null;
    // Whether the click that follows is only the end of a drag.
    this.dragged = false;
    this.reset = button("Reset zoom", () => Zoom.choose(""));
    const closer = () => {
      const { min, max } = this.range();
      this.zoomTo(min + (max - min) / 4, max - (max - min) / 4);
    };
    const title = "Zoom in; or drag across the chart";
    this.buttons = el("span", "buttons", this.reset, el("button", { type: "button", title, click: closer }, "Zoom"));
    Zoom.all.add(this);
    signal.addEventListener("abort", () => Zoom.all.delete(this));
  }

  /** @param {string} zoom */
  static choose(zoom) {
    rememberChoice({ zoom });
    for (const each of Zoom.all) {
      if (!each.chart?.options.scales?.x) continue;
      Object.assign(each.chart.options.scales.x, each.range());
      each.chart.update();
    }
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  zoomTo(from, to) {
    const min = Math.floor(Math.min(from, to));
    Zoom.choose(`${min},${Math.max(Math.ceil(Math.max(from, to)), min + 1)}`);
  }

  /** A chart that has nothing in the chosen range stays whole. */
  range() {
    const [from, to] = (currentRoute().query.get("zoom") ?? "").split(",").map(Number);
    const [min, max] = [Math.max(from, this.whole.min), Math.min(to, this.whole.max)];
    this.reset.hidden = !(min < max);
    return min < max ? { min, max } : { min: this.whole.min, max: this.whole.max };
  }

  /** @param {HTMLCanvasElement} canvas */
  listen(canvas) {
    const band = el("div", { class: "band", hidden: true });
    /** @type {number | null} */
    let start = null;
    canvas.addEventListener("pointerdown", ({ offsetX, pointerId, button: pressed }) => {
      if (pressed !== 0) return;
      [start, this.dragged] = [offsetX, false];
      canvas.setPointerCapture(pointerId);
    });
    canvas.addEventListener("pointermove", ({ offsetX }) => {
      if (start === null) return;
      band.hidden = Math.abs(offsetX - start) < LEAST_DRAG_PIXELS;
      Object.assign(band.style, { left: `${Math.min(start, offsetX)}px`, width: `${Math.abs(offsetX - start)}px` });
    });
    canvas.addEventListener("pointerup", ({ offsetX }) => {
      const scale = this.chart?.scales.x;
      this.dragged = start !== null && Math.abs(offsetX - start) >= LEAST_DRAG_PIXELS;
      if (scale && this.dragged)
        this.zoomTo(scale.getValueForPixel(start ?? 0) ?? 0, scale.getValueForPixel(offsetX) ?? 0);
    });
    canvas.addEventListener("lostpointercapture", () => {
      [start, band.hidden] = [null, true];
    });
    return band;
  }
}
