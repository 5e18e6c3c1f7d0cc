import { step, type Tour } from './tour';

const SMALL_NODES = 'CONFIG SET stream-node-max-entries 4';

/** `id` is the end of an ID: its last three digits of milliseconds, and its sequence. */
const reading = (id: string, i: number) => `XADD sensor 1700000000${id} temp ${18 + (i % 5)}`;

const READINGS = '000-0 000-1 005-0 012-0 040-0 041-0 090-0 200-0 300-0 300-1 300-2 300-3 300-4'
  .split(' ')
  .map(reading);

export const STREAM: Tour = {
  id: 'stream',
  tab: 'Stream',
  group: 'Streams',
  title: 'Messages land in a stream',
  steps: [
    step(
      'A tree of listpacks',
      'A stream is a radix tree whose leaves are listpacks, here of 4 entries at most. The first ID in a listpack is its master ID, and those 16 bytes are its key in the tree. Point at any byte to see what it means.',
      SMALL_NODES,
      READINGS[0],
    ),
    step(
      'The second entry is tiny',
      'It stores no ID, only its distance from the master ID. It has the same fields as the master entry, so flag 2 is set and the name `temp` is not stored again. What changed is ringed.',
      READINGS[1],
    ),
    step(
      'Other fields cost more',
      'An entry with different fields spells them out. Each entry ends in `lp-count`, the number of elements to step back over, which is how `XREVRANGE` walks backwards.',
      READINGS[2],
      'XADD sensor 1700000000012-0 door open',
    ),
    step(
      'A full node makes a branch',
      'The fifth entry opens a new listpack. The two master IDs share seven bytes, so the tree keeps those once and branches on the eighth.',
      READINGS[4],
    ),
    step(
      'Time moves the branch left',
      'The third master ID is 300 ms after the first, which no longer fits the last byte of the time. The shared run splits one byte earlier.',
      ...READINGS.slice(5, 9),
    ),
    step(
      'A burst branches on the sequence',
      'Five entries in one millisecond overflow a node. The new master ID differs from the last only in its final byte.',
      ...READINGS.slice(9),
    ),
    step(
      'Deleting only sets a flag',
      '`XDEL` sets flag 1 and adjusts the two counts of the master entry. The bytes stay until the last live entry of the node goes.',
      'XDEL sensor 1700000000041-0',
    ),
    step(
      'Trimming drops whole nodes',
      'With `~`, trimming frees listpacks from the front and never edits one. The branch that only the first node needed goes with it.',
      'XTRIM sensor MAXLEN ~ 8',
    ),
  ],
};

const find = (id: string) => `XRANGE sensor 1700000000${id} 1700000000${id}`;

export const LOOKUP: Tour = {
  id: 'lookup',
  tab: 'Look-up',
  group: 'Streams',
  title: 'Finding an entry by ID',
  steps: [
    step(
      'Thirteen entries, four keys',
      'Only master IDs are in the tree. They are big-endian, so the order of their bytes is the order of the IDs. Choose a listpack to see inside it.',
      SMALL_NODES,
      ...READINGS,
    ),
    step(
      'An ID that is a key',
      'The search follows the bytes of the ID from the root. This one is a master ID, so it leads straight to a listpack whose first entry is the answer.',
      find('040-0'),
    ),
    step(
      'An ID inside a node',
      'Most IDs are not in the tree. The search settles for the greatest key below the ID, then reads that listpack from the start, adding each delta to the master ID.',
      find('300-2'),
    ),
    step(
      'An ID that is not there',
      'Only one node could hold it, and reading stops at the first greater ID. However long the stream, a look-up costs 16 bytes of tree and one listpack.',
      find('007-0'),
    ),
  ],
};

export const GROUPS: Tour = {
  id: 'groups',
  tab: 'Consumer groups',
  group: 'Streams',
  title: 'Sharing out a stream',
  part: 'groups',
  steps: [
    step(
      'A group is a bookmark',
      'It remembers the last ID that it has delivered. The entries stay in the stream, so any number of groups can read them.',
      ...READINGS.slice(0, 5),
      'XGROUP CREATE sensor alarms 0',
    ),
    step(
      'Delivered is not done',
      'Each entry goes to one consumer, and is then pending: the group keeps its ID, who holds it, and when and how often it was delivered.',
      'XREADGROUP GROUP alarms ann COUNT 2 STREAMS sensor >',
      'XREADGROUP GROUP alarms bob COUNT 2 STREAMS sensor >',
    ),
    step(
      'Acknowledging forgets it',
      'The pending entry goes, from the group and from its consumer. The entry itself is untouched.',
      'XACK sensor alarms 1700000000000-0 1700000000000-1',
    ),
    step(
      'Another consumer takes over',
      'If bob has crashed, ann can claim what he holds. The count of deliveries goes up, which is how an entry that keeps failing is noticed.',
      'XCLAIM sensor alarms ann 0 1700000000005-0',
    ),
  ],
};
