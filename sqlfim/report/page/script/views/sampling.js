// How a sampled run's answer settled as its sample grew.
import { lines } from "charts/lines.js";
import { compact, whole } from "figures.js";

/** `sampling` has the sample's sizes, and the named series of counts that `report/runs.py` chose. */
export function samplingChart({ sizes, series }) {
  return lines(
    { title: "Baskets sampled", places: sizes, text: compact },
    { title: "Items and combinations", text: whole },
    Object.entries(series).map(([name, figures]) => ({ name: () => name, figures })),
  );
}
