import { step, type Tour } from './tour';

export const JSON_TREE: Tour = {
  id: 'json',
  tab: 'JSON',
  group: 'Redis 8',
  title: 'A JSON tree under a path',
  steps: [
    step(
      'A document is a tree',
      'The text is parsed once. Each value becomes a tag byte and what follows it, and the members of a container lie in a row after its header. A small integer or a boolean is only a tag.',
      `JSON.SET shop $ '{"name":"kiosk","open":true,"stock":[{"item":"tea","price":7.25,"qty":12},{"item":"mug","price":11,"qty":300}]}'`,
    ),
    step(
      'A path walks down',
      '`$` is the root, a name chooses a member, and a number an element. A header gives the length of its container, so `stock[0]` is passed in one jump.',
      'JSON.GET shop $.stock[1].price',
    ),
    step(
      'A path can fork',
      '`..` looks at every depth, and `*` takes every member. The reply has one value for each match.',
      'JSON.GET shop $..qty',
    ),
    step(
      'A filter tests each element',
      'Inside `[?(…)]`, `@` is the element that is being tested. Try `JSON.GET` with a filter of your own.',
      `JSON.GET shop '$.stock[?(@.price < 10)].item'`,
    ),
    step(
      'A write changes every match',
      'The numbers change where they are. 62 no longer fits in a tag, so the bytes after it move along by one.',
      'JSON.NUMINCRBY shop $..qty 50',
    ),
    step(
      'The last member fills a gap',
      'As in Redis, deleting a member moves the last one into its place: `stock` now comes before `open`.',
      'JSON.DEL shop $.name',
    ),
    step(
      'A large container is a B-tree',
      'Past 1 KB or 128 members, a container is cut into runs. The links above them count their members, so an index finds its run in a few steps.',
      `EVAL "local t = {} for i = 1, 1000 do t[i] = i * 7 end return redis.call('JSON.SET', KEYS[1], '$', cjson.encode(t))" 1 sales`,
      'JSON.GET sales $[420]',
    ),
    step(
      'A change rewrites one run',
      'The other runs stay as they are, so changing one value costs the same in 10 MB as in 1 KB.',
      'JSON.SET sales $[420] 99999',
    ),
  ],
};
