// What `semie export --svg` runs. Python gives it a run, and reads the figure's text back.
import { wholeFigure } from "./figure.js";
import { Run } from "./run.js";

const python = /** @type {{dukpy: {run: AllFrames}, svg: string}} */ (/** @type {unknown} */ (globalThis));
python.svg = wholeFigure([new Run(python.dukpy.run)]).svg();
