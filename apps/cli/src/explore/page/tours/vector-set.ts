import { step, type Tour } from './tour';

/** Each is `name east north`, in about 100 km from Munich. */
const cities = (list: string) =>
  list.split(', ').map((city) => {
    const [name, east, north] = city.split(' ');
    return `VADD cities VALUES 3 ${east} ${north} 60 ${name} NOQUANT M 4`;
  });

export const VECTOR_SET: Tour = {
  id: 'vector-set',
  tab: 'Vector set',
  group: 'Redis 8',
  title: 'A search descends its layers',
  steps: [
    step(
      'Each vector is linked to near ones',
      'These vectors point at cities, so that alike means close by; an embedding has hundreds of dimensions, and works the same way. Links go both ways.',
      ...cities('Paris -7 1, Berlin 1 5, Rome 1 -7, Madrid -12 -8, Vienna 4 0, London -9 4'),
    ),
    step(
      'A few nodes reach higher levels',
      'Level 0 has every city. About one in `M`, here 4, is on level 1 too, and one in 4 of those on level 2; a hash of the name decides. With fewer nodes, the links up there are long.',
      ...cities('Lisbon -17 -9, Dublin -14 6, Glasgow -12 9, Bergen -5 13, Oslo 0 12, Hamburg -1 6'),
      ...cities('Cologne -4 3, Lyon -5 -3, Bilbao -11 -5, Milan -2 -3, Palermo 2 -11, Tirana 7 -7'),
      ...cities('Athens 10 -11, Sofia 10 -5, Kyiv 14 3, Krakow 7 2, Riga 9 10, Valencia -8 -9'),
    ),
    step(
      'A search descends',
      'It starts at the top, moves to whichever neighbour is nearer to the query, and steps down when none is. The long links cover the distance; level 0 does the last stretch.',
      'VSIM cities VALUES 3 -14 11 60 COUNT 1 EF 1',
    ),
    step(
      'It can miss',
      'London is nearest to this query. But no neighbour of Cologne is nearer than Cologne itself, so a search with one candidate ends there.',
      'VSIM cities VALUES 3 -7 7 60 COUNT 1 EF 1',
    ),
    step(
      'EF widens the search',
      'On level 0 a search keeps its best `EF` candidates, and follows the links of them all: more work, and fewer misses. The default is 100.',
      'VSIM cities VALUES 3 -7 7 60 COUNT 1 EF 4 WITHSCORES',
    ),
    step(
      'Adding is a search too',
      'A new vector looks for its nearest, and links to them. It passes over one that a nearer link already leads to, so its links fan out in all directions.',
      ...cities('Munich 0 0'),
    ),
    step(
      'Deleting mends the graph',
      'Vienna is really gone, and not just marked. Its neighbours get new links to each other, here in yellow, so that no way through it is lost.',
      'VREM cities Vienna',
    ),
    step(
      'A filter walks on until it has enough',
      'Elements may carry JSON. The search passes through those that do not match, and gives only those that do.',
      `VSETATTR cities Rome '{"sunny":true}'`,
      `VSETATTR cities Madrid '{"sunny":true}'`,
      `VSIM cities VALUES 3 -7 7 60 COUNT 1 EF 1 FILTER .sunny`,
    ),
  ],
};
