import { execFileSync } from 'node:child_process';
import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { applications } from './sections/applications';
import { backlogs } from './sections/backlogs';
import { containers } from './sections/containers';
import { embedding } from './sections/embedding';
import { json, jsonMemory } from './sections/json';
import { pending, type SizedSettings, stalls } from './sections/large-values';
import { capacity, churn, freeing, memory } from './sections/memory';
import { persistence } from './sections/persistence';
import { probabilistic } from './sections/probabilistic';
import { growth, sizes } from './sections/scaling';
import { heavy, pipelined } from './sections/speed';
import { sweep } from './sections/sweep';
import { timeSeries } from './sections/time-series';
import { vectors } from './sections/vectors';
import { markdownTable, type Row } from './support/report';

const SECTIONS: Record<string, (settings: SizedSettings) => Promise<Row[]>> = {
  applications,
  pipelined,
  heavy,
  sweep,
  backlogs,
  memory,
  churn,
  freeing,
  sizes,
  growth,
  capacity,
  persistence,
  stalls,
  pending,
  embedding,
  containers,
  json,
  'json-memory': jsonMemory,
  probabilistic,
  'time-series': timeSeries,
  vectors,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    peer: { type: 'string', default: 'redis-server' },
    valkey: { type: 'string' },
    runs: { type: 'string', default: '3' },
    only: { type: 'string', default: '' },
    elements: { type: 'string', default: '10000000' },
  },
});

const names = positionals.length > 0 ? positionals : Object.keys(SECTIONS);
const areCounts = [values.runs, values.elements].every((count) => Number(count) >= 1);
if (!names.every((name) => Object.hasOwn(SECTIONS, name)) || !areCounts) {
  console.error(
    `Usage: pnpm bench [${Object.keys(SECTIONS).join(' | ')} ...] [--peer PROGRAM] [--valkey PROGRAM] [--runs N] [--only ROWS] [--elements N]`,
  );
  process.exit(2);
}

const peerVersion = execFileSync(values.peer, ['--version'], { encoding: 'utf8' }).replace(/ sha=.*/s, '');
const machine = `${cpus().length} ${process.arch} cores, ${Math.round(totalmem() / 2 ** 30)} GB`;
console.log(`Node ${process.version}, ${machine}. Peer: ${peerVersion}. Medians of ${values.runs} runs.`);
for (const name of names) {
  const rows = await SECTIONS[name]({
    peer: [values.peer],
    valkey: values.valkey === undefined ? undefined : [values.valkey],
    runs: Number(values.runs),
    only: new RegExp(values.only, 'i'),
    elements: Number(values.elements),
  });
  console.log(`\n## ${name}\n\n${markdownTable(rows)}`);
}
