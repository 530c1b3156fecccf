// The types of the few parts of plotly.js that the scripts use. It is a global, loaded from the Python package's own
// copy.

// biome-ignore lint/suspicious/noExplicitAny: plotly takes hundreds of attributes, and checks them itself
type PlotAttributes = Record<string, any>;

interface PlotPoint {
  x: number;
  y: number;
  customdata: number;
}

/** An element once plotly has drawn in it. */
interface Plotted extends HTMLElement {
  data: PlotAttributes[];
  layout: PlotAttributes;
  on(event: "plotly_click", handler: (event: { points: PlotPoint[] }) => void): void;
  removeAllListeners(event: string): void;
}

declare const Plotly: {
  react(element: HTMLElement, data: PlotAttributes[], layout: PlotAttributes, config: PlotAttributes): Promise<unknown>;
  downloadImage(figure: { data: PlotAttributes[]; layout: PlotAttributes }, options: PlotAttributes): Promise<unknown>;
};
