import type { Nodes } from './nodes';

/** What is wrong with a graph's links, if anything. It takes time in proportion to their number. */
export function flawOfLinks(nodes: Nodes): string | undefined {
  let members = Int32Array.from({ length: nodes.count }, (_, slot) => slot);
  // Where each node's incoming links are listed, and where the next one goes.
  const ends = new Float64Array(nodes.count);
  const next = new Float64Array(nodes.count);
  const marks = new Float64Array(nodes.count);
  let mark = 0;
  for (let level = 0; members.length > 0; level++) {
    let total = 0;
    for (const slot of members) {
      next[slot] = total;
      total += nodes.degree(nodes.list(slot, level));
      ends[slot] = total;
    }
    const incoming = new Int32Array(total);
    for (const slot of members) {
      for (const other of nodes.neighbours(slot, level)) {
        if (other === slot) return 'a node links to itself';
        if (other < 0 || other >= nodes.count || nodes.level(other) < level) return 'a link leads nowhere';
        if (next[other] === ends[other]) return 'a link goes one way';
        incoming[next[other]++] = slot;
      }
    }
    let at = 0;
    for (const slot of members) {
      mark++;
      for (const other of nodes.neighbours(slot, level)) {
        if (marks[other] === mark) return 'two links join the same nodes';
        marks[other] = mark;
      }
      for (; at < ends[slot]; at++) if (marks[incoming[at]] !== mark) return 'a link goes one way';
    }
    members = members.filter((slot) => nodes.level(slot) > level);
  }
  return undefined;
}
