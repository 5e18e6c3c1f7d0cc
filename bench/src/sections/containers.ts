import { probe } from '../support/probe';
import { inTurn, medians, type Row, type Section, times } from '../support/report';

/** Each of ours, with the best that JavaScript or npm has for the job. */
const PAIRS = { Dict: 'Map', SortedSet: 'sorted-btree' };
const MEASURES = {
  add: 'add, ns',
  find: 'look up, ns',
  range: 'range of 100 by score, ns',
  delete: 'delete, ns',
  bytes: 'bytes per entry',
};

/** A million entries with 16-byte strings for keys and values. Under 1x is ahead. */
export const containers: Section = async ({ runs, only }) => {
  const rows: Row[] = [];
  for (const [name, peer] of Object.entries(PAIRS).filter(([name]) => only.test(name))) {
    const results = await inTurn(runs, [name, peer], (contender) => probe('container', contender));
    const [ours, theirs] = results.map(medians);
    for (const [figure, measure] of Object.entries(MEASURES).filter(([figure]) => figure in ours)) {
      rows.push({
        Measure: `${name}: ${measure}`,
        Russet: ours[figure],
        Peer: theirs[figure],
        Ratio: times(ours[figure] / theirs[figure]),
        Against: peer,
      });
    }
  }
  return rows;
};
