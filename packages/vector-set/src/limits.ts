// Redis has the limits down to MAX_LINKS too.

export const MAX_DIMENSIONS = 65_536;
export const MIN_M = 4;
export const MAX_M = 4096;
export const MAX_EF = 1_000_000;
/** Of one node on one level. */
export const MAX_LINKS = 16_384;
/** The dimensions before a projection times those after it: a matrix of 256 MB. */
export const MAX_PROJECTION_CELLS = 2 ** 26;
export const MAX_FILTER_BYTES = 2 ** 20;
/** Of parentheses in a filter. */
export const MAX_FILTER_DEPTH = 1000;

export const DEFAULT_M = 16;
export const DEFAULT_ADDING_EF = 200;
export const DEFAULT_SEARCH_EF = 100;
export const DEFAULT_COUNT = 10;
/** A filtered search gives up after the links of this many nodes for each result that is wanted. */
export const FILTER_EF_PER_RESULT = 100;
