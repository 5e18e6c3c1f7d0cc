/** How deep arrays and objects may lie inside each other, as in Redis. */
export const MAX_DEPTH = 127;
/** Redis reads one more level from a file than its commands make. */
export const MAX_STORED_DEPTH = 128;
/** The longest string, and the longest text or CBOR that is made in one piece. */
export const MAX_BYTES = 2 ** 31 - 2 ** 20;
export const MAX_PATH_BYTES = 65_536;
/** Of filters and parentheses. */
export const MAX_FILTER_DEPTH = 64;
/** A command's paths may take this many steps, and `STEPS_PER_BYTE` more for each byte that the document takes. */
export const BASE_STEPS = 2 ** 22;
export const STEPS_PER_BYTE = 8;
