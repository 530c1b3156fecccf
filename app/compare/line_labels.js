// Puts each line's name beside it, where it covers the fewest markers, lines and other names.
import { widthOf } from "../../semie/view/static/wrap.js";

/**
 * @typedef {{x: number, y: number}} Spot in pixels, from the top left of the plotting area
 * @typedef {{left: number, top: number, right: number, bottom: number}} Box
 * @typedef {{name: string, spots: Spot[]}} Line its markers, in the order in which they are joined
 */

export const LABEL_TYPE = { size: 13, leading: 17, bold: true };
const HEIGHT = LABEL_TYPE.leading;
const MARKER = 11; // the radius of the largest marker
// The distances to try between a marker and its label. At all but the first, a thin line joins them.
const GAPS = [13, 30, 52];
const DIRECTIONS = [
  [1, 0],
  [0, -1],
  [1, -1],
  [0, 1],
  [1, 1],
  [-1, -1],
  [-1, 0],
  [-1, 1],
];

/** @type {(centre: Spot, width: number, height: number) => Box} */
const boxAround = ({ x, y }, width, height) => ({
  left: x - width / 2,
  right: x + width / 2,
  top: y - height / 2,
  bottom: y + height / 2,
});

/** @type {(a: Box, b: Box) => boolean} */
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/**
 * Returns small boxes that cover the line through these spots, for testing what overlaps it.
 * @param {Spot[]} spots
 */
function stroke(spots) {
  return spots.slice(1).flatMap((to, place) => {
    const from = spots[place];
    const steps = Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / 6) || 1;
    const along = (/** @type {number} */ share) => ({
      x: from.x + share * (to.x - from.x),
      y: from.y + share * (to.y - from.y),
    });
    return Array.from({ length: steps }, (_, step) => boxAround(along(step / steps), 3, 3));
  });
}

/**
 * Returns, for each line, the marker that its label belongs to and the label's centre. Earlier lines choose first.
 * @param {Line[]} lines
 * @param {number} width of the plotting area
 * @param {number} height
 */
export function placeLabels(lines, width, height) {
  const markers = lines.flatMap(({ spots }) => spots.map((spot) => boxAround(spot, 2 * MARKER, 2 * MARKER)));
  const strokes = lines.flatMap(({ spots }) => stroke(spots));
  /** @type {Box[]} */
  const labels = [];

  return lines.map(({ name, spots }) => {
    const size = widthOf(name, LABEL_TYPE) + 2;
    const otherMarkers = lines.flatMap((line) => (line.spots === spots ? [] : line.spots));
    const options = spots.flatMap((spot, marker) =>
      GAPS.flatMap((gap, far) =>
        DIRECTIONS.map(([across, down], preference) => {
          const reach = across && down ? 0.9 * gap : gap;
          const centre = { x: spot.x + across * (reach + size / 2), y: spot.y + down * (reach + HEIGHT / 2) };
          const box = boxAround(centre, size, HEIGHT);
          const covered = (/** @type {Box[]} */ boxes) => boxes.filter((each) => overlap(each, box)).length;
          const isOutside = box.left < 0 || box.right > width || box.top < 0 || box.bottom > height;
          // A label right beside another line's marker would seem to name that line.
          const surroundings = boxAround(centre, size + 3 * MARKER, HEIGHT + 3 * MARKER);
          const confusing = otherMarkers.filter((other) => overlap(boxAround(other, 1, 1), surroundings)).length;
          const pointer = stroke([spot, centre]);
          const crossed = far
            ? otherMarkers.filter((other) => pointer.some((part) => overlap(part, boxAround(other, MARKER, MARKER))))
                .length
            : 0;
          const faults = 1000 * (Number(isOutside) + covered(labels)) + 200 * covered(markers) + 12 * covered(strokes);
          const minorFaults = 60 * crossed + 25 * confusing + 20 * far + 6 * (spots.length - 1 - marker) + preference;
          return { marker, centre, box, isFar: far > 0 || confusing > 0, penalty: faults + minorFaults };
        }),
      ),
    );
    const best = options.reduce((a, b) => (b.penalty < a.penalty ? b : a));
    labels.push(best.box);
    return best;
  });
}
