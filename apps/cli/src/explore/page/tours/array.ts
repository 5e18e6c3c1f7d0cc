import { step, type Tour } from './tour';

export const ARRAY: Tour = {
  id: 'array',
  tab: 'Array',
  group: 'Redis 8',
  title: 'An array with gaps',
  steps: [
    step(
      'Gaps cost nothing',
      'An array is cut into slices of 4,096 indexes. A slice with few elements is sparse: it lists their offsets in order, each with a slot of 8 bytes.',
      'ARMSET seats 3 ann 14 bob 9 cy',
    ),
    step(
      'A slot holds what fits',
      'Up to 7 bytes, or 14 digits, lie in the slot itself. A longer text gets a block, and the slot points at it.',
      'ARMSET seats 5 1700000000000 6 "Dorothy Vaughan"',
    ),
    step(
      'The eleventh makes it dense',
      'Searching a long list would be slow. The slice becomes a window of slots, a power of two wide, in which an index is found by subtraction. Now a hole takes a slot too.',
      'ARMSET seats 7 eve 8 fay 11 gus 12 hal 16 ivy 17 jo',
    ),
    step(
      'A far index gets its own slice',
      'Indexes have 64 bits. Only the slices that hold something exist, so the trillion indexes in between take no memory.',
      'ARSET seats 1000000000000 zed',
    ),
    step(
      'Two steps to any element',
      'The high bits of an index choose the slice, and the low 12 are the offset in it. Try `ARGET` with another index, or with a hole.',
      'ARGET seats 14',
    ),
    step(
      'It knows where to insert next',
      '`ARINSERT` and `ARRING` take no index: they write after their own latest insert. `ARRING` also takes a size, here 5, which these lines fill.',
      'ARRING log 5 boot listen accept read write',
    ),
    step(
      'A ring overwrites its oldest',
      'The next index wraps round the size, so the sixth line lands on the first, and nothing moves. `ARLASTITEMS` reads back from there, in order.',
      'ARRING log 5 close',
      'ARLASTITEMS log 3',
    ),
  ],
};
