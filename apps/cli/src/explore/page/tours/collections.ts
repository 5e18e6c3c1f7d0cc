import { step, type Tour } from './tour';

export const HASH: Tour = {
  id: 'hash',
  tab: 'Hash',
  group: 'Collections',
  title: 'From listpack to hashtable',
  steps: [
    step(
      'A small hash is one listpack',
      'Fields and values lie end to end, with no pointers. Each has a head before it and a backlen after it. The limit is lowered here from 512 fields to 4.',
      'CONFIG SET hash-max-listpack-entries 4',
      'HSET user name Ann',
    ),
    step(
      'Numbers are stored as numbers',
      'Text that reads as an integer is stored as one: 37 fits in its head, and 1987 takes two bytes.',
      'HSET user age 37 born 1987',
    ),
    step(
      'At the limit',
      'Finding a field means reading from the start. That is quick while the listpack is short, which is why it has a limit.',
      'HSET user city Oslo',
    ),
    step(
      'One more converts it',
      'The fifth field turns it into a hash table: buckets, each with a chain of entries. One value over 64 bytes would do the same. The table takes far more memory.',
      'HSET user lang nb',
    ),
    step(
      'There is no way back',
      'Removing fields leaves it a hashtable. Only saving and loading it would pack it again.',
      'HDEL user age born city',
    ),
  ],
};

export const REHASH: Tour = {
  id: 'rehash',
  tab: 'Rehash',
  group: 'Collections',
  title: 'Incremental rehashing',
  steps: [
    step(
      'A full table',
      'Eight fields are in eight buckets. The low three bits of its hash choose the bucket of a field, and fields that collide form a chain.',
      'CONFIG SET hash-max-listpack-entries 0',
      'HSET stock fig 1 kiwi 2 lime 3 pear 4 plum 5 date 6 yuzu 7 sloe 8',
    ),
    step(
      'A second table appears',
      'The ninth field starts a table twice the size, and goes there. Moving the others now would stall a large hash, so none moves yet. `rehashidx` marks the next bucket to go.',
      'HSET stock apple 9',
    ),
    step(
      'Each look-up moves one chain',
      'Even a read does a little of the work. One more bit of the hash now counts, so an entry of bucket n lands in bucket n or n + 8.',
      'HGET stock fig',
    ),
    step(
      'Both tables are in use',
      'New fields go to the new table only, so the old one can only shrink. A look-up tries the old table and then the new, unless its old bucket has moved already.',
      'HMGET stock kiwi lime',
    ),
    step(
      'The old table is freed',
      'When the last bucket has moved, the new table takes over and `rehashidx` returns to -1.',
      'HMGET stock pear plum date yuzu sloe',
    ),
  ],
};

export const TREE: Tour = {
  id: 'tree',
  tab: 'Red-black tree',
  group: 'Collections',
  title: 'A chain becomes a tree',
  steps: [
    step(
      'Unlucky members',
      'Five of these were picked for their hashes, which all lead to bucket 6. Chance seldom does that, but someone who chooses your keys might.',
      'CONFIG SET set-max-listpack-entries 0',
      'SADD words hen cup pig fox keg ant urn dog tea',
    ),
    step(
      'A long chain is slow',
      'Three more make eight. A new entry goes to the front, so finding the oldest takes eight comparisons. In Redis, a chain can go on growing like this.',
      'SADD words bed wok elf',
      'SISMEMBER words keg',
    ),
    step(
      'The ninth plants a tree',
      'Past eight, Russet sorts the chain and builds a red-black tree over it. Every path from the top meets as many black nodes, and never two red ones in a row.',
      'SADD words rib',
    ),
    step(
      'It stays balanced',
      'An insertion may recolour and rotate a few nodes. A look-up gives up on the chain after eight entries, and goes down the tree by comparing names. A million collisions would cost it about 20 more steps.',
      'SADD words box yew spy',
      'SISMEMBER words wok',
    ),
    step(
      'Back to a chain',
      'At eight entries the tree is dropped. The chain was kept all along, so nothing has to be rebuilt.',
      'SREM words box yew spy rib',
    ),
  ],
};

export const INTSET: Tour = {
  id: 'intset',
  tab: 'Intset',
  group: 'Collections',
  title: 'An intset upgrades',
  steps: [
    step(
      'A sorted array',
      'A set of integers is a header and an array in ascending order, searched by halving. These all fit in two bytes.',
      'SADD ids 300 5 -2',
    ),
    step(
      'Inserting keeps the order',
      'The new member goes in its place, and those after it shift along.',
      'SADD ids 42',
    ),
    step(
      'One wide member widens all',
      '70000 needs four bytes. Members must be equally wide to be found by position, so all are rewritten.',
      'SADD ids 70000',
    ),
    step('And again', 'Past 2,147,483,647, every member takes eight bytes.', 'SADD ids 5000000000'),
    step('It never narrows', 'The wide members are gone, but the width stays.', 'SREM ids 5000000000 70000'),
    step(
      'Text ends it',
      'A member that is not an integer makes a small set a listpack, where each element has its own width.',
      'SADD ids guest',
    ),
  ],
};

const letters = (command: string, letter: string, count: number) =>
  `EVAL "return redis.call('${command}', KEYS[1], string.rep('${letter}', ${count}))" 1 long`;

export const ZIPLIST: Tour = {
  id: 'ziplist',
  tab: 'Ziplist',
  group: 'Collections',
  title: 'Why listpacks replaced ziplists',
  part: 'ziplist',
  steps: [
    step(
      'Two ways to pack a list',
      'Before Redis 7, small values were ziplists. Here is one list both ways. The purple bytes are for walking backwards: a ziplist element starts with the size of the one before, and a listpack element ends with its own.',
      'RPUSH short red 7 green',
    ),
    step(
      'A ziplist edits its neighbour',
      'After this insertion, `green` follows an element of another size. The ziplist has to correct its `prevlen`. In the listpack, no old element changes.',
      'LINSERT short BEFORE green yellow',
    ),
    step(
      'On the edge',
      'A `prevlen` of up to 253 takes one byte, and a larger one takes five. Each of these elements takes exactly 253 bytes in the ziplist.',
      ...['a', 'b', 'c'].map((letter) => letters('RPUSH', letter, 250)),
    ),
    step(
      'One push rewrites them all',
      'The new head is larger, so the next `prevlen` grows to five bytes. That makes its own element too large, and so on to the end: a cascading update. A listpack cannot have one.',
      letters('LPUSH', 'z', 300),
    ),
  ],
};

const job = (number: number) => `send-mail:${`${number}`.padStart(3, '0')}`;
const jobs = (first: number, last: number) =>
  Array.from({ length: last - first + 1 }, (_, i) => job(first + i)).join(' ');

export const QUICKLIST: Tour = {
  id: 'quicklist',
  tab: 'Quicklist',
  group: 'Collections',
  title: 'Quicklist nodes',
  steps: [
    step(
      'A short list is one listpack',
      'The limit is lowered here from 8 KB to 4 elements.',
      'CONFIG SET list-max-listpack-size 4',
      `RPUSH jobs ${jobs(1, 4)}`,
    ),
    step(
      'Then a chain of them',
      'Past the limit, the listpack becomes the first node of a doubly linked list. A push only ever touches the node at one end.',
      `RPUSH jobs ${jobs(5, 12)}`,
    ),
    step(
      'Inserting splits a full node',
      'There is no room in the middle node, so it is cut at the point of insertion. Neighbours that fit in one node are merged afterwards.',
      `LINSERT jobs AFTER ${job(6)} urgent`,
    ),
    step(
      'The middle is compressed',
      'With `list-compress-depth 1`, a new list keeps one node at each end as it is, and holds the others as LZF data.',
      'CONFIG SET list-compress-depth 1',
      `RPUSH backlog ${jobs(1, 20)}`,
    ),
    step(
      'A node that reaches an end is expanded',
      'Popping empties the head. The next node takes its place and is decompressed, ready for the next pop.',
      'LPOP backlog 4',
    ),
    step(
      'Back to a listpack',
      'When one node is left and it is within half the limit, the chain is dropped.',
      'LTRIM backlog 0 1',
    ),
  ],
};

export const SKIPLIST: Tour = {
  id: 'skiplist',
  tab: 'Skiplist',
  group: 'Collections',
  title: 'A skiplist search',
  steps: [
    step(
      'A sorted list with express lanes',
      'Level 0 links every member in order of score. Each node gets a random height: about one in four also reaches the next level.',
      'CONFIG SET zset-max-listpack-entries 0',
      'ZADD board 10 ann 20 bob 30 cy 40 dee 50 eve 60 fay 70 gus 80 hal 90 ida 100 jo 110 kit 120 lou',
    ),
    step(
      'Go right, then down',
      'A search starts at the top of the head. It follows a link while that stays short of the goal, and otherwise drops a level.',
      'ZRANK board kit',
    ),
    step(
      'Spans count the rank',
      'Every link knows how many members it passes. Adding them up on the way gives the rank with no counting.',
      'ZRANK board gus',
    ),
    step(
      'Inserting changes only neighbours',
      'The same search finds the place. On each level of the new node, one link is cut in two. Nothing is rebalanced.',
      'ZADD board 65 max',
    ),
  ],
};
