import { Random } from '@russet/bytes/internals';
import { APPLICATIONS, type Application } from '../support/applications';
import { geometricMean, median, type Row, type Section, times } from '../support/report';
import { RUSSET, Server } from '../support/server';
import { play, roundTrip } from '../support/traffic';

/** Requests in a round trip, and in a run. */
const DEPTHS = [
  { depth: 16, requests: 200_000 },
  { depth: 1, requests: 50_000 },
];

/** By depth, each server's CPU µs for a request. They get the same bytes in turn, after one run to warm up. */
async function measure({ fill, request }: Application, servers: Server[], runs: number): Promise<number[][]> {
  for (const server of servers) await server.fill(...fill);
  const random = new Random(1);
  let index = 0;
  const results: number[][] = [];
  for (const { depth, requests } of DEPTHS) {
    const costs = servers.map((): number[] => []);
    for (let run = 0; run <= runs; run++) {
      const roundTrips = Array.from({ length: requests / depth }, () =>
        roundTrip(Array.from({ length: depth }, () => request(random, index++)).flat()),
      );
      for (const [i, server] of servers.entries()) costs[i].push((await play(server, roundTrips)) / requests);
    }
    results.push(costs.map((each) => median(each.slice(1))));
  }
  return results;
}

export const applications: Section = async ({ peer, runs, only }) => {
  const rows: Row[] = [];
  const speeds: number[][] = [];
  for (const application of APPLICATIONS.filter(({ name }) => only.test(name))) {
    const { name, flags = [] } = application;
    const [deep, single] = await Server.with([...RUSSET, ...flags], (ours) =>
      Server.with([...peer, ...flags], (theirs) => measure(application, [ours, theirs], runs)),
    );
    speeds.push([deep[1] / deep[0], single[1] / single[0]]);
    rows.push({
      Load: name,
      Speed: times(deep[1] / deep[0]),
      'CPU µs': deep[0],
      'Peer CPU µs': deep[1],
      'Speed, one deep': times(single[1] / single[0]),
      'CPU µs, one deep': single[0],
      'Peer CPU µs, one deep': single[1],
    });
  }
  const meanAt = (depth: number) => times(geometricMean(speeds.map((each) => each[depth])));
  return [...rows, { Load: 'Geometric mean', Speed: meanAt(0), 'Speed, one deep': meanAt(1) }];
};
