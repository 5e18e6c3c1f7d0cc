import {
  geometricMean,
  inTurn,
  markdownTable,
  median,
  type Row,
  type Section,
  times,
} from '../support/report';
import { RUSSET, Server } from '../support/server';
import { SIZES } from '../sweep/data';
import { measuredIn, STEPS, UNMEASURED } from '../sweep/steps';
import { Trial } from '../sweep/trial';

const GROUPS = [
  'string',
  'bitmap',
  'hyperloglog',
  'hash',
  'list',
  'set',
  'sorted-set',
  'geo',
  'stream',
  'array',
  'generic',
];
/** A guess that keeps the first run of any step short. */
const COLD_MICROSECONDS = 1000;
const MAX_ATTEMPTS = 3;

interface Subject {
  step: string;
  command: string;
  group: string;
  peerHasIt: boolean;
}

/** CPU µs for a step. */
interface Cost {
  ours: number;
  theirs: number;
}

/** With a cost for each size. */
type Result = Subject & { costs: Cost[] };

/** The group of each of a server's commands and subcommands, by a name such as `XINFO STREAM`. */
async function commandsOf({ client }: Server): Promise<Map<string, string>> {
  const pairs = (flat: unknown) =>
    (flat as unknown[]).flatMap((key, i, all): [string, unknown][] =>
      i % 2 ? [] : [[String(key), all[i + 1]]],
    );
  const leaves = (docs: unknown): [string, string][] =>
    pairs(docs).flatMap(([name, doc]) => {
      const { group, subcommands } = Object.fromEntries(pairs(doc));
      return subcommands ? leaves(subcommands) : [[name.toUpperCase().replace('|', ' '), String(group)]];
    });
  return new Map(leaves(await client.call('COMMAND', 'DOCS')));
}

async function subjects(ours: Server, peer: Server): Promise<Subject[]> {
  const [catalog, peerCatalog] = [await commandsOf(ours), await commandsOf(peer)];
  const all = STEPS.map((step) => {
    const [first, second] = measuredIn(step).split(' ');
    const command = catalog.has(first) ? first : `${first} ${second}`;
    return { step, command, group: catalog.get(command) ?? '', peerHasIt: peerCatalog.has(command) };
  });
  const covered = new Set([...UNMEASURED, ...all.map(({ command }) => command)]);
  const missing = [...catalog].filter(
    ([name, group]) => GROUPS.includes(group) && !covered.has(name) && !name.endsWith(' HELP'),
  );
  if (missing.length > 0)
    throw new Error(`The sweep has no step for ${missing.map(([name]) => name).join(', ')}`);
  return all;
}

/** Measures again if the runs disagree, as they do while V8 compiles. */
async function compare(trial: Trial, servers: Server[], runs: number): Promise<Cost> {
  for (let attempt = 1; ; attempt++) {
    const each = await inTurn(runs, servers, (server) => trial.run(server));
    if (attempt < MAX_ATTEMPTS && each.some((costs) => median(costs) > Math.min(...costs) * 1.15)) continue;
    const [ours, theirs = Number.NaN] = each.map(median);
    return { ours, theirs };
  }
}

async function measureAll(chosen: Subject[], ours: Server, peer: Server, runs: number): Promise<Result[]> {
  const trialOf = async (step: string, size: number) => {
    const trial = new Trial(step, SIZES[size]);
    await trial.takeDumpFrom(peer);
    return trial;
  };
  // Every step runs before any is measured, so that the code is as polymorphic as in a long-running server.
  const firstCosts: number[] = [];
  for (const { step } of chosen) {
    for (const size of SIZES.keys()) {
      const trial = await trialOf(step, size);
      trial.plan(COLD_MICROSECONDS);
      firstCosts.push(await trial.run(ours));
    }
  }
  const results: Result[] = [];
  for (const subject of chosen) {
    const costs: Cost[] = [];
    for (const size of SIZES.keys()) {
      const trial = await trialOf(subject.step, size);
      await trial.warmUp(ours, firstCosts[results.length * SIZES.length + size]);
      costs.push(await compare(trial, subject.peerHasIt ? [ours, peer] : [ours], runs));
    }
    results.push({ ...subject, costs });
  }
  return results;
}

function detail({ step, peerHasIt, costs }: Result): Row {
  const row: Row = { Step: `\`${measuredIn(step)}${step.includes(';') ? '; …' : ''}\`` };
  for (const [i, { ours, theirs }] of costs.entries()) {
    const { name } = SIZES[i];
    row[`Speed, ${name}`] = peerHasIt ? times(theirs / ours) : 'no peer';
    row[`CPU µs, ${name}`] = ours;
    row[`Peer CPU µs, ${name}`] = peerHasIt ? theirs : '';
  }
  return row;
}

function summary(group: string, results: Result[]): Row {
  const speeds = results
    .flatMap(({ command, costs }) =>
      costs.map(({ ours, theirs }, i) => ({ command, size: SIZES[i].name, speed: theirs / ours })),
    )
    .sort((a, b) => a.speed - b.speed);
  const meanAt = (name: string) =>
    times(geometricMean(speeds.filter(({ size }) => size === name).map(({ speed }) => speed)));
  return {
    Group: group,
    ...Object.fromEntries(SIZES.map(({ name }) => [`Mean, ${name}`, meanAt(name)])),
    'Under 1x': `${speeds.filter(({ speed }) => speed < 1).length} of ${speeds.length}`,
    Lowest: speeds
      .slice(0, 3)
      .map(({ command, size, speed }) => `${command} (${size}) ${times(speed)}`)
      .join(', '),
  };
}

/** Prints a row for each step, and gives a summary by group. `only` is matched against the group and the step. */
export const sweep: Section = ({ peer, runs, only }) =>
  Server.with(RUSSET, (ours) =>
    Server.with(peer, async (theirs) => {
      const chosen = (await subjects(ours, theirs)).filter(
        ({ step, group }) => only.test(group) || only.test(step),
      );
      const results = await measureAll(chosen, ours, theirs, runs);
      console.log(`\n## sweep, by step\n\n${markdownTable(results.map(detail))}`);
      const compared = results.filter(({ peerHasIt }) => peerHasIt);
      const groups = GROUPS.map((name) => [name, compared.filter(({ group }) => group === name)] as const);
      return [...groups, ['All', compared] as const]
        .filter(([, members]) => members.length > 0)
        .map(([name, members]) => summary(name, members));
    }),
  );
