/**
 * The first byte of each MessagePack value that Redis knows. Numbers and lengths follow it, big-endian.
 *
 *     | 0vvvvvvv |  | 111vvvvv |    an integer from -32 to 127
 *     | 1000nnnn |  | 1001nnnn |    a map or an array of up to 15
 *     | 101nnnnn |                  a string of up to 31 bytes
 *     | 110ttttt |                  the rest: tags for wider sizes follow each other
 */
export const SHORT_MAP = 0x80;
export const SHORT_ARRAY = 0x90;
export const SHORT_STRING = 0xa0;
export const NIL = 0xc0;
export const FALSE = 0xc2;
export const TRUE = 0xc3;
export const FLOAT_32 = 0xca;
export const FLOAT_64 = 0xcb;
/** Then 16, 32 and 64 bits. */
export const UINT_8 = 0xcc;
/** Then 16, 32 and 64 bits. */
export const INT_8 = 0xd0;
/** Then 16 and 32 bits. */
export const STRING_8 = 0xd9;
/** Then 32 bits. */
export const ARRAY_16 = 0xdc;
/** Then 32 bits. */
export const MAP_16 = 0xde;
export const NEGATIVE = 0xe0;
