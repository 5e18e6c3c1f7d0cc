import { step, type Tour } from './tour';

export const SDS: Tour = {
  id: 'sds',
  tab: 'SDS',
  group: 'Strings',
  title: 'A string grows',
  steps: [
    step(
      'A snug fit',
      'A string knows its length, so it may hold any bytes. `SET` gives it the smallest block that fits, together with its key.',
      'SET note Hello',
    ),
    step(
      'Appending doubles it',
      'The text outgrows its block. It moves to one with room for twice the new length, and its encoding becomes `raw`.',
      'APPEND note ", dynamic world"',
    ),
    step(
      'The next append is free',
      'This one fits the spare room. Nothing is allocated or copied: only the length changes.',
      'APPEND note ", again"',
    ),
    step(
      'And it doubles again',
      'Doubling makes a long run of appends cost a constant time each, on average. Past 1 MB, a string grows by 1 MB at a time instead.',
      'APPEND note ", and again, and yet again"',
    ),
    step('SET gives the room back', 'A new value starts snug again.', 'SET note Bye'),
  ],
};

export const BITMAP: Tour = {
  id: 'bitmap',
  tab: 'Bitmap',
  group: 'Strings',
  title: 'A bitmap is a string',
  steps: [
    step(
      'Bits count from the left',
      'There is no bitmap type. Bit 7 is the lowest bit of the first byte of a string.',
      'SETBIT seen 7 1',
    ),
    step(
      'One byte, eight flags',
      'Bit 0 is the highest bit of the same byte, so the string does not grow.',
      'SETBIT seen 0 1',
    ),
    step(
      'A far bit fills the gap',
      'The string grows to reach bit 125, with zeros between. A bitmap costs as much as its highest bit, however few are set.',
      'SETBIT seen 125 1',
    ),
    step(
      'Integers at any offset',
      '`BITFIELD` treats any run of bits as a number. These 12 bits hold 2925 and straddle two bytes.',
      'BITFIELD seen SET u12 44 2925',
      'BITCOUNT seen',
    ),
  ],
};

const visitors = (count: number) =>
  `EVAL "for i = 1, ${count} do redis.call('PFADD', KEYS[1], i) end" 1 visitors`;

export const HYPERLOGLOG: Tour = {
  id: 'hyperloglog',
  tab: 'HyperLogLog',
  group: 'Strings',
  title: 'Counting with a HyperLogLog',
  steps: [
    step(
      'One element, one register',
      '14 bits of its hash choose one of 16,384 registers. That keeps a rank: one more than the trailing zeros of the other bits. The element itself is never stored.',
      'PFADD visitors ann',
    ),
    step(
      'Empty registers are runs',
      'While it is sparse, the string holds runs of equal registers. Each new element splits a run of zeros.',
      'PFADD visitors bob cy dee eve',
    ),
    step(
      'A repeat changes nothing',
      'The same element has the same hash, so it offers the same rank to the same register.',
      'PFADD visitors ann',
    ),
    step(
      'A thousand more',
      'A Lua script adds them. Each rank is half as likely as the one before, so high ranks are a sign of many elements.',
      visitors(1000),
    ),
    step(
      'Dense, and never larger',
      'Past 3,000 bytes it switches to 6 bits for every register: 12 KB. The estimate of these 30,005 elements has a standard error of 0.81%.',
      visitors(30000),
      'PFCOUNT visitors',
    ),
  ],
};

export const GEOHASH: Tour = {
  id: 'geohash',
  tab: 'Geohash',
  group: 'Strings',
  title: 'Places as scores',
  steps: [
    step(
      'Halving the world 52 times',
      'Each bit says which half a place is in, for longitude and latitude by turns. The 52 bits are its score in an ordinary sorted set.',
      'GEOADD cities 13.361389 38.115556 Palermo',
    ),
    step(
      'Far places differ early',
      'Lima is in the other half of the world on the very first bit.',
      'GEOADD cities -77.0428 -12.0464 Lima',
    ),
    step(
      'Near places share a prefix',
      'Catania is 166 km from Palermo, and their scores start alike.',
      'GEOADD cities 15.087269 37.502669 Catania',
    ),
    step(
      'So a cell is a range of scores',
      'Monreale is 7 km from Palermo, but the edge of a cell runs between them. That is why a search reads the score ranges of one cell and also of its eight neighbours.',
      'GEOADD cities 13.2889 38.0817 Monreale',
      'GEOSEARCH cities FROMMEMBER Monreale BYRADIUS 20 km ASC',
    ),
  ],
};
