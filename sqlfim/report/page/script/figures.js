// Numbers and dates as text.
import { data } from "data.js";

const formatter = (options) => new Intl.NumberFormat("en", options).format;
const THREE_DIGITS = { minimumSignificantDigits: 3, maximumSignificantDigits: 3 };
const DAY = 86_400_000;

const roughly = formatter({ maximumSignificantDigits: 3 });
const threeDigitPercent = formatter({ style: "percent", ...THREE_DIGITS });

export const whole = formatter({ maximumFractionDigits: 0 });
export const decimal = formatter({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
export const compact = formatter({ notation: "compact", maximumSignificantDigits: 3 });
export const roundPercent = formatter({ style: "percent", maximumSignificantDigits: 3 });
export const percent = (share) => (share === 0 ? "0%" : threeDigitPercent(share));
export const times = (ratio) => `${roughly(ratio)} times`;
export const expected = (count) => (count < 100 ? roughly(count) : whole(count));
export const chance = (p) => (p < 0.001 ? "< 0.001" : p.toFixed(3));
export const points = (gap) => `${gap < 0 ? "-" : "+"}${decimal(Math.abs(gap) * 100)}`;

// An estimate has no more digits than can be trusted.
export const baskets = data.estimated ? roughly : whole;
export const worth = data.estimated ? roughly : decimal;

/** A figure in a sentence, marked as an estimate if the page's figures are. */
export const about = (figure) => (data.estimated ? `about ${figure}` : figure);

export const inflected = (count, noun) => (count === 1 ? noun : `${noun}s`);
export const plural = (count, noun) => `${whole(count)} ${inflected(count, noun)}`;

/** A function that writes a moment as finely as the `span` of all moments calls for. */
export function dates(span) {
  const day = { day: "numeric", month: "short" };
  const fields =
    span > 5 * DAY ? { ...day, year: "numeric" } : { ...day, hour: "2-digit", minute: "2-digit" };
  // Times are shown as they are stored, wherever the reader is.
  return new Intl.DateTimeFormat("en-GB", { ...fields, timeZone: "UTC" }).format;
}
