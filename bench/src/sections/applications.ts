import { Random } from '@russet/bytes/internals';
import { type Application, COMMON_APPLICATIONS, FURTHER_APPLICATIONS } from '../support/applications';
import { geometricMean, type Row, type Section, times } from '../support/report';
import { RUSSET, Server } from '../support/server';
import { play, roundTrip } from '../support/traffic';

/** Requests in a round trip, and in a run. */
const DEPTHS = [
  { label: '16 deep', depth: 16, requests: 300_000 },
  { label: 'one deep', depth: 1, requests: 80_000 },
];

/** By depth, and then by server: the CPU µs for a request. */
type Costs = number[][];

/** The servers get the same bytes in turn, after one run to warm up. A median would leave out the runs with an AOF rewrite. */
async function measure({ fill, request }: Application, servers: Server[], runs: number): Promise<Costs> {
  for (const server of servers) await server.fill(...fill);
  const random = new Random(1);
  let index = 0;
  const results: Costs = [];
  for (const { depth, requests } of DEPTHS) {
    const costs = servers.map(() => 0);
    for (let run = 0; run <= runs; run++) {
      const roundTrips = Array.from({ length: requests / depth }, () =>
        roundTrip(Array.from({ length: depth }, () => request(random, index++)).flat()),
      );
      for (const [i, server] of servers.entries()) {
        const spent = await play(server, roundTrips);
        if (run > 0) costs[i] += spent / requests / runs;
      }
    }
    results.push(costs);
  }
  return results;
}

function rowOf(name: string, loads: Costs[]): Row {
  const row: Row = { Load: name };
  for (const [i, { label }] of DEPTHS.entries()) {
    const [ours, peer, valkey] = loads[0][i].map((_, server) =>
      geometricMean(loads.map((costs) => costs[i][server])),
    );
    row[`Speed, ${label}`] = times(peer / ours);
    if (valkey !== undefined) row[`Against Valkey, ${label}`] = times(valkey / ours);
    row[`CPU µs, ${label}`] = ours;
  }
  return row;
}

export const applications: Section = async ({ peer, valkey, runs, only }) => {
  const programs = valkey === undefined ? [RUSSET, peer] : [RUSSET, peer, valkey];
  const rows: Row[] = [];
  for (const group of [COMMON_APPLICATIONS, FURTHER_APPLICATIONS]) {
    const loads: Costs[] = [];
    for (const application of group.filter(({ name }) => only.test(name))) {
      const { name, flags = [] } = application;
      const flagged = programs.map((program) => [...program, ...flags]);
      loads.push(await Server.withAll(flagged, (servers) => measure(application, servers, runs)));
      rows.push(rowOf(name, loads.slice(-1)));
    }
    if (loads.length > 1) rows.push(rowOf(`Geometric mean of these ${loads.length}`, loads));
  }
  return rows;
};
