// The types of parts.js, for the lessons that are checked.
import type { Child } from "../../semie/view/static/dom.js";

type Control = NonNullable<LessonPage["controls"]>[number];
type Range = { min: number; max: number; step?: number; format?: (value: number) => string };

export function slider(name: string, label: string, range: Range): Control;
export function switches(name: string, label: string | null, options: [value: Setting, text: string][]): Control;
export function meter(share: number, colour: string, label: Child, value: Child): HTMLElement;
export function stackedBar(parts: [name: string, share: number, colour: string][]): HTMLElement;
export function colourKey(entries: [name: string, colour: string][]): HTMLElement;
export function formula(notation: string): Element;
export function nats(value: number): string;
export const LEGEND: PlotAttributes;
