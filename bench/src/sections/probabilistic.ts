import { setTimeout as sleep } from 'node:timers/promises';
import { measure } from '../support/load';
import { inTurn, median, medians, type Row, type Section, times } from '../support/report';
import { type Program, RUSSET, Server } from '../support/server';

const ITEM = 'element:__rand_int__';
const REQUESTS = 1e6;
const KEYS = 300_000;

/** The peer may lack these types, so the yardstick is the exact set that they stand in for. */
const YARDSTICK = `SADD set ${ITEM}`;

const MAKERS = [
  'BF.RESERVE bloom 0.01 1000000',
  'CF.RESERVE cuckoo 2000000',
  'CMS.INITBYPROB sketch 0.001 0.01',
  'TOPK.RESERVE top 50 2000 7 0.925',
  'TDIGEST.CREATE digest',
];
const LOADS = [
  `BF.ADD bloom ${ITEM}`,
  `BF.EXISTS bloom ${ITEM}`,
  `CF.ADDNX cuckoo ${ITEM}`,
  `CF.EXISTS cuckoo ${ITEM}`,
  `CMS.INCRBY sketch ${ITEM} 1`,
  `CMS.QUERY sketch ${ITEM}`,
  `TOPK.ADD top ${ITEM}`,
  'TDIGEST.ADD digest __rand_int__',
  'TDIGEST.QUANTILE digest 0.99',
];

/** What makes one small key. */
const SMALL_KEYS: Record<string, string[]> = {
  'Bloom filter for 100 items': ['BF.ADD KEY a'],
  'Cuckoo filter of 128 slots': ['CF.INSERT KEY CAPACITY 128 ITEMS a'],
  'Count-min sketch of 16 × 4': ['CMS.INITBYDIM KEY 16 4'],
  'Top-K list of 3': ['TOPK.RESERVE KEY 3', 'TOPK.ADD KEY a b c'],
  't-digest of 10 values': ['TDIGEST.CREATE KEY', 'TDIGEST.ADD KEY 0 1 2 3 4 5 6 7 8 9'],
};

const nameOf = (line: string) => line.split(' ')[0];

/** The CPU time of each load, one after the other on the same server. */
function microsecondsOf(
  program: Program,
  makers: string[],
  loads: string[],
): Promise<Record<string, number>> {
  return Server.with(program, async (server) => {
    for (const line of makers) await server.client.send(line.split(' '));
    const figures: Record<string, number> = {};
    for (const line of loads) {
      const load = { name: nameOf(line), command: line.split(' '), requests: REQUESTS };
      figures[load.name] = (await measure(server, load)).cpuMicroseconds;
    }
    return figures;
  });
}

function bytesEach(lines: string[]): Promise<{ resident: number; counted: number }> {
  return Server.with(RUSSET, async (server) => {
    const before = server.residentBytes();
    await server.fill(KEYS * lines.length, (i) =>
      lines[i % lines.length].replace('KEY', `key:${Math.floor(i / lines.length)}`).split(' '),
    );
    await sleep(2000);
    const counted = Number(await server.client.call('MEMORY', 'USAGE', `key:${KEYS - 1}`));
    return { resident: (server.residentBytes() - before) / KEYS, counted };
  });
}

export const probabilistic: Section = async ({ peer, runs, only }) => {
  const rows: Row[] = [];
  const loads = LOADS.filter((line) => only.test(nameOf(line)));
  if (loads.length > 0) {
    const [ours, theirs] = await inTurn(runs, [RUSSET, peer], (program) =>
      program === RUSSET ? microsecondsOf(program, MAKERS, loads) : microsecondsOf(program, [], [YARDSTICK]),
    );
    const yardstick = median(theirs.map((figures) => figures[nameOf(YARDSTICK)]));
    for (const [name, time] of Object.entries(medians(ours)))
      rows.push({ Measure: name, 'CPU µs': time, "Against the peer's SADD": times(time / yardstick) });
  }
  for (const [name, lines] of Object.entries(SMALL_KEYS).filter(([name]) => only.test(name))) {
    const { resident, counted } = medians((await inTurn(runs, [lines], bytesEach))[0]);
    rows.push({ Measure: name, 'Resident bytes each': resident, 'MEMORY USAGE': counted });
  }
  return rows;
};
