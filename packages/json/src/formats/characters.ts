export const QUOTE = 34;
export const APOSTROPHE = 39;
export const PLUS = 43;
export const COMMA = 44;
export const MINUS = 45;
export const POINT = 46;
export const ZERO = 48;
export const COLON = 58;
export const OPEN_ARRAY = 91;
export const BACKSLASH = 92;
export const CLOSE_ARRAY = 93;
export const UNDERSCORE = 95;
export const OPEN_OBJECT = 123;
export const CLOSE_OBJECT = 125;

export function isDigit(byte: number): boolean {
  return byte >= ZERO && byte <= ZERO + 9;
}
